#include "base/file.h"
#include "tests/support/logs.h"
#include "tests/support/machines.h"
#include "tests/support/program.h"
#include "tuner/record/log_reader.h"

#define TUNE "tune -d sim --tvm-compatible --log l "
#define CONV "conv2d:height=14,width=14,in_channels=64,out_channels=64,kernel=3"

static void writes_what_tvm_looks_up(void **state) {
    (void)state;
    const char *tuned = tilerig(0, TUNE "resnet-18.C10 --json").out, *log = read_text("l");
    assert_contains(log, "{\"input\": [\"" VTA_TARGET " -model=pynq_1x16_i8w8a32_15_15_18_17\", "
                         "\"conv2d_packed.vta\", [[\"TENSOR\", [1, 16, 14, 14, 1, 16], \"int8\"], "
                         "[\"TENSOR\", [32, 16, 1, 1, 16, 16], \"int8\"], [2, 2], [0, 0, 0, 0], "
                         "[1, 1], \"NCHW1n16c\", \"int32\"], {}]");
    assert_int_equal(cJSON_GetArraySize(json_at(log, 0, "config.entity")), 7);
    assert_int_equal(cJSON_GetArraySize(json_at(log, 0, "result")), 4);
    require(number_at(log, 0, "tilerig.portable") && number_at(tuned, 0, "space") == 480);
    /* Its index means the same in the whole space. */
    const int index = (int)number_at(log, 0, "config.index");
    const char *ran =
        tilerig(0, format("run resnet-18.C10 -d sim --portable --index %d --json", index)).out;
    require(number_at(ran, 0, "cycles") == number_at(log, 0, "tilerig.cycles"));
    assert_int_equal(number_at(tilerig(0, TUNE "resnet-18.C10 --json").out, 0, "trials"), 0);
    assert_string_equal(tilerig(0, "run l -d sim --tvm-compatible --log l").err, "");
}

static void each_board_device_and_mode_has_its_own_record(void **state) {
    (void)state;
    write_text("hw.json", "{\"TARGET\": \"de10nano\", \"LOG_ACC_BUFF_SIZE\": 16}");
    tilerig(0, TUNE "lstm.dense.1 --hw Ultra96");
    tilerig(0, TUNE "lstm.dense.1 --hw hw.json");
    tilerig(0, TUNE "lstm.dense.1 -d rtl");
    tilerig(0, "tune lstm.dense.1 -d sim --portable --log l");
    tilerig(0, "record pick l --o l");
    const char *log = read_text("l");
    assert_int_equal(count_parts(log, "\n"), 5);
    assert_contains(log, "-model=ultra96_1x16_i8w8a32_15_15_18_17\"");
    assert_contains(log, "-model=de10nano_1x16_i8w8a32_15_15_18_16\"");
    assert_int_equal(count_parts(log, "-model=pynq_"), 2);
}

static void every_trial_keeps_the_rules(void **state) {
    (void)state;
    tilerig(0, TUNE CONV ",pad=1 --tuner grid");
    const char *trials = read_text("l.trials");
    require(count_parts(trials, "\n") > 20);
    for (size_t line = 0; line < count_parts(trials, "\n"); line++) {
        int knobs[7];
        for (int k = 0; k < 7; k++)
            knobs[k] =
                (int)number_at(trials, line, format("config.entity.%d.2%s", k, k < 5 ? ".1" : ""));
        const int h = knobs[1], w = knobs[2], co = knobs[4];
        require(knobs[3] == 1 && knobs[5] * knobs[6] < 4);
        require(4 / co % knobs[5] == 0 && 14 / h % knobs[6] == 0);
        require(co == 1 || h == 1 || h == 14 || w == 14);
    }
}

