/* Plans at work: building their modules, running their shards, and merging the results. */
#include "base/file.h"
#include "tests/support/program.h"

/* Runs each shard into DEVICE.I, and gives the files' names, the last first. */
static const char *run_shards(const char *device, int count, const char *options) {
    const char *files = "";
    for (int shard = 0; shard < count; shard++) {
        const char *file = format("%s.%d", device, shard);
        write_text(file, tilerig(0, format("run --plan plan --target-device %s --shard %d %s",
                                           device, shard, options))
                             .out);
        files = format(" %s%s", file, files);
    }
    return files;
}

static void our_shards_merged_equal_one_whole_run(void **state) {
    (void)state;
    tilerig(0, "export execution --presets smoke --output whole");
    tilerig(0, "export execution --presets smoke --shard_count sim=2,default=3 --output plan");
    for (const char *const *form = (const char *[]){"--json", "--csv", NULL}; *form; form++) {
        const char *whole = tilerig(0, format("run --plan whole %s", *form)).out;
        const char *files =
            format("%s%s", run_shards("rtl", 3, *form), run_shards("sim", 2, *form));
        assert_int_equal(count_parts(whole, " with default @ "), 7);
        assert_string_equal(tilerig(0, format("merge%s --plan plan %s", files, *form)).out, whole);
    }
    const outcome short_of_one =
        tilerig(1, "merge sim.0 rtl.0 rtl.1 sim.0 --plan plan --junit j.xml");
    assert_int_equal(count_parts(short_of_one.err, "no shard has a result"), 2);
    assert_contains(short_of_one.err, "3 results are given again");
    assert_contains(read_text("j.xml"), "tests=\"7\" failures=\"2\"");
}

static void a_layers_repeat_count_reaches_the_totals(void **state) {
    (void)state;
    write_text("layers.csv", "name,op,M,N,K,repeat\na,dense,1,16,16,3\nb,dense,1,16,16,\n");
    write_text("suite.csv", "workload,device\nlayers.csv,sim\n");
    tilerig(0, "export execution --suite suite.csv --shard_count sim=2 --output plan");
    assert_contains(tilerig(0, "run --plan plan").out, "75.0%");
    const char *files = run_shards("sim", 2, "--csv");
    assert_contains(tilerig(0, format("merge%s", files)).out, "75.0%");
    assert_int_equal(number_at(tilerig(0, format("merge%s --json", files)).out, 0, "repeat"), 3);
    char *plan = keep(strdup(read_text("plan")));
    *strchr(assert_contains(plan, "\"repeat\":"), '3') = '0';
    write_text("plan", plan);
    assert_contains(tilerig(2, "run --plan plan").err, "repeat must be from 1 to");
}

/* The first two differ in their knobs alone, and so in their cycles. */
static const char suite[] =
    "workload;device;knobs;hw\n"
    "lstm.dense.4;sim;tile_co=1;hw.json\nlstm.dense.4;sim;tile_co=8;hw.json\n"
    "dense:name==1+1,in_channels=32,out_channels=32;sim;;\n"
    "dense:name=<script>,in_channels=48,out_channels=32;sim;;\n";

static void export_own_suite(void) {
    write_text("hw.json", "{\"READ_LATENCY\": 32}");
    write_text("suite.csv", suite);
    tilerig(0, "export execution --suite suite.csv --shard_count default=2 --output plan");
}

