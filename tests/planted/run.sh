#!/usr/bin/env bash
# Plants the bugs of *.txt one at a time in a copy of the tree. A bug is caught if it builds and its
# test case, which passes without it, fails. Exits 1 unless all are.
# usage: run.sh [BUG...]
set -euo pipefail
cd "$(dirname "$0")/../.."
readonly work=$PWD/build/planted
readonly tree=$work/tree

export CCACHE_DIR=$work/ccache
# Verilator's makefiles put this before the compiler. A model runs once, so it should build fast.
export OBJCACHE="sh -c 'exec ccache \"\$\$@\" -Og' -"

die() {
    echo "planted: $*" >&2
    exit 2
}

bugs=()
declare -A fields
while read -r key value; do
    case $key in
    '' | '#'*) ;;
    bug) bugs+=("$value") ;;
    file | after | test) fields[${bugs[-1]}.$key]=$value ;;
    old | new)
        after=${fields[${bugs[-1]}.after]:-}
        fields[${bugs[-1]}.$key]=${after:+$after }$value
        ;;
    verify | board | family | early | witness) ;;
    *) die "unknown key '$key'" ;;
    esac
done < <(cat tests/planted/*.txt)
(($#)) || set -- "${bugs[@]}"

for bug in "$@"; do
    for key in file old new test; do
        [[ -n ${fields[$bug.$key]:-} ]] || die "there is no bug '$bug' with a line '$key'"
    done
    file=${fields[$bug.file]} old=${fields[$bug.old]}
    text=$(<"$file")
    [[ $text == *"$old"* && ${text#*"$old"} != *"$old"* ]] || die "$file must have '$old' once"
done

# A test is a program's name, a space and a TEST_FILTER.
build_test() {
    cmake --build "$tree/build" --parallel "$(nproc)" --target "${1%% *}" >"$log" 2>&1
}

run_test() {
    TEST_FILTER=${1#* } timeout 600 "$tree/build/tests/${1%% *}" >"$log" 2>&1
}

mkdir -p "$tree" "$work/logs"
# Files are compared by content and get a new time, so that only what differs is built again.
rsync -r --links --perms --checksum --delete --exclude /build --exclude /.git ./ "$tree"
cmake -S "$tree" -B "$tree/build" -G Ninja --log-level=WARNING -DTILERIG_PREBUILD_RTL=OFF \
    -DCMAKE_C_FLAGS_RELEASE=-Og -DCMAKE_C_COMPILER_LAUNCHER=ccache >/dev/null

declare -A passed
log=$work/logs/unchanged
for bug in "$@"; do
    test=${fields[$bug.test]}
    [[ -z ${passed[$test]:-} ]] || continue
    { build_test "$test" && run_test "$test" && grep -qF '[       OK ]' "$log"; } ||
        die "'$test' does not pass without a bug; see $log"
    passed[$test]=1
done

caught=0
for bug in "$@"; do
    file=$tree/${fields[$bug.file]} test=${fields[$bug.test]} log=$work/logs/$bug
    text=$(<"$file")
    printf '%s\n' "${text/"${fields[$bug.old]}"/"${fields[$bug.new]}"}" >"$file"
    if ! build_test "$test"; then
        verdict="does not build"
    elif run_test "$test"; then
        verdict="SURVIVES $test"
    elif grep -Eq 'Verilator cannot build|verilator ended unexpectedly' "$log"; then
        verdict="does not Verilate"
    elif ! grep -qF '[  FAILED  ]' "$log"; then
        verdict="gets no answer from $test"
    else
        verdict="caught by $test"
        caught=$((caught + 1))
    fi
    printf '%s\n' "$text" >"$file"
    printf '%-30s %s\n' "$bug" "$verdict"
done
echo "$caught of $# caught; the tests' output is in $work/logs"
((caught == $#))
