#!/usr/bin/env bash
# Installs the committed tree into two fresh virtual environments, from a wheel and from a git URL,
# and uses each with no source or build left. It also builds with a system package missing.
set -euo pipefail
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
shared=${TILERIG_SHARED:-$repository/../shared}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# With these, ccache has every object from the first build of tests/install.sh.
export TMPDIR=$work CCACHE_BASEDIR=$work CMAKE_C_COMPILER_LAUNCHER=ccache SKBUILD_BUILD_DIR=build \
    CC=${CC:-cc} CMAKE_ARGS=-DTILERIG_WERROR=ON
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_COMPILE=1
unset PYTHONPATH

fail() {
    echo "install_python: $*" >&2
    exit 1
}

# expect TEXT COMMAND...: runs it with nothing of ours but the virtual environment in this folder.
expect() {
    local wanted=$1 said
    shift
    said=$(env -i HOME="$work" PATH="$PWD/bin:/usr/bin:/bin" "$@" 2>&1) || fail "$* failed: $said"
    [[ $said == *"$wanted"* ]] || fail "$* does not say \"$wanted\": $said"
}

# infer MODEL INPUTS REFERENCE
infer() {
    expect "'quantization': " python ../changed.py "$1" "$2" outputs.npy
    expect True python -c 'import sys, numpy as np; print(np.load("outputs.npy").tobytes() == np.load(sys.argv[1]).tobytes())' "$3"
}

# use ENVIRONMENT
use() (
    cd "$1"
    expect "Requires: numpy"$'\n' pip show tilerig
    compgen -G 'lib/python*/site-packages/tilerig/py.typed' >/dev/null || fail "py.typed is missing"
    expect 4,297 tilerig tune lstm
    expect '"passed": 43' tilerig verify -d sim --stages vectors --json
    expect exact tilerig run ../shapes.tflite --input ../shapes_input.npy --output reference.npy
    infer ../shapes.tflite ../shapes_input.npy reference.npy
    local kws=$shared/models/kws
    [[ ! -d $kws ]] || infer "$kws"/{kws_ref_model.tflite,inputs.npy,outputs.npy}
    expect "class 2" python ../classify.py ../shapes.tflite ../shapes_input.npy
)

git clone -q "file://$repository" source
cp source/examples/shapes{.tflite,_input.npy} source/docs/examples/classify.py .
sed 's/^from ai_edge_litert.interpreter import/from tilerig import/' \
    source/tests/api/python/litert_script.py >changed.py

! PKG_CONFIG_LIBDIR=$work PKG_CONFIG_PATH='' cmake -S source -B lacking >lacking.log 2>&1 ||
    fail "it configures without its libraries"
grep -q "apt install .*libcjson-dev .*libopenblas-dev" lacking.log || fail "$(cat lacking.log)"

python3 -m venv from-wheel
from-wheel/bin/pip wheel --quiet --no-deps --wheel-dir wheels ./source
rm -rf source
from-wheel/bin/pip install --quiet wheels/tilerig-*-py3-none-linux_*.whl
use from-wheel

python3 -m venv from-git
from-git/bin/pip install --quiet --no-cache-dir "git+file://$repository"
use from-git
echo "install_python: both installations work"
