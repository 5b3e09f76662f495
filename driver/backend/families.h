/* The functions of a back end that has both `layers` and `attributes`. Each passes its call on to
 * the one that the workload belongs to. */
#pragma once

#include "driver/backend/backend.h"

void tr_family_space(const tr_target *target, const tr_workload *workload, tr_space *space);
tr_status tr_family_check(const tr_task *task, const tr_config *config, tr_error *err);
tr_status tr_family_list_legal(const tr_task *task, tr_buffer *indices, tr_error *err);
tr_status tr_family_guess(const tr_task *task, const tr_config *config, double *seconds,
                          tr_error *err);
uint32_t tr_family_features(const tr_task *task, const tr_config *config, float *values);
tr_status tr_family_open(const tr_device_spec *spec, const tr_notes *notes, void **self,
                         tr_error *err);
tr_status tr_family_load(void *self, const tr_task *task, const tr_problem *problem, tr_error *err);
tr_status tr_family_build(void *self, const tr_config *config, tr_error *err);
tr_status tr_family_run(void *self, tr_tensor *output, tr_timing *timing, tr_error *err);
tr_status tr_family_time_runs(void *self, uint32_t count, double *seconds, tr_error *err);
void tr_family_close(void *self);

#define TR_BY_FAMILY                                                                        \
    .space = tr_family_space, .check = tr_family_check, .list_legal = tr_family_list_legal, \
    .guess = tr_family_guess, .features = tr_family_features, .open = tr_family_open,       \
    .load = tr_family_load, .build = tr_family_build, .run = tr_family_run,                 \
    .time_runs = tr_family_time_runs, .close = tr_family_close
