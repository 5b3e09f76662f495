#include "isa/check/check.h"
#include "isa/schedule.h"
#include "tests/support/machines.h"
#include "tests/support/random_stream.h"

#define ONE " y_size=1 x_size=1"
#define STEP " uop_end=1 iter_out=1 iter_in=1"
#define START ".dram 8192\nload uop" ONE "\nload acc" ONE "\n"
#define OPERANDS START "load inp" ONE "\nload wgt" ONE " push_next\n"
#define RACE_IN_LONG_SPAN(element)                                                       \
    ".dram 8000000\nload uop" ONE "\nload acc" ONE "\ngemm push_next\n"                  \
    "store out pop_prev dram_base=99" ONE "\nstore out push_prev dram_base=" element ONE \
    "\nload inp push_next dram_base=" element ONE "\nfinish pop_prev pop_next"

static const struct fault {
    const char *name, *text, *message;
} faults[] =
    {
        {"deadlock", START "gemm pop_prev\nfinish", "deadlock: instruction 2 (gemm) waits"},
        {"deadlock by queue depth",
         ".config QUEUE_DEPTH=1\ngemm pop_prev\ngemm\nload inp push_next\nfinish", "full queue"},
        {"read before write", START "gemm" STEP "\nfinish",
         "instruction 2 (gemm): read before write: nothing has written inp[0]"},
        {"micro-op never loaded", "gemm reset" STEP "\nfinish", "uop[0]"},
        {"race with a load", OPERANDS "gemm" STEP "\nfinish pop_prev",
         "instruction 4 (gemm): race: it reads inp[0], which instruction 2 (load inp) writes"},
        {"overwriting an operand",
         OPERANDS "gemm pop_prev" STEP "\nload inp push_next" ONE "\nfinish pop_prev",
         "instruction 5 (load inp): race: it writes inp[0]"},
        {"race with a store", START "store out push_prev dram_base=99" ONE "\nfinish pop_next",
         "instruction 2 (store): race"},
        {"race in DRAM",
         START "gemm push_next\nstore out pop_prev push_prev dram_base=99" ONE
               "\nload inp push_next dram_base=99" ONE "\nfinish pop_prev pop_next",
         "DRAM byte 1584"},
        {"race at the start of a long span's second part", RACE_IN_LONG_SPAN("65635"),
         "DRAM byte 1050160"},
        {"race at the end of a long span", RACE_IN_LONG_SPAN("300000"), "DRAM byte 4800000"},
        {"transfer past its memory", START "load acc sram_base=2047 x_pad_1=1" ONE "\nfinish",
         "instruction 2 (load acc): index out of range: it reaches acc[2048]"},
        {"loop past its memory",
         START "gemm reset uop_end=1 iter_out=3 iter_in=1 dst_factor_out=1024\nfinish",
         "acc[2048]"},
        {"transfer past the image", START "load acc dram_base=128" ONE "\nfinish",
         "address out of range"},
        {"token left over", "gemm push_next\nfinish",
         "instruction 0 (gemm): the store stage never"},
        {"finish does not wait", START "load inp" ONE "\nfinish", "wait for instruction 2"},
        {"finish in the middle", "finish\nfinish", "instruction 0 (finish)"},
        {"no finish", "gemm", "must be finish"},
        {"invalid memory type", ".insn 80030000000000000000000000000000\nfinish", "memory_type 7"},
        {"missing neighbour", "load inp pop_prev\nfinish", "no stage precedes"},
        {"missing extension", ".config EXTENSIONS=0\nrequant\nfinish", "EXTENSIONS"},
        {"padded store", START "store out x_pad_0=1" ONE "\nfinish", "cannot be padded"},
        {"computed micro-op",
         START "gemm push_next\nstore out pop_prev push_prev dram_base=9" ONE
               "\nload uop pop_next dram_base=35 y_size=1 x_size=2\ngemm reset" STEP
               "\ngemm reset uop_end=2 iter_out=1 iter_in=1\nfinish",
         "instruction 6 (gemm reset): uop[1] is computed by instruction 3"},
        {"undefined shift", START "alu shr use_imm imm=32" STEP "\nfinish", "undefined"},
},
  unportable[] = {
      {"extensions", START "requant" STEP "\nfinish", "instruction 2 (requant)"},
      {"mul", START "alu mul" STEP "\nfinish", "instruction 2"},
      {"acc_8bit", START "load acc_8bit" ONE "\nfinish", "instruction 2"},
      {"gemm_back_to_back",
       OPERANDS "gemm pop_prev uop_end=1 iter_out=2 iter_in=2 "
                "dst_factor_in=0\nfinish",
       "write hazard"},
      {"alu_back_to_back", START "alu add use_imm uop_end=1 iter_out=1 iter_in=2\nfinish",
       "write hazard"},
      {"uop_above_2047", START "load uop sram_base=2048" ONE "\nfinish", "instruction 2"},
      {"uop_rows", START "load uop y_size=2 x_size=1\nfinish", "instruction 2"},
      {"immediate_src", START ".uop 0 src=1\nalu add use_imm" STEP "\nfinish", "instruction 2"},
      {"long_shift", START "alu shr use_imm imm=16" STEP "\nfinish", "instruction 2"},
      {"padding", START "load wgt push_next x_pad_0=1" ONE "\nfinish pop_prev", "instruction 2"},
      {"no_rows", START "load acc x_size=1\nfinish", "instruction 2"},
      {"empty_loop", "gemm\nfinish", "instruction 0"},
      {"deep_acc", ".config LOG_INP_BUFF_SIZE=14\n" OPERANDS "gemm pop_prev" STEP "\nfinish",
       "instruction 4"},
      {"stale_out",
       START "load uop push_next\nstore out pop_prev push_prev" ONE "\nfinish pop_next",
       "instruction 3"},
};

