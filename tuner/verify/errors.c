/* The stage that sends a core what the checker would refuse: illegal instructions, and streams that
 * wait for ever. The core must report each, and work again afterwards. */
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "driver/port/port_rtl.h"
#include "driver/port/vcr.h"
#include "driver/stimulus/values.h"
#include "tuner/verify/diagnose.h"

enum { STORED_BYTES = 1 << 12, MOST_BEFORE = 300, AFTER = 3, SANITY_CYCLES = 500, SIZE_BITS = 16 };

typedef struct {
    tr_check *check;
    tr_port *port;
    tr_isa isa;
    tr_values values;
    uint8_t bytes[(MOST_BEFORE + 1 + AFTER) * TR_INSN_BYTES]; /* The last stream. */
} tester;

static const tr_insn empty_load = {.opcode = TR_OP_LOAD, .memory_type = TR_MEM_INP};
static const tr_insn empty_store = {.opcode = TR_OP_STORE, .memory_type = TR_MEM_OUT};

/* Bypasses the checker, and does not reset the core after a fault. */
static tr_status launch(tester *self, const tr_insn *insns, uint32_t count, uint64_t cycle_limit,
                        tr_error *err) {
    uint8_t *bytes = self->bytes;
    for (size_t i = 0; i < count; i++)
        TR_TRY(tr_insn_encode(&self->isa, &insns[i], bytes + i * TR_INSN_BYTES, err));
    TR_TRY(tr_port_write(self->port, STORED_BYTES, bytes, (size_t)count * TR_INSN_BYTES, err));
    const tr_launch run = {STORED_BYTES, count, cycle_limit, 0, STORED_BYTES};
    tr_run_report report = {0};
    return self->port->driver->run(self->port->self, &run, &report, err);
}

static uint64_t cycles_for(const tester *self, uint32_t count) {
    enum { INSN_CYCLES = 200 };
    const tr_hw *hw = &self->isa.hw;
    const uint64_t one = INSN_CYCLES + hw->read_latency + hw->burst_cycles + hw->refresh_cycles +
                         16 * (uint64_t)hw->beat_cycles;
    return (count + 4) * one * 100 / (100 - self->port->stall_percent);
}

static bool is_verdict(tr_status status) {
    return status == TR_OK || status == TR_ERR_DEVICE || status == TR_ERR_TIMEOUT;
}

/* The instruction at which the core says that it stopped, or TR_NO_INSN. */
static uint32_t refused_insn(const tr_error *got) {
    static const char words[] = "the core stopped at instruction ";
    if (strncmp(got->text, words, strlen(words)) != 0) return TR_NO_INSN;
    return (uint32_t)strtoul(got->text + strlen(words), NULL, 10);
}

/* A core that hangs or stops may have done so before it came to the illegal instruction. So that
 * one is named only if the core is known to have got that far. */
static void blame_refusal(tester *self, uint32_t illegal, tr_status status, const tr_error *got) {
    const tr_harness *harness = tr_port_harness(self->port);
    const bool has_probes = harness && tr_harness_has_probes(harness);
    const uint32_t dispatched = has_probes ? tr_harness_state(harness).dispatched : 0;
    const uint32_t said = refused_insn(got);
    const uint32_t refused = has_probes && said != TR_NO_INSN ? dispatched : said;
    const bool accepts = status == TR_OK || dispatched > illegal;
    /* Without probes, another number may just as well be a fault of the register. */
    if (!accepts && refused != illegal && !has_probes) return;
    const tr_stream stream = {&self->isa, self->bytes, .insn_count = illegal + 1};
    tr_finding finding;
    tr_finding_clear(&finding);
    finding.kind = TR_FOUND_WRONG_REFUSAL;
    finding.insn = tr_name_insn(&stream, accepts ? illegal : refused);
    if (accepts)
        tr_error_set(&finding.cause, "it is illegal, but the core lets it into the %s stage",
                     tr_stage_names[finding.insn.stage]);
    else
        tr_error_set(&finding.cause, "%s",
                     refused == illegal ? "the core refuses it, but with a wrong code or position"
                                        : "it is legal, but the core refuses it");
    tr_diagnose_directly(self->check, &finding);
}

