#include "extras/study/sweep/knob_points.h"

#include "base/known_names.h"

static bool has_knob(const tr_choice *choice, const char *name) {
    return tr_space_find(&choice->task.space, name) < choice->task.space.knob_count;
}

static bool any_has_knob(const tr_choice *choices, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (has_knob(&choices[i], name)) return true;
    return false;
}

static tr_status refuse_name(const char *name, const tr_choice *choices, size_t count,
                             tr_error *err) {
    tr_known_names known = {.typed = name};
    for (size_t i = 0; i < count; i++) {
        const tr_space *space = &choices[i].task.space;
        for (const tr_knob *knob = space->knobs; knob < space->knobs + space->knob_count; knob++)
            if (!any_has_knob(choices, i, knob->name)) tr_buffer_list(&known.list, knob->name);
    }
    return tr_known_refuse(&known, "knob", err);
}

tr_status tr_knob_check_names(const char *const *names, size_t name_count, const tr_choice *choices,
                              size_t choice_count, const tr_notes *notes, tr_error *err) {
    for (size_t i = 0; i < name_count; i++)
        if (!any_has_knob(choices, choice_count, names[i]))
            return refuse_name(names[i], choices, choice_count, err);
    for (const tr_choice *choice = choices; choice < choices + choice_count; choice++) {
        const char *workload = choice->task.workload.name, *device = choice->task.target.board;
        if (!name_count && !choice->task.space.knob_count)
            tr_note(notes, "%s on %s has no knobs", workload, device);
        for (size_t i = 0; i < name_count; i++)
            if (!has_knob(choice, names[i]))
                tr_note(notes, "%s on %s has no knob %s", workload, device, names[i]);
    }
    return TR_OK;
}

void tr_knob_list_points(const tr_choice *choice, const char *const *names, size_t name_count,
                         tr_buffer *points) {
    const tr_space *space = &choice->task.space;
    bool listed[TR_MAX_KNOBS] = {false};
    for (uint32_t i = 0; i < (name_count ? name_count : space->knob_count); i++) {
        const uint32_t number = name_count ? tr_space_find(space, names[i]) : i;
        if (number == space->knob_count || listed[number]) continue;
        const tr_knob *knob = &space->knobs[number];
        listed[number] = true;
        if (name_count == 0 && knob->count == 1) continue;
        /* A task without a legal config still gets its points, each with its reason. */
        tr_knob_point point = {choice, number,
                               choice->status ? tr_space_config(space, 0) : choice->config};
        for (uint32_t value = 0; value < knob->count; value++) {
            point.config.values[number] = knob->choices[value];
            tr_buffer_append(points, &point, sizeof point);
        }
    }
}
