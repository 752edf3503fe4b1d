#!/bin/sh
set -eu
cd "$(dirname "$0")/.."
PATH=$PWD/node_modules/.bin:$PWD/.tools/shellcheck/bin:$PATH

# These read nothing that tsc writes, so they can have another core.
{
  prettier --check .
  whole_scripts=$(tsx scripts/check-runtime.mts)
  (cd runtime && echo "$whole_scripts" | xargs -P 2 -n 4 shellcheck --external-sources --check-sourced)
  shellcheck scripts/*.sh scripts/setup/*.sh .ci/*
} &
beside=$!

eslint .
tsx scripts/shapes.mts --check
npm run --silent build
tsc -p examples
tsx scripts/snippets.mts
tsx scripts/api.mts --check
wait "$beside"