/* Transfers before it keep the bus busy, and tokens are left for the core to clear. */
static tr_status expect_error(tester *self, tr_insn illegal, uint32_t code, tr_error *err) {
    tr_insn insns[MOST_BEFORE + 1 + AFTER] = {0};
    const uint32_t index =
        tr_values_field(&self->values, tr_verify_scale(self->check->setting, MOST_BEFORE));
    for (uint32_t i = 0; i < index; i++) {
        insns[i] = tr_values_one_in(&self->values, 2) ? empty_load : empty_store;
        if (index - i > 4) continue;
        const tr_memory type = (tr_memory)insns[i].memory_type;
        const uint32_t fitting = STORED_BYTES / tr_hw_element_bytes(&self->isa.hw, type);
        insns[i].y_size = 1;
        insns[i].x_size = TR_MIN(TR_MIN(fitting, tr_hw_depth(&self->isa.hw, type)), 32);
        *(type == TR_MEM_OUT ? &insns[i].push_prev : &insns[i].push_next) = 1;
    }
    insns[index] = illegal;
    insns[index + AFTER].opcode = TR_OP_FINISH;
    tr_error got = {"it was accepted"}, wanted;
    const tr_status status =
        launch(self, insns, index + AFTER + 1, cycles_for(self, index + MOST_BEFORE), &got);
    if (!is_verdict(status)) return TR_FAIL(err, status, "%s", got.text);
    (void)tr_vcr_describe_error(code, index, &wanted);
    if (strcmp(got.text, wanted.text) == 0) return TR_OK;
    blame_refusal(self, index, status, &got);
    return TR_FAIL(err, TR_ERR_MISMATCH, "an illegal %s should give \"%s\", but %s",
                   tr_insn_kind(&illegal).text, wanted.text, got.text);
}

static tr_status test_opcodes(tester *self, tr_error *err) {
    for (uint32_t code = 0; code < TR_OP_COUNT + 8; code++) {
        const bool is_alu = code >= TR_OP_COUNT;
        const tr_insn insn = {.opcode = is_alu ? TR_OP_ALU : code,
                              .alu_opcode = is_alu ? code - TR_OP_COUNT : 0};
        if (tr_insn_is_transfer(&insn) ||
            tr_insn_validate(&self->isa.hw, &insn, TR_STAGE_COMPUTE, NULL) == TR_OK)
            continue;
        TR_TRY(expect_error(self, insn, is_alu ? TR_VCR_BAD_ALU_OPCODE : TR_VCR_BAD_OPCODE, err));
    }
    return TR_OK;
}

static tr_status test_memory_types(tester *self, tr_error *err) {
    for (uint32_t type = 0; type < 8; type++) {
        tr_insn insn = {.opcode = TR_OP_STORE, .memory_type = type, .y_size = 1, .x_size = 1};
        if (type != TR_MEM_OUT) TR_TRY(expect_error(self, insn, TR_VCR_BAD_MEMORY_TYPE, err));
        insn.opcode = TR_OP_LOAD;
        if (type == TR_MEM_OUT || type >= TR_MEM_COUNT ||
            (type == TR_MEM_TABLE && !tr_hw_rescale_lanes(&self->isa.hw)))
            TR_TRY(expect_error(self, insn, TR_VCR_BAD_MEMORY_TYPE, err));
    }
    return TR_OK;
}

static tr_status test_token_flags(tester *self, tr_error *err) {
    static const tr_insn insns[] = {
        {.opcode = TR_OP_LOAD, .memory_type = TR_MEM_INP, .pop_prev = 1},
        {.opcode = TR_OP_LOAD, .memory_type = TR_MEM_INP, .push_prev = 1},
        {.opcode = TR_OP_LOAD, .memory_type = TR_MEM_WGT, .pop_prev = 1},
        {.opcode = TR_OP_LOAD, .memory_type = TR_MEM_WGT, .push_prev = 1},
        {.opcode = TR_OP_STORE, .memory_type = TR_MEM_OUT, .pop_next = 1},
        {.opcode = TR_OP_STORE, .memory_type = TR_MEM_OUT, .push_next = 1}};
    for (size_t i = 0; i < TR_COUNT(insns); i++)
        TR_TRY(expect_error(self, insns[i], TR_VCR_BAD_TOKEN_FLAG, err));
    return TR_OK;
}

static tr_status test_padded_stores(tester *self, tr_error *err) {
    for (uint32_t bit = 0; bit < SIZE_BITS; bit++) {
        tr_insn insn = empty_store;
        uint32_t *const pads[] = {&insn.x_pad_0, &insn.x_pad_1, &insn.y_pad_0, &insn.y_pad_1};
        insn.y_size = 1;
        insn.x_size = 1U << tr_values_below(&self->values, SIZE_BITS);
        *pads[bit / 4] = 1U << bit % 4;
        TR_TRY(expect_error(self, insn, TR_VCR_PADDED_STORE, err));
    }
    return TR_OK;
}

