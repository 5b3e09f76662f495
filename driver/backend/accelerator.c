#include "driver/backend/accelerator.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/crc.h"
#include "base/embedded.h"
#include "base/hash.h"
#include "driver/backend/packed.h"
#include "driver/compiler/bound.h"
#include "driver/compiler/fit.h"
#include "driver/compiler/knobs.h"
#include "isa/hw_file.h"
#include "sim/timing/timing.h"

static tr_status describe(const tr_device_spec *spec, tr_target *target, tr_error *err) {
    const tr_port_driver *driver;
    tr_port_identity identity;
    TR_TRY(tr_port_driver_find(spec->uri, &driver, err));
    TR_TRY(tr_port_identify(driver, spec, &identity, err));
    *target = (tr_target){
        .backend = &tr_backend_accelerator,
        .hw = identity.hw,
        .portable = identity.portable,
        .exclusive = driver->exclusive,
        .host_timed = identity.host_timed,
        .predicts = driver->predicts,
        .fingerprint = tr_hw_fingerprint(&identity.hw),
        .build = tr_hash_number(tr_hash_text(TR_HASH_START, tr_source_digest), identity.digest)};
    if (spec->stall_percent)
        target->fingerprint =
            tr_hash_number(tr_hash_number(target->fingerprint, spec->stall_percent), spec->seed);
    snprintf(target->board, sizeof target->board, "%s", identity.board);
    snprintf(target->model, sizeof target->model, "tilerig-%s_%s", identity.board,
             tr_hw_geometry(&identity.hw).text);
    return TR_OK;
}

static void make_space(const tr_target *target, const tr_workload *workload, tr_space *space) {
    tr_layout layout;
    tr_layout_init(&layout, workload, &target->hw);
    tr_knobs_space(&layout, space);
}

tr_status tr_accelerator_tile(const tr_task *task, const tr_config *config, tr_tiled_task *tiled,
                              tr_error *err) {
    tr_layout_init(&tiled->layout, &task->workload, &task->target.hw);
    return tr_knobs_tiling(&tiled->layout, &task->space, config, task->target.portable,
                           &tiled->tiling, err);
}

static tr_status check(const tr_task *task, const tr_config *config, tr_error *err) {
    tr_tiled_task tiled;
    TR_TRY(tr_accelerator_tile(task, config, &tiled, err));
    return tr_compile_check_size(&tiled.tiling, err);
}

static tr_status list_legal(const tr_task *task, tr_buffer *indices, tr_error *err) {
    tr_layout layout;
    tr_layout_init(&layout, &task->workload, &task->target.hw);
    tr_knobs_list_legal(&layout, &task->space, task->target.portable, indices);
    return tr_buffer_status(indices, err);
}

static double seconds_of(const tr_hw *hw, uint64_t cycles) {
    return (double)cycles / (hw->clock_mhz * 1e6);
}

static tr_status lower_bound(const tr_task *task, const tr_config *config, double *seconds,
                             tr_error *err) {
    tr_tiled_task tiled;
    uint64_t cycles;
    TR_TRY(tr_accelerator_tile(task, config, &tiled, err));
    TR_TRY(tr_tiling_lower_bound(&tiled.tiling, &cycles, err));
    *seconds = seconds_of(&task->target.hw, cycles);
    return TR_OK;
}

tr_status tr_accelerator_compile(const tr_task *task, const tr_config *config, tr_plan *plan,
                                 tr_error *err) {
    tr_tiled_task tiled;
    TR_TRY(tr_accelerator_tile(task, config, &tiled, err));
    return tr_compile(&tiled.tiling, plan, err);
}

static tr_status estimate(const tr_task *task, const tr_config *config, double *seconds,
                          tr_error *err) {
    tr_plan plan = {0};
    uint64_t cycles = 0;
    tr_status status = tr_accelerator_compile(task, config, &plan, err);
    const tr_stream stream = tr_plan_stream(&plan);
    if (!status) status = tr_timing_predict(&stream, NULL, &cycles, err);
    *seconds = seconds_of(&task->target.hw, cycles);
    tr_plan_free(&plan);
    return status;
}

