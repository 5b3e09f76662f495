#include "base/arith.h"
#include "driver/port/port_rtl.h"
#include "driver/port/replay.h"
#include "tests/support/machines.h"
#include "tests/support/random_stream.h"

typedef struct {
    tr_timed_insn timed;
    uint32_t starts, retirements;
    uint64_t written[TR_PROBE_TARGETS]; /* Bytes. */
} seen_insn;

typedef struct {
    tr_stream stream;
    seen_insn *insns;
    uint8_t *image; /* The memory before the run, and then with the reported writes. */
    uint64_t cycles;
} seen_run;

static void note_start(void *context, uint64_t cycle, uint32_t insn, tr_stage stage,
                       const uint8_t *bytes) {
    seen_run *self = context;
    require(cycle > 0 && insn < self->stream.insn_count && stage == tr_insn_stage(bytes));
    assert_memory_equal(bytes, tr_stream_bytes(&self->stream, insn), TR_INSN_BYTES);
    self->insns[insn].starts++;
}

static void note_end(void *context, const tr_timed_insn *timed) {
    seen_insn *insn = &((seen_run *)context)->insns[timed->index];
    insn->timed = *timed;
    insn->retirements++;
}

static void note_write(void *context, const tr_probe_write *write) {
    seen_run *self = context;
    require(write->insn < self->stream.insn_count && self->insns[write->insn].starts == 1);
    self->insns[write->insn].written[write->target] += write->size;
    if (write->target == TR_PROBE_DRAM)
        memcpy(self->image + write->index, write->data, write->size);
}

static seen_run begin_run(const tr_case *of) {
    const tr_stream stream = tr_case_stream(of);
    seen_run seen = {stream, keep(calloc(stream.insn_count, sizeof(seen_insn))),
                     keep(malloc(of->before.size)), 0};
    require(seen.insns && seen.image);
    memcpy(seen.image, of->before.data, of->before.size);
    return seen;
}

static seen_run watch(tr_port *port, const tr_case *replayed) {
    seen_run seen = begin_run(replayed);
    tr_harness *harness = tr_port_harness(port);
    tr_buffer image = {0};
    tr_run_report report;
    require(tr_harness_has_probes(harness));
    tr_harness_observe(harness, &(tr_probe_observer){note_start, note_end, note_write, &seen});
    assert_ok(tr_replay(port, replayed, &image, &report, &err));
    tr_harness_observe(harness, NULL);
    seen.cycles = report.cycles;
    assert_int_equal(tr_harness_state(harness).cycle, report.cycles);
    assert_int_equal(tr_harness_state(harness).dispatched, seen.stream.insn_count);
    assert_memory_equal(seen.image, image.data, image.size);
    tr_buffer_free(&image);
    return seen;
}

/* The bytes that an instruction writes to each target, but for a CONFIG's parameters. */
static void expect_writes(const tr_hw *hw, const tr_insn *insn, const tr_insn *config,
                          uint64_t bytes[TR_PROBE_TARGETS]) {
    const uint64_t lanes = tr_hw_lanes(hw), area = tr_insn_area(insn);
    const tr_memory type = (tr_memory)insn->memory_type;
    if (insn->opcode == TR_OP_STORE) {
        bytes[TR_PROBE_DRAM] = area * lanes;
    } else if (insn->opcode == TR_OP_LOAD && type == TR_MEM_TABLE) {
        bytes[TR_PROBE_TABLE] = area;
    } else if (insn->opcode == TR_OP_LOAD && tr_memory_on_chip(type) != TR_MEM_ACC) {
        bytes[type] = area * tr_hw_element_bytes(hw, type);
    } else if (tr_insn_is_gemm(insn) && config->mode != TR_GEMM_PLAIN) {
        const uint32_t primed = config->mode == TR_GEMM_WINDOW ? config->prime : 0;
        const uint64_t results =
            tr_insn_steps(insn) ? insn->iter_out * (insn->iter_in - TR_MIN(primed, insn->iter_in))
                                : 0;
        if (config->output == TR_TO_OUT || config->output == TR_TO_INP)
            bytes[config->output == TR_TO_OUT ? TR_PROBE_OUT : TR_PROBE_INP] = results * lanes;
        else
            bytes[TR_PROBE_ACC] = 4 * results * lanes;
    } else {
        bytes[TR_PROBE_OUT] = (area + tr_insn_steps(insn)) * lanes;
        bytes[TR_PROBE_ACC] = 4 * bytes[TR_PROBE_OUT];
    }
}

