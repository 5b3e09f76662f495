#include "tuner/resolve/configs.h"

#include <stdlib.h>

#include "tuner/search/task_search.h"

static tr_status choose_given(const tr_config_request *request, tr_choice *choice, tr_error *err) {
    const tr_task *task = &choice->task;
    const uint64_t size = tr_space_size(&task->space);
    choice->source = request->knobs ? "knobs" : "index";
    if (request->knobs)
        TR_TRY(tr_config_parse(&task->space, request->knobs, &choice->config, err));
    else if (request->index < size)
        choice->config = tr_space_config(&task->space, request->index);
    else
        return TR_FAIL(err, TR_ERR_INPUT,
                       "index %" PRIu64 " is outside its space of %" PRIu64 " configs",
                       request->index, size);
    const tr_status status = task->target.backend->check(task, &choice->config, err);
    tr_error_locate(err, status, "%s is illegal",
                    tr_config_format(&task->space, &choice->config).text);
    return status == TR_ERR_ILLEGAL ? TR_ERR_INPUT : status;
}

static void adopt(const tr_lookup *found, const tr_config_request *request, tr_choice *choice,
                  const tr_notes *notes) {
    const char *log = found->found              ? found->path
                      : request->log_count == 1 ? request->logs[0]
                                                : "each log";
    const tr_distance *distance = &found->distance;
    const char *name = choice->task.workload.name;
    if (!found->found) {
        tr_note(notes, "%s: %s has no working record for it, so the default config runs%s%s", name,
                log, *found->refusal.text ? "; " : "", found->refusal.text);
        return;
    }
    choice->source = "log";
    choice->config = found->config;
    snprintf(choice->tuned_on, sizeof choice->tuned_on, "%s", found->model);
    if (distance->other_hardware)
        tr_note(notes, "%s: the config at %s:%zu was tuned on other hardware (%s)", name, log,
                found->line, found->model);
    else if (distance->other_mode || distance->other_workload || distance->older_build)
        tr_note(notes, "%s: the config at %s:%zu was tuned %s", name, log, found->line,
                distance->other_mode       ? "with the other setting of --portable"
                : distance->other_workload ? "for another epilogue"
                                           : "on an older build of the compiler or RTL");
}

static tr_status choose_from_logs(const tr_config_request *request, tr_choice *choices,
                                  size_t count, const tr_notes *notes, tr_error *err) {
    tr_lookup *lookups = calloc(count, sizeof *lookups);
    if (!lookups) return TR_NO_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        lookups[i].task = &choices[i].task;
    tr_status status = TR_OK;
    for (size_t i = 0; !status && i < request->log_count; i++)
        status = tr_log_look_up(request->logs[i], lookups, count, notes, err);
    for (size_t i = 0; !status && i < count; i++)
        adopt(&lookups[i], request, &choices[i], notes);
    free(lookups);
    return status;
}

tr_status tr_resolve_configs(const tr_config_request *request, tr_choice *choices, size_t count,
                             const tr_notes *notes, tr_error *err) {
    if (request->log_count) TR_TRY(choose_from_logs(request, choices, count, notes, err));
    for (tr_choice *choice = choices; choice < choices + count; choice++) {
        if (request->has_index || request->knobs)
            TR_TRY_AT(choose_given(request, choice, err), err, "%s", choice->task.workload.name);
        if (choice->source) continue;
        choice->source = "default";
        choice->status = tr_task_default_config(&choice->task, &choice->config, &choice->error);
    }
    return TR_OK;
}
