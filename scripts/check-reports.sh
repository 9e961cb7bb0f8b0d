#!/usr/bin/env bash
# Verifies the shipped specs, and fails unless each committed report is exactly what this writes.
set -euo pipefail
cd "$(dirname "$0")/.."

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
# What real servers did is recorded by `confirm`, and is an input here.
git ls-files -z 'reports/*.confirmed.json' | xargs -0 cp --parents --target-directory "$fresh"

node dist/src/cli/main.js verify --reports "$fresh/reports"

if ! git ls-files -z reports | xargs -0 -I{} cmp {} "$fresh/{}"; then
  echo 'reports/ is out of date. Run "npm start" and commit. .gitignore lists the reports that are kept.' >&2
  exit 1
fi
