/* Each stage of `board test` stops at a fault that is planted for it, and reports it. */
#include <unistd.h>

#include "base/embedded.h"
#include "base/file.h"
#include "tests/support/logs.h"
#include "tests/support/own_rtl.h"
#include "tests/support/program.h"

enum { STAGES = 6 };
enum { SOUND, STUCK_CELL, SHORT_LOOPS, ENDLESS_LOOPS, LONG_LOOPS, ONE_BURST };

/* One design has all the faults, so that it is Verilated once. The file `fault` picks one. */
#define READ_FAULT "  logic [3:0] fault[1];\n  initial $readmemh(\"fault\", fault);\n"

static void change(const char *path, const char *old, const char *replacement) {
    write_text(path, replaced(read_text(path), old, replacement));
}

static void plant(int fault) {
    edit_rtl("core/tr_loop.sv", "\n);\n", "\n);\n" READ_FAULT);
    change("mine/core/tr_loop.sv", "outer_q == loop_i.iter_out;",
           "(fault[0] == 2 || fault[0] != 3 && outer_q == loop_i.iter_out);");
    change("mine/core/tr_loop.sv", "inner_q == loop_i.iter_in",
           "(inner_q == loop_i.iter_in || fault[0] == 4 && inner_q == 5)");
    assert_ok(tr_folder_make("mine/mem", &err));
    for (const tr_embedded_file *each = tr_embedded_files; each->path; each++)
        if (strncmp(each->path, "hw/mem/", strlen("hw/mem/")) == 0)
            write_text(format("mine/%s", each->path + strlen("hw/")), each->text);
    change("mine/mem/tr_spram.sv", "\n);\n", "\n);\n" READ_FAULT);
    change("mine/mem/tr_spram.sv", ".write_data_i(bus_i.wdata[31:0])",
           ".write_data_i(bus_i.wdata[31:0] & ~(32'(fault[0] == 1 && word_q == 15'h1234) << 21) "
           "^ 32'(fault[0] == 5 && word_q == 16 && !bus_i.wlast))");
    write_text("fault", format("%d\n", fault));
}

static const struct row {
    const char *name, *emulated;
    int fault;
    const char *options, *stage, *error, *cause;
} rows[] = {
    {"no board", "--count 0", SOUND, "", "usb", "no board is plugged in", "the cable only charges"},
    {"a port in use", "--serial --fault in-use", SOUND, "-d serial", "usb", "in use",
     "another program"},
    {"no bitstream", "--fault no-bitstream", SOUND, "", "link", "nothing answers",
     "the FPGA has no bitstream"},
    {"another board's bitstream", "", SOUND, "ulx3s", "link",
     "that of icebreaker, and not of ulx3s", "an older bitstream"},
    {"a loose cable", "--unplug-after 2500", SOUND, "", "link", "unplugged", "is loose"},
    {"a fast clock", "--fault fast-clock", SOUND, "--quick", "clock", "runs at 24.7", "oscillator"},
    {"a slow clock", "--serial --fault slow-clock", SOUND, "--quick -d serial", "clock",
     "runs at 23.2", "PLL"},
    {"a stuck cell", "", STUCK_CELL, "", "memory",
     "address 0x48d2 reads 0xdf, but 0xff was written; the lowest wrong data bit is bit 21",
     "a cell of the memory is bad"},
    {"a wrong core", "", SHORT_LOOPS, "--quick", "streams", "bytes differ", "a RAM or DSP cell"},
    {"a hanging core", "", ENDLESS_LOOPS, "--quick", "streams", "the core hung", "bursts"},
    {"a core that cannot write the memory's pattern", "", ONE_BURST, "--streams 1", "streams",
     "the stream that writes the memory's pattern", "fails in bursts"},
    {"a core that fails only in long loops", "", LONG_LOOPS, "--quick", "network",
     "the first wrong layer is test.", "long loops"}};

static void stops_at_its_stage(void **state) {
    const struct row *row = *state;
    if (row->fault) plant(row->fault);
    const char *emulated = row->fault ? "--rtl mine" : row->emulated;
    const outcome tested = tilerig(
        1, format("board emulate icebreaker %s%s-- tilerig board test --json --report report%s%s",
                  emulated, *emulated ? " " : "", *row->options ? " " : "", row->options));
    const size_t last = count_parts(tested.out, "\n") - 1;
    assert_string_equal(text_at(tested.out, last, "test"), row->stage);
    assert_int_equal(count_parts(tested.out, "\"ok\": true"), last);
    assert_contains(text_at(tested.out, last, "error"), row->error);
    assert_contains(assert_contains(tested.err, "likely causes:"), row->cause);
    assert_contains(assert_contains(read_text("report"), row->error), row->cause);
}

