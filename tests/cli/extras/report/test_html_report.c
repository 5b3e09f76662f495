#include <unistd.h>

#include "tests/support/files.h"
#include "tests/support/program.h"
#include "tests/support/report_inputs.h"

static const char *report(const char *inputs) {
    tilerig(0, format("report %s -o page.html", inputs));
    return read_text("page.html");
}

static const char *section(const char *page, const char *id) {
    const char *start = strstr(page, format("<section id=\"%s\">", id));
    if (!start) stop("the page has no section %s", id);
    return format("%.*s", (int)(strstr(start, "</section>") - start), start);
}

static const char *record(uint32_t index, double seconds, uint32_t error, uint32_t time,
                          const char *ours) {
    return format(
        "{\"input\": [\"llvm -model=box\", \"matmul\", [[\"TENSOR\", [2, 3], \"int8\"]], {}], "
        "\"config\": {\"index\": %u, \"entity\": [[\"t\", \"ot\", %u]]}, "
        "\"result\": [[%g], %u, 1, %u], \"version\": 0.2, \"tilerig\": {%s}}\n",
        index, index, seconds, error, time, ours);
}

static void shows_every_kind_of_input(void **state) {
    (void)state;
    put_report_inputs("mine");
    put_file("in/notes.md", "Nothing to see.\n");
    put_bytes("in/dram.bin", "\0\1\2", 3);
    require(symlink("sweep", "in/latest") == 0);
    const char *page = report("in in/run.json");
    assert_contains(page, "<b>11</b>files");
    assert_contains(section(page, "attention"),
                    "<b>+50.0%</b> on the baseline: 3 ms, up from 2 ms");
    assert_contains(section(page, "attention"), "<td class=\"message\">mine</td>");
    assert_contains(section(page, "layers"), ">sim<small>tuned, predicted<");
    assert_contains(section(page, "curves"), " of 6; none failed");
    assert_contains(section(page, "roofline"), "limit: 0.8 GB/s, then 51.2 GOPS");
    assert_contains(section(page, "timeline"), "mine on sim");
    assert_contains(section(page, "vector-add"), "Inner loop, elements: 2Ki\nGFLOP/s: 4<");
    assert_contains(section(page, "knobs"), "best\">1 µs");
    assert_contains(section(page, "knobs"), ">illegal<");
    assert_contains(section(page, "knobs"), ">failed<");
    assert_contains(section(page, "pareto"), "2 of 4 configs on the front");
    assert_contains(section(page, "pareto"), "on the front, too large for mine");
    assert_contains(section(page, "searches"), "mine</th><td class=\"n best\">2.000×");
    assert_contains(section(page, "searches"), "mean</th><td class=\"n best\">2.520×");
    assert_contains(section(page, "modules"), "1,234");
    assert_null(strstr(page, "nan"));
}

static void names_stay_text(void **state) {
    (void)state;
    put_report_inputs("<script>'&");
    put_file("in/\"<i>.csv", "workload,device,seconds\n'=1+1,\"a\"\"b\",1\n");
    put_file("in/bytes.json",
             "{\"workload\": \"a\xFF\\u0001\", \"device\": \"d\", \"seconds\": 1}\n");
    const char *page = report("in");
    assert_null(strstr(page, "<script"));
    assert_contains(page, "aria-label=\"&#60;script&#62;&#39;&#38;\"");
    assert_contains(page, "in/&#34;&#60;i&#62;.csv");
    assert_contains(page, ">=1+1</th>");
    assert_contains(page, ">a&#34;b<small>");
    assert_contains(page, ">a&#65533;&#65533;</th>");
}

static void counts_a_trial_once_and_in_order_of_time(void **state) {
    (void)state;
    const char *best = record(7, 0.001, 0, 30, "");
    write_text("best.log", best);
    write_text("all.trials", format("%s%s%s%s%s{\"input\": [\"cut", record(1, 0.004, 0, 10, ""),
                                    record(2, 1e9, 5, 20, "\"error\": \"3 outputs differ\""), best,
                                    record(3, 1e9, 5, 40, "\"error\": \"41 outputs differ\""),
                                    record(4, 1e9, 7, 50, "")));
    const char *page = report("best.log all.trials");
    assert_contains(section(page, "curves"), "matmul 2×3");
    assert_contains(section(page, "curves"), "1 ms at trial 3 of 5; 3 failed");
    assert_contains(section(page, "failures"),
                    "Wrong result<small>error 5</small></th><td>box</td><td class=\"n\">2<");
    assert_contains(section(page, "failures"), "Run timed out");
    assert_contains(section(page, "roofline"), "the log is another tool");
    assert_contains(section(page, "inputs"), "<td class=\"n worse\">1<");
}

