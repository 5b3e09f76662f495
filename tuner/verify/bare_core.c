#include "tuner/verify/bare_core.h"

#include <string.h>

#include "base/arith.h"
#include "driver/port/replay.h"
#include "driver/stimulus/compare.h"
#include "sim/timing/timing.h"
#include "tuner/verify/diagnose.h"

enum { PAGE_BYTES = 4096, STREAM_CYCLES = 3000, BASE_COUNT = 5, SLOWDOWN = 100 };

tr_status tr_bare_open(tr_bare_core *core, tr_check *check, uint32_t stall_percent, tr_error *err) {
    const tr_device_spec *spec = &check->setting->spec;
    const tr_harness_options options = {.hw = spec->hw,
                                        .rtl_folder = spec->rtl_folder,
                                        .coverage = spec->coverage,
                                        .stall_percent = stall_percent,
                                        .seed = tr_random_next(&check->random)};
    *core = (tr_bare_core){check, .hw = &spec->hw, .spec = *spec};
    core->spec.stall_percent = stall_percent;
    core->spec.seed = options.seed >> 32;
    TR_TRY(tr_dram_open(&core->dram, tr_hw_memory_bytes(core->hw), err));
    TR_TRY(tr_harness_open(&options, &core->dram, check->notes, &core->harness, err));
    if (check->diagnoses) {
        tr_harness_observe(core->harness, &(tr_probe_observer){0});
        tr_harness_watch_bus(core->harness);
    }
    core->vcr = tr_vcr_on_harness(core->harness);
    core->vcr.interrupted = spec->interrupted;
    core->vcr.poller = spec->poller;
    return TR_OK;
}

void tr_bare_close(tr_bare_core *core) {
    tr_harness_close(core->harness);
    tr_dram_close(&core->dram);
}

tr_status tr_bare_expect(tr_bare_core *core, uint32_t offset, uint32_t wanted, const char *when,
                         tr_error *err) {
    uint32_t got;
    TR_TRY(tr_harness_read(core->harness, offset, &got, err));
    if (got == wanted) return TR_OK;
    return TR_FAIL(err, TR_ERR_MISMATCH, "register 0x%02x reads 0x%08x %s, but should read 0x%08x",
                   offset, got, when, wanted);
}

tr_status tr_bare_start(tr_bare_core *core, const tr_insn *insns, uint32_t count, uint64_t address,
                        tr_error *err) {
    tr_isa isa;
    tr_isa_init(&isa, core->hw);
    for (size_t i = 0; i < count; i++)
        TR_TRY(
            tr_insn_encode(&isa, &insns[i], core->dram.bytes + address + i * TR_INSN_BYTES, err));
    core->insn_address = address;
    core->insn_count = count;
    TR_TRY(tr_harness_write(core->harness, TR_VCR_INSN_COUNT, count, err));
    TR_TRY(tr_harness_write(core->harness, TR_VCR_INSN_ADDRESS, (uint32_t)address, err));
    return tr_harness_write(core->harness, TR_VCR_CONTROL, TR_VCR_LAUNCH, err);
}

/* Draws the bases, or with an `origin` of 0 clears them. */
static tr_status set_bases(tr_bare_core *core, uint64_t origin, tr_error *err) {
    static const tr_memory types[BASE_COUNT] = {TR_MEM_UOP, TR_MEM_INP, TR_MEM_WGT, TR_MEM_ACC,
                                                TR_MEM_OUT};
    uint64_t *bases = core->bases;
    const uint64_t unit = TR_MAX(PAGE_BYTES, tr_stimulus_alignment(core->hw));
    for (uint32_t i = 0; i < BASE_COUNT; i++) {
        bases[types[i]] = tr_random_next(&core->check->random) % (origin / unit + 1) * unit;
        TR_TRY(
            tr_harness_write(core->harness, TR_VCR_BASES + 4 * i, (uint32_t)bases[types[i]], err));
    }
    bases[TR_MEM_ACC_8BIT] = bases[TR_MEM_TABLE] = bases[TR_MEM_ACC];
    return TR_OK;
}

static tr_status run_made(tr_bare_core *core, const tr_case *made, bool moves_bases,
                          tr_buffer *insns, tr_run_report *report, tr_error *err) {
    tr_random *random = &core->check->random;
    const tr_stream stream = tr_case_stream(made);
    const uint64_t alignment = tr_stimulus_alignment(core->hw);
    const uint64_t spare = core->dram.size - made->before.size - made->insns.size;
    /* The instructions start anywhere in a burst, and mostly run across the end of a page. */
    const uint64_t gap =
        tr_random_next(random) % (TR_MIN(spare, PAGE_BYTES) / TR_INSN_BYTES + 1) * TR_INSN_BYTES;
    const uint64_t origin = tr_random_next(random) % ((spare - gap) / alignment + 1) * alignment;
    uint64_t predicted;
    TR_TRY(tr_stream_check(&stream, TR_CHECK_PLAIN, &report->stats, err));
    TR_TRY(tr_timing_predict(&stream, NULL, &predicted, err));
    TR_TRY(set_bases(core, moves_bases ? origin : 0, err));
    TR_TRY(tr_case_move(made, origin, core->bases, insns, err));
    const tr_launch launch = {origin + made->before.size + gap, stream.insn_count,
                              .cycle_limit = SLOWDOWN * predicted};
    memcpy(core->dram.bytes + origin, made->before.data, made->before.size);
    memcpy(core->dram.bytes + launch.insn_address, insns->data, insns->size);
    core->insn_address = launch.insn_address;
    core->insn_count = launch.insn_count;
    TR_TRY(tr_vcr_run(&core->vcr, core->hw, &launch, report, err));
    core->check->result->cycles += report->cycles;
    const tr_buffer image = {(char *)core->dram.bytes + origin, .size = made->before.size};
    TR_TRY(tr_replay_compare(made, &image, "the right result", err));
    return set_bases(core, 0, err);
}

tr_status tr_bare_run_stream(tr_bare_core *core, bool moves_bases, tr_run_report *report,
                             tr_error *err) {
    tr_case made = {0};
    tr_buffer insns = {0};
    *report = (tr_run_report){0};
    tr_status status = tr_check_make(core->check, TR_STIMULUS_FIELDS, STREAM_CYCLES, &made, err);
    if (!status) status = tr_case_simulate(&made, err);
    if (!status) status = run_made(core, &made, moves_bases, &insns, report, err);
    tr_diagnose_case(core->check, status, &core->spec, NULL, &made, 0, NULL);
    tr_case_free(&made);
    tr_buffer_free(&insns);
    return status;
}
