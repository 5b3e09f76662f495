#include "tests/fuzz/support/case_parts.h"

#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/random.h"
#include "isa/hw_file.h"
#include "isa/insn.h"

static const char separator[] = "|||";

void fuzz_case_split(const uint8_t *data, size_t size, tr_buffer *parts) {
    for (size_t part = 0, at = 0; part < FUZZ_CASE_PARTS; part++) {
        const uint8_t *end = part == FUZZ_CASE_IMAGE
                                 ? NULL
                                 : memmem(data + at, size - at, separator, strlen(separator));
        parts[part] = fuzz_copy(data + at, end ? (size_t)(end - data) - at : size - at);
        at = end ? (size_t)(end - data) + strlen(separator) : size;
    }
}

static int64_t pick_value(tr_random *random, int64_t old, int64_t low, int64_t high) {
    const int64_t any = low + (int64_t)(tr_random_next(random) % (uint64_t)(high - low + 1));
    const int64_t choices[] = {0, 1, 2, old - 1, old + 1, old * 2, old / 2, low, high, any};
    const int64_t value = choices[tr_random_below(random, TR_COUNT(choices))];
    return TR_MIN(TR_MAX(value, low), high);
}

static void change_field(tr_random *random, const tr_isa *isa, uint8_t *bytes) {
    tr_insn insn;
    tr_insn_decode(isa, bytes, &insn);
    const tr_format *format = &isa->formats[insn.opcode];
    const tr_field *field = &format->fields[tr_random_below(random, format->count)];
    tr_field_set(field, &insn,
                 pick_value(random, tr_field_get(field, &insn), tr_field_lowest(field),
                            tr_field_highest(field)));
    tr_insn_encode(isa, &insn, bytes, NULL);
}

/* The instructions are encoded anew, since their fields move. */
static void change_hw(tr_random *random, tr_isa *isa, tr_buffer *insns) {
    uint32_t keys = 0;
    while (tr_hw_key(keys))
        keys++;
    const uint32_t key = tr_random_below(random, keys);
    tr_hw hw = isa->hw;
    char value[24];
    snprintf(value, sizeof value, "%d", (int)pick_value(random, tr_hw_get(&hw, key), 0, 4096));
    if (tr_hw_set(&hw, tr_hw_key(key), value, NULL) || tr_hw_validate(&hw, NULL)) return;
    const tr_isa old = *isa;
    tr_isa_init(isa, &hw);
    for (size_t at = 0; at < insns->size; at += TR_INSN_BYTES) {
        tr_insn insn;
        tr_insn_decode(&old, TR_ITEMS(*insns, uint8_t) + at, &insn);
        tr_insn_encode(isa, &insn, TR_ITEMS(*insns, uint8_t) + at, NULL);
    }
}

static void change_stream(tr_random *random, tr_isa *isa, tr_buffer *insns) {
    const uint32_t count = (uint32_t)(insns->size / TR_INSN_BYTES);
    const size_t at = (size_t)tr_random_below(random, count) * TR_INSN_BYTES;
    const size_t after = insns->size - at - TR_INSN_BYTES;
    uint8_t other[TR_INSN_BYTES];
    memcpy(other, insns->data + tr_random_below(random, count) * TR_INSN_BYTES, sizeof other);
    switch (tr_random_below(random, 8)) {
    case 0: change_hw(random, isa, insns); break;
    case 1:
        memmove(insns->data + at, insns->data + at + TR_INSN_BYTES, after);
        tr_buffer_truncate(insns, insns->size - TR_INSN_BYTES);
        break;
    case 2:
        REQUIRE(tr_buffer_extend(insns, TR_INSN_BYTES));
        memmove(insns->data + at + TR_INSN_BYTES, insns->data + at, after + TR_INSN_BYTES);
        memcpy(insns->data + at, other, sizeof other);
        break;
    default: change_field(random, isa, TR_ITEMS(*insns, uint8_t) + at);
    }
}

/* False if the parts are too broken to have a config and instructions. */
static bool change_case(tr_random *random, tr_buffer *parts) {
    tr_buffer *json = &parts[FUZZ_CASE_JSON], *insns = &parts[FUZZ_CASE_INSNS];
    tr_hw hw = tr_hw_default();
    cJSON *root = cJSON_Parse(json->data);
    const tr_status status = tr_hw_apply(&hw, NULL, tr_json_get(root, "config"), NULL);
    cJSON_Delete(root);
    if (status || insns->size == 0 || insns->size % TR_INSN_BYTES) return false;
    tr_isa isa;
    tr_isa_init(&isa, &hw);
    change_stream(random, &isa, insns);
    root = cJSON_CreateObject();
    cJSON_AddItemToObject(root, "config", tr_hw_to_json(&isa.hw));
    tr_buffer_truncate(json, 0);
    tr_json_format(json, root);
    cJSON_Delete(root);
    return true;
}

size_t fuzz_case_mutate(uint8_t *data, size_t size, size_t room, unsigned seed) {
    tr_random random = {seed};
    tr_buffer parts[FUZZ_CASE_PARTS], joined = {0};
    fuzz_case_split(data, size, parts);
    if (tr_random_below(&random, 4) == 0 || !change_case(&random, parts)) {
        tr_buffer *part = &parts[tr_random_below(&random, FUZZ_CASE_PARTS)];
        const size_t before = part->size;
        REQUIRE(tr_buffer_extend(part, TR_INSN_BYTES));
        tr_buffer_truncate(part, LLVMFuzzerMutate(TR_ITEMS(*part, uint8_t), before, part->size));
    }
    for (size_t part = 0; part < FUZZ_CASE_PARTS; part++) {
        if (part) tr_buffer_append(&joined, separator, strlen(separator));
        tr_buffer_append(&joined, parts[part].data, parts[part].size);
        tr_buffer_free(&parts[part]);
    }
    size = TR_MIN(joined.size, room);
    memcpy(data, joined.data, size);
    tr_buffer_free(&joined);
    return size;
}
