#include "driver/workload/keys.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "driver/workload/attributes.h"
#include "driver/workload/operators.h"
#include "driver/workload/volume_keys.h"

enum { MAX_SIZE = 1 << 20, MAX_WINDOW = 1 << 12, MAX_ELEMENTS = 1 << 29 };

/* A key for the height is followed by its twin for the width. From GROUPS on, keys are spatial. */
typedef enum {
    NAME,
    OP,
    TASK,
    DATA_SIZE,
    DTYPE,
    DT,
    BATCH,
    IN_CHANNELS,
    OUT_CHANNELS,
    SHIFT,
    CLIP_MIN,
    CLIP_MAX,
    BIAS,
    BIAS_FIRST,
    GROUPS,
    HEIGHT,
    WIDTH,
    KERNEL,
    KERNEL_H,
    KERNEL_W,
    STRIDE,
    STRIDE_H,
    STRIDE_W,
    DILATION,
    DILATION_H,
    DILATION_W,
    OUTPUT_PADDING,
    OUTPUT_PADDING_H,
    OUTPUT_PADDING_W,
    PAD,
    PAD_H,
    PAD_W,
    PAD_TOP,
    PAD_LEFT,
    PAD_BOTTOM,
    PAD_RIGHT,
    KEY_COUNT
} key_id;

static const struct {
    const char *name;
    int32_t low, high, usual;
    key_id general; /* Takes this key's place when it is not given; NAME for none. */
} keys[KEY_COUNT] = {
    {"name", 0, 0, 0, NAME},
    {"op", 0, 0, 0, NAME},
    {"task", 0, 0, 0, NAME},
    {"data_size", 0, 0, 0, NAME},
    {"dtype", 0, 0, 0, NAME},
    {"dt", 0, 0, 0, NAME},
    {"batch", 1, MAX_SIZE, 1, NAME},
    {"in_channels", 1, MAX_SIZE, 1, NAME},
    {"out_channels", 1, MAX_SIZE, 1, NAME},
    {"shift", 0, 31, 8, NAME},
    {"clip_min", INT8_MIN, INT8_MAX, 0, NAME},
    {"clip_max", INT8_MIN, INT8_MAX, INT8_MAX, NAME},
    {"bias", 0, 1, 0, NAME},
    {"bias_before_shift", 0, 1, 0, NAME},
    {"groups", 1, MAX_SIZE, 1, NAME},
    {"height", 1, MAX_SIZE, 1, NAME},
    {"width", 1, MAX_SIZE, 1, NAME},
    {"kernel", 1, MAX_WINDOW, 1, NAME},
    {"kernel_h", 1, MAX_WINDOW, 1, KERNEL},
    {"kernel_w", 1, MAX_WINDOW, 1, KERNEL},
    {"stride", 1, MAX_WINDOW, 1, NAME},
    {"stride_h", 1, MAX_WINDOW, 1, STRIDE},
    {"stride_w", 1, MAX_WINDOW, 1, STRIDE},
    {"dilation", 1, MAX_WINDOW, 1, NAME},
    {"dilation_h", 1, MAX_WINDOW, 1, DILATION},
    {"dilation_w", 1, MAX_WINDOW, 1, DILATION},
    {"output_padding", 0, MAX_WINDOW, 0, NAME},
    {"output_padding_h", 0, MAX_WINDOW, 0, OUTPUT_PADDING},
    {"output_padding_w", 0, MAX_WINDOW, 0, OUTPUT_PADDING},
    {"pad", 0, MAX_WINDOW, 0, NAME},
    {"pad_h", 0, MAX_WINDOW, 0, PAD},
    {"pad_w", 0, MAX_WINDOW, 0, PAD},
    {"pad_top", 0, MAX_WINDOW, 0, PAD_H},
    {"pad_left", 0, MAX_WINDOW, 0, PAD_W},
    {"pad_bottom", 0, MAX_WINDOW, 0, PAD_H},
    {"pad_right", 0, MAX_WINDOW, 0, PAD_W},
};
_Static_assert((int)KEY_COUNT <= (int)TR_MAX_KEYS, "a draft holds every key");

