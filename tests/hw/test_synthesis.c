#include "sim/verilator/sources.h"
#include "tests/support/machines.h"

/* `flow` is a synth_ command. Its step map_ffram would turn into logic the memories that got no
 * RAM; without `whole` it stops there. Returns the cell counts. */
static const char *synthesise(const char *keys, int family, const char *flow, bool whole) {
    const tr_hw hw = hardware(keys);
    tr_rtl_parameter parameters[TR_RTL_PARAMETER_COUNT];
    tr_rtl_sources sources = {0};
    tr_buffer script = {0};
    assert_ok(tr_rtl_sources_read(NULL, &sources, &err));
    tr_buffer_printf(&script, "read_verilog -sv -defer");
    for (size_t i = 0; i < TR_LENGTH(sources.files, tr_rtl_file); i++)
        tr_buffer_printf(&script, " hw/core/%s", TR_ITEMS(sources.files, tr_rtl_file)[i].name);
    tr_rtl_sources_free(&sources);
    tr_rtl_parameters(&hw, parameters);
    tr_buffer_printf(&script, "\nchparam -set Family %d", family);
    for (size_t i = 0; i < TR_COUNT(parameters); i++)
        tr_buffer_printf(&script, " -set %s %u", parameters[i].name, parameters[i].value);
    tr_buffer_printf(&script, " $abstract\\tr_core\n%s -top tr_core -run :map_ffram\n", flow);
    tr_buffer_printf(&script, "select -assert-none t:$dlatch t:$adlatch t:$dlatchsr t:$mem_v2\n");
    if (whole)
        tr_buffer_printf(&script,
                         "%s -top tr_core -run map_ffram:\ncheck -assert\nwrite_json core.json\n",
                         flow);
    tr_buffer_printf(&script, "tee -o cells.txt stat\n");
    write_text("core.ys", keep(script.data));
    run_tool((const char *[]){"yosys", "-q", "core.ys", NULL}, NULL, true);
    return read_text("cells.txt");
}

static long count_of(const char *report, const char *cell) {
    const char *found = strstr(report, cell);
    if (!found) stop("no %s in:\n%s", cell, report);
    const long count = strtol(found + strlen(cell), NULL, 10);
    print_message("%s %ld\n", cell, count);
    return count;
}

static void the_small_core_fits_an_up5k(void **state) {
    (void)state;
    synthesise("icebreaker", 1, "synth_ice40", true);
    const char *report = run_tool((const char *[]){"nextpnr-ice40", "--up5k", "--package", "sg48",
                                                   "--pack-only", "--json", "core.json", NULL},
                                  NULL, true);
    assert_in_range(count_of(report, "ICESTORM_LC:"), 1000, 4000);
    assert_in_range(count_of(report, "ICESTORM_RAM:"), 1, 26);
    assert_int_equal(count_of(report, "ICESTORM_DSP:"), 8);
}

static void the_default_core_synthesises_for_xilinx(void **state) {
    (void)state;
    /* Mapping its logic to LUTs takes minutes, and changes none of these counts. */
    const char *cells =
        synthesise("", 3, "synth_xilinx -flatten -noiopad", getenv("WHOLE_SYNTHESIS"));
    /* 448 KiB of buffers and 32 KiB of OUT, at 4 KiB of data a block. */
    require(count_of(cells, "RAMB36E1") >= 120);
    require(count_of(cells, "DSP48E1") >= 128);
    print_message("%s", cells);
}

int main(void) {
    ADD(the_small_core_fits_an_up5k);
    ADD(the_default_core_synthesises_for_xilinx);
    return run_added_tests();
}
