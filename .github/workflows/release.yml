name: Release

on:
  push:
    tags: ["v*"]

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest runners, so that the binaries need no newer glibc than they must.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      NAME: panetap-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - run: cargo +stable build --locked --release --bin panetap
      - name: Check that the tag names this version
        run: test "$(target/release/panetap --version)" = "panetap ${GITHUB_REF_NAME#v}"
      - name: Pack it with its completions and manual pages
        run: |
          mkdir -p "$NAME/completions"
          cp target/release/panetap README*.md LICENSE-* "$NAME"
          for shell in bash zsh fish; do
            "$NAME/panetap" completions "$shell" > "$NAME/completions/panetap.$shell"
          done
          "$NAME/panetap" man "$NAME/man1"
          tar -czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: sha256sum ./*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