static const char *read_report(void) {
    cJSON *report = cJSON_Parse(read_text("report"));
    require(report);
    char *line = keep(cJSON_PrintUnformatted(report));
    cJSON_Delete(report);
    return line;
}

static void the_report_has_the_figures_of_a_noisy_link(void **state) {
    (void)state;
    tilerig(0, "board emulate icebreaker --serial --corrupt 0.001 -- tilerig board test -d serial "
               "--quick --report report");
    const char *report = read_report();
    assert_string_equal(text_at(report, 0, "versions.tilerig"), TILERIG_VERSION);
    require(*text_at(report, 0, "system.kernel") && number_at(report, 0, "devices.0.emulated"));
    assert_string_equal(text_at(report, 0, "devices.0.chip"), "FT2232H");
    assert_string_equal(text_at(report, 0, "devices.0.identity.board"), "icebreaker");
    assert_int_equal(number_at(report, 0, "devices.0.identity.hw.CLOCK_MHZ"), 24);
    assert_float_equal(number_at(report, 0, "devices.0.stages.2.by_baud_mhz"), 24, 0.1);
    assert_int_equal(number_at(report, 0, "devices.0.stages.5.layers_on_device"), 6);
    double retries = 0;
    for (int stage = 0; stage < STAGES; stage++)
        retries += number_at(report, 0, format("devices.0.stages.%d.retries", stage));
    require(retries > 0);
}

static void the_command_in_the_report_repeats_the_failure(void **state) {
    (void)state;
    plant(SHORT_LOOPS);
    tilerig(1, "board emulate icebreaker --rtl mine -- tilerig board test --quick --seed 7 "
               "--report report");
    const char *error = format("%s", text_at(read_report(), 0, "devices.0.stages.4.error"));
    const char *again = format("board emulate icebreaker --rtl mine -- %s",
                               text_at(read_report(), 0, "devices.0.stages.4.repeat"));
    assert_contains(tilerig(1, again).err, error);
}

static void the_report_does_not_name_the_user(void **state) {
    (void)state;
    char host[256] = "";
    require(gethostname(host, sizeof host - 1) == 0);
    tilerig(
        1,
        "board emulate icebreaker --count 0 -- env HOME=/people/ada/ USER=ada SECRET=hush " PROGRAM
        " board test -d serial:/people/ada/port -d serial:/media/ada/adapter --report report");
    const char *report = read_report();
    assert_string_equal(text_at(report, 0, "devices.0.device"), "serial:~/port");
    assert_string_equal(text_at(report, 0, "devices.1.device"), "serial:/media/USER/adapter");
    require(!strstr(report, "/ada/") && !strstr(report, "hush"));
    require(!strstr(report, format("\"%s\"", host)));
}

static void simulators_skip_what_they_lack(void **state) {
    (void)state;
    const char *lines = tilerig(0, "board test -d sim -d rtl --streams 1 --json").out;
    assert_int_equal(count_parts(lines, "\"ok\": true"), 2 * STAGES);
    assert_int_equal(count_parts(lines, "\"skipped\": true"), 4);
    lines = tilerig(0, "board test icebreaker -d sim --portable --quick --json").out;
    require(number_at(lines, 4, "skipped") && number_at(lines, 5, "layers_on_device") > 0);
}

static void hw_changes_the_board_that_a_simulator_gets(void **state) {
    (void)state;
    write_text("slow.json", "{\"CLOCK_MHZ\": 12}");
    tilerig(0, "board test icebreaker -d sim --hw slow.json --streams 1 --report report");
    const char *report = read_report();
    assert_int_equal(number_at(report, 0, "devices.0.identity.hw.CLOCK_MHZ"), 12);
    assert_int_equal(number_at(report, 0, "devices.0.identity.hw.LOG_BLOCK"), 2);
    require(number_at(report, 0, "devices.0.stages.3.sampled"));
    assert_contains(text_at(report, 0, "devices.0.stages.3.detail"), "not every cell");
}

static void a_report_that_cannot_be_written_is_refused_first(void **state) {
    (void)state;
    const outcome refused = tilerig(2, "board test -d sim --report no/report");
    assert_contains(refused.err, "cannot write no/report");
    assert_string_equal(refused.out, "");
}

int main(void) {
    ADD_LONG_ROWS(stops_at_its_stage, rows, 6);
    ADD_LONG(the_report_has_the_figures_of_a_noisy_link);
    ADD_LONG(the_command_in_the_report_repeats_the_failure);
    ADD(the_report_does_not_name_the_user);
    ADD(simulators_skip_what_they_lack);
    ADD(hw_changes_the_board_that_a_simulator_gets);
    ADD(a_report_that_cannot_be_written_is_refused_first);
    return run_added_tests();
}
