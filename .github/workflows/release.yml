name: Release
on:
  push:
    tags: ["v*"]

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - if: runner.os != 'Linux'
        run: cargo build --locked --release
      - if: runner.os == 'Linux'
        name: Build on Ubuntu 22.04, so that the binary needs no newer C library than a user has
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/project" --workdir /project \
            --volume "$(rustc --print sysroot):/rust:ro" --env CARGO_HOME=/tmp/cargo --env RUSTC=/rust/bin/rustc \
            buildpack-deps:jammy /rust/bin/cargo build --locked --release
          echo CHATBOT_BROWSER=google-chrome >>"$GITHUB_ENV"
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
