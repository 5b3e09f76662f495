#include "base/file.h"
#include "tests/support/own_rtl.h"
#include "tests/support/program.h"

#define LAYER "conv2d:height=8,width=8,in_channels=32,out_channels=32,kernel=1"

static double sum_of(const char *lines, size_t line, const char *path) {
    const cJSON *parts = json_at(lines, line, path), *part;
    double sum = 0;
    cJSON_ArrayForEach(part, parts) sum += part->valuedouble;
    return sum;
}

static void names_what_bounds_a_layer(void **state) {
    (void)state;
    const char *lines = tilerig(0, "run lstm.dense.1 resnet-18.C4 --explain --json").out;
    assert_string_equal(text_at(lines, 0, "explain.roofline.bound_by"), "reads");
    assert_int_equal(number_at(lines, 0, "explain.roofline.cycles"), (256 * 128 + 256) / 8);
    assert_string_equal(text_at(lines, 1, "explain.roofline.bound_by"), "multipliers");
    assert_int_equal(number_at(lines, 1, "explain.distinct_bytes.inp"), 28 * 28 * 64);
    assert_int_equal(number_at(lines, 1, "explain.bytes.out"), 28 * 28 * 128);
    require(number_at(lines, 1, "explain.cycles.waits_load") ==
            number_at(lines, 1, "counters.compute_waits_load"));
}

static void shows_what_is_loaded_again(void **state) {
    (void)state;
    const char *text = tilerig(0, "run lstm.dense.4 --index 0 --explain -d sim").out;
    assert_contains(text, "131,072  each 4.00 times");
    assert_contains(text, "waiting for loads");
}

static void shows_idle_lanes(void **state) {
    (void)state;
    const char *rgb = "conv2d:height=4,width=4,in_channels=3,out_channels=32,kernel=3,pad=1";
    const char *lines =
        tilerig(0, format("run %s mobilenet.D8 DCGAN.CT3 --explain --json -d sim --hw pynq", rgb))
            .out;
    assert_int_equal(number_at(lines, 0, "explain.useful.macs"), 10 * 10 * 3 * 32);
    assert_int_equal(number_at(lines, 0, "explain.useful.cycles"), 38);
    require(number_at(lines, 0, "explain.useful.lane_share") == 3.0 / 16);
    require(number_at(lines, 1, "explain.useful.lane_share") == 1);
    require(number_at(lines, 2, "explain.useful.lane_share") == 1);
    assert_contains(tilerig(0, format("run %s --explain -d sim --hw pynq", rgb)).out,
                    "9,600  18.8% of the lanes");
    const char *in_patches = tilerig(0, format("run %s --explain --json -d sim", rgb)).out;
    require(number_at(in_patches, 0, "explain.useful.lane_share") > 6.0 / 16);
}

static void a_trace_has_every_instruction_and_no_overlaps(void **state) {
    (void)state;
    const char *layer =
        "conv2d:name=a\"b,height=9,width=9,in_channels=32,out_channels=32,kernel=3 --index 40";
    const double cycles =
        number_at(tilerig(0, format("run %s --trace t.json --json", layer)).out, 0, "cycles");
    const char *compiled = tilerig(0, format("compile %s -o c --json", layer)).out;
    cJSON *trace = cJSON_Parse(read_text("t.json"));
    const cJSON *events = tr_json_get(trace, "traceEvents"), *event;
    double ends[3] = {0}, instructions = 0;
    cJSON_ArrayForEach(event, events) {
        if (strcmp(tr_json_get_text(event, "ph"), "X") != 0) continue;
        double *end = &ends[tr_json_get_count(event, "tid") % 3];
        require(tr_json_get_number(event, "ts") > *end - 1e-6);
        *end = tr_json_get_number(event, "ts") + tr_json_get_number(event, "dur");
        instructions += strcmp(tr_json_get_text(event, "cat"), "work") == 0;
    }
    cJSON_Delete(trace);
    require(instructions == number_at(compiled, 0, "insn_count"));
    assert_float_equal(ends[1] * 100, cycles, 2);
    require(ends[0] > 0 && ends[2] > ends[0]);
}

static void the_stock_core_and_its_model_differ_only_in_the_label(void **state) {
    (void)state;
    const char *rtl = tilerig(0, "run " LAYER " --explain --trace rtl.json").out,
               *sim = tilerig(0, "run " LAYER " --explain --trace sim.json -d sim").out;
    assert_string_equal(assert_contains(assert_contains(rtl, "from the RTL that ran"), "\n"),
                        assert_contains(assert_contains(sim, "from the timing model"), "\n"));
    assert_null(strstr(rtl, "The run takes"));
    assert_int_equal(count_parts(read_text("rtl.json"), "\"the RTL that ran\""), 2);
    assert_int_equal(count_parts(read_text("sim.json"), "\"the timing model of the stock"), 2);
    assert_int_equal(count_lines("rtl.json"), count_lines("sim.json"));
}

