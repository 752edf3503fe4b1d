name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # At night, each part of the soak has a job of its own.
        command: >-
          ${{ fromJSON(github.event_name == 'schedule'
          && '["soak scenes", "soak promises", "soak walks", "soak cuts", "soak power"]' || '["run"]') }}
    timeout-minutes: ${{ matrix.command == 'run' && 60 || 360 }}
    # The throwaway hosts need root, mount namespaces and Debian's packages.
    container:
      image: node:20-bookworm
      options: --privileged --init --sysctl net.ipv6.conf.all.disable_ipv6=0
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: git config --global --add safe.directory "$PWD"
      - run: .ci/${{ matrix.command }}
