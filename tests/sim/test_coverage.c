/* Summing Verilator's coverage files. */
#include "base/folder.h"
#include "sim/verilator/coverage.h"
#include "tests/support/check.h"

static const char *point(const char *kind, uint32_t line, const char *what, const char *lines,
                         const char *instance, uint32_t count) {
    return format("C '\1f\2./a.sv\1l\2%u\1page\2v_%s/%s\1o\2%s\1S\2%s\1h\2TOP.%s' %u\n", line, kind,
                  instance, what, lines, instance, count);
}

static void runs_and_instances_are_summed(void **state) {
    (void)state;
    assert_ok(tr_folder_make("counts", &err));
    write_text(
        "counts/one",
        format("# SystemC::Coverage-3\n%s%s%s%s%s", point("line", 3, "block", "3-5,9", "u", 0),
               point("branch", 6, "if", "6-7", "u", 2), point("branch", 6, "else", "", "u", 0),
               point("toggle", 1, "x[0]", "", "u", 0), point("toggle", 1, "x[1]", "", "u", 0)));
    write_text("counts/two", format("%s", point("toggle", 1, "x[0]", "", "u", 5)));
    write_text("counts/" TR_COVERAGE_OF_START "one",
               format("%s%s%s", point("line", 3, "block", "3-5,9", "v", 1),
                      point("branch", 6, "else", "", "u", 1),
                      point("toggle", 1, "x[1]", "", "u", 1)));
    tr_coverage coverage = {0};
    cJSON *rows;
    assert_ok(tr_coverage_add_folder(&coverage, "counts", &err));
    assert_ok(tr_coverage_summarize(&coverage, &rows, &err));
    assert_string_equal(keep(cJSON_PrintUnformatted(rows->child)),
                        "{\"file\":\"a.sv\",\"lines\":6,\"lines_covered\":5,\"line_coverage\":"
                        "0.83333333333333337,\"toggles\":2,\"toggles_covered\":1,"
                        "\"toggle_coverage\":0.5,\"missed_lines\":[6]}");
    assert_string_equal(tr_json_get_text(rows->child->next, "file"), "total");
    assert_ok(tr_coverage_write(&coverage, "sum.dat", &err));
    assert_contains(read_text("sum.dat"), point("toggle", 1, "x[0]", "", "u", 5));
    write_text("counts/empty", "");
    assert_fails(tr_coverage_add_folder(&coverage, "counts", &err), TR_ERR_SYSTEM, "no coverage");
    cJSON_Delete(rows);
    tr_coverage_free(&coverage);
}

int main(void) {
    ADD(runs_and_instances_are_summed);
    return run_added_tests();
}