static void check_writes(const seen_run *seen) {
    const tr_isa *isa = seen->stream.isa;
    tr_insn config = {0};
    uint32_t config_index = 0;
    for (uint32_t i = 0; i < seen->stream.insn_count; i++) {
        const seen_insn *got = &seen->insns[i];
        tr_insn insn;
        uint64_t wanted[TR_PROBE_TARGETS] = {0};
        tr_insn_decode(isa, tr_stream_bytes(&seen->stream, i), &insn);
        require(got->starts == 1 && got->retirements == 1);
        expect_writes(&isa->hw, &insn, &config, wanted);
        if (insn.opcode == TR_OP_CONFIG) {
            config = insn;
            config_index = i;
            wanted[TR_PROBE_PARAMETERS] = got->written[TR_PROBE_PARAMETERS];
        }
        for (tr_probe_target target = 0; target < TR_PROBE_TARGETS; target++)
            if (got->written[target] != wanted[target])
                stop("%s writes %zu bytes to target %d, not %zu",
                     tr_stream_label(&seen->stream, i).text, (size_t)got->written[target], target,
                     (size_t)wanted[target]);
        if (tr_insn_is_gemm(&insn) && tr_insn_steps(&insn) && config.mode != TR_GEMM_PLAIN &&
            config.output != TR_TO_ACC)
            assert_int_equal(seen->insns[config_index].written[TR_PROBE_PARAMETERS],
                             TR_LANE_PARAMETER_BYTES * tr_hw_block(&isa->hw));
    }
}

static void every_write_has_its_instruction(void **state) {
    const tr_hw hw = hardware(((const machine *)*state)->keys);
    for (uint32_t stalls = 0; stalls <= 40; stalls += 40) {
        tr_port port = open_port("rtl", &hw, stalls);
        for (uint64_t seed = 0; seed < 4; seed++) {
            tr_case made = random_stream(&hw, seed, 200);
            const seen_run seen = watch(&port, &made);
            check_writes(&seen);
            tr_case_free(&made);
        }
        tr_port_close(&port);
    }
}

static const char *describe(const tr_timed_insn *timed) {
    return format("fetched %zu, tokens %zu %zu %zu, %zu to %zu, %zu passes, %zu waits",
                  (size_t)timed->fetched, (size_t)timed->tokens[0], (size_t)timed->tokens[1],
                  (size_t)timed->tokens[2], (size_t)timed->start, (size_t)timed->end,
                  (size_t)timed->passes, (size_t)timed->rescale_waits);
}

/* Returns the first instruction whose times differ from the timing model's, or NULL. */
static const char *differs_from_the_model(const tr_case *replayed, uint32_t stall_percent) {
    tr_port port = open_port("rtl", &replayed->isa.hw, stall_percent);
    const seen_run seen = watch(&port, replayed);
    tr_port_close(&port);
    seen_run predicted = begin_run(replayed);
    assert_ok(tr_timing_predict(&seen.stream, &(tr_timing_observer){note_end, &predicted},
                                &predicted.cycles, &err));
    for (uint32_t i = 0; i < seen.stream.insn_count; i++) {
        const char *got = describe(&seen.insns[i].timed),
                   *wanted = describe(&predicted.insns[i].timed);
        if (strcmp(got, wanted) != 0)
            return format("%s: %s; the model has %s", tr_stream_label(&seen.stream, i).text, got,
                          wanted);
    }
    return NULL;
}

/* Where few reads may be outstanding, the timing model can be some cycles off. */
static const machine modelled_exactly[] = {
    {"the default machine's timeline is the model's", ""},
    {"icebreaker's timeline is the model's", "icebreaker"},
};

static void the_timeline_is_the_timing_models(void **state) {
    const tr_hw hw = hardware(((const machine *)*state)->keys);
    for (uint64_t seed = 0; seed < 6; seed++) {
        tr_case made = random_stream(&hw, seed, 200);
        const char *difference = differs_from_the_model(&made, 0);
        if (difference) stop("%s", difference);
        tr_case_free(&made);
    }
}

