name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11", cache: pip, cache-dependency-path: constraints.txt}
      - run: bash .ci/run

  pipeline:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.11", cache: pip, cache-dependency-path: constraints.txt}
      - run: make repro
      - run: cat reports/tables.md >> "$GITHUB_STEP_SUMMARY"
      - run: make validate
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: |
            reports/
            validation.xml
