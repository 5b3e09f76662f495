/* The generated streams are legal on every machine, and reach every bit of every field. */
#include "driver/stimulus/compare.h"
#include "driver/stimulus/stimulus.h"
#include "tests/support/machines.h"

enum { ROOM = 1 << 20, CYCLES = 16000 };

static tr_case make(const tr_hw *hw, tr_stimulus_kind kind, uint64_t seed) {
    const uint64_t memory = tr_hw_memory_bytes(hw);
    const tr_stimulus stimulus = {kind, seed, memory < ROOM ? memory : ROOM, CYCLES};
    tr_case made = {0};
    assert_ok(tr_stimulus_make(hw, &stimulus, &made, &err));
    return made;
}

/* The simulator's port starts with other noise, so a read of something unwritten would differ. */
static void is_legal_and_can_be_moved(void **state) {
    const tr_hw hw = hardware(((const machine *)*state)->keys);
    tr_port port = open_port("sim", &hw, 0);
    for (tr_stimulus_kind kind = 0; kind < TR_STIMULUS_COUNT; kind++)
        for (uint64_t seed = 0; seed < (kind <= TR_STIMULUS_EXTREMES ? 6 : 1); seed++) {
            tr_case made = make(&hw, kind, seed);
            tr_run_report report;
            uint64_t predicted;
            if (seed % 2) assert_ok(tr_case_blank_unread(&made, &err));
            assert_ok(tr_case_simulate(&made, &err));
            require(memcmp(made.before.data, made.after.data, made.before.size) != 0);
            const uint64_t origin = seed * tr_stimulus_alignment(&hw);
            assert_ok(tr_case_try(&port, &made, origin, &report, &predicted, &err));
            made.after.data[made.after.size - 1] ^= 1;
            assert_fails(tr_case_try(&port, &made, origin, &report, &predicted, &err),
                         TR_ERR_MISMATCH, "1 of ");
            tr_case_free(&made);
        }
    tr_port_close(&port);
}

static void note_bits(const tr_case *made, uint64_t set[TR_OP_COUNT][TR_MAX_FIELDS]) {
    const tr_stream stream = tr_case_stream(made);
    for (uint32_t index = 0; index < stream.insn_count; index++) {
        tr_insn insn;
        tr_insn_decode(stream.isa, tr_stream_bytes(&stream, index), &insn);
        const tr_format *layout = &stream.isa->formats[insn.opcode];
        if (insn.opcode != TR_OP_CONFIG && !tr_insn_area(&insn) && !tr_insn_steps(&insn)) continue;
        for (uint32_t i = 0; i < layout->count; i++)
            set[insn.opcode][i] |= (uint64_t)tr_field_get(&layout->fields[i], &insn);
    }
}

/* The bits of a field that can be 1 in a legal instruction with an effect, or 0 for one that this
 * test leaves to another. */
static uint64_t wanted_bits(tr_opcode opcode, const tr_field *field) {
    static const char *const others[] = {"opcode",    "pop_prev",  "pop_next",   "push_prev",
                                         "push_next", "dram_base", "memory_type"};
    for (size_t i = 0; i < TR_COUNT(others); i++)
        if (strcmp(field->name, others[i]) == 0) return 0;
    if (opcode == TR_OP_STORE && strstr(field->name, "_pad_")) return 0;
    if (strstr(field->name, "_size") || strcmp(field->name, "sram_base") == 0) return 2047 >> 1;
    /* The longest loops are of one opcode, as all share the counters. */
    if (strstr(field->name, "iter_") && opcode != TR_OP_GEMM) return 15;
    return ((UINT64_C(1) << field->width) - 1) >> (strcmp(field->name, "uop_end") == 0);
}

static void every_bit_of_every_field_is_used(void **state) {
    (void)state;
    const tr_hw hw = tr_hw_default();
    uint64_t set[TR_OP_COUNT][TR_MAX_FIELDS] = {{0}};
    tr_isa isa;
    tr_isa_init(&isa, &hw);
    for (uint64_t i = 0; i < TR_STIMULUS_COUNT + 64; i++) {
        tr_case made =
            make(&hw, i < TR_STIMULUS_COUNT ? (tr_stimulus_kind)i : TR_STIMULUS_FIELDS, i);
        note_bits(&made, set);
        tr_case_free(&made);
    }
    for (tr_opcode opcode = 0; opcode < TR_OP_COUNT; opcode++)
        for (uint32_t i = 0; i < isa.formats[opcode].count; i++) {
            const tr_field *field = &isa.formats[opcode].fields[i];
            const uint64_t missing = wanted_bits(opcode, field) & ~set[opcode][i];
            if (missing)
                stop("%s %s never has the bits 0x%llx", tr_opcode_names[opcode], field->name,
                     (unsigned long long)missing);
        }
}

static void a_stream_that_has_no_room_is_refused(void **state) {
    (void)state;
    const tr_hw hw = tr_hw_default();
    tr_case made = {0};
    assert_fails(
        tr_stimulus_make(&hw, &(tr_stimulus){TR_STIMULUS_WHOLE_WGT, .room = 4096}, &made, &err),
        TR_ERR_ILLEGAL, "more than 4096 bytes");
    tr_case_free(&made);
}

int main(void) {
    ADD_ROWS(is_legal_and_can_be_moved, machines);
    ADD(every_bit_of_every_field_is_used);
    ADD(a_stream_that_has_no_room_is_refused);
    return run_added_tests();
}
