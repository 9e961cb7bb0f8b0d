#!/usr/bin/env bash
# Verifies the shipped specs, and fails unless reports/ holds exactly the counterexamples that this finds.
set -euo pipefail
cd "$(dirname "$0")/.."

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
# What real servers did is recorded by `confirm`, and is an input here.
cp -R reports/. "$fresh"
find "$fresh" -mindepth 2 -type f ! -name '*.confirmed.json' -delete

node dist/src/cli/main.js verify --reports "$fresh"

if ! diff -r -N -q -x '*.html' -x '*.xml' -x '*.itf.json' reports "$fresh"; then
  echo 'reports/ is out of date. Run "npm start", remove the files of runs that are gone, and commit.' >&2
  exit 1
fi
