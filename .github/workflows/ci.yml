name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  # The oldest Rust that the crate promises. It also keeps a new lint from failing an old commit.
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cargo/registry
            target/debug
          key: ${{ runner.os }}-${{ env.RUSTUP_TOOLCHAIN }}-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - name: Install Rosetta, for the Intel build of Autodesk's FBX reader
        if: runner.os == 'macOS'
        run: arch -x86_64 /usr/bin/true || sudo softwareupdate --install-rosetta --agree-to-license
      - name: Install the C tools for the WebAssembly
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y clang llvm wasi-libc
      - name: Install Godot
        if: runner.os == 'Linux'
        run: |
          gh release download 4.6-stable --repo godotengine/godot --pattern 'Godot_v*_linux.x86_64.zip' --output godot.zip
          unzip -p godot.zip >"$RUNNER_TEMP/godot" && chmod +x "$RUNNER_TEMP/godot"
          echo "GODOT=$RUNNER_TEMP/godot" >>"$GITHUB_ENV"
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Test and lint the crate and the runtime
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Test the crate
        if: runner.os != 'Linux'
        run: |
          (cd tests/judges && npm ci)
          cargo test --locked --no-fail-fast

  binary:
    if: github.event_name != 'pull_request'
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo install --locked --path . --root installed
      - name: Run the demo with it
        run: installed/bin/clipwright demo demo
      - name: Pack it with the manual
        run: |
          name="clipwright-$(rustc --print host-tuple)"
          mkdir "$name"
          cp -R installed/bin/* README.md LICENSE-APACHE LICENSE-MIT docs "$name"
          if [ "$RUNNER_OS" = Windows ]; then 7z a "$name.zip" "$name"; else tar czf "$name.tar.gz" "$name"; fi
      - uses: actions/upload-artifact@v7
        with:
          name: clipwright-${{ runner.os }}
          path: |
            clipwright-*.tar.gz
            clipwright-*.zip
          if-no-files-found: error

  package:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: sudo apt-get update && sudo apt-get install -y clang llvm wasi-libc
      - run: cd runtime && npm ci && npm pack
      - uses: actions/upload-artifact@v7
        with:
          name: clipwright-npm
          path: runtime/clipwright-*.tgz
          if-no-files-found: error
      - uses: actions/upload-pages-artifact@v4
        with:
          path: runtime/dist/studio

  npx:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: actions/download-artifact@v8
        with:
          name: clipwright-npm
      - run: npm install ./clipwright-*.tgz
      - run: npx clipwright demo demo && npx clipwright build demo --verify

  site:
    if: github.ref_type == 'tag'
    needs: [test, npx]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4

  release:
    if: github.ref_type == 'tag'
    needs: [test, binary, npx]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: clipwright-*
          merge-multiple: true
      - name: Draft a release
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes clipwright-*
        env:
          GH_TOKEN: ${{ github.token }}