static void shows_back_pressure(void **state) {
    (void)state;
    const char *run = "run " LAYER " --back-pressure 60 --repeat 2 --explain --trace t.json";
    const char *row = tilerig(0, format("%s --json", run)).out;
    const double cycles = number_at(row, 0, "cycles");
    assert_string_equal(text_at(row, 0, "explain.source"), "rtl");
    require(sum_of(row, 0, "explain.cycles") == cycles);
    require(number_at(row, 0, "explain.model_cycles") == cycles);
    require(number_at(row, 0, "explain.stock.cycles") < 0.8 * cycles);
    require(number_at(row, 0, "explain.cycles.waits_load") ==
            number_at(row, 0, "counters.compute_waits_load"));
    assert_contains(read_text("t.json"),
                    format("\"start_cycle\": %.0f, \"cycles\": 2", cycles - 1));
    assert_contains(tilerig(0, run).out, "cycles more than the stock core's timing model");
}

static void explains_a_network_and_its_layers_from_the_rtl(void **state) {
    (void)state;
    need_shared();
    const char *run = "run shared/models/kws/kws_ref_model.tflite --explain";
    const char *lines = tilerig(0, format("%s --back-pressure 60 --layers --json", run)).out;
    const size_t last = count_parts(lines, "\n") - 1;
    require(sum_of(lines, 0, "explain.cycles") == number_at(lines, 0, "alone_cycles"));
    require(sum_of(lines, last, "explain.cycles") == number_at(lines, last, "cycles"));
    require(number_at(lines, last, "explain.stock.cycles") < number_at(lines, last, "cycles"));
    assert_null(strstr(lines, "timing_model"));
    const char *text = tilerig(0, format("%s -d sim --hw pynq", run)).out;
    assert_contains(text, "The slowest layers are kws_ref_model.");
    assert_contains(text, "RESCALE would help most");
    assert_null(strstr(text, "LOG_BATCH"));
}

static void a_networks_layers_take_the_cycles_that_the_rtl_gave_them(void **state) {
    (void)state;
    need_shared();
    const char *run = "run shared/models/kws/kws_ref_model.tflite --json";
    const char *model = tilerig(0, format("%s -d sim", run)).out,
               *stalled = tilerig(0, format("%s --back-pressure 60", run)).out,
               *explained = tilerig(0, format("%s --back-pressure 60 --explain", run)).out;
    const size_t last = count_parts(model, "\n") - 1;
    double sum = 0;
    for (size_t layer = 0; layer < last; layer++) {
        require(number_at(stalled, layer, "cycles") == number_at(explained, layer, "cycles"));
        sum += number_at(stalled, layer, "cycles");
    }
    require(sum == number_at(stalled, last, "cycles"));
    /* The first layer must wait for its loads, while those of the others are hidden. */
    require(number_at(stalled, 0, "time_share") > 1.1 * number_at(model, 0, "time_share"));
    const cJSON *slowest = json_at(explained, last, "explain.slowest_layers")->child;
    const double cycles = tr_json_get_number(slowest, "cycles");
    require(cycles == number_at(explained, 0, "cycles"));
}

/* Running on the changed hardware may find a better config, but never a worse one. */
static void each_estimate_holds_on_the_changed_hardware(void **state) {
    (void)state;
    static const char keys[] = "ALU_LANES=2,LOG_INP_BUFF_SIZE=10,QUEUE_DEPTH=2";
    const char *row = tilerig(0, format("run " LAYER " -d sim --explain --json --hw %s", keys)).out;
    double before = number_at(row, 0, "cycles");
    require(number_at(row, 0, "explain.estimates.cycles") == before);
    cJSON *changes = cJSON_Duplicate(json_at(row, 0, "explain.estimates.changes"), true), *change;
    require(cJSON_GetArraySize(changes) >= 3);
    assert_string_equal(tr_json_get_text(changes->child, "key"), "ALU_LANES");
    double least = 0;
    cJSON_ArrayForEach(change, changes) {
        cJSON *hw = cJSON_Parse("{\"ALU_LANES\":2,\"LOG_INP_BUFF_SIZE\":10,\"QUEUE_DEPTH\":2}");
        cJSON_DeleteItemFromObject(hw, tr_json_get_text(change, "key"));
        cJSON_AddNumberToObject(hw, tr_json_get_text(change, "key"),
                                tr_json_get_number(change, "value"));
        write_text("hw.json", keep(cJSON_Print(hw)));
        cJSON_Delete(hw);
        const double estimate = tr_json_get_number(change, "cycles"),
                     cycles = number_at(tilerig(0, "run " LAYER " -d sim --json --hw hw.json").out,
                                        0, "cycles");
        require(cycles <= estimate && cycles > 0.9 * estimate && estimate >= least);
        assert_float_equal(tr_json_get_number(change, "gain"), 1 - estimate / before, 1e-6);
        least = estimate;
    }
    cJSON_Delete(changes);
}

