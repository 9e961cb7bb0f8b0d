#!/usr/bin/env bash
# Installs the browser that `npm run test:browser` drives, unless it is there. Needs Debian's apt-get.
set -euo pipefail

command -v chromium || { apt-get update && apt-get install --yes --no-install-recommends chromium fonts-liberation; }
