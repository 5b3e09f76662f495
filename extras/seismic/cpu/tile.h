/* Computes a seismic attribute on one tile of a volume, in up to three stages: amplitude and
 * phase, their derivative D, and D again. A ring buffer of inlines lies between two stages.
 * docs/extras/seismic.md defines D, the relative amplitude change R and the frequency F. */
#pragma once

#include "extras/seismic/cpu/schedule.h"
#include "extras/seismic/cpu/trace_kernels.h"
#include "extras/seismic/cpu/transforms.h"

typedef struct {
    tr_attribute attribute;
    tr_volume volume;
    tr_attribute_schedule schedule;
    const tr_trace_kernels *kernels;
    tr_transforms transforms;
    tr_volumes volumes;
} tr_attribute_job;

/** A multiple of 64. */
size_t tr_tile_workspace_bytes(const tr_attribute_job *job);
/** The workspace is this thread's own, aligned to 64 bytes, and starts as zeros. */
void tr_tile_compute(const tr_attribute_job *job, size_t number, void *workspace);