static key_id find_key(const char *typed, bool (*matches)(const char *, const char *)) {
    key_id key = 0;
    while (key < KEY_COUNT && !matches(typed, keys[key].name))
        key++;
    return key;
}

const char *tr_key_find(const char *typed) {
    const key_id key = find_key(typed, tr_text_same_name);
    return key < KEY_COUNT ? keys[key].name : NULL;
}

const char *tr_key_suggest(const char *typed) {
    if (tr_text_same_name(typed, "type")) return NULL; /* A usual column, and no slip for dtype. */
    const key_id key = find_key(typed, tr_text_near_name);
    return key < KEY_COUNT ? keys[key].name : NULL;
}

tr_status tr_workload_set_name(tr_workload *workload, const char *name, tr_error *err) {
    if (strlen(name) >= sizeof workload->name)
        return TR_FAIL(err, TR_ERR_INPUT, "the name is longer than %zu bytes",
                       sizeof workload->name - 1);
    for (const char *at = name; *at;) {
        const uint32_t character = tr_text_next_character(&at);
        if (character < ' ' || character == 0x7F)
            return TR_FAIL(err, TR_ERR_INPUT,
                           "the name holds a line break or another control character");
        if (character == 0xFFFD)
            return TR_FAIL(err, TR_ERR_INPUT, "the name is not UTF-8; save the file as UTF-8");
    }
    snprintf(workload->name, sizeof workload->name, "%s", name);
    return TR_OK;
}

static tr_status set_operator(tr_workload *workload, const char *name, tr_error *err) {
    const tr_operator *earlier = workload->op;
    TR_TRY(tr_operator_find(name, &workload->op, err));
    if (!earlier || earlier == workload->op) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "op and task disagree: %s and %s", earlier->name,
                   workload->op->name);
}

tr_status tr_draft_set(tr_draft *draft, const char *key, const char *value, tr_error *err) {
    const key_id id = find_key(key, tr_text_same_name);
    if (id == KEY_COUNT) {
        const char *near = tr_key_suggest(key);
        return TR_FAIL(err, TR_ERR_INPUT, "unknown key \"%.60s\"; %s%s%s", key,
                       near ? "did you mean " : "`tilerig workloads --help` lists the keys",
                       near ? near : "", near ? "?" : "");
    }
    if (draft->given[id]) return TR_FAIL(err, TR_ERR_INPUT, "%s is given twice", keys[id].name);
    draft->given[id] = true;
    if (id == NAME) return tr_workload_set_name(&draft->workload, value, err);
    if (id == OP || id == TASK) return set_operator(&draft->workload, value, err);
    if (id == DATA_SIZE) return tr_volume_read_size(value, &draft->workload.volume, err);
    if (id == DTYPE && tr_text_same_name(value, tr_dtype_name(TR_INT8))) return TR_OK;
    if (id == DTYPE) return tr_volume_read_dtype(value, &draft->workload.volume, err);
    if (id == DT) return tr_volume_read_interval(value, &draft->workload.volume, err);
    if (id == BIAS || id == BIAS_FIRST) {
        if (tr_text_same_name(value, "true") || tr_text_same_name(value, "yes")) value = "1";
        if (tr_text_same_name(value, "false") || tr_text_same_name(value, "no")) value = "0";
    }
    return tr_text_integer(value, keys[id].name, keys[id].low, keys[id].high, &draft->values[id],
                           err);
}

void tr_draft_forget(tr_draft *draft, const char *key) {
    const key_id id = find_key(key, tr_text_same_name);
    if (id < KEY_COUNT) draft->given[id] = false;
}

static int32_t value_of(const tr_draft *draft, uint32_t key) {
    while (!draft->given[key] && keys[key].general != NAME)
        key = keys[key].general;
    return draft->given[key] ? (int32_t)draft->values[key] : keys[key].usual;
}

static uint32_t count_of(const tr_draft *draft, uint32_t key) {
    return (uint32_t)value_of(draft, key);
}

