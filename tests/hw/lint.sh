#!/usr/bin/env bash
# Verilator's lint on the core and its probes, at the corners of its parameters.
set -euo pipefail
cd "$(dirname "$0")/../../hw/core"

sources=(tr_pkg.sv)
for file in *.sv; do [[ $file == tr_pkg.sv ]] || sources+=("$file"); done
sources+=(../probes/tr_probes.sv)

while read -ra parameters; do
    verilator --lint-only --assert -Wall --top-module tr_core "${parameters[@]/#/-G}" "${sources[@]}"
done <<'EOF'
LogBlock=4
LogBlock=4 RescaleLanes=16 LogInpBytes=17 LogAccBytes=13 Family=3
LogBlock=3 RescaleLanes=1 LogUopBytes=5 LogInpBytes=7 LogWgtBytes=8 LogAccBytes=11 LogBusBits=5 Family=2
LogBlock=2 LogUopBytes=10 LogInpBytes=10 LogWgtBytes=12 LogAccBytes=12 LogBusBits=5 AddrWidth=17 AluLanes=1 HasAluScale=1 HasMul=0 HasExtensions=0 QueueDepth=1 OutstandingReads=1 TokenBits=8 HasStallCounters=0
LogBatch=2 LogBlock=3 LogUopBytes=14 LogWgtBytes=14 LogAccBytes=16 LogBusBits=7 AddrWidth=32 AluLanes=8 HasAluScale=1 Family=2
LogBlock=1 LogUopBytes=6 LogInpBytes=6 LogWgtBytes=6 LogAccBytes=7 QueueDepth=2 AluLanes=2 Family=3
EOF
