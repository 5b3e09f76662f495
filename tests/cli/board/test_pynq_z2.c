/* tilerig on a PYNQ image whose FPGA is the Verilated top level of pynq-z2. */
#include <unistd.h>

#include "base/file.h"
#include "sim/verilator/board_sources.h"
#include "tests/support/files.h"
#include "tests/support/network_checks.h"
#include "tests/support/pynq_image.h"

#define ON_BOARD " -d axi --hw pynq-z2"
#define LAYER "dense:batch=2,in_channels=64,out_channels=32"
#define SMALL_CORE                                                             \
    "\"LOG_BLOCK\": 2, \"LOG_UOP_BUFF_SIZE\": 10, \"LOG_INP_BUFF_SIZE\": 10, " \
    "\"LOG_WGT_BUFF_SIZE\": 12, \"LOG_ACC_BUFF_SIZE\": 12, \"MUL\": 0, \"CLOCK_MHZ\": 40"

static const char *replace(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    return at ? format("%.*s%s%s", (int)(at - text), text, new, at + strlen(old)) : text;
}

/* The sources are those of `board build`, but the bench needs the core's name for itself. */
static void load_fpga(const char *keys) {
    tr_board board = {0};
    tr_rtl_sources sources = {0};
    put_pynq_image();
    put_file("built.json", keys);
    assert_ok(tr_board_load("pynq-z2", &board, &err));
    assert_ok(tr_board_apply_hw(&board, "built.json", &err));
    assert_ok(tr_board_sources_read(&board, NULL, &sources, &err));
    TR_EACH (const tr_rtl_file, file, sources.files)
        put_file(format("fpga/%s", file->name),
                 replace(tr_buffer_text(&file->text), "tr_core #(", "inner_core #("));
    put_file("fpga/zynq_bench.sv", read_text(SOURCE_ROOT "/tests/hw/zynq_bench.sv"));
    tr_rtl_sources_free(&sources);
    tr_board_free(&board);
}

static void assert_clock_divided_by(uint32_t divisor) {
    assert_int_equal((pynq_peek(PYNQ_FCLK0) >> 8 & 0x3F) * (pynq_peek(PYNQ_FCLK0) >> 20), divisor);
}

static void takes_the_cycles_of_the_core_alone(void **state) {
    (void)state;
    static const char *const commands[] = {"exec vectors/1x16-conv3x3",
                                           "exec vectors/1x16-alu-mul-imm",
                                           "exec vectors/1x16-many-insns", ("run " LAYER)};
    load_fpga("{}");
    for (size_t i = 0; i < TR_COUNT(commands); i++) {
        const char *alone = tilerig(0, format("%s -d rtl --json", commands[i])).out;
        const char *behind = tilerig(0, format("%s" ON_BOARD " --json", commands[i])).out;
        require(number_at(behind, 0, "correct"));
        assert_int_equal(number_at(behind, 0, "cycles"), number_at(alone, 0, "cycles"));
    }
    assert_clock_divided_by(13);
    assert_int_equal(pynq_peek(PYNQ_HP0_WRITES), 0xF00);
}

static void networks_and_bundles_are_exact(void **state) {
    (void)state;
    need_shared();
    load_fpga("{}");
    const char *alone = run_supplied("kws", "-d rtl"),
               *behind = run_supplied("kws", "-d axi --hw pynq-z2");
    const double cycles = number_at(behind, last_line(behind), "cycles");
    print_message("kws takes %.0f cycles\n", cycles);
    assert_int_equal(cycles, number_at(alone, last_line(alone), "cycles"));
    tilerig(0, format("compile %s --hw pynq-z2 -o net.tilerig", model_in("kws")));
    tilerig(0, "run net.tilerig --input shared/models/kws/inputs.npy --output y.npy" ON_BOARD);
    assert_same_array("y.npy", "shared/models/kws/outputs.npy");
}

