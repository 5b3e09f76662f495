#include <inttypes.h>

#include "base/hash.h"
#include "driver/backend/accelerator/layer.h"
#include "driver/backend/target.h"
#include "driver/workload/keys/keys.h"
#include "tests/support/machines.h"
#include "tests/support/random_layer.h"
#include "tuner/measure/trial.h"
#include "tuner/search/task_search.h"

static tr_device open_device(const char *name, const tr_hw *hw, bool portable) {
    const tr_device_spec spec = {.uri = name, .hw = *hw, .portable = portable, .seed = 1};
    tr_device device;
    assert_ok(tr_device_open(&spec, NULL, &device, &err));
    return device;
}

static uint64_t *list_legal(const tr_task *task, size_t *count) {
    tr_buffer legal = {0};
    const tr_status status = tr_task_list_legal(task, &legal, &err);
    require(status == TR_OK || status == TR_ERR_ILLEGAL);
    *count = TR_LENGTH(legal, uint64_t);
    return legal.data ? keep(legal.data) : NULL;
}

/* The port checks each stream first, in portable mode against upstream's subset too. */
static tr_run_report assert_exact(tr_device *device, const tr_task *task, uint64_t index) {
    const tr_config config = tr_space_config(&task->space, index);
    tr_problem problem = {0};
    tr_trial trial;
    assert_ok(tr_problem_make(&task->workload, index, NULL, &problem, &err));
    tr_tensor output = problem.tensors[TR_OUTPUT];
    assert_ok(tr_tensor_allocate(&output, &err));
    assert_ok(tr_device_load(device, task, problem.tensors, &err));
    tr_trial_run(device, task, &problem, &config, (tr_repeats){0}, &output, &trial);
    double bound;
    assert_ok(task->lowering->lower_bound(task, &config, &bound, &err));
    if (trial.error_number || (task->target.predicts && bound > tr_trial_seconds(&trial)))
        stop("%s --index %" PRIu64 "%s: %s", tr_workload_format(&task->workload).text, index,
             task->target.portable ? " --portable" : "",
             trial.error_number ? trial.error.text : "the lower bound is above its time");
    tr_tensor_free(&output);
    tr_problem_free(&problem);
    return trial.report;
}

static void try_random_layers(const machine *on, const char *name, bool portable, uint32_t layers,
                              uint64_t most_steps) {
    const tr_hw hw = hardware(on->keys);
    tr_device device = open_device(name, &hw, portable);
    tr_task task = make_task("lstm.dense.1", name, &hw, portable);
    const tr_target target = task.target;
    tr_random random = {tr_hash_text(portable, on->name) + layers};
    uint32_t tried = 0;
    for (uint32_t i = 0; i < layers; i++) {
        const tr_workload layer = random_layer(&random, most_steps * tr_hw_block(&hw),
                                               tr_hw_memory_bytes(&hw) < (1 << 20) ? 4000 : 100000);
        size_t count;
        tr_task_init(&task, &target, &layer);
        const uint64_t *legal = list_legal(&task, &count);
        for (uint32_t pick = 0; count && pick < 3; pick++, tried++)
            assert_exact(&device, &task, legal[tr_random_next(&random) % count]);
    }
    require(tried > 2 * layers);
    tr_device_close(&device);
}

static void random_layers_are_exact(void **state) {
    try_random_layers(*state, "sim", false, 120, 100000);
    try_random_layers(*state, "sim", true, 50, 100000);
    try_random_layers(*state, "rtl", false, 12, 20000);
}

static void the_bound_holds_on_a_slow_memory(void **state) {
    (void)state;
    try_random_layers(&(machine){"ulx3s", "ulx3s"}, "sim", false, 60, 100000);
}

static void indices_follow_autotvm(void **state) {
    (void)state;
    const tr_hw hw = tr_hw_default();
    const tr_task task = make_task("resnet-18.C2", "sim", &hw, false);
    const tr_config config = tr_space_config(&task.space, 828);
    assert_int_equal(tr_space_upstream_size(&task.space), 2304);
    assert_string_equal(tr_config_format(&task.space, &config).text,
                        "tile_b=1,tile_h=8,tile_w=56,tile_ci=1,tile_co=2,oc_nthread=2,h_nthread=1");
    assert_int_equal(tr_space_index(&task.space, &config), 828);
}

