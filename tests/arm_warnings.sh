#!/usr/bin/env bash
# Holds the product's sources to the strict warnings as 32-bit and 64-bit Arm see them, which is where
# the axi port runs. The libraries' headers are this machine's.
set -euo pipefail
cd "$(dirname "$0")/.."

for target in arm-linux-gnueabihf aarch64-linux-gnu; do
    compiler="clang-14 --target=$target -isystem /usr/$target/include -idirafter /usr/include/$(cc -dumpmachine)"
    jq -j --arg compiler "$compiler -fsyntax-only -Werror" '
        .[] | select(.command | test("CMakeFiles/(libtilerig|tilerig|shared_tilerig)\\.dir/[a-z]+/"))
            | .command | sub("^[^ ]+"; $compiler) | gsub(" -m[a-z][^ ]*"; "") | . + "\u0000"' \
        build/compile_commands.json | xargs -0 -P "$(nproc)" -n 1 sh -c
done