static bool applies(const tr_operator *op, key_id key) {
    if (op->attribute) return false;
    return key >= OUTPUT_PADDING && key < PAD ? op->transposed : key < GROUPS || op->spatial;
}

static tr_status check_keys(const tr_draft *draft, tr_error *err) {
    const tr_operator *op = draft->workload.op;
    if (!op) return TR_FAIL(err, TR_ERR_INPUT, "op is missing");
    const bool is_float = draft->workload.volume.dtype != TR_INT8;
    if (!op->attribute && (draft->given[DATA_SIZE] || draft->given[DT] || is_float))
        return TR_FAIL(err, TR_ERR_INPUT, "%s is int8, and has no data_size or dt", op->name);
    if (op->attribute && (!draft->given[DATA_SIZE] || (draft->given[DTYPE] && !is_float)))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s needs a data_size such as 64-64-512, of float32 or float64", op->name);
    for (key_id key = BATCH; key < KEY_COUNT; key++) {
        const bool required = key == IN_CHANNELS || key == OUT_CHANNELS ||
                              (op->spatial && (key == HEIGHT || key == WIDTH));
        if (required && !op->attribute && !draft->given[key])
            return TR_FAIL(err, TR_ERR_INPUT, "%s needs %s", op->name, keys[key].name);
        if (!applies(op, key) && value_of(draft, key) != keys[key].usual)
            return TR_FAIL(err, TR_ERR_INPUT, "%s is %d, but does not apply to %s", keys[key].name,
                           value_of(draft, key), op->name);
    }
    return TR_OK;
}

static tr_status finish_axis(const tr_draft *draft, uint32_t which, tr_axis *axis, tr_error *err) {
    *axis = (tr_axis){.size = count_of(draft, HEIGHT + which),
                      .kernel = count_of(draft, KERNEL_H + which),
                      .stride = count_of(draft, STRIDE_H + which),
                      .dilation = count_of(draft, DILATION_H + which),
                      .pad_before = count_of(draft, PAD_TOP + which),
                      .pad_after = count_of(draft, PAD_BOTTOM + which),
                      .output_padding = count_of(draft, OUTPUT_PADDING_H + which)};
    const char *name = keys[HEIGHT + which].name;
    const int64_t window = (int64_t)(axis->kernel - 1) * axis->dilation + 1;
    const int64_t pads = (int64_t)axis->pad_before + axis->pad_after;
    int64_t out = (int64_t)(axis->size - 1) * axis->stride + window - pads + axis->output_padding;
    if (!draft->workload.op->transposed) {
        if (window > axis->size + pads)
            return TR_FAIL(err, TR_ERR_INPUT,
                           "the kernel spans %" PRId64 ", but the padded %s is only %" PRId64,
                           window, name, axis->size + pads);
        out = (axis->size + pads - window) / axis->stride + 1;
    }
    if (out < 1 || out > MAX_SIZE)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "the output %s would be %" PRId64 "; it must be from 1 to %d", name, out,
                       MAX_SIZE);
    axis->out_size = (uint32_t)out;
    return TR_OK;
}

static void make_name(tr_workload *layer) {
    const tr_axis *h = &layer->axes[TR_HEIGHT], *w = &layer->axes[TR_WIDTH];
    tr_buffer name = {0};
    tr_buffer_printf(&name, "%s_%ux", layer->op->name, layer->batch);
    if (layer->op->spatial) tr_buffer_printf(&name, "%ux%ux", h->size, w->size);
    tr_buffer_printf(&name, "%ux%u", layer->in_channels, layer->out_channels);
    const struct {
        char letter;
        uint32_t height, width, usual;
    } parts[] = {{'k', h->kernel, w->kernel, !layer->op->spatial},
                 {'s', h->stride, w->stride, 1},
                 {'p', h->pad_before, w->pad_before, 0},
                 {'d', h->dilation, w->dilation, 1},
                 {'g', layer->groups, layer->groups, 1}};
    for (size_t i = 0; i < TR_COUNT(parts); i++) {
        if (parts[i].height != parts[i].width)
            tr_buffer_printf(&name, "_%c%ux%u", parts[i].letter, parts[i].height, parts[i].width);
        else if (parts[i].height != parts[i].usual)
            tr_buffer_printf(&name, "_%c%u", parts[i].letter, parts[i].height);
    }
    snprintf(layer->name, sizeof layer->name, "%s", tr_buffer_text(&name));
    tr_buffer_free(&name);
}