static const struct {
    const char *name;
} small_spaces[] = {
    {"dense:batch=4,in_channels=64,out_channels=64"},
    {"dense:batch=5,in_channels=48,out_channels=112,bias=1"},
    {"conv2d:height=5,width=2,in_channels=32,out_channels=64,kernel=3,pad=1"},
    {"conv2d:batch=2,height=4,width=1,in_channels=64,out_channels=64,groups=4"},
    {"conv2d:batch=5,height=2,width=2,in_channels=16,out_channels=32,kernel=3,pad=1"},
    {"conv2d:height=23,width=20,in_channels=16,out_channels=64,kernel=20"},
};

static uint64_t hash_of_code(const tr_task *task, uint64_t index) {
    const tr_config config = tr_space_config(&task->space, index);
    tr_slices slices = {0};
    const tr_status status = tr_accelerator_compile(task, &config, &slices, &err);
    require(status == TR_OK || (status == TR_ERR_ILLEGAL && *err.text));
    uint64_t hash = TR_HASH_START;
    for (size_t i = 0; i < tr_slice_count(&slices); i++) {
        const tr_program *code = &tr_slice_at(&slices, i)->program;
        hash = tr_hash(tr_hash(hash, code->insns.data, code->insns.size), code->uops.data,
                       code->uops.size);
    }
    tr_slices_free(&slices);
    return status ? 0 : hash;
}

static void each_program_is_listed_once_and_is_exact(void **state) {
    const tr_hw hw = tr_hw_default();
    const tr_task task = make_task(*(const char **)*state, "sim", &hw, false);
    tr_device device = open_device("sim", &hw, false);
    size_t count;
    const uint64_t *legal = list_legal(&task, &count);
    require(count > 10);
    uint64_t *hashes = keep(calloc(count, sizeof *hashes));
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of_code(&task, legal[i]);
        assert_exact(&device, &task, legal[i]);
    }
    for (uint64_t index = 0; index < tr_space_size(&task.space); index++) {
        const uint64_t hash = hash_of_code(&task, index);
        size_t matches = 0;
        for (size_t i = 0; i < count; i++)
            matches += hashes[i] == hash;
        if (hash && matches != 1) stop("index %" PRIu64 " is listed %zu times", index, matches);
    }
    tr_device_close(&device);
}

static const struct work {
    const char *name, *workload;
    uint64_t gemm_steps, most_read_bytes;
} works[] = {
    {"taps on padding are skipped",
     "conv2d:height=4,width=4,in_channels=16,out_channels=16,kernel=3,pad=1", 10 * 10, 9000},
    {"inserted zeros are not multiplied",
     "conv2d_transpose:height=4,width=4,in_channels=16,out_channels=16,kernel=2,stride=2", 64,
     9000},
    {"what a stride skips is not loaded",
     "conv2d:height=32,width=32,in_channels=16,out_channels=16,stride=4", 64, 1600},
    {"weights of taps on padding are not loaded",
     "conv2d:height=2,width=2,in_channels=16,out_channels=16,kernel=3,pad=5,dilation=5", 4, 500},
    {"nor are those of taps that a stride steps over",
     "conv2d:height=1,width=1,in_channels=16,out_channels=16,kernel=7,pad=6,stride=6", 4, 1400},
    {"nor those that a transposed layer crops",
     "conv2d_transpose:height=1,width=1,in_channels=16,out_channels=16,kernel=6,pad=2", 4, 1400},
    {"groups multiply only their own blocks",
     "conv2d:height=2,width=2,in_channels=128,out_channels=128,groups=8", 32, 9000},
};

static void does_no_needless_work(void **state) {
    const struct work *row = *state;
    const tr_hw hw = tr_hw_default();
    const tr_task task = make_task(row->workload, "sim", &hw, false);
    tr_device device = open_device("sim", &hw, false);
    tr_config config;
    assert_ok(tr_config_parse(&task.space, "tile_w=2,schedule=1", &config, &err));
    const tr_run_report report = assert_exact(&device, &task, tr_space_index(&task.space, &config));
    assert_int_equal(report.stats.gemm_steps, row->gemm_steps);
    assert_in_range(report.stats.read_bytes, 1, row->most_read_bytes);
    tr_device_close(&device);
}

