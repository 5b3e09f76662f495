#include "cli/layer/tuned_models.h"

#include <inttypes.h>
#include <string.h>

#include "cli/common/console.h"
#include "driver/workload/keys/keys.h"
#include "tuner/resolve/model.h"

/* Sums over the layers of one inference, each timed alone. */
typedef struct {
    double default_seconds, best_seconds;
    uint64_t layers, improved; /* Distinct ones. */
} gain;

typedef struct {
    char name[128];
    tr_map uses; /* Gives a uint32_t for each of its shapes: how many of its layers have it. */
    gain gains[CLI_MAX_DEVICES];
} tuned_model;

static tr_status add_layers(cli_tuned_models *self, const tr_resolved_model *resolved,
                            tr_buffer *workloads, tr_error *err) {
    tuned_model *model = tr_buffer_extend(&self->models, sizeof *model);
    if (!model) return TR_NO_MEMORY(err);
    snprintf(model->name, sizeof model->name, "%s", resolved->graph.name);
    TR_EACH (const tr_workload, layer, resolved->layers) {
        const tr_workload_text shape = tr_workload_format(layer);
        const bool is_new = !tr_map_has(&self->shapes, shape.text, strlen(shape.text));
        uint32_t *uses = tr_map_put(&model->uses, shape.text, strlen(shape.text), sizeof *uses);
        size_t *place = tr_map_put(&self->shapes, shape.text, strlen(shape.text), sizeof *place);
        if (!uses || !place) return TR_NO_MEMORY(err);
        *uses = layer->repeat;
        if (is_new) {
            *place = TR_LENGTH(*workloads, tr_workload);
            TR_TRY(tr_buffer_add(workloads, layer, sizeof *layer, err));
        } else {
            TR_ITEMS(*workloads, tr_workload)[*place].repeat += layer->repeat;
        }
    }
    return TR_OK;
}

tr_status cli_tuned_models_add(cli_tuned_models *self, const char *path, tr_buffer *workloads,
                               tr_error *err) {
    tr_resolved_model resolved = {0};
    tr_status status = tr_resolve_model_layers(path, &resolved, err);
    if (!status) status = add_layers(self, &resolved, workloads, err);
    tr_resolved_model_free(&resolved);
    return status;
}

const char *cli_tuned_models_name(const cli_tuned_models *self) {
    return self->models.size ? TR_ITEMS(self->models, tuned_model)->name : NULL;
}

bool cli_tuned_models_have(const cli_tuned_models *self, const tr_workload *workload) {
    const tr_workload_text shape = tr_workload_format(workload);
    return tr_map_has(&self->shapes, shape.text, strlen(shape.text));
}

void cli_tuned_models_count(cli_tuned_models *self, const tr_tuned_task *tuned) {
    const tr_tune_state *state = &tuned->state;
    const tr_workload_text shape = tr_workload_format(&tuned->task.workload);
    if (!state->has_best || state->default_seconds <= 0) return;
    const double best = tr_trial_seconds(&state->best);
    TR_EACH (tuned_model, model, self->models) {
        const uint32_t *uses =
            tr_map_get(&model->uses, shape.text, strlen(shape.text), sizeof *uses);
        if (!uses) continue;
        gain *sum = &model->gains[tuned->device];
        sum->default_seconds += *uses * state->default_seconds;
        sum->best_seconds += *uses * best;
        sum->layers++;
        sum->improved += best < state->default_seconds;
    }
}

static void print_gain(const tuned_model *model, const gain *sum, const cli_args *args,
                       const cli_setup *setup, size_t device) {
    char text[1024];
    snprintf(text, sizeof text,
             "%s on %s: %" PRIu64 " of %" PRIu64 " distinct layers got faster; alone, the layers "
             "take %.4f ms, against %.4f ms with the default configs (%.2fx)",
             model->name,
             cli_name_device(setup->devices[device].target.board, cli_setup_hw_label(setup, device))
                 .text,
             sum->improved, sum->layers, 1000 * sum->best_seconds, 1000 * sum->default_seconds,
             sum->default_seconds / sum->best_seconds);
    if (args->text[OPT_JSON] || args->text[OPT_CSV])
        cli_say("%s", text);
    else
        puts(text);
}

void cli_tuned_models_print(const cli_tuned_models *self, const cli_args *args,
                            const cli_setup *setup) {
    TR_EACH (const tuned_model, model, self->models)
        for (size_t device = 0; device < setup->device_count; device++)
            if (model->gains[device].layers)
                print_gain(model, &model->gains[device], args, setup, device);
}

void cli_tuned_models_free(cli_tuned_models *self) {
    TR_EACH (tuned_model, model, self->models)
        tr_map_free(&model->uses);
    tr_buffer_free(&self->models);
    tr_map_free(&self->shapes);
}
