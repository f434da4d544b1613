name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # Debian, because Ubuntu has Chromium and Firefox only as snaps.
    container:
      image: python:3.11-bookworm
      options: --init --shm-size=1g
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The tests clone this repository, as pre-commit and pip do.
          persist-credentials: false
      - run: git config --global --add safe.directory '*'
      # Firefox refuses to run as root in a home folder that another user owns.
      - run: chown root "$HOME"
      - run: .ci/run
