#include "tuner/resolve/configs.h"

#include <stdlib.h>
#include <string.h>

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
    const tr_status status = tr_task_check(task, &choice->config, err);
    tr_error_locate(err, status, "%s is illegal",
                    tr_config_format(&task->space, &choice->config).text);
    return status == TR_ERR_ILLEGAL ? TR_ERR_INPUT : status;
}

static void adopt(const tr_lookup *found, tr_choice *choice, const tr_notes *notes) {
    const tr_distance *distance = &found->distance;
    const char *name = choice->task.workload.name;
    choice->source = "log";
    choice->config = found->config;
    snprintf(choice->tuned_on, sizeof choice->tuned_on, "%s", found->model);
    if (*found->differences)
        tr_note(notes, "%s: the config at %s:%zu was tuned on other hardware (%s): %s", name,
                found->path, found->line, *found->hw_name.text ? found->hw_name.text : found->model,
                found->differences);
    else if (!distance->other_hardware &&
             (distance->other_mode || distance->other_workload || distance->older_build))
        tr_note(notes, "%s: the config at %s:%zu was tuned %s", name, found->path, found->line,
                distance->other_mode       ? "with the other setting of --portable"
                : distance->other_workload ? "for another epilogue"
                : distance->other_rtl      ? "on other RTL"
                                           : "on an older build of the compiler or RTL");
}

/* An operator that the target lacks has one config, which is illegal. */
static bool can_run(const tr_task *task) {
    const tr_config first = tr_space_config(&task->space, 0);
    return tr_space_size(&task->space) > 1 || tr_task_check(task, &first, NULL) == TR_OK;
}

static void note_missing(const tr_lookup *lookup, const char *log, const tr_notes *notes) {
    if (!can_run(lookup->task)) return; /* It has no default config either. */
    tr_error reason = lookup->refusal;
    if (*lookup->other_model && !lookup->refused)
        tr_error_set(&reason, "the one for %s has other knobs", lookup->other_model);
    tr_note(notes, "%s: %s has no working record for it on %s, so the default config runs%s%s",
            lookup->task->workload.name, log, lookup->task->target.board, *reason.text ? "; " : "",
            reason.text);
}

static bool on_same_device(const tr_lookup *a, const tr_lookup *b) {
    const tr_target *first = &a->task->target, *second = &b->task->target;
    return strcmp(first->board, second->board) == 0 && first->fingerprint == second->fingerprint;
}

/* The model that the logs are for, if they have records only for another kind of device than that
 * of `lookup`; otherwise NULL. */
static const char *only_other_model(const tr_lookup *lookups, size_t count,
                                    const tr_lookup *lookup) {
    const char *model = NULL;
    for (const tr_lookup *each = lookups; each < lookups + count; each++) {
        if (!on_same_device(each, lookup)) continue;
        if (each->found || each->refused) return NULL;
        if (*each->other_model) model = each->other_model;
    }
    return model;
}

/* A device that the logs are not for gets one note, and not one for each workload. */
static void note_all_missing(const tr_lookup *lookups, size_t count, const char *log,
                             const tr_notes *notes) {
    for (const tr_lookup *first = lookups; first < lookups + count; first++) {
        const tr_lookup *earliest = lookups;
        while (!on_same_device(earliest, first))
            earliest++;
        if (earliest != first) continue;
        const char *model = only_other_model(lookups, count, first);
        if (model)
            tr_note(notes,
                    "%s has no working record for %s, so its default configs run; the records for "
                    "%s have other knobs",
                    log, first->task->target.board, model);
        for (const tr_lookup *each = first; !model && each < lookups + count; each++)
            if (!each->found && on_same_device(each, first)) note_missing(each, log, notes);
    }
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
        if (lookups[i].found) adopt(&lookups[i], &choices[i], notes);
    if (!status)
        note_all_missing(lookups, count, request->log_count == 1 ? request->logs[0] : "each log",
                         notes);
    free(lookups);
    return status;
}

tr_status tr_resolve_requested_configs(const tr_config_request *request, tr_choice *choices,
                                       size_t count, const tr_notes *notes, tr_error *err) {
    if (request->log_count) TR_TRY(choose_from_logs(request, choices, count, notes, err));
    for (size_t i = 0; (request->has_index || request->knobs) && i < count; i++)
        TR_TRY_AT(choose_given(request, &choices[i], err), err, "%s",
                  choices[i].task.workload.name);
    return TR_OK;
}

void tr_resolve_default_configs(tr_choice *choices, size_t count) {
    for (tr_choice *choice = choices; choice < choices + count; choice++) {
        if (choice->source) continue;
        choice->source = "default";
        choice->status = tr_task_default_config(&choice->task, &choice->config, &choice->error);
    }
}

tr_status tr_resolve_configs(const tr_config_request *request, tr_choice *choices, size_t count,
                             const tr_notes *notes, tr_error *err) {
    TR_TRY(tr_resolve_requested_configs(request, choices, count, notes, err));
    tr_resolve_default_configs(choices, count);
    return TR_OK;
}
