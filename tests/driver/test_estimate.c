/* The estimate of DSP and block RAM, against the synthesised figures in the manual. */
#include <inttypes.h>

#include "base/text.h"
#include "driver/board/estimate.h"
#include "tests/support/machines.h"

#define SIZES(block, uop, inp, wgt, acc)                                      \
    "LOG_BLOCK=" #block " LOG_UOP_BUFF_SIZE=" #uop " LOG_INP_BUFF_SIZE=" #inp \
    " LOG_WGT_BUFF_SIZE=" #wgt " LOG_ACC_BUFF_SIZE=" #acc

static tr_fpga find_fpga(const char *name, const char *part) {
    tr_board board = {0};
    tr_fpga fpga;
    assert_ok(tr_board_load(name, &board, &err));
    assert_ok(tr_fpga_find(&board, part, &fpga, &err));
    tr_board_free(&board);
    return fpga;
}

static const char *table_row(const char *page, const char *name) {
    const char *text = read_text(format(SOURCE_ROOT "/docs/%s", page));
    const char *row = strstr(text, format("\n| %s |", name));
    if (!row) stop("%s has no row %s", page, name);
    return format("%.*s", (int)strcspn(row + 1, "\n"), row + 1);
}

static const struct design {
    const char *name, *board, *part;
} bitstreams[] = {{"`icebreaker`", "icebreaker", NULL},
                  {"`ulx3s`", "ulx3s", NULL},
                  {"`ulx3s-ft232h`", "ulx3s-ft232h", NULL},
                  {"`ulx3s --part 45f`", "ulx3s", "45f"},
                  {"`ulx3s-ft232h --part 45f`", "ulx3s-ft232h", "45f"},
                  {"[`tangnano20k`](boards/tang-nano-20k.md)", "tangnano20k", NULL},
                  {"`arty-a7`", "arty-a7", NULL}},
  cores[] = {{"`icebreaker`, 1x4x4", "icebreaker", NULL}, {"`pynq`, 1x16x16", "pynq", NULL}};

static void equals_the_bitstream(void **state) {
    const struct design *row = *state;
    const tr_fpga fpga = find_fpga(row->board, row->part);
    const tr_hw hw = hardware(row->board);
    const tr_fpga_blocks used = tr_fpga_estimate(&fpga, &hw);
    assert_contains(table_row("bitstreams.md", row->name),
                    format("| %" PRIu64 " of %" PRIu64 " | %" PRIu64 " of %" PRIu64 " |",
                           used.ram_blocks, fpga.capacity.ram_blocks, used.dsp, fpga.capacity.dsp));
    require(tr_fpga_fits(&fpga, used));
}

static void equals_the_core(void **state) {
    const struct design *row = *state;
    tr_fpga fpga = find_fpga(row->board, NULL);
    fpga.has_link = false;
    const tr_hw hw = hardware(row->board);
    const tr_fpga_blocks used = tr_fpga_estimate(&fpga, &hw);
    const char *figures = table_row("performance.md", row->name);
    assert_contains(figures, format("| %" PRIu64 " ", used.ram_blocks));
    assert_contains(figures, format("| %" PRIu64 " |", used.dsp));
}

/* Counted by Yosys 0.23 for tr_core alone, with the script of tests/hw/test_synthesis.c. */
static const struct synthesised {
    const char *name, *board, *keys;
    tr_fpga_blocks counted;
} others[] = {
    {"Xilinx, tiny", "pynq", SIZES(2, 11, 9, 10, 11), {20, 10}},
    {"Xilinx, 1x8x8", "pynq", SIZES(3, 13, 12, 14, 14), {56, 22}},
    {"Xilinx, shallow weights", "pynq", SIZES(4, 13, 13, 14, 15), {176, 20}},
    {"ECP5, tiny", "ulx3s", SIZES(2, 9, 9, 10, 11), {16, 11}},
    {"ECP5 with MUL", "ulx3s", SIZES(3, 9, 10, 12, 12) " MUL=1 RESCALE=0", {80, 29}},
    {"iCE40, uneven depths", "icebreaker", SIZES(2, 8, 11, 10, 13), {8, 34}},
};

static void equals_yosys_away_from_the_boards(void **state) {
    const struct synthesised *row = *state;
    tr_fpga fpga = find_fpga(row->board, NULL);
    fpga.has_link = false;
    tr_hw hw = hardware(row->board);
    char *keys = format("%s", row->keys);
    for (char *value; (value = tr_text_split(&keys, ' '));) {
        const char *key = tr_text_split(&value, '=');
        assert_ok(tr_hw_set(&hw, key, value, &err));
    }
    assert_ok(tr_hw_validate(&hw, &err));
    const tr_fpga_blocks used = tr_fpga_estimate(&fpga, &hw);
    assert_int_equal(used.dsp, row->counted.dsp);
    assert_int_equal(used.ram_blocks, row->counted.ram_blocks);
}

static void every_board_holds_its_own_config(void **state) {
    (void)state;
    tr_hw_name name;
    for (uint32_t i = 0; tr_hw_board(i, &name); i++) {
        const tr_fpga fpga = find_fpga(name.text, NULL);
        const tr_hw hw = hardware(name.text);
        require(tr_fpga_fits(&fpga, tr_fpga_estimate(&fpga, &hw)));
    }
}

static void either_resource_can_run_out(void **state) {
    (void)state;
    const tr_fpga fpga = find_fpga("icebreaker", NULL);
    tr_hw wider = hardware("icebreaker"), deeper = wider;
    wider.log_batch++;
    deeper.log_wgt_bytes++;
    require(!tr_fpga_fits(&fpga, (tr_fpga_blocks){.dsp = tr_fpga_estimate(&fpga, &wider).dsp}));
    require(tr_fpga_estimate(&fpga, &deeper).dsp == fpga.capacity.dsp);
    require(!tr_fpga_fits(&fpga, tr_fpga_estimate(&fpga, &deeper)));
}

int main(void) {
    ADD_ROWS(equals_the_bitstream, bitstreams);
    ADD_ROWS(equals_the_core, cores);
    ADD_ROWS(equals_yosys_away_from_the_boards, others);
    ADD(every_board_holds_its_own_config);
    ADD(either_resource_can_run_out);
    return run_added_tests();
}
