#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/arith.h"
#include "base/clock.h"
#include "base/hash.h"
#include "driver/stimulus/compare.h"
#include "tuner/verify/diagnose.h"

/* Of checks that are equally far along, the earlier stage's runs first. */
const tr_verify_stage *const tr_verify_stages[] = {
    &tr_stage_registers, &tr_stage_errors, &tr_stage_vectors,   &tr_stage_random,
    &tr_stage_extremes,  &tr_stage_limits, &tr_stage_addresses, &tr_stage_back_pressure,
    &tr_stage_layers,    &tr_stage_network};

bool tr_verify_is_on(const tr_verify_setting *setting, const tr_port_driver *driver) {
    const tr_port_driver *found;
    return tr_port_driver_find(setting->spec.uri, &found, NULL) == TR_OK && found == driver;
}

static bool has_link(const tr_verify_setting *setting) {
    return tr_verify_is_on(setting, &tr_port_ftdi) || tr_verify_is_on(setting, &tr_port_serial);
}

tr_status tr_verify_need_own_core(const tr_verify_setting *setting, tr_error *err) {
    if (tr_verify_is_on(setting, &tr_port_sim))
        return TR_FAIL(err, TR_ERR_ILLEGAL, "sim is what a core is compared with");
    if (setting->spec.portable) return TR_FAIL(err, TR_ERR_ILLEGAL, "its streams are not portable");
    return TR_OK;
}

uint32_t tr_verify_scale(const tr_verify_setting *setting, uint32_t count) {
    enum { LINK_SHARE = 4, EMULATED_SHARE = 32 };
    const uint32_t share = setting->is_emulated ? EMULATED_SHARE
                           : has_link(setting)  ? LINK_SHARE
                                                : 1;
    return (uint32_t)tr_ceil_div(count, share);
}

void tr_check_name(tr_check *check, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(check->result->name, sizeof check->result->name, format, arguments);
    va_end(arguments);
}

/* A board is one core for all stages. */
static uint32_t core_of(const tr_check *check) {
    return check->driver->exclusive ? 0 : check->stage;
}

static void close_core(tr_verify_session *session, uint32_t core) {
    tr_runner_close(&session->cores[core].runner);
    tr_case_free(&session->cores[core].earlier);
}

void tr_check_close(tr_check *check) {
    close_core(check->session, core_of(check));
}

tr_status tr_check_reopen(tr_check *check, const tr_device_spec *spec, tr_error *err) {
    tr_resolved_device *device = &check->session->cores[core_of(check)].device;
    tr_runner *runner = &check->session->cores[core_of(check)].runner;
    tr_check_close(check);
    *device = (tr_resolved_device){.spec = *spec};
    *runner = (tr_runner){device, .options.notes = check->notes};
    TR_TRY(tr_resolve_device(device, err));
    return tr_runner_open(runner, err);
}

tr_status tr_check_open(tr_check *check, tr_runner **runner, tr_error *err) {
    *runner = &check->session->cores[core_of(check)].runner;
    if ((*runner)->device.is_open) return TR_OK;
    tr_device_spec spec = check->setting->spec;
    spec.seed = tr_random_next(&(tr_random){spec.seed + check->stage}) >> 32; /* Other noise. */
    return tr_check_reopen(check, &spec, err);
}

tr_status tr_check_make(tr_check *check, tr_stimulus_kind kind, uint32_t cycles, tr_case *made,
                        tr_error *err) {
    enum { RANDOM_ROOM = 1 << 20, LINK_ROOM = 1 << 17, MOST_ROOM = 1 << 26, EMULATED_SHARE = 4 };
    const tr_verify_setting *setting = check->setting;
    const bool is_random = kind == TR_STIMULUS_FIELDS || kind == TR_STIMULUS_EXTREMES;
    const bool is_small = setting->is_emulated || (has_link(setting) && is_random);
    const uint64_t elements = 256 * (uint64_t)tr_stimulus_alignment(&setting->spec.hw);
    const uint64_t room = is_small    ? LINK_ROOM
                          : is_random ? TR_MAX(RANDOM_ROOM, elements)
                                      : MOST_ROOM;
    const tr_stimulus stimulus = {kind, tr_random_next(&check->random),
                                  TR_MIN(room, tr_hw_memory_bytes(&setting->spec.hw)),
                                  setting->is_emulated ? cycles / EMULATED_SHARE : cycles};
    return tr_stimulus_make(&setting->spec.hw, &stimulus, made, err);
}