static void a_poor_config_is_not_put_down_to_the_hardware(void **state) {
    (void)state;
    const char *poor = tilerig(0, "run lstm.dense.1 -d sim --explain --index 0").out,
               *best = tilerig(0, "run lstm.dense.1 -d sim --explain").out;
    const char *advice = assert_contains(best, "  LOG_BUS_WIDTH would help most. Estimates");
    assert_contains(assert_contains(poor, "The default config would save an estimated"),
                    format("%.*s", (int)(strstr(advice, "\n\n") - advice), advice));
    assert_null(strstr(best, "The default config"));
}

static void a_wider_batch_is_offered_for_a_batch(void **state) {
    (void)state;
    assert_contains(tilerig(0, "run " LAYER ",batch=2 -d sim --explain").out, "LOG_BATCH=1");
    assert_null(strstr(tilerig(0, "run " LAYER " -d sim --explain").out, "LOG_BATCH"));
}

static void says_when_no_key_helps(void **state) {
    (void)state;
    assert_contains(tilerig(0, "run dense:batch=1,in_features=1,out_features=1 -d sim --explain "
                               "--hw READ_LATENCY=1,LOG_BUS_WIDTH=7")
                        .out,
                    "No single step of a hardware key would save an estimated 1%.");
}

/* A small core keeps the two Verilations below short. */
#define ON_MY_CORE "run " LAYER " --hw icebreaker --rtl mine --explain"

static void a_slowed_core_shows_its_slow_stage(void **state) {
    (void)state;
    edit_rtl("core/tr_store.sv", "  tr_issue u_issue (\n    .clk_i, .rst_ni, .valid_i(valid_i &&",
             "  logic [9:0] rest_q;\n"
             "  always_ff @(posedge clk_i) rest_q <= !rst_ni || active || waits_o || !valid_i ?\n"
             "      '1 : rest_q - 10'(rest_q != '0);\n"
             "  tr_issue u_later (\n    .clk_i, .rst_ni, .valid_i(valid_i && rest_q == '0 &&");
    /* That also renames an instance, so the copy has its own probes, which follow. */
    char *probes = read_text("hw/probes/tr_probes.sv");
    static const char renamed[] = "u_store.u_later";
    for (char *at = probes; (at = strstr(at, "u_store.u_issue"));)
        memcpy(at, renamed, sizeof renamed - 1);
    assert_ok(tr_folder_make("mine/probes", &err));
    write_text("mine/probes/tr_probes.sv", probes);
    assert_contains(tilerig(0, ON_MY_CORE " --trace t.json").out, "The store stage differs most");
    const char *row = tilerig(0, ON_MY_CORE " --json").out, *trace = read_text("t.json");
    const size_t stores = count_parts(trace, "\"work\", \"name\": \"store\"");
    require(stores > 0 && count_parts(trace, "\"name\": \"wait for start\"") == stores);
    require(sum_of(row, 0, "explain.cycles") == number_at(row, 0, "cycles"));
    require(number_at(row, 0, "explain.stages.store") >
            number_at(row, 0, "explain.stock.stages.store") + 900 * (double)stores);
}

static void a_core_that_the_probes_do_not_fit_runs_without_them(void **state) {
    (void)state;
    edit_rtl("core/tr_store.sv", "tr_issue u_issue", "tr_issue u_renamed");
    require(setenv("TILERIG_CACHE", "cache", 1) == 0);
    const outcome first = tilerig(0, ON_MY_CORE), again = tilerig(0, ON_MY_CORE " --trace t.json");
    require(setenv("TILERIG_CACHE", TEST_CACHE, 1) == 0);
    assert_contains(assert_contains(first.err, "the probes do not fit mine"), "u_issue");
    assert_int_equal(count_parts(first.err, "note: "), 2);
    assert_contains(first.out, "This shows the timing model of the stock core, because the probes");
    assert_string_equal(again.err, "note: --trace shows the timing model of the stock core, "
                                   "because the probes do not fit this RTL\n");
}

int main(void) {
    ADD(the_stock_core_and_its_model_differ_only_in_the_label);
    ADD(shows_back_pressure);
    ADD(explains_a_network_and_its_layers_from_the_rtl);
    ADD(a_networks_layers_take_the_cycles_that_the_rtl_gave_them);
    ADD(each_estimate_holds_on_the_changed_hardware);
    ADD(a_poor_config_is_not_put_down_to_the_hardware);
    ADD(a_wider_batch_is_offered_for_a_batch);
    ADD(says_when_no_key_helps);
    ADD_LONG(a_slowed_core_shows_its_slow_stage);
    ADD_LONG(a_core_that_the_probes_do_not_fit_runs_without_them);
    ADD(names_what_bounds_a_layer);
    ADD(shows_what_is_loaded_again);
    ADD(shows_idle_lanes);
    ADD(a_trace_has_every_instruction_and_no_overlaps);
    return run_added_tests();
}
