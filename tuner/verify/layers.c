/* The stages that compare compiled layers and a network with the CPU reference. */
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "driver/workload/keys/keys.h"
#include "tuner/resolve/configs.h"
#include "tuner/selftest/network.h"
#include "tuner/verify/diagnose.h"

enum { CONFIG_DRAWS = 200, NETWORKS = 2 };

/* Each gets random sizes for the letters: C and K channels, and H and W for the image. */
static const char *const layers[] = {
    "conv2d:height=H,width=W,in_channels=C,out_channels=K,kernel=3,pad=1",
    "qconv2d:height=H,width=W,in_channels=C,out_channels=K,kernel=3,pad=1",
    "dense:batch=H,in_channels=C0,out_channels=K",
    "qconv2d:height=H,width=W,in_channels=C,out_channels=C,groups=C,kernel=3,pad=1",
    "qadd:height=H,width=W,channels=C",
    "max_pool:height=H,width=W,channels=C,kernel=3,stride=2,pad=1",
    "average_pool:height=H,width=W,channels=C,kernel=3,pad=1",
    "qdense:batch=H,in_channels=C0,out_channels=K,weight_zero=1",
    "conv2d:height=H,width=W,in_channels=C,out_channels=K,kernel=3,stride=2,bias_before_shift=1",
    "conv2d:height=H,width=W,in_channels=C,out_channels=C,groups=C,kernel=3,pad=1",
    "conv2d_transpose:height=H,width=W,in_channels=C,out_channels=K,kernel=4,stride=2,pad=1",
    "qconv2d:height=H,width=W,in_channels=C,out_channels=C,groups=C,kernel=5,stride=2,pad=2",
    "qconv2d:height=H,width=W,in_channels=C,out_channels=K,kernel=1,has_table=1",
    "qconv2d:height=H,width=W,in_channels=3,out_channels=K,kernel=5,stride=2,pad=2,host_input=1",
    "qconv2d_transpose:height=H,width=W,in_channels=C,out_channels=K,kernel=3,stride=2",
    "mean:height=H,width=W,channels=C",
    "qsub:height=H,width=W,channels=C",
    "qmul:height=H,width=W,channels=C,broadcast_b=nhw",
    "lookup:height=H,width=W,channels=C",
};

static tr_status plan_layers(const tr_verify_setting *setting, uint32_t *count, tr_error *err) {
    enum { EMULATED_LAYERS = 8 };
    (void)err;
    *count = setting->is_emulated ? EMULATED_LAYERS : TR_COUNT(layers);
    return TR_OK;
}

static tr_status draw_workload(tr_check *check, tr_workload *workload, tr_error *err) {
    static const char letters[] = "CKHW";
    const uint32_t block = tr_hw_block(&check->setting->spec.hw);
    const uint32_t most = check->setting->is_emulated ? 1 : 2;
    uint32_t sizes[sizeof letters];
    for (size_t i = 0; i < strlen(letters); i++)
        sizes[i] = i < 2 ? block + 1 + tr_random_below(&check->random, most * block)
                         : 3 + tr_random_below(&check->random, 3 * most);
    tr_buffer text = {0};
    for (const char *at = layers[check->index]; *at; at++)
        if (strchr(letters, *at))
            tr_buffer_printf(&text, "%u", sizes[strchr(letters, *at) - letters]);
        else
            tr_buffer_append(&text, at, 1);
    tr_check_name(check, "%s", tr_buffer_text(&text));
    const tr_status status = tr_workload_parse(tr_buffer_text(&text), workload, err);
    tr_buffer_free(&text);
    return status;
}

/* A random legal config, since the best one would use the core in the same way each time. */
static tr_status draw_config(tr_check *check, tr_choice *choice, tr_error *err) {
    const tr_space *space = &choice->task.space;
    for (uint32_t draw = 0; draw < CONFIG_DRAWS; draw++) {
        const uint64_t index = tr_random_next(&check->random) % tr_space_size(space);
        choice->config = tr_space_config(space, index);
        if (tr_task_check(&choice->task, &choice->config, NULL) == TR_OK) return TR_OK;
    }
    tr_resolve_default_configs(choice, 1);
    return choice->status ? TR_FAIL(err, choice->status, "%s", choice->error.text) : TR_OK;
}

static tr_status run_layer(tr_check *check, tr_error *err) {
    tr_runner *runner;
    tr_workload workload;
    tr_choice choice = {0};
    tr_timing timing;
    TR_TRY(draw_workload(check, &workload, err));
    TR_TRY(tr_check_open(check, &runner, err));
    tr_task_init(&choice.task, &runner->resolved->target, &workload);
    TR_TRY(draw_config(check, &choice, err));
    TR_TRY(tr_runner_load_generated(runner, &choice.task, check->setting->spec.seed, err));
    const tr_status status = tr_runner_run_once(runner, &choice.config, &timing, err);
    tr_diagnose_layer(check, status, runner, &choice.config);
    TR_TRY_AT(status, err, "with --index %llu",
              (unsigned long long)tr_space_index(&choice.task.space, &choice.config));
    check->result->cycles = timing.report.cycles;
    return TR_OK;
}

const tr_verify_stage tr_stage_layers = {"layers", "layers", true, plan_layers, run_layer};

static tr_status plan_network(const tr_verify_setting *setting, uint32_t *count, tr_error *err) {
    (void)err;
    *count = tr_verify_scale(setting, NETWORKS);
    return TR_OK;
}

/* The network opens the device for itself, as `run` does. */
static tr_status run_network(tr_check *check, tr_error *err) {
    tr_resolved_device device = {.spec = check->setting->spec};
    tr_selftest_network run = {&device,
                               tr_random_next(&check->random),
                               check->setting->is_emulated || check->index % 2,
                               .notes = check->notes,
                               .on_failure = tr_diagnose_network,
                               .context = check};
    tr_check_name(check, "the %s network", run.small ? "smaller" : "larger");
    tr_check_close(check);
    TR_TRY(tr_resolve_device(&device, err));
    TR_TRY(tr_selftest_network_run(&run, err));
    check->result->cycles = run.cycles;
    return run.on_device ? TR_OK
                         : TR_FAIL(err, TR_ERR_ILLEGAL, "none of its layers fits this core");
}

const tr_verify_stage tr_stage_network = {"network", "networks", true, plan_network, run_network};
