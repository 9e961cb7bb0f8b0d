#!/usr/bin/env bash
# Runs the tests again on the newest Node that conda-forge has. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=$(mktemp -d)
trap 'rm -rf "$prefix"' EXIT
micromamba create --yes --quiet --prefix "$prefix/node" --override-channels --channel conda-forge nodejs
export PATH="$prefix/node/bin:$PATH"

node --version
npm test
# Limits on the heap differ between versions of V8.
npm run test:slow -- runaway
