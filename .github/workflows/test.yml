name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tox:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      MASKSHAP_CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.13
            3.12
            3.11
      - run: python -m pip install tox
      - run: tox
      - run: tox -m full
      - run: tox -e validate -- --quick