static void stale_and_lucky_times_do_not_win(void **state) {
    (void)state;
    write_text("t.log", format("%s%s%s", record(1, 0.001, 0, 10, "\"build\": \"old\""),
                               record(2, 0.002, 0, 20, "\"build\": \"new\""),
                               record(3, 0.003, 0, 30, "\"build\": \"new\", \"best_of\": 9")));
    const char *layers = section(report("t.log"), "layers");
    assert_contains(layers, "t=3\">3.00<");
    assert_int_equal(count_parts(layers, "matmul 2×3"), 1);
}

static void repeated_results_get_a_column_or_a_row(void **state) {
    (void)state;
    write_text("before.csv", "workload,device,seconds\na,cpu,0.004\nb,cpu,0.002\n");
    write_text("after.csv", "workload,device,seconds\na,cpu,0.002\nb,cpu,0.001\n");
    const char *layers = section(report("before.csv after.csv"), "layers");
    assert_contains(layers, ">cpu<small>after.csv<");
    assert_contains(layers, ">2.00×<");
    write_text("suite.csv", "workload,device,seconds,run_config,target_device\n"
                            "a,rtl,0.004,a [plain],lab\na,rtl,0.002,a [fast],lab\n");
    layers = section(report("suite.csv"), "layers");
    assert_int_equal(count_parts(layers, ">lab<small>simulated<"), 1);
    assert_contains(layers, "a [plain]");
    assert_contains(layers, "a [fast]");
}

static void an_unchanged_layer_stays_in_its_files_column(void **state) {
    (void)state;
    write_text("before.csv", "workload,device,seconds\na,rtl,0.001\nb,rtl,0.003\n");
    write_text("after.csv", "workload,device,seconds\na,rtl,0.001\nb,rtl,0.001\n");
    write_text("copy.csv", read_text("before.csv"));
    const char *layers = section(report("before.csv after.csv copy.csv"), "layers");
    assert_contains(layers, ">2.00×<");
    assert_null(strstr(layers, "copy.csv"));
}

static void unrelated_devices_get_separate_tables(void **state) {
    (void)state;
    write_text("rows.csv", "workload,device,seconds\na,one,1\nb,two,2\nc,three,3\nc,one,4\n");
    const char *layers = section(report("rows.csv"), "layers");
    assert_int_equal(count_parts(layers, "<table"), 2);
    assert_contains(assert_contains(assert_contains(layers, ">one<"), ">three<"), ">two<");
    assert_contains(layers, "1 of 2 layers");
}

static void totals_and_shares_follow_the_repeat_counts(void **state) {
    (void)state;
    write_text("run.csv", "workload,device,seconds,cycles,gops,repeat\n"
                          "a,one,0.001,100,8,6\nb,one,0.002,200,4,\n");
    write_text("bare.csv", "workload,device,seconds\na,two,0.002\nb,two,0.004\n");
    const char *layers = section(report("bare.csv run.csv"), "layers");
    assert_int_equal(count_parts(layers, ">75.0%<"), 2);
    assert_int_equal(count_parts(layers, ">25.0%<"), 2);
    const char *total = assert_contains(layers, ">Total<");
    assert_contains(assert_contains(total, ">16.00<"),
                    ">8.00</td><td class=\"n\">100%</td><td class=\"n\">7.00<");
    assert_contains(assert_contains(total, ">800<"), ">2.00×<");
}

static void a_layer_that_a_table_lists_twice_counts_twice(void **state) {
    (void)state;
    write_text("rows.csv", "workload,device,seconds\na,cpu,0.001\na,cpu,0.001\nb,cpu,0.002\n");
    write_text("copy.csv", read_text("rows.csv"));
    const char *layers = section(report("rows.csv copy.csv"), "layers");
    assert_int_equal(count_parts(layers, ">25.0%<"), 2);
    assert_contains(assert_contains(layers, ">Total<"), ">4.00<");
}

static void more_than_six_machines_get_further_tables(void **state) {
    (void)state;
    const char *rows = "workload,device,hw_name,seconds\n";
    for (uint32_t i = 1; i <= 7; i++)
        rows = format("%sa,sim,m%u,%u\n", rows, i, i);
    write_text("rows.csv", rows);
    const char *layers = section(report("rows.csv"), "layers");
    assert_contains(assert_contains(assert_contains(layers, "of4"), "of3"), ">0.143×<");
}

