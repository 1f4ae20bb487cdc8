name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        command: [test, test --sanitize]
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init # something must wait for orphans
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: ./dev ${{ matrix.command }}

  cross:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: ./dev cross windows
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: |
            build/windows/palms.exe
            build/windows/tests/palms_test_child.exe
          if-no-files-found: error

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: /bin/bash ./dev test

  windows:
    needs: cross
    runs-on: windows-2022
    timeout-minutes: 30
    env:
      PALMS_BIN: ${{ github.workspace }}/build/windows/palms.exe
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: windows
          path: build/windows
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install jsonschema psutil pytest pytest-timeout
      - name: The portable and Windows tests
        run: python -m pytest
      - name: PowerShell, npm and Start-Process
        if: ${{ !cancelled() }}
        run: python -m pytest tests/windows_native