static void shards_and_their_merge_are_gated_alike(void **state) {
    (void)state;
    export_own_suite();
    write_text("base", tilerig(0, "run --plan plan --csv").out);
    assert_contains(read_text("base"), "\n'=1+1,sim,true");
    tilerig(0, format("merge%s --baseline base", run_shards("sim", 2, "--json --baseline base")));

    write_text("hw.json", "{\"READ_LATENCY\": 64}");
    const outcome merged = tilerig(
        1, format("merge%s --baseline base --junit j.xml --json", run_shards("sim", 2, "--csv")));
    assert_contains(merged.err, "lstm.dense.4 on sim with hw=hw.json,knobs=tile_co=8: ");
    for (size_t line = 0; line < 4; line++)
        assert_int_equal(number_at(merged.out, line, "slower"), line < 2);
    assert_string_equal(text_at(merged.out, 2, "workload"), "=1+1");
    const char *xml = read_text("j.xml");
    require(count_parts(xml, "type=\"slowdown\"") == 2 &&
            strstr(xml, "name=\"&#60;script&#62;(dense)") && !strstr(xml, "<script>"));
    write_text("slow", tilerig(1, "run --plan plan --shard 1 --baseline base --json").out);
    assert_contains(tilerig(1, "merge slow").err, "slower than its baseline");
    tilerig(0, "merge sim.0 sim.1 --baseline base --tolerance 500");
    write_text("base", tilerig(0, "run --plan plan --csv").out);
    tilerig(0, "merge sim.0 slow --baseline base");
}

static void modules_are_built_with_statistics_and_then_run(void **state) {
    (void)state;
    export_own_suite();
    const char *built = tilerig(0, "compile --plan plan -o modules --json").out;
    const char *ran = tilerig(0, "run --plan plan --modules modules -d rtl --json").out;
    for (size_t line = 0; line < 4; line++) {
        assert_contains(read_text("plan"), strchr(text_at(built, line, "folder"), '/') + 1);
        const char *checked =
            tilerig(0, format("check %s --json", text_at(built, line, "folder"))).out;
        require(number_at(built, line, "insn_count") == number_at(checked, 0, "insn_count"));
        require(number_at(built, line, "code_bytes") > 16 * number_at(built, line, "insn_count"));
        require(number_at(built, line, "wgt_use") > 0 && number_at(built, line, "wgt_use") <= 1);
        require(number_at(built, line, "model_cycles") == number_at(ran, line, "cycles"));
        assert_string_equal(text_at(ran, line, "source"), "module");
    }
    assert_contains(read_text("modules/compile_stats.csv"), "\n'=1+1(dense) ");
    tilerig(0, "export compilation --suite suite.csv --output twins");
    assert_int_equal(
        count_parts(tilerig(0, "compile --plan twins -o modules -j 1").out, ",compile-stats]"), 4);
    write_text("hw.json", "{\"READ_LATENCY\": 64}");
    assert_contains(tilerig(2, "run --plan plan --modules modules").err, "build it again");
    assert_contains(tilerig(2, "run --plan twins").err, "it lists modules");
}

static void a_wrong_choice_is_refused(void **state) {
    (void)state;
    tilerig(0, "export execution --presets smoke --shard_count default=2 --output plan");
    assert_contains(tilerig(2, "run --plan plan --target-device cpu").err, "there are: sim, rtl");
    assert_contains(tilerig(2, "run --plan plan --target-device sim --shard 2").err,
                    "shards 0 to 1");
    assert_contains(tilerig(2, "run --plan plan --shard 0").err, "needs --target-device");
    assert_contains(tilerig(2, "run lstm --shard 0").err, "needs --plan");
    assert_contains(tilerig(2, "run lstm --plan plan").err, "gives the workloads");
    assert_contains(tilerig(2, "run --plan plan --junit plan").err, "would overwrite");
    assert_contains(tilerig(2, "merge plan").err, "plan:1: a row of `run`");
    char *plan = read_text("plan"), *flags = strstr(plan, "\"run_flags\": [");
    flags[strlen("\"run_flags\": ")] = '\0';
    write_text("edited", format("%s[\"--junit=kept\"%s", plan, flags + strlen("\"run_flags\": [")));
    assert_contains(tilerig(2, "run --plan edited").err, "--junit does not apply");
    write_text("other", "{\"a\": 1}");
    assert_contains(tilerig(2, "compile --plan other -o modules").err,
                    "not what `tilerig export` writes");
    require(!tr_path_exists("modules"));
}

int main(void) {
    ADD(our_shards_merged_equal_one_whole_run);
    ADD(a_layers_repeat_count_reaches_the_totals);
    ADD(shards_and_their_merge_are_gated_alike);
    ADD(modules_are_built_with_statistics_and_then_run);
    ADD(a_wrong_choice_is_refused);
    return run_added_tests();
}