/* Gives the rows as they were before hardware had names. */
static const char *without_names(const char *rows) {
    for (const char *key; (key = strstr(rows, "\"hw_name\""));)
        rows = format("%.*s\"unused%s", (int)(key - rows), rows, key + strlen("\"hw_name"));
    return rows;
}

static void columns_carry_the_name_of_the_hardware(void **state) {
    (void)state;
    write_text("wide.json", "{\"LOG_BLOCK\": 5, \"name\": \"<b>\"}");
    const char *run = "run dense:in_channels=16,out_channels=16 -d sim --json",
               *rows = format("%s%s%s", tilerig(0, run).out,
                              tilerig(0, format("%s --hw ulx3s", run)).out,
                              tilerig(0, format("%s --hw wide.json", run)).out);
    write_text("new.json", rows);
    write_text("old.json", without_names(rows));
    static const char *const named[] = {"new.json", "old.json --hw wide.json", "old.json new.json"};
    for (size_t i = 0; i < TR_COUNT(named); i++) {
        const char *page = report(named[i]), *layers = section(page, "layers");
        assert_contains(assert_contains(layers, ">default<small>sim"), ">&#60;b&#62;<small>sim");
        assert_contains(layers, ">ulx3s");
        assert_int_equal(count_parts(layers, "first device"), 3);
        assert_contains(section(page, "roofline"), "sim, default (predicted)");
    }
}

static void an_old_log_is_named_by_its_geometry(void **state) {
    (void)state;
    tilerig(0, "tune dense:in_channels=64,out_channels=64 -d sim --hw LOG_BLOCK=5 --trials 2 "
               "--tuner random --log t.log -q -j 1");
    write_text("old.log", without_names(read_text("t.log.trials")));
    const char *page = report("old.log");
    assert_contains(section(page, "layers"), ">LOG_BLOCK=5<small>sim");
    assert_contains(section(page, "curves"), "sim, LOG_BLOCK=5 (predicted)");
    assert_contains(section(page, "roofline"), "1,024 multipliers");
}

static void machines_of_one_name_stay_apart(void **state) {
    (void)state;
    write_text("rows.csv", "workload,device,hw_name,fingerprint,shape,seconds\n"
                           "a,sim,mine,1111111111,dense:,1\na,sim,mine,2222222222,dense:,2\n"
                           "a,sim,,3333333333,dense:,3\n"
                           "a,sim,one,4444444444,dense:,4\nb,sim,one,5555555555,qdense:,4\n");
    const char *layers = section(report("rows.csv"), "layers");
    assert_contains(assert_contains(layers, ">mine 111111<"), ">mine 222222<");
    assert_contains(assert_contains(layers, ">unnamed 333333<"), ">one<");
    assert_int_equal(count_parts(layers, "first device"), 4);
}

static void json_and_csv_give_the_same_page(void **state) {
    (void)state;
    static const char *const commands[] = {"run lstm -d sim", "tune lstm -d sim -q -j 1"};
    for (size_t i = 0; i < TR_COUNT(commands); i++) {
        write_text("rows.json", tilerig(0, format("%s --json", commands[i])).out);
        write_text("rows.csv", tilerig(0, format("%s --csv", commands[i])).out);
        const char *json = report("rows.json"), *csv = report("rows.csv");
        assert_contains(section(csv, "layers"), "≈ ");
        assert_string_equal(section(json, "layers"), section(csv, "layers"));
        assert_string_equal(section(json, "timeline"), section(csv, "timeline"));
    }
}

static void other_hardware_needs_its_config_or_an_explanation(void **state) {
    (void)state;
    write_text("hw.json", "{\"LOG_BLOCK\": 3, \"LOG_WGT_BUFF_SIZE\": 16, \"LOG_INP_BUFF_SIZE\": "
                          "14, \"LOG_ACC_BUFF_SIZE\": 16}");
    const char *run = "run lstm.dense.4 -d sim --hw hw.json --json";
    write_text("plain.json", tilerig(0, run).out);
    write_text("explained.json", tilerig(0, format("%s --explain --trace t.json", run)).out);
    const char *unknown = report("plain.json"), *known = report("plain.json --hw hw.json"),
               *explained = report("explained.json t.json");
    assert_contains(section(unknown, "roofline"), "name its config with --hw");
    assert_null(strstr(unknown, "<svg"));
    assert_contains(section(known, "roofline"), "64 multipliers and a 64-bit bus at 100 MHz");
    const char *plot = strstr(section(known, "roofline"), "<figure>");
    assert_contains(explained, format("%.*s", (int)(strstr(plot, "</figure>") - plot), plot));
    assert_string_equal(section(known, "cycles"), section(explained, "cycles"));
    assert_int_equal(count_parts(explained, "% busy"), 3);
    assert_int_equal(count_parts(report("plain.json t.json --hw hw.json"), "% busy"), 3);
}