static void is_flashed_tested_and_tuned(void **state) {
    (void)state;
    load_fpga("{}");
    put_file("pynq-z2.bit", "\xFF\xFF\xFF\xFF\xAA\x99\x55\x66");
    tilerig(0, "board flash pynq-z2 --bitstream pynq-z2.bit");
    assert_clock_divided_by(13);
    assert_int_equal(pynq_peek(PYNQ_HP0_READS), 0);
    put_file("small.json", "{\"hardware\": {\"CLOCK_MHZ\": 77, \"LOG_MEMORY_SIZE\": 22}, "
                           "\"axi\": {\"map\": \"tilerig\", \"address\": \"0x43C00000\"}}");
    tilerig(0, "board test --quick -d axi --hw small.json");
    tilerig(0, "tune " LAYER ON_BOARD " --tuner grid --trials 2");
    require(!strstr(read_text("pynq-z2.dense.log"), "\"portable\": true"));
}

static void the_bitstream_says_what_it_is(void **state) {
    (void)state;
    load_fpga("{" SMALL_CORE "}");
    const char *ran = tilerig(0, "run " LAYER ON_BOARD " --json").out;
    require(number_at(ran, 0, "correct"));
    assert_float_equal(number_at(ran, 0, "cycles") / number_at(ran, 0, "seconds"), 40e6, 1e3);
    assert_clock_divided_by(25);
    put_file("other.json",
             "{\"hardware\": {}, \"axi\": {\"map\": \"tilerig\", \"address\": \"0x43C00000\"}}");
    assert_contains(tilerig(2, "run " LAYER " -d axi --hw other.json").err,
                    "built with a LOG_BLOCK of 2, but other.json says 4");
    assert_contains(tilerig(2, "run " LAYER " -d axi --hw pynq").err, "give --hw pynq-z2");

    /* Without the device tree, the clock can only be measured. */
    tr_folder_remove("root/sys/firmware");
    pynq_poke(PYNQ_FCLK0, 10 << 20 | 50 << 8);
    assert_contains(tilerig(1, "run " LAYER ON_BOARD).err, "but the bitstream was built for 40");
}

static void the_hw_of_the_build_serves_flash_and_test(void **state) {
    (void)state;
    load_fpga("{" SMALL_CORE "}");
    put_file("pynq-z2.bit", "\xFF\xFF\xFF\xFF\xAA\x99\x55\x66");
    tilerig(0, "board flash pynq-z2 --hw built.json --bitstream pynq-z2.bit");
    assert_clock_divided_by(25);
    tilerig(0, "board test pynq-z2 --hw built.json --quick");
    assert_contains(tilerig(1, "board test pynq-z2 --quick").err,
                    "its bitstream has LOG_BLOCK 2, but pynq-z2 has 4");
}

static void a_copy_s_folder_describes_the_device(void **state) {
    (void)state;
    load_fpga("{" SMALL_CORE "}");
    tilerig(0, "board new mine --like pynq-z2");
    assert_contains(tilerig(2, "run " LAYER " -d axi --hw mine").err, "but mine says 4");
    const char *copied = read_text("mine/board.json");
    put_file("mine/board.json",
             format("%.*s\"hardware\": {" SMALL_CORE ", \"LOG_MEMORY_SIZE\": 22}}",
                    (int)(strstr(copied, "\"hardware\"") - copied), copied));
    put_file("mine.bit", "\xFF\xFF\xFF\xFF\xAA\x99\x55\x66");
    tilerig(0, "board flash mine --bitstream mine.bit");
    assert_clock_divided_by(25);
    require(number_at(tilerig(0, "run " LAYER " -d axi --hw mine --json").out, 0, "correct"));
    assert_contains(tilerig(1, "board test mine --quick").err, "that of pynq-z2, and not of mine");
}

static void another_bitstream_is_left_alone(void **state) {
    (void)state;
    put_pynq_image();
    assert_contains(tilerig(1, "run " LAYER ON_BOARD).err, "holds no bitstream of tilerig's");
    for (uint64_t offset = 0; offset < 256; offset += 4)
        assert_int_equal(pynq_peek(PYNQ_REGISTERS + offset), 0);
    assert_clock_divided_by(7);
}

int main(void) {
    ADD_LONG(takes_the_cycles_of_the_core_alone);
    ADD_LONG(networks_and_bundles_are_exact);
    ADD_LONG(is_flashed_tested_and_tuned);
    ADD(the_bitstream_says_what_it_is);
    ADD(the_hw_of_the_build_serves_flash_and_test);
    ADD(a_copy_s_folder_describes_the_device);
    ADD(another_bitstream_is_left_alone);
    return run_added_tests();
}
