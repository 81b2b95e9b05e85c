name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-15, macos-15-intel, macos-26, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Run as Ubuntu's users do, with its restriction of user namespaces
        if: runner.os == 'Linux'
        run: tests/ubuntu
      # To build their test machines, the other tests need rights that no AppArmor profile gives.
      - if: runner.os == 'Linux'
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: ./dev test
      - if: failure()
        run: build/scopeshelf doctor --report
