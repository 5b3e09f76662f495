#!/usr/bin/env bash
# Cross-builds tilerig for PYNQ's 32-bit images, as build/pynq/tilerig-pynq.tar.gz. That holds the
# program and every library that it needs but the C library. The compiler and libraries are Debian
# 11's, since its glibc 2.31 and GCC 9 are those of PYNQ 2.7. They are unpacked, and not installed.
set -euo pipefail
cd "$(dirname "$0")/../.."
work=$PWD/build/pynq
root=$work/root
triple=arm-linux-gnueabihf
libraries=$root/usr/lib/$triple:$root/lib/$triple:$root/usr/lib/$triple/openblas-pthread

unpack_packages() (
    mkdir -p "$work"/{lists/partial,debs,none}
    cd "$work/debs"
    # shellcheck disable=SC2016
    mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
    if [[ -z $mirror ]]; then
        echo "pynq: set DEBIAN_MIRROR to a mirror that has Debian 11" >&2
        exit 1
    fi
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bullseye main" >sources.list
    apt=(apt-get -qq -o APT::Architectures::=armhf -o Dir::Etc::SourceList="$PWD/sources.list"
        -o Dir::Etc::SourceParts="$work/none" -o Dir::Cache="$PWD" -o Dir::State::Lists="$work/lists"
        -o Dir::State::status=/dev/null -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update
    "${apt[@]}" download {gcc,cpp}-9-$triple libgcc-{9-dev,s1}-armhf-cross \
        {libc6{,-dev},linux-libc-dev,libgcc-s1,libstdc++6,libgfortran5,libcjson{1,-dev},libcsv{3,-dev}}:armhf \
        {libicu{67,-dev},libnettle8,nettle-dev,zlib1g{,-dev},libopenblas{0-pthread,-pthread-dev}}:armhf \
        {libftdi1-{2,dev},libusb-1.0-0{,-dev},libudev{1,-dev},libprotobuf-c{1,-dev},libonnx-dev}:armhf \
        protobuf-c-compiler libprotoc23 libprotobuf23
    for package in *.deb; do dpkg-deb --extract "$package" "$root"; done
    # The links that are absolute would lead out of the folder.
    find "$root" -lname '/*' | while read -r link; do ln -sf "$root$(readlink "$link")" "$link"; done
    touch "$work/unpacked"
)

# gather FILE: copies the libraries that it needs, and those that they need.
gather() {
    local name found
    for name in $($triple-readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
        [[ $name =~ ^(ld-linux|lib(c|m|dl|rt|pthread)\.) || -f $work/tilerig-pynq/lib/$name ]] && continue
        found=$(IFS=:; for folder in $libraries; do [[ ! -f $folder/$name ]] || echo "$folder/$name"; done)
        cp -L "${found%%$'\n'*}" "$work/tilerig-pynq/lib/$name"
        gather "$work/tilerig-pynq/lib/$name"
    done
}

[[ -f $work/unpacked ]] || unpack_packages
export PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$root/usr/lib/$triple/pkgconfig
PKG_CONFIG_LIBDIR+=:$root/usr/lib/$triple/openblas-pthread/pkgconfig
# The generated code must be of protobuf-c's own version, so Debian 11's generator runs here.
printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' "$root/usr/lib/$(cc -dumpmachine)" \
    "$root/usr/bin/protoc-c" >"$work/protoc-c"
chmod +x "$work/protoc-c"

# shellcheck disable=SC2016
cmake -S . -B "$work/build" -G Ninja --log-level=ERROR -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSROOT="$root" \
    -DCMAKE_C_COMPILER="$root/usr/bin/$triple-gcc-9" -DCMAKE_C_FLAGS="-B/usr/$triple/bin -mfpu=neon" \
    -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$libraries -Wl,--disable-new-dtags" \
    -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON -DCMAKE_INSTALL_RPATH='$ORIGIN/lib' -DPROTOC_C="$work/protoc-c" \
    -DBUILD_TESTING=OFF -DTILERIG_OPTIONAL_LIBRARIES=OFF -DTILERIG_SEISMIC=OFF >/dev/null
cmake --build "$work/build" --parallel "$(nproc)" --target tilerig "$@"

rm -rf "$work/tilerig-pynq"
mkdir -p "$work/tilerig-pynq/lib"
$triple-strip "$work/build/tilerig" -o "$work/tilerig-pynq/tilerig"
cp -r tests/vectors "$work/tilerig-pynq/"
gather "$work/tilerig-pynq/tilerig"
tar -C "$work" -czf "$work/tilerig-pynq.tar.gz" tilerig-pynq
echo "pynq: $work/tilerig-pynq.tar.gz"