/* Random layers seldom meet these. */
static const struct edge {
    const char *name, *keys, *workload, *knobs;
    uint64_t gemm_steps, bias_loads;
} edges[] = {
    {"a last tile that ends within a load of batch rows", "",
     "dense:batch=9,in_channels=4096,out_channels=16", "uneven_b=5,tile_ci=256,schedule=1", 9 * 256,
     0},
    {"planes that lie one further apart than x_stride reaches", "",
     "conv2d:height=256,width=256,in_channels=17,out_channels=1,stride_h=256",
     "tile_w=256,tile_ci=2", 256 * 2, 1},
    {"a bias that just fits is loaded once", "LOG_ACC_BUFF_SIZE=10",
     "dense:batch=12,in_channels=16,out_channels=64,bias=1", "tile_b=6,schedule=2", 12 * 4, 1},
    {"a bias that just does not is loaded for each tile", "LOG_ACC_BUFF_SIZE=10",
     "dense:batch=12,in_channels=16,out_channels=80,bias=1", "tile_b=6,schedule=2", 12 * 5, 2 * 5},
};

static void is_exact_at_the_edge(void **state) {
    const struct edge *row = *state;
    const tr_hw hw = hardware(row->keys);
    const tr_task task = make_task(row->workload, "sim", &hw, false);
    tr_device device = open_device("sim", &hw, false);
    tr_config config;
    assert_ok(tr_config_parse(&task.space, row->knobs, &config, &err));
    const tr_run_report report = assert_exact(&device, &task, tr_space_index(&task.space, &config));
    assert_int_equal(report.stats.gemm_steps, row->gemm_steps);
    tr_device_close(&device);

    tr_slices slices = {0};
    assert_ok(tr_accelerator_compile(&task, &config, &slices, &err));
    const tr_stream stream = tr_slice_stream(&slices, 0);
    uint64_t bias_loads = 0;
    for (uint32_t i = 0; i < stream.insn_count; i++) {
        tr_insn insn;
        tr_insn_decode(stream.isa, tr_stream_bytes(&stream, i), &insn);
        bias_loads += insn.opcode == TR_OP_LOAD && insn.memory_type == TR_MEM_ACC;
    }
    tr_slices_free(&slices);
    assert_int_equal(bias_loads, row->bias_loads);
}

static const struct pace {
    const char *name, *workload;
    uint64_t most_cycles;
} paces[] = {
    {"a stride and a dilation with a common factor",
     "conv2d:height=64,width=64,in_channels=64,out_channels=16,kernel=3,stride=4,pad=4,dilation=4",
     10500},
    {"a kernel that fills the weight buffer",
     "conv2d:height=224,width=224,in_channels=3,out_channels=32,kernel=32,stride=32", 195000},
    {"a depthwise kernel that fills most of it",
     "conv2d:height=14,width=14,in_channels=32,out_channels=32,groups=32,kernel=31,pad=15", 95000},
    {"a transposed kernel that fills it",
     "conv2d_transpose:height=2,width=16,in_channels=21,out_channels=21,kernel=32,stride=16,pad=8",
     220000},
    {"a batch of one-pixel images",
     "conv2d:batch=256,height=1,width=1,in_channels=64,out_channels=64", 6500},
    {"a batch of small images",
     "conv2d:batch=64,height=2,width=2,in_channels=32,out_channels=32,kernel=3,pad=1", 6500},
};

static void the_default_config_keeps_pace(void **state) {
    const struct pace *row = *state;
    const tr_hw hw = tr_hw_default();
    const tr_task task = make_task(row->workload, "sim", &hw, false);
    tr_device device = open_device("sim", &hw, false);
    tr_config config;
    assert_ok(tr_task_default_config(&task, &config, &err));
    const tr_run_report report = assert_exact(&device, &task, tr_space_index(&task.space, &config));
    assert_in_range(report.cycles, 1, row->most_cycles);
    tr_device_close(&device);
}

int main(void) {
    ADD_LONG_ROWS(random_layers_are_exact, machines, 2);
    ADD(the_bound_holds_on_a_slow_memory);
    ADD(indices_follow_autotvm);
    ADD_ROWS(each_program_is_listed_once_and_is_exact, small_spaces);
    ADD_ROWS(does_no_needless_work, works);
    ADD_ROWS(is_exact_at_the_edge, edges);
    ADD_ROWS(the_default_config_keeps_pace, paces);
    return run_added_tests();
}
