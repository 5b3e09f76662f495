#!/usr/bin/env bash
# minimal.sh PROGRAM: checks a tilerig that was built with every part of extras/ left out.
set -euo pipefail
program=$(readlink -f "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

fail() {
    echo "minimal: $*" >&2
    exit 1
}

libraries=$(ldd "$program")
if grep -E 'fftw|segyio|libpng' <<<"$libraries"; then fail "it links a library of the seismic part"; fi

help=$("$program" --help && "$program" run --help)
if grep -E '^  (attribute|experiment|export|merge|sweep|compare|opbench|info|report|record) |--plan|^Extras' <<<"$help"; then
    fail "it offers a command, a group or an option that was left out"
fi

# Both commands fail unless every layer gives the right result on the RTL.
"$program" tune lstm -d rtl --log lstm.log --quiet
"$program" run lstm -d rtl --log lstm.log
