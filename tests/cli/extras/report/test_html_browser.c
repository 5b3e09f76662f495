/* The report as headless Chromium lays it out. */
#include "base/process.h"
#include "tests/support/program.h"
#include "tests/support/report_inputs.h"

enum { SKIPPED = 77 };

static const struct view {
    const char *name, *workload, *window;
    bool dark, is_wide;
} views[] = {
    {"a script in a wide, light window", "<script>alert(1)</script>", "1300,900", false, true},
    {"a formula in a narrow, dark window", "=1+1", "500,900", true, false}};

static bool run(const char *const command[], tr_buffer *output) {
    bool succeeded = false;
    return tr_process_run(command, NULL, output, &succeeded, NULL) == TR_OK && succeeded;
}

/* The page's policy would stop the probe, and also hide a name that became a script. */
static void add_probe(void) {
    const char *page = read_text("page.html"), *policy = strstr(page, "<meta http-equiv");
    require(policy);
    write_text("probed.html",
               format("%.*s%s<script>%s</script>", (int)(policy - page), page, strchr(policy, '\n'),
                      read_text(SOURCE_ROOT "/tests/cli/extras/report/report_probe.js")));
}

/* A table and a network with long names, and figures as large as a small board gives. */
static void put_six_machines(const char *last_name) {
    const char *const names[] = {
        "default", "ulx3s-ft232h", "tangnano20k", "icebreaker", "LOG_BLOCK=5,LOG_WGT_BUFF_SIZE=20",
        last_name};
    tr_buffer rows = {0};
    for (size_t i = 0; i < TR_COUNT(names); i++) {
        const char *machine = format("\"device\": \"lab\", \"hw_name\": \"%s\"", names[i]);
        for (uint32_t layer = 1; layer <= 2; layer++)
            tr_buffer_printf(
                &rows,
                "{%s, \"workload\": \"encoder.attention.scores.%u\", \"repeat\": 144, "
                "\"seconds\": %g, \"cycles\": 45678901, \"gops\": 0.123}\n"
                "{%s, \"workload\": \"net.%u\", \"layer_of\": \"net\", \"op\": "
                "\"depthwise_conv_2d\", "
                "\"placed\": \"device\", \"rescaled_by\": \"host\", \"cycles\": 145678901, "
                "\"time_share\": 0.5, \"lanes\": 0.5}\n",
                machine, layer, layer == 1 ? 0.002 : 1.5, machine, layer);
        tr_buffer_printf(&rows,
                         "{%s, \"network\": \"net\", \"seconds\": 12.3, \"cycles\": 291357802, "
                         "\"host_ops\": [\"resize_nearest_neighbor\", \"softmax\"]}\n",
                         machine);
    }
    write_text("machines.json", keep(rows.data));
}

static void lays_out(void **state) {
    static const char *const faults[] = {"scripts",     "outside", "broken_links",
                                         "empty_plots", "clipped", "overflow"};
    const struct view *view = *state;
    put_report_inputs(view->workload);
    put_six_machines(view->workload);
    tilerig(0, "report in machines.json -o page.html");
    add_probe();
    /* Chromium's sandbox does not start as root or in most containers. */
    const char *const command[] = {"chromium",
                                   "--headless",
                                   "--no-sandbox",
                                   "--disable-gpu",
                                   "--disable-dev-shm-usage",
                                   "--disable-background-networking",
                                   "--host-resolver-rules=MAP * ~NOTFOUND",
                                   "--user-data-dir=profile",
                                   format("--window-size=%s", view->window),
                                   format("--blink-settings=preferredColorScheme=%d", !view->dark),
                                   "--dump-dom",
                                   "probed.html",
                                   NULL};
    tr_buffer output = {0};
    const bool ran = run(command, &output);
    const char *said = format("%s", tr_buffer_text(&output)), *facts = strstr(said, "FACTS{");
    tr_buffer_free(&output);
    if (!ran || !facts) stop("the probe did not run:\n%.2000s", said);
    facts += strlen("FACTS");
    assert_int_equal(number_at(facts, 0, "sections"), 13);
    assert_int_equal(number_at(facts, 0, "abreast"), 4);
    if (view->is_wide) assert_int_equal(number_at(facts, 0, "scrolled"), 0);
    assert_string_equal(text_at(facts, 0, "machine"), view->workload);
    for (size_t i = 0; i < TR_COUNT(faults); i++)
        if (number_at(facts, 0, faults[i]) != 0) stop("%s in %.600s", faults[i], facts);
    require((number_at(facts, 0, "background") < 128) == view->dark);
    assert_string_equal(text_at(facts, 0, "cell"), view->workload);
    assert_string_equal(text_at(facts, 0, "svg_text"), view->workload);
    assert_string_equal(text_at(facts, 0, "attribute"), view->workload);
}

int main(void) {
    tr_buffer output = {0};
    const bool installed = run((const char *const[]){"chromium", "--version", NULL}, &output);
    tr_buffer_free(&output);
    if (!installed) {
        puts("skipped: chromium is not installed");
        return SKIPPED;
    }
    ADD_ROWS(lays_out, views);
    return run_added_tests();
}
