#!/usr/bin/env bash
# A floor includes only itself and those below it, and no folders or headers include each other.
set -euo pipefail
cd "$(dirname "$0")/.."

floors=(base isa sim driver tuner cli)
for ((floor = 0; floor < ${#floors[@]}; floor++)); do
    above=$(printf '%s|' "${floors[@]:floor+1}" bench)tests
    if grep -rnE "#include \"($above)/" "${floors[floor]}"; then
        echo "floors: ${floors[floor]}/ includes a floor above it" >&2
        exit 1
    fi
done

# tsort fails on a cycle. The files at the top of a floor count singly.
grep -rE '^#include "[a-z]+/' "${floors[@]}" |
    sed -E 's/:#include "/ /; s/".*//; s/\.[ch]\b//g; s#([a-z]+/[a-z_]+)/[^ ]*#\1/#g' |
    tsort >/dev/null

# Within a folder, `#pragma once` would hide a cycle of headers.
grep -rE --include='*.h' '^#include "[a-z]+/' "${floors[@]}" | sed -E 's/:#include "/ /; s/".*//' |
    tsort >/dev/null

if grep -rn '#include "' include; then
    echo "floors: the public header includes a private one" >&2
    exit 1
fi
