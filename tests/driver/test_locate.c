/* Bisection and shrinking, on a stand-in for a board: the functional simulator, which changes the
 * instructions of one kind before it runs them. */
#include "base/file.h"
#include "driver/locate/edit.h"
#include "driver/locate/locate.h"
#include "driver/port/replay.h"
#include "tests/support/program.h"

#define LAYER "conv2d:height=8,width=8,in_channels=32,out_channels=32,kernel=3,padding=1,bias=1"
#define TILES " --knobs tile_h=4,tile_w=4,tile_co=1,tile_ci=1"

/* Returns TR_ERR_MISMATCH if it has changed the instruction, or how the run fails. */
typedef tr_status fault(tr_insn *insn);

static tr_status shifts_too_far(tr_insn *insn) {
    if (insn->opcode != TR_OP_REQUANT) return TR_OK;
    insn->shift++;
    return TR_ERR_MISMATCH;
}

/* The dump of ACC needs this operation too. */
static tr_status cannot_shift(tr_insn *insn) {
    if (insn->opcode != TR_OP_ALU || insn->alu_opcode != TR_ALU_SHR) return TR_OK;
    insn->imm = 1;
    return TR_ERR_MISMATCH;
}

static tr_status skips_an_iteration(tr_insn *insn) {
    if (!tr_insn_is_gemm(insn) || insn->reset || insn->iter_out < 2) return TR_OK;
    insn->iter_out--;
    return TR_ERR_MISMATCH;
}

static tr_status misreads(tr_insn *insn, tr_memory memory) {
    if (insn->opcode != TR_OP_LOAD || insn->memory_type != memory || !insn->x_size) return TR_OK;
    insn->dram_base--;
    return TR_ERR_MISMATCH;
}

static tr_status misreads_acc(tr_insn *insn) {
    return misreads(insn, TR_MEM_ACC);
}

static tr_status misreads_strided_inputs(tr_insn *insn) {
    return insn->y_size > 1 ? misreads(insn, TR_MEM_INP) : TR_OK;
}

static tr_status drops_a_stored_element(tr_insn *insn) {
    if (insn->opcode != TR_OP_STORE || !insn->x_size) return TR_OK;
    insn->x_size--;
    return TR_ERR_MISMATCH;
}

static tr_status hangs_in_requant(tr_insn *insn) {
    return insn->opcode == TR_OP_REQUANT ? TR_ERR_TIMEOUT : TR_OK;
}

static tr_status stops_on_weights(tr_insn *insn) {
    return insn->opcode == TR_OP_LOAD && insn->memory_type == TR_MEM_WGT ? TR_ERR_DEVICE : TR_OK;
}

static tr_status has_no_fault(tr_insn *insn) {
    (void)insn;
    return TR_OK;
}

static const struct row {
    const char *name, *workload; /* Without a workload, it is the vector 1x16-mlp. */
    fault *fault;
    tr_finding_kind kind;
    tr_probe_target memory;
    const char *words;
} rows[] = {
    {"requant, not the store after it", LAYER TILES, shifts_too_far, TR_FOUND_WRONG_VALUE,
     TR_PROBE_ACC, "found by bisection:\n    requant "},
    {"a sum that requant would hide", LAYER TILES, skips_an_iteration, TR_FOUND_WRONG_VALUE,
     TR_PROBE_ACC, "but the right value is"},
    {"a load that shows only in a gemm", LAYER TILES, misreads_strided_inputs, TR_FOUND_WRONG_VALUE,
     TR_PROBE_ACC, "this shows when instruction"},
    {"a load of acc", LAYER TILES, misreads_acc, TR_FOUND_WRONG_VALUE, TR_PROBE_ACC, "load acc"},
    {"a shift, which the dump needs", NULL, cannot_shift, TR_FOUND_WRONG_VALUE, TR_PROBE_OUT,
     "alu shr"},
    {"a store, which the dump needs", LAYER TILES, drops_a_stored_element, TR_FOUND_WRONG_VALUE,
     TR_PROBE_DRAM, "DRAM byte"},
    {"a hang", LAYER TILES, hangs_in_requant, TR_FOUND_HANG, 0, "the compute stage hangs"},
    {"a stop", LAYER TILES, stops_on_weights, TR_FOUND_STOP, 0, "the run stops: planted"},
};

