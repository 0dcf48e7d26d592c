name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test-and-build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: "3.11"

      - if: runner.os == 'Linux'
        run: scripts/test && packaging/build

      - if: runner.os != 'Linux'
        run: |
          uv run --locked pytest --numprocesses=auto
          uv run --locked --group freeze pyinstaller --noconfirm packaging/tuner.spec

      - name: Run a simulated session in the build
        run: dist/tuner/tuner simulate --report report.pdf
      # An uploaded folder would lose its programs' permission to run.
      - run: tar -C dist -czf tuner.tar.gz .
      - uses: actions/upload-artifact@v6
        with:
          name: tuner-${{ runner.os }}
          path: tuner.tar.gz