static tr_status check(const tr_case *checked, tr_check_mode mode) {
    const tr_stream stream = tr_case_stream(checked);
    tr_stream_stats stats;
    return tr_stream_check(&stream, mode, &stats, &err);
}

static void is_found(void **state) {
    const struct fault *row = *state;
    tr_case made = assemble(row->text);
    assert_fails(check(&made, TR_CHECK_PLAIN), TR_ERR_STREAM, row->message);
    tr_case_free(&made);
}

static void is_legal_but_not_portable(void **state) {
    const struct fault *row = *state;
    tr_case made = assemble(row->text);
    assert_ok(check(&made, TR_CHECK_PLAIN));
    assert_fails(check(&made, TR_CHECK_PORTABLE), TR_ERR_STREAM, row->message);
    assert_contains(err.text, format("(%s)", row->name));
    tr_case_free(&made);
}

static void too_many_tokens_are_not_portable(void **state) {
    (void)state;
    tr_buffer text = {0};
    for (int i = 0; i < 2 * 256; i++)
        tr_buffer_printf(&text, i < 256 ? "load inp push_next\n" : "load uop pop_prev\n");
    tr_buffer_printf(&text, "finish");
    is_legal_but_not_portable(&(void *){&(struct fault){"many_tokens", keep(text.data), "255"}});
}

static void a_pop_may_come_before_its_push(void **state) {
    (void)state;
    tr_case made =
        assemble(START "gemm pop_prev" STEP "\nload inp" ONE "\nload wgt" ONE " push_next\nfinish");
    assert_ok(check(&made, TR_CHECK_PORTABLE));
    tr_case_free(&made);
}

static void vector_has_its_stats_and_features(void **state) {
    tr_case vector = read_vector(*state);
    assert_ok(tr_case_write(&vector, "copy", &err));
    cJSON *theirs = cJSON_Parse(read_text(format("vectors/%s/case.json", (char *)*state)));
    cJSON *ours = cJSON_Parse(read_text("copy/case.json"));
    require(cJSON_Compare(tr_json_get(ours, "stats"), tr_json_get(theirs, "stats"), true));
    const cJSON *features = tr_json_get(theirs, "features"), *feature;
    const char *found = keep(cJSON_Print(tr_json_get(ours, "features")));
    cJSON_ArrayForEach(feature, features) assert_contains(found, feature->valuestring);
    assert_int_equal(count_parts(found, "\""), 2 * cJSON_GetArraySize(features));
    assert_int_equal(check(&vector, TR_CHECK_PORTABLE), features->child ? TR_ERR_STREAM : TR_OK);
    cJSON_Delete(theirs);
    cJSON_Delete(ours);
    tr_case_free(&vector);
}

/* The byte with the flags of the instruction that sends, or takes, token `number` of `link`. */
static uint8_t *find_token(tr_case *in, tr_token_link link, uint32_t number, bool sends) {
    for (size_t at = 0; at < in->insns.size; at += TR_INSN_BYTES) {
        uint8_t *bytes = TR_ITEMS(in->insns, uint8_t) + at;
        tr_insn insn;
        tr_insn_decode(&in->isa, bytes, &insn);
        if ((sends ? tr_insn_pushes : tr_insn_pops)(&insn, tr_insn_stage(bytes), link) &&
            number-- == 0)
            return bytes;
    }
    return NULL;
}

static void deleting_a_token_is_caught(void **state) {
    (void)state;
    const tr_hw hw = tr_hw_default();
    uint32_t deleted = 0;
    for (uint64_t seed = 0; seed < 12; seed++) {
        tr_case made = random_stream(&hw, seed, 60);
        assert_ok(check(&made, TR_CHECK_PLAIN));
        for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++) {
            const uint8_t push = tr_token_goes_forward(link) ? 64 : 32;
            const uint8_t pop = tr_token_goes_forward(link) ? 8 : 16;
            uint8_t *sender;
            for (uint32_t n = 0; (sender = find_token(&made, link, n, true)); n++, deleted++) {
                uint8_t *taker = find_token(&made, link, n, false);
                require(taker);
                *sender ^= push;
                assert_fails(check(&made, TR_CHECK_PLAIN), TR_ERR_STREAM, "instruction ");
                *taker ^= pop; /* The counts agree again, so only a race shows the loss. */
                assert_fails(check(&made, TR_CHECK_PLAIN), TR_ERR_STREAM, "instruction ");
                require(strstr(err.text, "race") || strstr(err.text, "read before write"));
                *sender ^= push;
                assert_fails(check(&made, TR_CHECK_PLAIN), TR_ERR_STREAM, "instruction ");
                *taker ^= pop;
            }
        }
        tr_case_free(&made);
    }
    require(deleted > 200);
}

int main(void) {
    ADD_ROWS(is_found, faults);
    ADD_ROWS(is_legal_but_not_portable, unportable);
    ADD(too_many_tokens_are_not_portable);
    ADD(a_pop_may_come_before_its_push);
    ADD(deleting_a_token_is_caught);
    add_vector_tests(vector_has_its_stats_and_features, QUICK_TIER);
    return run_added_tests();
}