static tr_status check_tensors(const tr_workload *workload, tr_error *err) {
    tr_tensor tensors[TR_ROLE_COUNT];
    workload->op->describe(workload, tensors);
    for (tr_role role = 0; role < TR_ROLE_COUNT; role++)
        if (tr_tensor_count(&tensors[role]) > MAX_ELEMENTS ||
            tr_tensor_count(&tensors[role]) > SIZE_MAX / tr_dtype_bytes(tensors[role].dtype))
            return TR_FAIL(err, TR_ERR_INPUT,
                           "a tensor of shape %s is larger than the limit of %d elements",
                           tr_tensor_shape_text(&tensors[role]).text, MAX_ELEMENTS);
    return TR_OK;
}

static tr_status check_sizes(const tr_workload *layer, tr_error *err) {
    if (layer->clip_min > layer->clip_max)
        return TR_FAIL(err, TR_ERR_INPUT, "clip_min %d is above clip_max %d", layer->clip_min,
                       layer->clip_max);
    if (layer->in_channels % layer->groups || layer->out_channels % layer->groups)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "groups %u must divide in_channels %u and out_channels %u", layer->groups,
                       layer->in_channels, layer->out_channels);
    return check_tensors(layer, err);
}

static tr_status finish_attribute(const tr_draft *draft, tr_workload *workload, tr_error *err) {
    const tr_attribute attribute = draft->workload.op->attribute;
    tr_volume volume = draft->workload.volume;
    if (!draft->given[DTYPE]) volume.dtype = TR_FLOAT32;
    if (!draft->given[DT] || !tr_attribute_uses_frequency(attribute))
        volume.interval_ms = TR_USUAL_INTERVAL_MS;
    *workload = tr_attribute_workload(attribute, volume);
    if (*draft->workload.name) memcpy(workload->name, draft->workload.name, sizeof workload->name);
    return check_tensors(workload, err);
}

tr_status tr_draft_finish(const tr_draft *draft, tr_workload *workload, tr_error *err) {
    TR_TRY(check_keys(draft, err));
    if (draft->workload.op->attribute) return finish_attribute(draft, workload, err);
    *workload = draft->workload;
    workload->batch = count_of(draft, BATCH);
    workload->in_channels = count_of(draft, IN_CHANNELS);
    workload->out_channels = count_of(draft, OUT_CHANNELS);
    workload->groups = count_of(draft, GROUPS);
    workload->shift = count_of(draft, SHIFT);
    workload->clip_min = value_of(draft, CLIP_MIN);
    workload->clip_max = value_of(draft, CLIP_MAX);
    workload->bias_stated = draft->given[BIAS];
    workload->bias = draft->given[BIAS] ? value_of(draft, BIAS) : workload->op->biased_by_default;
    workload->bias_before_shift = value_of(draft, BIAS_FIRST);
    for (uint32_t axis = 0; axis < TR_AXIS_COUNT; axis++)
        TR_TRY(finish_axis(draft, axis, &workload->axes[axis], err));
    if (!*workload->name) make_name(workload);
    return check_sizes(workload, err);
}

static tr_status parse_pairs(char *text, tr_workload *workload, tr_error *err) {
    tr_draft draft = {0};
    TR_TRY(tr_draft_set(&draft, "op", tr_text_trim(tr_text_split(&text, ':')), err));
    for (char *value; (value = tr_text_split(&text, ','));) {
        const char *key = tr_text_trim(tr_text_split(&value, '='));
        if (!value && !*key) continue;
        if (!value) return TR_FAIL(err, TR_ERR_INPUT, "expected KEY=VALUE, not \"%.60s\"", key);
        TR_TRY(tr_draft_set(&draft, key, tr_text_trim(value), err));
    }
    return tr_draft_finish(&draft, workload, err);
}