/* A stage must refuse a size of twice its deepest memory or more. */
static tr_status test_sizes(tester *self, tr_error *err) {
    const tr_hw *hw = &self->isa.hw;
    const uint32_t acc = tr_hw_index_bits(hw, TR_MEM_ACC);
    const uint32_t table = tr_hw_rescale_lanes(hw) ? tr_hw_index_bits(hw, TR_MEM_TABLE) : 0;
    const struct {
        tr_memory type;
        uint32_t bits;
    } stages[] = {
        {TR_MEM_INP, TR_MAX(tr_hw_index_bits(hw, TR_MEM_INP), tr_hw_index_bits(hw, TR_MEM_WGT))},
        {TR_MEM_ACC, TR_MAX(TR_MAX(acc, table), tr_hw_index_bits(hw, TR_MEM_UOP))},
        {TR_MEM_OUT, acc}};
    for (size_t i = 0; i < TR_COUNT(stages); i++)
        for (uint32_t bit = stages[i].bits + 1; bit < SIZE_BITS; bit++) {
            const bool stores = stages[i].type == TR_MEM_OUT;
            tr_insn insn = {.opcode = stores ? TR_OP_STORE : TR_OP_LOAD,
                            .memory_type = stages[i].type,
                            .y_size = 1U << bit,
                            .x_size = 1};
            TR_TRY(expect_error(self, insn, TR_VCR_TOO_LARGE, err));
            uint32_t *const rows[] = {&insn.y_size, &insn.y_pad_0, &insn.y_pad_1};
            insn.x_size = 1U << bit;
            insn.y_size = 0;
            *rows[stores ? 0 : bit % TR_COUNT(rows)] = 1U << tr_values_below(&self->values, 4);
            TR_TRY(expect_error(self, insn, TR_VCR_TOO_LARGE, err));
        }
    return TR_OK;
}

/* Each stream sends a token to three counters, and waits at the fourth. The reset must clear them,
 * or the next stream would not wait. */
static tr_status test_hangs(tester *self, tr_error *err) {
    enum { COUNTERS = 4 };
    if (!self->port->driver->reset) return TR_FAIL(err, TR_ERR_ILLEGAL, "the device has no reset");
    for (uint32_t turn = 0; turn <= COUNTERS; turn++) {
        const uint32_t empty = turn % COUNTERS;
        tr_insn insns[] = {{.opcode = TR_OP_GEMM, .push_prev = empty != 0, .push_next = empty != 1},
                           empty_load,
                           empty_store,
                           {.opcode = TR_OP_FINISH, .pop_prev = 1, .pop_next = 1}};
        insns[1].pop_next = empty == 0;
        insns[2].pop_prev = empty == 1;
        insns[1].push_next = empty != 2;
        insns[2].push_prev = empty != 3;
        tr_error got = {"it finished"};
        const tr_status status =
            launch(self, insns, TR_COUNT(insns), cycles_for(self, TR_COUNT(insns)), &got);
        if (status != TR_ERR_TIMEOUT)
            return TR_FAIL(err, is_verdict(status) ? TR_ERR_MISMATCH : status,
                           "a stream that lacks a token should wait for ever, but %s", got.text);
        TR_TRY(self->port->driver->reset(self->port->self, err));
    }
    return TR_OK;
}

static const struct {
    const char *name;
    tr_status (*run)(tester *self, tr_error *err);
} tests[] = {{"illegal opcodes", test_opcodes},           {"reset after a hang", test_hangs},
             {"illegal memory types", test_memory_types}, {"illegal token flags", test_token_flags},
             {"padded stores", test_padded_stores},       {"oversized transfers", test_sizes}};

static tr_status plan(const tr_verify_setting *setting, uint32_t *count, tr_error *err) {
    *count = TR_COUNT(tests);
    return tr_verify_need_own_core(setting, err);
}

static tr_status run(tr_check *check, tr_error *err) {
    tr_runner *runner;
    tr_check_name(check, "%s", tests[check->index].name);
    TR_TRY(tr_check_open(check, &runner, err));
    tester self = {check, &runner->device.port, .values.random = {tr_random_next(&check->random)}};
    tr_isa_init(&self.isa, &self.port->hw);
    const bool observes = check->diagnoses && tr_port_harness(self.port);
    if (observes) tr_port_observe(self.port, &(tr_probe_observer){0});
    const tr_status status = tests[check->index].run(&self, err);
    if (observes) tr_port_observe(self.port, NULL);
    /* Other stages share a board's core. */
    if (status && self.port->driver->reset) (void)self.port->driver->reset(self.port->self, NULL);
    TR_TRY(status);
    TR_TRY_AT(tr_check_stimulus(check, TR_STIMULUS_FIELDS, SANITY_CYCLES, err), err,
              "the stream after them");
    return TR_OK;
}

const tr_verify_stage tr_stage_errors = {"errors", "checks", true, plan, run};
