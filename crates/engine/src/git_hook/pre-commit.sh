#!/bin/sh
# ctxgate-hook: written by `ctxgate hook install`, and removed by `ctxgate hook uninstall`.
# Both discard edits to this file.

# Commands of your own go in pre-commit.before-ctxgate, which runs first because it may change what is staged.
kept="$(dirname "$0")/pre-commit.before-ctxgate"
if [ -x "$kept" ]; then
    "$kept" "$@" || exit
fi

# Editors and git front ends often have a shorter PATH than the shell that installed this.
binary=$(command -v ctxgate || git config ctxgate.binary)
if [ ! -x "$binary" ]; then
    echo "ctxgate is not installed, so this commit cannot be checked." >&2
    echo "To get it, run 'cargo install --locked --path .' in a clone of ctxgate." >&2
    echo "To commit unchecked, give git --no-verify." >&2
    exit 2
fi
exec "$binary" check --staged --quiet