static tr_status check_speed(tr_check *check, uint64_t cycles, uint64_t predicted, tr_error *err) {
    const double slowest = check->setting->slowest;
    check->is_too_slow = slowest > 0 && (double)cycles > slowest * (double)predicted;
    if (!check->is_too_slow) return TR_OK;
    return TR_FAIL(err, TR_ERR_MISMATCH,
                   "its result is right, but it takes %" PRIu64
                   " cycles, %.1f%% more than the timing model's %" PRIu64,
                   cycles, 100 * ((double)cycles / (double)predicted - 1), predicted);
}

static tr_status try_case(tr_check *check, tr_case *made, uint64_t origin, tr_error *err) {
    tr_runner *runner;
    TR_TRY(tr_check_open(check, &runner, err));
    tr_port *port = &runner->device.port;
    made->isa.hw = port->hw; /* The stage's memory may have another latency. */
    const uint64_t size = tr_port_insn_address(made->before.size) + made->insns.size;
    if (origin + size > tr_hw_memory_bytes(&port->hw))
        return TR_FAIL(err, TR_ERR_ILLEGAL, "it needs %" PRIu64 " bytes of memory", origin + size);
    if (!made->has_after && port->driver->fill) TR_TRY(tr_case_blank_unread(made, err));
    if (!made->has_after)
        TR_TRY_AT(tr_case_simulate(made, err), err, "tilerig has made a bad stream");
    tr_run_report report;
    uint64_t predicted;
    tr_status status = tr_case_try(port, made, origin, &report, &predicted, err);
    const bool is_modelled = !port->stall_percent && !port->portable && !port->driver->predicts;
    if (!status && is_modelled) status = check_speed(check, report.cycles, predicted, err);
    if (origin) tr_error_locate(err, status, "with its memory at 0x%" PRIx64, origin);
    tr_diagnose_case(check, status, &runner->resolved->spec, port, made, origin,
                     &check->session->cores[core_of(check)].earlier);
    TR_TRY(status);
    check->result->cycles += report.cycles;
    if (is_modelled) check->result->predicted_cycles += predicted;
    return TR_OK;
}

tr_status tr_check_case(tr_check *check, tr_case *made, uint64_t origin, tr_error *err) {
    const tr_status status = try_case(check, made, origin, err);
    tr_case *earlier = &check->session->cores[core_of(check)].earlier;
    tr_case_free(earlier);
    *earlier = *made;
    *made = (tr_case){0};
    return status;
}

tr_status tr_check_stimulus(tr_check *check, tr_stimulus_kind kind, uint32_t cycles,
                            tr_error *err) {
    tr_case made = {0};
    tr_status status = tr_check_make(check, kind, cycles, &made, err);
    if (!status) status = tr_check_case(check, &made, 0, err);
    tr_case_free(&made);
    return status;
}

static void poll_check(void *context) {
    tr_verify_session *session = context;
    const tr_verify_setting *given = &session->given;
    if (tr_poll_interrupt(given->spec.poller, given->spec.interrupted) ||
        (given->deadline > 0 && tr_clock_steady() > given->deadline))
        session->stops = 1;
}

void tr_verify_session_run(tr_verify_session *session, const tr_verify_setting *setting,
                           uint32_t stage, uint32_t index, bool diagnoses,
                           tr_check_result *result) {
    const uint64_t of_stage = tr_hash_text(TR_HASH_START, tr_verify_stages[stage]->name);
    tr_verify_setting polled = session->given = *setting;
    polled.spec.poller = (tr_poller){poll_check, session};
    polled.spec.interrupted = &session->stops;
    session->stops = 0;
    tr_check check = {
        session,
        &polled,
        .notes = session->notes,
        .stage = stage,
        .index = index,
        .random = {tr_hash_number(tr_hash_number(of_stage, setting->spec.seed), index)},
        .diagnoses = diagnoses,
        .result = result};
    *result = (tr_check_result){0};
    tr_check_name(&check, "check %u", index + 1);
    result->status = tr_port_driver_find(setting->spec.uri, &check.driver, &result->error);
    if (result->status) return;
    /* A link that is left in the middle of a transfer takes long to open again. */
    if (check.driver->exclusive) session->given.deadline = 0;
    if (index == 0 && !check.driver->exclusive) tr_check_close(&check); /* A new round. */
    result->status = tr_verify_stages[stage]->run(&check, &result->error);
    /* Links and networks report an interrupt as a fault of their own. */
    if (result->status && session->stops)
        result->status = TR_FAIL(&result->error, TR_ERR_INTERRUPTED, "interrupted");
}

void tr_verify_session_close(tr_verify_session *session) {
    for (uint32_t core = 0; core < TR_VERIFY_STAGE_COUNT; core++)
        close_core(session, core);
}