static void back_pressure_changes_the_timeline(void **state) {
    (void)state;
    const tr_hw hw = tr_hw_default();
    tr_case made = random_stream(&hw, 1, 50);
    require(differs_from_the_model(&made, 30));
    tr_case_free(&made);
}

static void a_hang_is_seen_after_the_reset(void **state) {
    (void)state;
    tr_case hangs = assemble("load inp sram_base=0 dram_base=0 y_size=1 x_size=1 x_stride=1\n"
                             "finish pop_prev\n");
    tr_port port = open_port("rtl", &hangs.isa.hw, 0);
    tr_run_report report = {0};
    const tr_stream stream = tr_case_stream(&hangs);
    assert_ok(tr_port_write(&port, tr_port_insn_address(stream.data_bytes), stream.insns,
                            hangs.insns.size, &err));
    tr_harness_observe(tr_port_harness(&port), &(tr_probe_observer){0});
    assert_fails(tr_port_launch(&port, &stream, &report, &err), TR_ERR_TIMEOUT, "hung");
    const tr_core_state hung = tr_harness_state(tr_port_harness(&port));
    const tr_stage_state *compute = &hung.stages[TR_STAGE_COMPUTE];
    require(compute->insn == 1 && !compute->started && compute->since < 100 && hung.cycle > 500);
    assert_int_equal(compute->activity, TR_ACTIVITY_TOKEN_LOAD);
    assert_int_equal(hung.stages[TR_STAGE_LOAD].insn, TR_PROBE_NO_INSN);
    tr_port_close(&port);
    tr_case_free(&hangs);
}

static void a_recording_fits_only_its_own_stream(void **state) {
    (void)state;
    const tr_device_spec spec = {.uri = "rtl", .hw = tr_hw_default(), .wants_timeline = true};
    tr_case cases[] = {random_stream(&spec.hw, 1, 50), random_stream(&spec.hw, 2, 50)};
    tr_port port;
    tr_run_report report;
    assert_ok(tr_port_open(&tr_port_rtl, &spec, NULL, &port, &err));
    const tr_stream streams[] = {tr_case_stream(&cases[0]), tr_case_stream(&cases[1])};
    for (size_t i = 0; i < TR_COUNT(streams); i++)
        assert_ok(tr_port_run(&port, &streams[i], &report, &err));
    for (size_t launch = 0; launch <= TR_COUNT(streams); launch++)
        for (size_t i = 0; i < TR_COUNT(streams); i++)
            assert_int_equal(
                tr_times_fit((tr_times){tr_port_recording(&port), launch}, &streams[i]),
                launch == i);
    tr_port_close(&port);
    tr_case_free(&cases[0]);
    tr_case_free(&cases[1]);
}

static uint64_t read_big_endian(const char *bytes) {
    uint64_t value = 0;
    for (size_t i = 0; i < sizeof value; i++)
        value = value << 8 | (uint8_t)bytes[i];
    return value;
}

static void a_window_holds_only_its_cycles(void **state) {
    (void)state;
    const tr_hw hw = tr_hw_default();
    tr_case made = random_stream(&hw, 1, 50);
    tr_port port = open_port("rtl", &hw, 30);
    const uint64_t cycles = watch(&port, &made).cycles;
    assert_ok(tr_harness_record_window(tr_port_harness(&port), "w.fst", 100, 139, NULL, &err));
    assert_int_equal(watch(&port, &made).cycles, cycles);
    watch(&port, &made);
    tr_port_close(&port);
    tr_case_free(&made);
    /* The header block has a type and a length, and then the first and the last time. */
    const char *wave = read_text("w.fst");
    assert_int_equal(read_big_endian(wave + 9), 1000);
    assert_int_equal(read_big_endian(wave + 17), 1400);
}

int main(void) {
    ADD_LONG(a_window_holds_only_its_cycles);
    ADD_LONG_ROWS(every_write_has_its_instruction, machines, 1);
    ADD_LONG_ROWS(the_timeline_is_the_timing_models, modelled_exactly, 1);
    ADD(back_pressure_changes_the_timeline);
    ADD(a_recording_fits_only_its_own_stream);
    ADD(a_hang_is_seen_after_the_reset);
    return run_added_tests();
}