static const struct refusal {
    const char *name, *message;
} refusals[] =
    {
        {"lstm -d cpu", "needs an accelerator"},
        {"lstm " CONV ",dilation=2", "no dilation"},
        {CONV ",pad_top=1", "both sides alike"},
        {CONV ",pad_w=1", "pad no columns"},
        {CONV ",pad=16", "limit is 15"},
        {CONV ",groups=8", "a group's in_channels to be a multiple of 16, not 8"},
        {"dense:in_channels=16,out_channels=10", "multiple of 16, not 10"},
        {"conv2d_transpose:height=4,width=4,in_channels=32,out_channels=32,groups=2",
         "no VTA task"},
        {"conv2d_transpose:height=4,width=4,in_channels=16,out_channels=16,pad=1", "kernel's size"},
        {"conv2d_transpose:height=4,width=4,in_channels=16,out_channels=16,stride=2,"
         "output_padding=1",
         "no output padding"},
},
  unbuildable[] = {
      {CONV ",pad=1 --knobs tile_h=7,tile_ci=2", "pad a load of several"},
      {CONV ",pad=1,groups=4 --knobs tile_h=14,tile_co=2", "pad a load of several"},
      {CONV " --knobs tile_h=4,h_nthread=2", "odd number of tiles"},
      {CONV " --knobs tile_h=4,tile_w=4,tile_co=2", "two-dimensional"},
      {CONV " --knobs tile_h=6,oc_nthread=2,h_nthread=2", "four virtual threads"},
      {CONV " --knobs tile_h=2,tile_w=2", "return to an accumulator"},
      {"resnet-18.C4 --knobs tile_h=28,tile_w=28", "TVM needs 3025 input entries"},
      {CONV " --knobs schedule=1", "schedule"},
};

static void has_no_task(void **state) {
    const struct refusal *row = *state;
    assert_contains(tilerig(2, format(TUNE "%s", row->name)).err, row->message);
    require(!tr_path_exists("l") && !tr_path_exists("l.trials"));
}

static void runs_only_without_the_option(void **state) {
    const struct refusal *row = *state;
    tilerig(0, format("run -d sim %s", row->name));
    assert_contains(tilerig(2, format("run -d sim --tvm-compatible %s", row->name)).err,
                    row->message);
}

typedef struct {
    size_t worked, failed;
} tally;

static tr_status compare_outcome(void *context, const tr_log_line *line, tr_error *unused) {
    (void)unused;
    tally *seen = context;
    const tr_record *record = line->record;
    if (!record || !strstr(record->target, "pynq_1x16")) return TR_OK;
    const tr_device_spec spec = {.uri = "sim", .hw = tr_hw_default(), .tvm_compatible = true};
    tr_workload workload;
    tr_target target;
    tr_task task;
    tr_config config;
    assert_ok(tr_record_workload(record, &workload, &err));
    workload.bias = false; /* As in the tutorial that tuned them. */
    assert_ok(tr_target_describe(&spec, &target, &err));
    tr_task_init(&task, &target, &workload);
    assert_ok(tr_record_config(record, &task.space, &config, &err));
    const bool legal = target.backend->check(&task, &config, &err) == TR_OK;
    if (legal != (record->error_number == 0))
        stop("line %zu: %s", line->number, legal ? "it failed under TVM" : err.text);
    ++*(legal ? &seen->worked : &seen->failed);
    return TR_OK;
}

static void the_rules_foretell_real_trials(void **state) {
    (void)state;
    need_shared();
    tally seen = {0};
    const tr_log_scan scan = {.visit = compare_outcome, .context = &seen};
    assert_ok(tr_log_read("shared/autotvm/logs/vta_pynq_vgg19_a.log", &scan, &err));
    require(seen.worked == 55 && seen.failed == 945);
    assert_ok(tr_log_read("shared/autotvm/logs/vta_v0.10.log", &scan, &err));
    require(seen.worked > 55 + 50);
}

int main(void) {
    ADD(writes_what_tvm_looks_up);
    ADD(each_board_device_and_mode_has_its_own_record);
    ADD(every_trial_keeps_the_rules);
    ADD_ROWS(has_no_task, refusals);
    ADD_ROWS(runs_only_without_the_option, unbuildable);
    ADD(the_rules_foretell_real_trials);
    return run_added_tests();
}
