#include "base/random.h"
#include "isa/asm.h"
#include "tests/support/machines.h"
#include "tests/support/random_stream.h"

static void assert_same_bytes(const tr_buffer *a, const tr_buffer *b) {
    assert_int_equal(a->size, b->size);
    assert_memory_equal(tr_buffer_text(a), tr_buffer_text(b), a->size);
}

static void assert_round_trip(tr_case *source) {
    const tr_hw usual = tr_hw_default();
    tr_buffer text = {0};
    assert_ok(tr_disassemble(source, true, &text, &err));
    tr_case made = assemble(keep(text.data)), saved = {0};
    assert_ok(tr_case_write(&made, "case", &err));
    assert_ok(tr_case_read("case", &usual, &saved, &err));
    assert_memory_equal(&saved.isa.hw, &source->isa.hw, sizeof usual);
    assert_same_bytes(&saved.insns, &source->insns);
    assert_same_bytes(&saved.before, &source->before);
    assert_same_bytes(&saved.after, &source->after);
    assert_same_bytes(&saved.description, &source->description);
    tr_case_free(&made);
    tr_case_free(&saved);
    tr_case_free(source);
}

static void vector_round_trips(void **state) {
    tr_case source = read_vector(*state);
    assert_round_trip(&source);
}

static void any_bytes_round_trip(void **state) {
    const tr_hw hw = hardware(((const machine *)*state)->keys);
    tr_case source = {0};
    tr_isa_init(&source.isa, &hw);
    tr_buffer_printf(&source.description, "a \"quote\" # and\na line");
    tr_random_fill(&(tr_random){1}, tr_buffer_extend(&source.insns, 32000), 32000);
    tr_random_fill(&(tr_random){2}, tr_buffer_extend(&source.before, 1001), 1001);
    assert_round_trip(&source);
}

static void random_stream_round_trips_by_name(void **state) {
    (void)state;
    const tr_hw hw = tr_hw_default();
    tr_case source = random_stream(&hw, 1, 600);
    tr_buffer text = {0};
    assert_ok(tr_disassemble(&source, false, &text, &err));
    assert_contains(keep(text.data), "config mode=window output=out rounding=");
    assert_contains(text.data, "load table");
    assert_null(strstr(text.data, ".insn"));
    assert_round_trip(&source);
}

/* The expected bits are written out from VTA's published layout, and from docs/streams.md. */
static const struct encoding {
    const char *name, *text;
    uint64_t low, high;
} encodings[] = {
    {"load", "load inp push_next sram_base=1 dram_base=3 y_size=5 x_stride=7 x_pad_1=9",
     1 << 6 | 2 << 7 | 1 << 10 | 3 << 26, 5 | 7ULL << 32 | 9ULL << 60},
    {"gemm", "gemm reset uop_bgn=1 uop_end=3 iter_in=5 dst_factor_out=7 wgt_factor_in=1023",
     2 | 1 << 7 | 1 << 8 | 3 << 21 | 5ULL << 49, 7 | 1023ULL << 54},
    {"alu", "alu shr use_imm imm=-2 src_factor_in=1", 4,
     1ULL << 33 | 3ULL << 44 | 1ULL << 47 | 0xFFFEULL << 48},
    {"config",
     "config mode=window output=ACC_RESCALED rounding=1 multiply prime=3 input_zero=-1 "
     "clip_max=127 pad_before=63 width=5 wgt_base=65535",
     7 | 2 << 7 | 3 << 9 | 1 << 11 | 1 << 15 | 3 << 16 | 0xFFULL << 18 | 127ULL << 50 | 63ULL << 58,
     5 | 0xFFFFULL << 48},
    {"table", "load table x_size=256", 6 << 7, 256 << 16},
    {"a factor in word 0",
     ".config LOG_UOP_BUFF_SIZE=11 LOG_ACC_BUFF_SIZE=14\ngemm dst_factor_out=255 dst_factor_in=1",
     2 | 255ULL << 55, 1},
};

static void encodes(void **state) {
    const struct encoding *row = *state;
    tr_case made = assemble(row->text);
    assert_memory_equal(made.insns.data, ((uint64_t[]){row->low, row->high}), TR_INSN_BYTES);
    tr_case_free(&made);
}

static const struct refusal {
    const char *name, *message;
} refusals[] = {
    {"finish\nhalt", "f.s:2: expected an instruction"},
    {"load inp x_size=65536", "f.s:1: x_size"},
    {"gemm iter_in", "iter_in needs a value"},
    {"config mode=mean",
     "mode: expected a number or a name (plain, sum, window, max), not \"mean\""},
    {"config rounding=4", "rounding"},
    {"config output", "output needs a value"},
    {"config input_zero=128", "input_zero"},
    {"gemm reset reset", "reset is given twice"},
    {"finish\n.config MUL=0", "f.s:2: .config must come before"},
    {".dram 4\n.data 3 aabb", "f.s:2: byte 4 is outside"},
    {".data 0 abc", "hexadecimal"},
    {".config LOG_BLOCK=3\nfinish", "overflows"},
};

static void is_refused(void **state) {
    const struct refusal *row = *state;
    const tr_hw hw = tr_hw_default();
    tr_case made = {0};
    assert_fails(tr_assemble(format("%s", row->name), "f.s", &hw, &made, &err), TR_ERR_INPUT,
                 row->message);
    tr_case_free(&made);
}

int main(void) {
    add_vector_tests(vector_round_trips, QUICK_TIER);
    ADD_ROWS(any_bytes_round_trip, machines);
    ADD(random_stream_round_trips_by_name);
    ADD_ROWS(encodes, encodings);
    ADD_ROWS(is_refused, refusals);
    return run_added_tests();
}
