/* The manual's commands, with the files and tools that its reader is assumed to have. */
#include <glob.h>

#include "base/file.h"
#include "tests/extras/seismic/support/volumes.h"
#include "tests/support/farm_checks.h"
#include "tests/support/files.h"
#include "tests/support/lab.h"
#include "tests/support/logs.h"
#include "tests/support/manual.h"

static void put_logs(void) {
    const char *records = "";
    for (int index = 0; index < 20; index++)
        records = format("%s%s", records, dense_record("pynq", 8, index, 1e-3 * (20 - index)));
    write_text("tuning.log", records);
    write_text("vta_v0.10.log", records);
    write_text("old.log", dense_record_0_1("pynq", 8, 1e-3));
    put_file("tests/standard_cycles.csv", "");
}

static void put_volumes(void) {
    put_volume("cube.npy", 121, 3, 64);
    tilerig(0, "attribute envelope cube.npy -o f3.sgy");
}

/* hw.routing runs the real tools. Each bitstream is only its family's mark. */
static void put_fpga_tools(void) {
    static const char router[] =
        "echo '{\"fmax\": {\"clk\": {\"achieved\": 99, \"constraint\": 24}}}' >report.json";
    put_program("yosys", "[ \"$1\" != -V ] || { echo 'Yosys 0.69'; exit; }\n"
                         "touch netlist.v; echo '     LUT6 100' >cells.txt");
    put_program("nextpnr-ice40", router);
    put_program("nextpnr-ecp5", format("%s; : >delays.sdf", router));
    put_program("nextpnr-himbaechel-gowin",
                format("%s; echo '(INTERCONNECT a/Q b/D (1:2:3))' >delays.sdf", router));
    put_program("icepack", "printf '\\176\\252\\231\\176' >\"$2\"");
    put_program("ecppack", "for last; do :; done; printf '\\377\\377\\377\\275\\263' >\"$last\"");
    put_program("gowin_pack", "for last; do :; done; printf '\\n1010010111000011' >\"$last\"");
    put_program("vivado",
                "test -f \"$4\" && printf '\\252\\231\\125\\146' >\"${4%/*}/arty-a7.bit\"");
    put_program("openFPGALoader", "");
    static const char *const products[] = {"6010", "6015"};
    for (size_t i = 0; i < TR_COUNT(products); i++) {
        const char *folder = format("root/sys/bus/usb/devices/1-%zu", i + 1);
        put_file(format("%s/idVendor", folder), "0403\n");
        put_file(format("%s/idProduct", folder), format("%s\n", products[i]));
        put_file(format("%s/busnum", folder), "1\n");
        put_file(format("%s/devnum", folder), format("%zu\n", i + 2));
    }
}

static void its_commands_work(void **state) {
    const char *page = *state, *text = read_text(format(SOURCE_ROOT "/%s", page));
    put_logs();
    if (strstr(text, "f3.sgy")) put_volumes();
    if (strstr(text, "tilerig board build")) put_fpga_tools();
    if (strstr(text, "tilerig farm serve")) {
        lab_server server = {0};
        assert_ok(lab_start_server(&server, JETSTREAM, &err));
    }
    follow_page(page);
    lab_close();
}

static bool has_commands(const char *path) {
    tr_buffer text = {0};
    const bool found = tr_file_read(path, UINT32_MAX, &text, NULL) || strstr(text.data, "```sh\n");
    tr_buffer_free(&text);
    return found;
}

int main(void) {
    glob_t pages;
    if (glob(SOURCE_ROOT "/docs/{,*/}*.md", GLOB_BRACE, NULL, &pages) != 0) return 1;
    add_test("README.md", its_commands_work, "README.md");
    for (size_t i = 0; i < pages.gl_pathc; i++) {
        const char *page = pages.gl_pathv[i] + strlen(SOURCE_ROOT "/");
        /* cli.axi follows the first of these pages on its PYNQ, and api.python the second. */
        const bool elsewhere =
            strcmp(page, "docs/boards/pynq.md") == 0 || strcmp(page, "docs/tutorial.md") == 0;
        if (has_commands(pages.gl_pathv[i]) && !elsewhere)
            add_test_to(LONG_TIER, page, its_commands_work, page);
    }
    const int failed = run_added_tests();
    globfree(&pages);
    return failed;
}