typedef struct {
    tr_port port;
    const tr_task *task;
    tr_layout layout;
    bool wants_details;
    tr_plan plan;
    tr_packed packed;
    tr_buffer fetched;
} accelerator;

static void close_accelerator(void *device) {
    accelerator *self = device;
    tr_port_close(&self->port);
    tr_plan_free(&self->plan);
    tr_packed_free(&self->packed);
    tr_buffer_free(&self->fetched);
    free(self);
}

tr_status tr_accelerator_open(const tr_port_driver *driver, const tr_device_spec *spec,
                              const tr_notes *notes, void **self, tr_error *err) {
    accelerator *opened = calloc(1, sizeof *opened);
    if (!opened) return TR_NO_MEMORY(err);
    opened->wants_details = spec->wants_details;
    const tr_status status = tr_port_open(driver, spec, notes, &opened->port, err);
    if (status)
        close_accelerator(opened);
    else
        *self = opened;
    return status;
}

static tr_status open_accelerator(const tr_device_spec *spec, const tr_notes *notes, void **self,
                                  tr_error *err) {
    const tr_port_driver *driver;
    TR_TRY(tr_port_driver_find(spec->uri, &driver, err));
    return tr_accelerator_open(driver, spec, notes, self, err);
}

/* False also where finding out would take as long as moving the bytes. */
static tr_status holds(accelerator *self, tr_role role, bool *same, tr_error *err) {
    const tr_buffer *bytes = &self->packed.tensors[role];
    uint32_t crc;
    *same = bytes->size == 0;
    if (*same || !self->port.driver->crc) return TR_OK;
    TR_TRY(tr_port_crc(&self->port, self->layout.address[role], bytes->size, &crc, err));
    *same = crc == tr_crc32(0, bytes->data, bytes->size);
    return TR_OK;
}

static tr_status load(void *device, const tr_task *task, const tr_problem *problem, tr_error *err) {
    accelerator *self = device;
    self->task = task;
    tr_layout_init(&self->layout, &task->workload, &task->target.hw);
    TR_TRY(tr_compile_check_layer(&self->layout, task->target.portable, err));
    TR_TRY(tr_packed_make(&self->layout, problem, &self->packed, err));
    for (tr_role role = 0; role < TR_OUTPUT; role++) {
        const tr_buffer *bytes = &self->packed.tensors[role];
        bool same;
        TR_TRY(holds(self, role, &same, err));
        if (same) continue;
        TR_TRY(
            tr_port_write(&self->port, self->layout.address[role], bytes->data, bytes->size, err));
    }
    tr_buffer_truncate(&self->fetched, 0);
    tr_buffer_extend(&self->fetched, self->packed.tensors[TR_OUTPUT].size);
    return tr_buffer_status(&self->fetched, err);
}

static tr_status build(void *device, const tr_config *config, tr_error *err) {
    accelerator *self = device;
    return tr_accelerator_compile(self->task, config, &self->plan, err);
}

static tr_status run(void *device, tr_tensor *output, tr_timing *timing, tr_error *err) {
    accelerator *self = device;
    const uint64_t address = self->layout.address[TR_OUTPUT];
    const tr_stream stream = tr_plan_stream(&self->plan);
    TR_TRY(tr_port_fill(&self->port, address, self->packed.poison, self->fetched.size, err));
    TR_TRY(tr_port_run(&self->port, &stream, &timing->report, err));
    timing->seconds = timing->report.seconds;
    bool right = false;
    if (!self->wants_details) TR_TRY(holds(self, TR_OUTPUT, &right, err));
    if (!right)
        TR_TRY(tr_port_read(&self->port, address, self->fetched.data, self->fetched.size, err));
    tr_layout_unpack_output(
        &self->layout, right ? self->packed.tensors[TR_OUTPUT].data : self->fetched.data, output);
    return TR_OK;
}

const tr_backend tr_backend_accelerator = {.describe = describe,
                                           .space = make_space,
                                           .check = check,
                                           .list_legal = list_legal,
                                           .lower_bound = lower_bound,
                                           .estimate = estimate,
                                           .open = open_accelerator,
                                           .load = load,
                                           .build = build,
                                           .run = run,
                                           .close = close_accelerator};
