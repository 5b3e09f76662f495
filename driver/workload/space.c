#include "driver/workload/space.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/known_names.h"
#include "base/text.h"

void tr_space_add_split(tr_space *space, const char *name, uint32_t extent) {
    tr_knob *knob = &space->knobs[space->knob_count++];
    *knob = (tr_knob){.name = name, .is_split = true};
    for (uint32_t size = 1; size <= extent; size++)
        if (extent % size == 0) knob->choices[knob->count++] = size;
}

void tr_space_add_choices(tr_space *space, const char *name, const uint32_t *choices,
                          uint32_t count) {
    tr_knob *knob = &space->knobs[space->knob_count++];
    *knob = (tr_knob){.name = name, .count = count};
    memcpy(knob->choices, choices, count * sizeof *choices);
}

static uint64_t size_of_first(const tr_space *space, uint32_t knobs) {
    uint64_t size = 1;
    for (uint32_t k = 0; k < knobs; k++)
        size = tr_mul(size, space->knobs[k].count);
    return size;
}

uint64_t tr_space_size(const tr_space *space) {
    return size_of_first(space, space->knob_count);
}

uint64_t tr_space_upstream_size(const tr_space *space) {
    return space->upstream_knobs ? size_of_first(space, space->upstream_knobs) : 0;
}

tr_config tr_space_config(const tr_space *space, uint64_t index) {
    tr_config config = {0};
    for (uint32_t k = 0; k < space->knob_count; index /= space->knobs[k++].count)
        config.values[k] = space->knobs[k].choices[index % space->knobs[k].count];
    return config;
}

static uint32_t find_choice(const tr_knob *knob, int64_t value) {
    uint32_t choice = 0;
    while (choice < knob->count && knob->choices[choice] != value)
        choice++;
    return choice;
}

uint64_t tr_space_index(const tr_space *space, const tr_config *config) {
    uint64_t index = 0;
    for (uint32_t k = space->knob_count; k-- > 0;)
        index = index * space->knobs[k].count + find_choice(&space->knobs[k], config->values[k]);
    return index;
}

uint32_t tr_space_find(const tr_space *space, const char *name) {
    uint32_t k = 0;
    while (k < space->knob_count && strcmp(space->knobs[k].name, name) != 0)
        k++;
    return k;
}

uint32_t tr_config_get(const tr_space *space, const tr_config *config, const char *name,
                       uint32_t absent) {
    const uint32_t k = tr_space_find(space, name);
    return k < space->knob_count ? config->values[k] : absent;
}

void tr_knob_format_choices(const tr_knob *knob, tr_buffer *text) {
    for (uint32_t choice = 0; choice < knob->count; choice++)
        tr_buffer_printf(text, "%s%u", choice ? " " : "", knob->choices[choice]);
}

tr_status tr_config_set(const tr_space *space, tr_config *config, const char *name, int64_t value,
                        tr_error *err) {
    const uint32_t k = tr_space_find(space, name);
    if (k < space->knob_count && find_choice(&space->knobs[k], value) < space->knobs[k].count) {
        config->values[k] = (uint32_t)value;
        return TR_OK;
    }
    if (k >= space->knob_count) {
        /* Knobs are few, and their names differ by a letter, so none is suggested. */
        tr_known_names known = {.typed = name};
        for (uint32_t other = 0; other < space->knob_count; other++)
            tr_buffer_list(&known.list, space->knobs[other].name);
        return tr_known_refuse(&known, "knob", err);
    }
    tr_buffer options = {0};
    tr_knob_format_choices(&space->knobs[k], &options);
    tr_error_set(err, "%s cannot be %" PRId64 "; its choices are %s", name, value,
                 tr_buffer_text(&options));
    tr_buffer_free(&options);
    return TR_ERR_INPUT;
}

static tr_status parse_pairs(const tr_space *space, char *text, tr_config *config, tr_error *err) {
    bool seen[TR_MAX_KNOBS + 1] = {false};
    for (char *value; (value = tr_text_split(&text, ','));) {
        const char *name = tr_text_trim(tr_text_split(&value, '='));
        if (!value) return TR_FAIL(err, TR_ERR_INPUT, "expected KNOB=VALUE, not \"%.60s\"", name);
        if (seen[tr_space_find(space, name)])
            return TR_FAIL(err, TR_ERR_INPUT, "%s is given twice", name);
        seen[tr_space_find(space, name)] = true;
        int64_t number;
        TR_TRY(tr_text_integer(tr_text_trim(value), name, INT32_MIN, INT32_MAX, &number, err));
        TR_TRY(tr_config_set(space, config, name, number, err));
    }
    return TR_OK;
}

tr_status tr_config_parse(const tr_space *space, const char *text, tr_config *config,
                          tr_error *err) {
    *config = tr_space_config(space, 0);
    tr_buffer copy = {0};
    tr_buffer_printf(&copy, "%s", text);
    const tr_status status =
        copy.failed ? TR_NO_MEMORY(err) : parse_pairs(space, copy.data, config, err);
    tr_buffer_free(&copy);
    return status;
}

tr_config_text tr_config_format(const tr_space *space, const tr_config *config) {
    tr_config_text out = {""};
    size_t length = 0;
    for (uint32_t k = 0; k < space->knob_count && length < sizeof out.text; k++)
        if (space->upstream_knobs == 0 || k < space->upstream_knobs ||
            config->values[k] != space->knobs[k].choices[0])
            length += (size_t)snprintf(out.text + length, sizeof out.text - length, "%s%s=%u",
                                       length ? "," : "", space->knobs[k].name, config->values[k]);
    return out;
}

cJSON *tr_config_to_json(const tr_space *space, const tr_config *config) {
    cJSON *object = cJSON_CreateObject();
    for (uint32_t k = 0; k < space->knob_count; k++)
        tr_json_add_count(object, space->knobs[k].name, config->values[k]);
    return object;
}
