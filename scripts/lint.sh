#!/bin/sh
set -eu
cd "$(dirname "$0")/.."
PATH=$PWD/node_modules/.bin:$PWD/.tools/shellcheck/bin:$PATH

prettier --check .
eslint .
shellcheck host/*.sh scripts/*.sh scripts/setup/*.sh .ci/run
tsc
tsc -p examples
tsx scripts/snippets.mts
tsx scripts/api.mts --check
