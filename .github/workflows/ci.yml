name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      # It gets the npm packages, Postgres and Redis by itself. The runner has Chrome.
      - run: .ci/run
        env:
          MUSTER_CHROMIUM: /usr/bin/google-chrome
