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
      - name: Refuse dead code
        run: optpy -globaldce -fail-if-changed src/*.ll
      - name: Run this shard's tests
        run: optpy-test --shard "$SHARD" --junit-xml reports/golden.xml tests
