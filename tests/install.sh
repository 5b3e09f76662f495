#!/usr/bin/env bash
# Installs the committed tree as a stranger would, deletes its source and build, and uses it as a user
# other than root: once from the Debian package, and once built by Clang with the fewest libraries.
#
# install.sh --full WHEEL... also routes a board of the user's own. The wheels give the ECP5 tools,
# unless those are on PATH.
set -euo pipefail
full=false
if [[ ${1-} == --full ]]; then
    full=true
    shift
fi
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"

fail() {
    echo "install: $*" >&2
    exit 1
}

# expect TEXT COMMAND...
expect() {
    local wanted=$1 said
    shift
    said=$("$@" 2>&1) || fail "$* failed: $said"
    [[ $said == *"$wanted"* ]] || fail "$* does not say \"$wanted\": $said"
}

as_user() {
    local drop=()
    ((EUID != 0)) || drop=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    "${drop[@]}" env -i HOME="$PWD" PATH="$prefix/bin:/usr/bin:/bin${tools:+:$tools}" LD_LIBRARY_PATH="$libraries" "$@"
}

# build CMAKE OPTION...
build() {
    git clone -q "file://$repository" source
    ln -s source/build build # tests/install_python.sh builds there too, so ccache serves it.
    cmake -S source -B source/build -G Ninja -DBUILD_TESTING=OFF -DTILERIG_WERROR=ON --log-level=ERROR \
        -DCMAKE_C_COMPILER_LAUNCHER=ccache "$@" >build.log
    CCACHE_BASEDIR=$work cmake --build source/build >build.log || fail "$(grep -A 5 -E 'error|FAILED' build.log)"
}

# use PREFIX DEVICE
use() (
    prefix=$1
    libraries=$(dirname "$(find "$prefix" -name libtilerig.so)")
    mkdir -m 777 "$work/home-$2"
    cd "$work/home-$2"
    expect 4,297 as_user tilerig tune lstm -d "$2"
    expect lstm.dense.4 as_user tilerig tune lstm -d "$2" --hw icebreaker
    expect '"passed": 43' as_user tilerig verify -d "$2" --stages vectors --json
    examples=$prefix/share/doc/tilerig/docs/examples
    read -ra flags < <(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs tilerig)
    cc -std=c11 -Wall -Wextra -Wpedantic -Wconversion -Werror "$examples/run_layer.c" "${flags[@]}" -o run_layer
    cmake -S "$examples" -B examples -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
    cmake --build examples >/dev/null
    expect "16 18 ... 46 in" as_user ./run_layer "$2"
    expect "line 5: " as_user examples/tune_layer
    expect "42 -7 1" as_user examples/write_stream "$2"
    read -ra flags < <(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs tilerig-runtime)
    cc -std=c11 -Wall -Wextra -Wpedantic -Wconversion -Werror "$examples/run_bundle.c" "${flags[@]}" -o run_bundle
    ! LD_LIBRARY_PATH=$libraries ldd run_bundle examples/run_bundle | grep -E 'libtilerig\.|openblas|stdc\+\+' ||
        fail "the small library needs more than it should"
    # Only the full build has the emulator. The last 1,024 bytes are the image of a triangle.
    if [[ $2 == rtl ]]; then
        as_user tilerig compile "$work/shapes.tflite" --hw ulx3s -o shapes.tilerig
        tail -c 1024 "$work/shapes_input.npy" >triangle
        expect "class 2 in" as_user tilerig board emulate ulx3s -- sh -c './run_bundle shapes.tilerig <triangle'
    fi
    ! nm -D --defined-only "$libraries/libtilerig.so" | grep -v ' tilerig_\| TILERIG_' || fail "more than the API is exported"
    expect "Finds the fastest exact config" groff -ww -man -Tascii "$prefix/share/man/man1/tilerig.1"
    # shellcheck disable=SC2016 # The inner shell expands these.
    expect "--tuner" as_user bash -c '. "$0"; COMP_WORDS=(tilerig tune --tu) COMP_CWORD=2; _tilerig tilerig --tu; echo "${COMPREPLY[@]}"' \
        "$prefix/share/bash-completion/completions/tilerig"
    expect hillclimb as_user tilerig --complete tune --tuner
    [[ -f $prefix/lib/udev/rules.d/70-tilerig.rules && -f $prefix/share/tilerig/hw/core/tr_core.sv ]] || fail "files are missing"
)

# own_board PREFIX WHEEL...: a copy of ulx3s under another name, with other sizes.
own_board() (
    prefix=$1 libraries=
    shift
    mkdir -m 777 "$work/home-board"
    cd "$work/home-board"
    expect small-ecp5 as_user tilerig board new "Small ECP5" --like ulx3s
    for setting in LOG_BLOCK=2 LOG_UOP_BUFF_SIZE=11 LOG_INP_BUFF_SIZE=11 LOG_WGT_BUFF_SIZE=13 \
        LOG_ACC_BUFF_SIZE=12 ALU_LANES=1 QUEUE_DEPTH=2; do
        as_user sed -i -E "s/(\"${setting%=*}\": )[0-9]+/\1${setting#*=}/" "Small ECP5/board.json"
    done
    expect small-ecp5 as_user tilerig board emulate "Small ECP5/" -- tilerig board test "Small ECP5" --quick
    # The tuner and its workers run where the folder is not.
    as_user mkdir elsewhere
    expect lstm.dense.4 as_user tilerig board emulate "Small ECP5" -- \
        env -C elsewhere tilerig tune lstm -d ftdi --trials 4
    expect "-model=tilerig-small-ecp5_1x4_i8w8a32_11_11_13_12" cat elsewhere/small-ecp5.dense.log
    expect lstm.dense.4 as_user tilerig run lstm -d sim --hw "Small ECP5" --log elsewhere/small-ecp5.dense.log
    said=$(as_user env PATH="$prefix/bin" tilerig board build "Small ECP5" 2>&1) && fail "a build needs no tools"
    [[ $said == *yosys*nextpnr-ecp5*ecppack* ]] || fail "the missing tools are not named: $said"
    $full || return 0

    if tools=$(command -v nextpnr-ecp5); then
        tools=$(dirname "$tools")
    else
        tools=$work/tools/bin
        python3 -m venv "$work/tools"
        "$tools/pip" install --quiet --disable-pip-version-check "$@"
    fi
    as_user tilerig board build "Small ECP5" --part 45f
    [[ -s tilerig-builds/small-ecp5-45f/small-ecp5-45f.bit ]] || fail "the build made no bitstream"
)

install -m 644 "$repository"/examples/shapes{.tflite,_input.npy} .
build -DCMAKE_INSTALL_PREFIX=/usr
(cd build && cpack >../build.log 2>&1) || fail "$(cat build.log)"
expect libftdi1 dpkg-deb --field build/tilerig_*.deb Depends
expect libserialport0 dpkg-deb --field build/tilerig_*.deb Depends
dpkg-deb --extract build/tilerig_*.deb package
rm -rf source build
use "$work/package/usr" rtl
own_board "$work/package/usr" "$@"

build -DCMAKE_C_COMPILER=clang-14 -DTILERIG_OPTIONAL_LIBRARIES=OFF -DTILERIG_PREBUILD_RTL=OFF
cmake --install build --prefix "$work/least" >/dev/null
rm -rf source build
! readelf -d least/lib/tilerig/tilerig | grep NEEDED |
    grep -vE 'lib(cjson|csv|protobuf-c|icuuc|icudata|nettle|z|usb|ftdi1|openblas|m|c)[-.]|ld-linux' ||
    fail "the least build needs more libraries"
use "$work/least" sim
echo "install: both installations work"
