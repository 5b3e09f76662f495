/* Pickles and target strings. */
#include "base/base64.h"
#include "tests/support/logs.h"
#include "tuner/record/pickle/load.h"
#include "tuner/record/record.h"
#include "tuner/record/target_string.h"

static const char *as_json(const char *line, size_t length) {
    tr_record record;
    tr_buffer text = {0};
    if (tr_record_parse(line, length, true, &record, &err) == TR_LINE_RECORD)
        tr_json_format(&text, record.root);
    tr_record_free(&record);
    return text.size ? keep(text.data) : "";
}

static void every_protocol_gives_the_same_record(void **state) {
    (void)state;
    const char *lines = read_text(TEST_LOGS "pickles.txt");
    require(count_parts(lines, "\n") > 6);
    for (size_t number = 2; number <= count_parts(lines, "\n"); number++) {
        const char *line = line_of(lines, number);
        assert_string_equal(
            as_json(line, strlen(line)),
            "{\"input\": [\"llvm -model=m\", \"mine/op\", [[\"TENSOR\", [1, 70000, 3], \"int8\"], "
            "[\"TENSOR\", [1, 70000, 3], \"int8\"], null, true, -300, 1.0, "
            "\"gr\\u00fc\\u20ac\\n\"], "
            "{}], \"config\": {\"index\": 9007199254740993, \"code_hash\": null, \"entity\": "
            "[[\"tile\", \"sp\", [-1, 4]], [\"order\", \"re\", [1, 0]], [\"ann\", \"an\", "
            "[\"none\", "
            "\"vec\"]], [\"unroll\", \"ot\", false]]}, \"result\": [[0.1, 4.2e-05], 0, 60, "
            "1600000000.5], \"version\": 0.2, \"tvm_version\": \"0.8.0\"}");
        const size_t whole = (size_t)(strstr(line, "\t0.2\t") - line);
        for (size_t length = 1; length < whole; length++)
            assert_string_equal(as_json(line, length), "");
    }
}

static const char *field(const char *pickle) {
    tr_buffer text = {0};
    tr_base64_encode(pickle, strlen(pickle), &text);
    return keep(text.data);
}

static void four_fields_are_format_0_1_and_a_failure_has_no_cost(void **state) {
    (void)state;
    const char *line =
        format("ext_dev\t%s\t%s\t%s",
               field("(S'dense'\n(I1\nt(d(S'dense'\n(I1\nI2\nI1\nI8\nS'int8'\ntI3\nI0\ntl."),
               field("(S'index'\nI7\nS'_entity_map'\n(dd."),
               field("((cexceptions\nRuntimeError\n(S'lost'\ntRtI4\nF1.5\nF2.0\nt."));
    const char *json = as_json(line, strlen(line));
    assert_contains(json, "\"dense_packed.vta\", [[\"TENSOR\", [1, 2, 1, 8], \"int8\"], 3, null]");
    assert_contains(json, "\"result\": [[1000000000.0], 4, 1.5, 2.0]");
}

static const struct refusal {
    const char *name, *start, *repeated, *end;
    int times;
    const char *message;
} refusals[] = {
    {"an unknown class", "cmine\nThing\n(tR.", "", "", 0, "names mine.Thing"},
    {"one that is never used", "cmine\nThing\nN.", "", "", 0, "names mine.Thing"},
    {"an opcode for old instances", "(imine\nThing\n.", "", "", 0, "opcode"},
    {"a list in itself", "]p0\ng0\na.", "", "", 0, "holds itself"},
    {"deep nesting", "N", "\x85", ".", 100000, "too deeply"},
    {"sharing that doubles", "Np0\n", "g0\n\x86p0\n", ".", 30, "unfolds"},
    {"too many bytes", "", "N", ".", 1 << 20, "limit"},
    {"a length past the end", "X\xff\xff\xff\x7f.", "", "", 0, "cut off"},
    {"a huge memo slot", "Nr\xff\xff\xff\x7f.", "", "", 0, "memo"},
    {"an empty memo slot", "h\x05.", "", "", 0, "never stored"},
    {"an empty stack", "a.", "", "", 0, "items"},
    {"no mark", "Nt.", "", "", 0, "mark"},
    {"a call of text", "S'f'\n)R.", "", "", 0, "no class"},
    {"a long integer", "\x8a\x09", "\x01", ".", 9, "64 bits"},
};

static void is_refused(void **state) {
    const struct refusal *row = *state;
    tr_buffer pickle = {0};
    tr_buffer_printf(&pickle, "%s", row->start);
    for (int i = 0; i < row->times; i++)
        tr_buffer_append(&pickle, row->repeated, strlen(row->repeated));
    tr_buffer_printf(&pickle, "%s", row->end);
    keep(pickle.data);
    cJSON *value;
    assert_fails(tr_pickle_load(&pickle, &value, &err), TR_ERR_INPUT, row->message);
    assert_null(value);
}

static const struct spelling {
    const char *name, *model, *normal;
} spellings[] = {
    {"llvm -keys=cpu -link-params=0 ", "unknown", "llvm -keys=cpu"},
    {"llvm -target=arm --system-lib -model pi -device=arm_cpu", "pi",
     "llvm -keys=arm_cpu,cpu -device=arm_cpu -model=pi -mtriple=arm -system-lib=1"},
    {"cuda -model='Tesla T4' -max_num_threads=512 -thread_warp_size=32", "Tesla T4",
     "cuda -keys=cuda,gpu -max_num_threads=512 -model=Tesla T4"},
    {"ext_dev -device=vta -keys=cpu -modelled=no", "unknown",
     "ext_dev -keys=cpu,vta -device=vta -modelled=no"},
    {"{\"kind\": \"opencl\", \"keys\": [\"mali\", \"gpu\"], \"model\": \"rk\"}", "rk",
     "opencl -keys=mali,gpu,opencl -model=rk"},
    {"forked", "unknown", "forked -keys=forked"},
};

static void has_its_normal_form(void **state) {
    const struct spelling *row = *state;
    tr_target_string target = {0};
    assert_ok(tr_target_string_parse(row->name, &target, &err));
    assert_string_equal(target.model.data, row->model);
    assert_string_equal(target.normal.data, row->normal);
    tr_target_string_free(&target);
}

int main(void) {
    ADD(every_protocol_gives_the_same_record);
    ADD(four_fields_are_format_0_1_and_a_failure_has_no_cost);
    ADD_ROWS(is_refused, refusals);
    ADD_ROWS(has_its_normal_form, spellings);
    return run_added_tests();
}
