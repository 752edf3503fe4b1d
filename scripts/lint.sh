#!/bin/sh
set -eu
cd "$(dirname "$0")/.."
PATH=$PWD/node_modules/.bin:$PWD/.tools/shellcheck/bin:$PATH

prettier --check .
eslint .
shellcheck host/*.sh scripts/*.sh .ci/run
tsc --noEmit
tsc -p examples
