on: [push, pull_request]
jobs:
  golden:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2]
    env:
      SHARD: ${{ matrix.shard }}/2
    steps:
      - uses: actions/checkout@v4
        with: {submodules: true}
      - uses: actions/setup-python@v5
        with: {python-version: "3.11"}
      - name: Install optpy from its submodule
        run: python -m pip install './vendor/optpy[test]'
      - name: Refuse new dead code
        run: >-
          optpy -link src/*.ll -internalize-public-api-list=square
          -dead-code -dead-code-baseline=dead-code.json
      - name: Run this shard's tests
        run: optpy-test --shard "$SHARD" --junit-xml reports/golden.xml tests
