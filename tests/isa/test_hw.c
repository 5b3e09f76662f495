#include "isa/hw_file.h"
#include "tests/support/machines.h"

static const struct refusal {
    const char *name, *json, *message;
} refusals[] = {
    {"block 8 with the default buffers", "{\"LOG_BLOCK\": 3}", "wgt_factor_in overflows"},
    {"a deeper micro-op memory", "{\"LOG_UOP_BUFF_SIZE\": 16}", "overflows"},
    {"only the ALU overflows",
     "{\"LOG_ACC_BUFF_SIZE\": 18, \"LOG_INP_BUFF_SIZE\": 12, \"LOG_WGT_BUFF_SIZE\": 14}",
     "the alu field imm overflows"},
    {"only the micro-op overflows", "{\"LOG_INP_BUFF_SIZE\": 12, \"LOG_WGT_BUFF_SIZE\": 19}",
     "the micro-op field wgt overflows"},
    {"a buffer below one element", "{\"LOG_WGT_BUFF_SIZE\": 7}", "LOG_WGT_BUFF_SIZE is 7"},
    {"a misspelt key", "{\n\"LOG_BLOK\": 4}", "hw.json:2: unknown key \"LOG_BLOK\"; did you mean"},
    {"a repeated key", "{\"MUL\": 0,\n\"MUL\": 1}", "hw.json:2: MUL is given twice"},
    {"a fraction", "{\n\n\"LOG_BATCH\": 0.5}", "hw.json:3: LOG_BATCH"},
    {"another width", "{\"LOG_INP_WIDTH\": 4}", "must be 3"},
    {"another version", "{\"HW_VER\": \"0.0.1\"}", "0.0.1"},
    {"a depth that is no power of two", "{\"QUEUE_DEPTH\": 3}", "power of two"},
    {"a burst cost without a shared memory", "{\"BURST_CYCLES\": 6}", "set BEAT_CYCLES too"},
    {"a refresh without a period", "{\"BEAT_CYCLES\": 2, \"REFRESH_CYCLES\": 4}",
     "REFRESH_PERIOD is 0"},
    {"no object", "[1]", "expected a hardware config"},
};

static void is_refused(void **state) {
    const struct refusal *row = *state;
    tr_hw hw;
    write_text("hw.json", row->json);
    assert_fails(tr_hw_load("hw.json", &hw, &err), TR_ERR_INPUT, row->message);
}

static void survives_saving(void **state) {
    const tr_hw hw = hardware(((const machine *)*state)->keys);
    tr_hw again = tr_hw_default();
    cJSON *saved = tr_hw_to_json(&hw);
    assert_ok(tr_hw_apply(&again, NULL, saved, &err));
    cJSON_Delete(saved);
    assert_memory_equal(&hw, &again, sizeof hw);
}

static void the_default_is_the_pynq(void **state) {
    (void)state;
    const tr_hw usual = tr_hw_default(), pynq = hardware("PYNQ"), ultra96 = hardware("ultra96");
    assert_memory_equal(&usual, &pynq, sizeof usual);
    assert_string_equal(tr_hw_geometry(&usual).text, "1x16_i8w8a32_15_15_18_17");
    require(tr_hw_fingerprint(&usual) != tr_hw_fingerprint(&ultra96));
}

int main(void) {
    ADD_ROWS(is_refused, refusals);
    ADD_ROWS(survives_saving, machines);
    ADD(the_default_is_the_pynq);
    return run_added_tests();
}
