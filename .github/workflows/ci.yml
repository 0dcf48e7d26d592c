name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
      - run: scripts/test && packaging/build
      - name: Run a simulated session in the build
        run: dist/tuner/tuner simulate --report report.pdf
      # An uploaded folder would lose its programs' permission to run.
      - run: tar -C dist -czf tuner.tar.gz .
      - uses: actions/upload-artifact@v6
        with:
          name: tuner-Linux
          path: tuner.tar.gz
      - uses: actions/upload-artifact@v6
        with:
          name: licences
          path: dist/tuner/licences

  others:
    # These builds take some licences from the Linux one.
    needs: linux
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      TUNER_LICENCES: build/licences
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v7
        with:
          name: licences
          path: ${{ env.TUNER_LICENCES }}
      - run: uv run --locked pytest --numprocesses=auto
      - run: uv run --locked --group freeze pyinstaller --noconfirm packaging/tuner.spec
      - name: Run a simulated session in the build
        run: dist/tuner/tuner simulate --report report.pdf
      - run: tar -C dist -czf tuner.tar.gz .
      - uses: actions/upload-artifact@v6
        with:
          name: tuner-${{ runner.os }}
          path: tuner.tar.gz
