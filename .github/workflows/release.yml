name: Release
on:
  push:
    tags: ["v*"]

jobs:
  build:
    strategy:
      matrix:
        # The oldest Ubuntu, so that the binary needs no newer C library than a user has.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update && cargo build --locked --release
      - name: Check the version, and the demo where the runner has a browser
        run: |
          test "$(target/release/chatbot-tester --version)" = "chatbot-tester ${GITHUB_REF_NAME#v}"
          test "$RUNNER_OS-$RUNNER_ARCH" = Linux-ARM64 || target/release/chatbot-tester demo --judge rules
      - run: scripts/pack-release.sh target/release packed
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: packed

  licences:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked cargo-deny && cargo deny check licenses sources

  publish:
    needs: [build, licences]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes chatbot-tester-*
        env:
          GH_TOKEN: ${{ github.token }}
