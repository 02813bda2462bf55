#!/usr/bin/env bash
# Puts ctxgate into $RUNNER_TEMP/ctxgate/bin.
#
#   install.sh download   from the release $RELEASE of $RELEASE_REPOSITORY
#   install.sh build      from the source that this script came with
#   install.sh key        only sets the output `key`, which names that build in a cache
set -euo pipefail

prefix=$RUNNER_TEMP/ctxgate
# Not the workspace: cargo and rustup would take settings from the pull request there.
cd "$(dirname "$0")/.."

download() {
    local target
    case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) target=x86_64-unknown-linux-gnu ;;
    Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
    macOS-X64) target=x86_64-apple-darwin ;;
    macOS-ARM64) target=aarch64-apple-darwin ;;
    Windows-X64) target=x86_64-pc-windows-msvc ;;
    *)
        echo "::error title=ctxgate::No release is built for this runner. Leave out 'release' to build one."
        exit 2
        ;;
    esac
    local name=ctxgate-${RELEASE#v}-$target sum=(sha256sum)
    command -v sha256sum >/dev/null || sum=(shasum --algorithm 256)

    mkdir -p "$prefix/bin"
    cd "$prefix"
    # Left to itself, gh would ask github.com, and show it the token of another server.
    GH_HOST=${GITHUB_SERVER_URL#*://} GH_ENTERPRISE_TOKEN=$GH_TOKEN \
        gh release download --repo "$RELEASE_REPOSITORY" --pattern "$name.tar.gz*" --clobber -- "$RELEASE"
    "${sum[@]}" -c "$name.tar.gz.sha256"
    tar -xzf "$name.tar.gz"
    cp "$name"/ctxgate* bin/
}

build() {
    cargo install --locked --path . --root "$prefix" --target-dir "$prefix/target" --force
}

key() {
    local digest
    # GitHub unpacks an action without its repository, so there is no commit id to use. The image is
    # part of the key because a binary may not start with an older C library.
    digest=$(find Cargo.toml Cargo.lock crates -type f -exec cksum {} + | LC_ALL=C sort | git hash-object --stdin)
    echo "key=ctxgate-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$digest" >>"$GITHUB_OUTPUT"
}

case $1 in
download) download ;;
build) build ;;
key) key ;;
*) exit 2 ;;
esac