static fault *planted;
static tr_isa isa;
static bool is_armed, needs_arming; /* With the second, only a case after a long one goes wrong. */

static tr_status run_with_fault(void *self, const tr_launch *launch, tr_run_report *report,
                                tr_error *why) {
    const bool is_faulty = is_armed || !needs_arming;
    is_armed = launch->insn_count > 100;
    for (uint64_t i = 0; is_faulty && i < launch->insn_count; i++) {
        const uint64_t address = launch->insn_address + i * TR_INSN_BYTES;
        uint8_t bytes[TR_INSN_BYTES];
        tr_insn insn;
        assert_ok(tr_port_sim.read(self, address, bytes, sizeof bytes, &err));
        tr_insn_decode(&isa, bytes, &insn);
        const tr_status status = planted(&insn);
        if (status && status != TR_ERR_MISMATCH) return TR_FAIL(why, status, "planted");
        assert_ok(tr_insn_encode(&isa, &insn, bytes, &err));
        assert_ok(tr_port_sim.write(self, address, bytes, sizeof bytes, &err));
    }
    const tr_status status = tr_port_sim.run(self, launch, report, why);
    report->cycles *= 2; /* The port refuses fewer cycles than the stream has steps. */
    return status;
}

static tr_port_driver driver;
static tr_device_spec spec = {.uri = "sim"};
static tr_port port;

static tr_case read_case(const char *folder) {
    const tr_hw hw = tr_hw_default();
    tr_case found = {0};
    assert_ok(tr_case_read(folder, &hw, &found, &err));
    return found;
}

static tr_case open_device(const char *workload, fault *its_fault) {
    if (workload) tilerig(0, format("compile %s -o case", workload));
    const tr_case found = read_case(workload ? "case" : "vectors/1x16-mlp");
    driver = tr_port_sim;
    driver.run = run_with_fault;
    planted = its_fault;
    needs_arming = false;
    isa = found.isa;
    spec.hw = isa.hw;
    tr_port_close(&port);
    assert_ok(tr_port_open(&driver, &spec, NULL, &port, &err));
    return found;
}

static uint32_t first_affected(const tr_case *failed) {
    for (uint32_t index = 0; index < tr_case_length(failed); index++) {
        tr_insn insn;
        tr_insn_decode(&isa, tr_case_insn(failed, index), &insn);
        if (planted(&insn)) return index;
    }
    stop("the fault affects no instruction");
}

static const char *describe(const tr_finding *finding) {
    tr_buffer text = {0};
    tr_finding_describe(finding, &text);
    return keep(text.data);
}

static tr_status replay(const char *folder) {
    tr_case small = read_case(folder);
    tr_buffer image = {0};
    const tr_status status = tr_replay(&port, &small, &image, &(tr_run_report){0}, &err);
    tr_buffer_free(&image);
    tr_case_free(&small);
    return status;
}

static void is_named_and_shrunk(void **state) {
    const struct row *row = *state;
    tr_case failed = open_device(row->workload, row->fault);
    const tr_locate_request request = {&spec, &failed, .port = &port, .folder = "small"};
    tr_finding finding;
    assert_ok(tr_locate(&request, &notes, &finding, &err));
    assert_contains(describe(&finding), row->words);
    assert_int_equal(finding.insn.index, first_affected(&failed));
    assert_int_equal(finding.kind, row->kind);
    if (row->kind == TR_FOUND_WRONG_VALUE) {
        assert_int_equal(finding.place.memory, row->memory);
        assert_int_not_equal(finding.got, finding.wanted);
    }
    assert_in_range(finding.shrunk_insns, 2, 8);
    require(replay("small") != TR_OK);
    tilerig(0, "check small");
    tilerig(0, "exec small -d sim");
    tr_case_free(&failed);
}

