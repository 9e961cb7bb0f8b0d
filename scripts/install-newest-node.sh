#!/usr/bin/env bash
# Puts the newest Node that conda-forge has in the given folder. Needs micromamba.
set -euo pipefail

micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge nodejs
"$1/bin/node" --version