tr_status tr_workload_parse(const char *text, tr_workload *workload, tr_error *err) {
    tr_buffer copy = {0};
    tr_buffer_printf(&copy, "%s", text);
    const tr_status status =
        copy.failed ? TR_NO_MEMORY(err) : parse_pairs(copy.data, workload, err);
    tr_buffer_free(&copy);
    return status;
}

typedef struct {
    key_id key;
    int64_t value;
} pair;

/* Records are matched by this list, so it may grow only by keys that are left out at their default.
 */
static size_t list_pairs(const tr_workload *layer, pair pairs[KEY_COUNT]) {
    const tr_axis *h = &layer->axes[TR_HEIGHT], *w = &layer->axes[TR_WIDTH];
    const pair all[] = {{BATCH, layer->batch},
                        {HEIGHT, h->size},
                        {WIDTH, w->size},
                        {IN_CHANNELS, layer->in_channels},
                        {OUT_CHANNELS, layer->out_channels},
                        {GROUPS, layer->groups},
                        {KERNEL_H, h->kernel},
                        {KERNEL_W, w->kernel},
                        {STRIDE_H, h->stride},
                        {STRIDE_W, w->stride},
                        {PAD_TOP, h->pad_before},
                        {PAD_LEFT, w->pad_before},
                        {PAD_BOTTOM, h->pad_after},
                        {PAD_RIGHT, w->pad_after},
                        {DILATION_H, h->dilation},
                        {DILATION_W, w->dilation},
                        {OUTPUT_PADDING_H, h->output_padding},
                        {OUTPUT_PADDING_W, w->output_padding},
                        {SHIFT, layer->shift},
                        {CLIP_MIN, layer->clip_min},
                        {CLIP_MAX, layer->clip_max},
                        {BIAS, layer->bias},
                        {BIAS_FIRST, layer->bias && layer->bias_before_shift}};
    size_t count = 0;
    for (size_t i = 0; i < TR_COUNT(all); i++)
        if (applies(layer->op, all[i].key)) pairs[count++] = all[i];
    return count;
}

static tr_shape_text format_size(const tr_volume *volume) {
    tr_shape_text size;
    snprintf(size.text, sizeof size.text, "%u-%u-%u", volume->inlines, volume->crosslines,
             volume->samples);
    return size;
}

tr_workload_text tr_workload_format(const tr_workload *workload) {
    pair pairs[KEY_COUNT];
    tr_workload_text out;
    const tr_volume *volume = &workload->volume;
    if (workload->op->attribute) {
        snprintf(out.text, sizeof out.text, "%s:data_size=%s,dtype=%s,dt=%.15g", workload->op->name,
                 format_size(volume).text, tr_dtype_name(volume->dtype), volume->interval_ms);
        return out;
    }
    const size_t count = list_pairs(workload, pairs);
    size_t length = (size_t)snprintf(out.text, sizeof out.text, "%s", workload->op->name);
    for (size_t i = 0; i < count; i++)
        length += (size_t)snprintf(out.text + length, sizeof out.text - length, "%c%s=%" PRId64,
                                   i ? ',' : ':', keys[pairs[i].key].name, pairs[i].value);
    return out;
}

cJSON *tr_workload_to_json(const tr_workload *workload) {
    pair pairs[KEY_COUNT];
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, keys[NAME].name, workload->name);
    cJSON_AddStringToObject(row, keys[OP].name, workload->op->name);
    if (workload->op->attribute) {
        cJSON_AddStringToObject(row, keys[DATA_SIZE].name, format_size(&workload->volume).text);
        cJSON_AddStringToObject(row, keys[DTYPE].name, tr_dtype_name(workload->volume.dtype));
        cJSON_AddNumberToObject(row, keys[DT].name, workload->volume.interval_ms);
    }
    const size_t count = list_pairs(workload, pairs);
    for (size_t i = 0; i < count; i++)
        cJSON_AddNumberToObject(row, keys[pairs[i].key].name, (double)pairs[i].value);
    return row;
}
