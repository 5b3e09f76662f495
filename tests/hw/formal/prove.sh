#!/usr/bin/env bash
# Proves each prove_MODULE.sv against tr_MODULE, and shows that it finds bugs planted in a copy.
# usage: prove.sh [MODULE]
set -euo pipefail
cd "$(dirname "$0")"

for tool in yosys yosys-smtbmc z3; do
    command -v "$tool" >/dev/null || { echo "skipped: $tool is not installed" && exit 77; }
done
readonly only=${1:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
checks=0

fail() {
    cat "$work/log"
    echo "FAILED: $*"
    exit 1
}

copy_design() {
    cp ../../../hw/core/tr_{fifo,ram,tokens}.sv "prove_$module.sv" \
        ../../../hw/link/tr_{synchronizer,async_fifo,ft245_pins,clock_watch}.sv "$work"
}

# translate DEFINE [ONLY_ASSERTION]. Flattening joins a proof's `hierconn` wires to those of the
# same name inside the design; `check` objects to one that it has not found.
translate() {
    local clocks=async2sync
    # shellcheck disable=SC2016
    if grep -qF '$global_clock' "prove_$module.sv"; then clocks=clk2fflogic; fi
    (cd "$work" && yosys -q -p "read_verilog -sv -formal -defer -DSYNTHESIS -D$1 tr_*.sv prove_$module.sv;
        hierarchy -check -top prove_$module ${parameter:+-chparam $parameter}; proc; memory_collect; memory_map;
        flatten; opt_expr -keepdc; opt_clean; check -assert;
        ${2:+chformal -assert -remove * c:$2 %d;} $clocks; opt -keepdc -fast; dffunmap;
        write_smt2 model.smt2") >"$work/log" 2>&1 || fail "Yosys on $module"
}

solve() {
    yosys-smtbmc -s z3 --unroll --logic QF_BV --noprogress "$@" "$work/model.smt2" >"$work/log"
}

# prove MODULE INDUCTION_STEPS COVER_STEPS [PARAMETER VALUE]
prove() {
    module=$1 reach=$3 parameter=${*:4}
    [[ ${only:-$module} == "$module" ]] || return 0
    local name="tr_$module${parameter:+ with $parameter}"
    copy_design
    translate LEMMAS
    solve -t "$(($2 + 1))" || fail "$name: bounded check"
    solve -i -t "$2" || fail "$name: induction"
    translate NO_LEMMAS
    solve -c -t "$reach" || fail "$name: cover"
    grep -q 'Reached cover' "$work/log" || fail "$name has no cover statement"
    echo "proved $name"
    checks=$((checks + 1))
}

# plant ASSERTION RIGHT WRONG: with one text replaced, the last proof must break that assertion.
# The others and the lemmas are left out.
plant() {
    [[ ${only:-$module} == "$module" ]] || return 0
    copy_design
    local text
    text=$(<"$work/tr_$module.sv")
    [[ $text == *"$2"* ]] || fail "tr_$module.sv no longer has '$2' to plant a bug in"
    printf '%s\n' "${text/"$2"/"$3"}" >"$work/tr_$module.sv"
    translate NO_LEMMAS "$1"
    solve -t "$reach" || true
    grep -Eq "Assert failed.*: ($1)" "$work/log" || fail "tr_$module with '$3' does not break $1"
    echo "  with '$3' for '$2', $1 fails as it should"
}

prove fifo 2 8 Depth 1
plant no_overflow 'in_ready_o = !out_valid_o' 'in_ready_o = 1'
plant in_order 'if (push) out_data_o' 'if (in_valid_i) out_data_o'
prove fifo 2 12 Depth 2
plant no_overflow '{~read_q[AddrBits],' '{~write_q[AddrBits],'
plant in_order '.write_i(push)' '.write_i(in_valid_i)'
plant nothing_withheld 'out_valid_o && !out_ready_i' '0'
prove fifo 2 24 Depth 8

prove tokens 1 20 Bits 3
plant room_until_full 'room_o = !(&count_q)' 'room_o = 1'
plant available_while_owed 'give_i != take_i' 'give_i || take_i'
prove tokens 1 4 Bits 16

prove async_fifo 3 24 AddrBits 2
plant no_overflow 'Depth - (write_d' 'Depth - (write_q'
plant in_order 'if (push) memory' 'if (in_valid_i) memory'
plant one_write_bit_changes '.value_i(write_gray_q)' '.value_i(write_q)'

prove ft245_pins 24 24 TurnBits 2
plant written_before_the_next 'taken = wrote_q && !txe_nq' 'taken = wrote_q'
plant read_once 'rx_valid_o = read_q && !rxf_nq' 'rx_valid_o = read_q'
plant no_contention 'if (can_read && !(old && can_write)) state_d = Read;' 'state_d = Drive;'
plant writes_are_served '!(old && can_write)' '1'

prove clock_watch 60 70
plant notices_a_stop 'seen_q[2] != seen_q[1]' 'seen_q[1]'
plant no_false_alarm '!(&steady_q)' '1'

((checks > 0)) || { echo "prove.sh: no proof of '$only'" >&2 && exit 2; }
