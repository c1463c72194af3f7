name: Tests on macOS

on:
  push:
    branches: [main]
  pull_request:

jobs:
  test:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable && rustup default stable
      # The tests' scripts need a newer bash than that of macOS.
      - run: brew install bash coreutils
      # Without CI, a test that needs Linux skips itself and says so.
      - run: env -u CI scripts/test
