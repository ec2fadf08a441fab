# Tests on real processors of both kinds. The checks that need the public data
# sets, python-crfsuite or qemu are in .ci/run.
name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: ubuntu-24.04
          - runner: ubuntu-24.04-arm
            expect: neon
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # .ci/install makes a version from the history
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      - run: go run ./cmd/trellis info
      - run: go test ./...
        env:
          TRELLIS_TEST_EXPECT_KERNELS: ${{ matrix.expect }}
      - run: go test -race -short ./...
      - run: go test -tags purego -short ./...
      - run: go -C asm test ./...
      - run: .ci/install
      - name: Benchmark NEON against the portable code
        if: matrix.expect == 'neon'
        shell: bash
        run: |
          echo '```' >> "$GITHUB_STEP_SUMMARY"
          go test -run '^$' -bench . -benchtime 200ms . | tee -a "$GITHUB_STEP_SUMMARY"
          echo '```' >> "$GITHUB_STEP_SUMMARY"