static void says_what_it_leaves_out(void **state) {
    (void)state;
    tr_buffer rows = {0};
    tr_buffer_printf(&rows, "workload,device,seconds\n");
    for (uint32_t i = 0; i < 2500; i++)
        tr_buffer_printf(&rows, "layer%u,cpu,0.001\n", i);
    write_text("many.csv", keep(rows.data));
    const char *layers = section(report("many.csv"), "layers");
    assert_contains(layers, "Showing 2,000 of 2,500 layers");
    assert_contains(layers, ">2500.00<");
}

static void reads_other_peoples_logs(void **state) {
    (void)state;
    need_shared();
    const char *page = report("shared/autotvm/logs");
    assert_int_equal(count_parts(section(page, "inputs"), "tuning log"), 10);
    assert_contains(section(page, "attention"), "no trial worked");
    assert_contains(section(page, "failures"), "Build failed");
    assert_contains(section(page, "curves"), "<svg");
}

static void an_empty_shard_is_only_noted(void **state) {
    (void)state;
    write_text("shard0", "workload,device,seconds\na,cpu,1\n");
    write_text("shard1", "");
    assert_contains(tilerig(0, "report shard0 shard1 -o page.html").err, "note: shard1 is empty");
}

static const struct refusal {
    const char *name, *text, *words, *message;
} refusals[] = {
    {"no output", "", "good.csv", "needs -o FILE"},
    {"a missing file", "", "good.csv none.csv -o page.html", "cannot read none.csv"},
    {"an empty file", "", "bad -o page.html", "bad is empty"},
    {"prose", "Dear team,\nhello\n", "good.csv bad -o page.html", "bad has nothing to report"},
    {"other JSON", "{\"a\": 1}", "bad -o page.html", "bad has nothing to report"},
    {"cut JSON", "{\"a\": 1}\n{\"workload\": ", "bad -o page.html", "bad:2: not valid JSON"},
    {"a cut log", "{\"input\": [\"llvm", "bad -o page.html", "bad has no whole record"},
    {"a bad time", "workload,device,seconds\na,cpu,-1\n", "bad -o page.html",
     "bad:2: the seconds of a are no time"},
    {"a bad repeat count", "workload,device,seconds,repeat\na,cpu,1,0\n", "bad -o page.html",
     "bad:2: the repeat count of a must be at least 1"},
    {"another tool's trace", "{\"traceEvents\": []}", "bad -o page.html", "has no instructions"},
    {"a folder without results", "", "empty -o page.html", "empty has no logs or results"},
    {"an input as output", "", "good.csv -o ./good.csv", "would overwrite"},
    {"a folder's input as output", "", "in -o in/good.csv",
     "would overwrite the input in/good.csv"},
    {"a missing output folder", "", "good.csv -o none/page.html", "none/page.html"}};

static void refuses(void **state) {
    const struct refusal *row = *state;
    const char *good = "workload,device,seconds\na,cpu,1\n";
    put_file("empty/notes.txt", "nothing");
    put_file("in/good.csv", good);
    write_text("good.csv", good);
    write_text("bad", row->text);
    write_text("page.html", "old");
    const char *said = tilerig(2, format("report %s", row->words)).err;
    assert_contains(said, row->message);
    assert_string_equal(read_text("page.html"), "old");
    assert_string_equal(read_text("good.csv"), good);
    assert_string_equal(read_text("in/good.csv"), good);
}

int main(void) {
    ADD(shows_every_kind_of_input);
    ADD(names_stay_text);
    ADD(counts_a_trial_once_and_in_order_of_time);
    ADD(stale_and_lucky_times_do_not_win);
    ADD(repeated_results_get_a_column_or_a_row);
    ADD(an_unchanged_layer_stays_in_its_files_column);
    ADD(unrelated_devices_get_separate_tables);
    ADD(totals_and_shares_follow_the_repeat_counts);
    ADD(a_layer_that_a_table_lists_twice_counts_twice);
    ADD(more_than_six_machines_get_further_tables);
    ADD(columns_carry_the_name_of_the_hardware);
    ADD(an_old_log_is_named_by_its_geometry);
    ADD(machines_of_one_name_stay_apart);
    ADD(json_and_csv_give_the_same_page);
    ADD(other_hardware_needs_its_config_or_an_explanation);
    ADD(says_what_it_leaves_out);
    ADD(reads_other_peoples_logs);
    ADD(an_empty_shard_is_only_noted);
    ADD_ROWS(refuses, refusals);
    return run_added_tests();
}