static void both_values_are_given(void **state) {
    (void)state;
    write_text("case.s", ".dram 256\n.uop 0 dst=5\n.data 76 00010000\n"
                         "load uop y_size=1 x_size=1\n"
                         "load acc sram_base=5 dram_base=1 y_size=1 x_size=1\n"
                         "requant uop_end=1 iter_out=1 iter_in=1 shift=2 clip_max=127 push_next\n"
                         "store out sram_base=5 dram_base=8 y_size=1 x_size=1 pop_prev push_prev\n"
                         "finish pop_next\n");
    tilerig(0, "asm case.s -o own");
    tr_case unused = open_device(NULL, shifts_too_far), failed = read_case("own");
    tr_finding finding;
    assert_ok(tr_locate(&(tr_locate_request){&spec, &failed, .port = &port}, NULL, &finding, &err));
    assert_contains(describe(&finding), "it leaves 32 in acc[5] lane 3, but the right value is 64");
    cJSON *json = tr_finding_to_json(&finding);
    const char *line = keep(tr_json_line_print(json));
    assert_contains(line, "\"instruction\":2,\"stage\":\"compute\"");
    assert_contains(line, "\"memory\":\"acc\",\"index\":5,\"lane\":3,\"got\":32,\"wanted\":64}");
    cJSON_Delete(json);
    tr_case_free(&unused);
    tr_case_free(&failed);
}

static void a_right_device_is_not_blamed(void **state) {
    (void)state;
    tr_case failed = open_device(NULL, has_no_fault);
    const tr_locate_request request = {&spec, &failed, .port = &port, .folder = "small"};
    tr_finding finding;
    assert_ok(tr_locate(&request, NULL, &finding, &err));
    assert_contains(describe(&finding), "the case passed when it was run again");
    failed.after.data[0]++;
    assert_ok(tr_locate(&request, NULL, &finding, &err));
    assert_contains(describe(&finding), "the fault is in the stream or in its expected result");
    assert_int_equal(finding.kind, TR_FOUND_NOTHING);
    assert_false(tr_path_exists("small"));
    tr_case_free(&failed);
}

static void a_fault_that_needs_the_case_before(void **state) {
    (void)state;
    tr_case failed = open_device(NULL, cannot_shift);
    tr_case earlier = read_case("vectors/1x16-many-insns");
    needs_arming = true;
    is_armed = false;
    const tr_locate_request request = {&spec, &failed, &earlier, &port, .folder = "small"};
    tr_finding finding;
    assert_ok(tr_locate(&request, NULL, &finding, &err));
    assert_true(finding.needs_earlier);
    assert_int_equal(finding.insn.index, first_affected(&failed));
    assert_ok(replay("small/slice-2"));
    assert_ok(replay("small/slice-1"));
    assert_int_equal(replay("small/slice-2"), TR_ERR_MISMATCH);
    tr_case_free(&earlier);
    tr_case_free(&failed);
}

static void the_instruction_is_named_though_nothing_can_be_saved(void **state) {
    (void)state;
    tr_case failed = open_device(NULL, cannot_shift);
    write_text("notes", "mine");
    const tr_locate_request request = {&spec, &failed, .port = &port, .folder = "notes"};
    tr_finding finding;
    assert_ok(tr_locate(&request, NULL, &finding, &err));
    assert_int_equal(finding.insn.index, first_affected(&failed));
    assert_contains(describe(&finding), "no small case was saved");
    assert_string_equal(read_text("notes"), "mine");
    tr_case_free(&failed);
}

int main(void) {
    ADD_ROWS(is_named_and_shrunk, rows);
    ADD(both_values_are_given);
    ADD(a_right_device_is_not_blamed);
    ADD(a_fault_that_needs_the_case_before);
    ADD(the_instruction_is_named_though_nothing_can_be_saved);
    const int status = run_added_tests();
    tr_port_close(&port);
    return status;
}
