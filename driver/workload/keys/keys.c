#include "driver/workload/keys/keys.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "driver/workload/keys/key_table.h"

const tr_key tr_keys[KEY_COUNT] = {
    {"name", 0, 0, 0, NAME},
    {"op", 0, 0, 0, NAME},
    {"task", 0, 0, 0, NAME},
    {"repeat", 1, MAX_SIZE, 1, NAME},
    {"dtype", 0, 0, 0, NAME},
    {"", 0, 0, 0, NAME},
    {"input_shape", 0, 0, 0, NAME},
    {"output_shape", 0, 0, 0, NAME},
    {"weight_shape", 0, 0, 0, NAME},
    {"out_height", 1, MAX_SIZE, 1, NAME},
    {"out_width", 1, MAX_SIZE, 1, NAME},
    {"data_format", CHANNELS_FIRST, CHANNELS_LAST, CHANNELS_FIRST, NAME},
    {"depth_multiplier", 1, MAX_SIZE, 1, NAME},
    {"pads", 0, MAX_WINDOW, 0, NAME},
    {"auto_pad", PAD_VALID, ONNX_SAME_LOWER, PAD_VALID, NAME},
    {"padding_mode", 0, 0, 0, NAME},
    {"M", 1, MAX_SIZE, 1, NAME},
    {"N", 1, MAX_SIZE, 1, NAME},
    {"K", 1, MAX_SIZE, 1, NAME},
    {"alpha", 1, 1, 1, NAME},
    {"beta", 1, 1, 1, NAME},
    {"transA", 0, 0, 0, NAME},
    {"transB", 0, 1, 0, NAME},
    {"batch", 1, MAX_SIZE, 1, NAME},
    {"in_channels", 1, MAX_SIZE, 1, NAME},
    {"out_channels", 1, MAX_SIZE, 1, NAME},
    {"shift", 0, 31, 8, NAME},
    {"clip_min", INT8_MIN, INT8_MAX, 0, NAME},
    {"clip_max", INT8_MIN, INT8_MAX, INT8_MAX, NAME},
    {"bias", 0, 1, 0, NAME},
    {"bias_before_shift", 0, 1, 0, NAME},
    {"weight_zero", 0, 1, 0, NAME},
    {"has_table", 0, 1, 0, NAME},
    {"host_input", 0, 1, 0, NAME},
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

int64_t tr_draft_value(const tr_draft *draft, key_id key) {
    while (!draft->given[key] && tr_keys[key].general != NAME)
        key = tr_keys[key].general;
    return draft->given[key] ? draft->values[key] : tr_keys[key].usual;
}

tr_status tr_draft_put(tr_draft *draft, key_id key, int64_t value, tr_error *err) {
    const tr_key *about = &tr_keys[key];
    if (value < about->low || value > about->high)
        return TR_FAIL(err, TR_ERR_INPUT, "%s must be from %d to %d, not %" PRId64, about->name,
                       about->low, about->high, value);
    if (draft->given[key] && draft->values[key] != value)
        return TR_FAIL(err, TR_ERR_INPUT, "%s is given twice, as %" PRId64 " and %" PRId64,
                       about->name, draft->values[key], value);
    draft->given[key] = true;
    draft->values[key] = value;
    return TR_OK;
}
