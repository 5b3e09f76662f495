/* Turns DEVICE arguments, which may be farms, into targets and pools. */
#pragma once

#include "tuner/farm/farm.h"

/** The KEY of "farm:KEY"; NULL for any other device. */
const char *tr_farm_key_of(const char *uri);

/** For a farm, `*offer` is what its workers offer: the target points into it, and the caller frees
 * it. Otherwise it is NULL. */
tr_status tr_resolve_device(const tr_device_spec *spec, const tr_farm_access *access,
                            tr_target *target, tr_foreign_target **offer, tr_error *err);

/** Devices with one target. */
typedef struct {
    const tr_target *target;
    tr_device_spec *specs; /* These two are reordered. */
    const tr_foreign_target **offers;
    size_t count;
    tr_farm_access access;
    const char *const *command; /* Starts a local worker. */
    size_t jobs;                /* -j, or 0. */
    const tr_buffer *workloads; /* Of tr_workload: what the workers must have room for. */
    const tr_notes *notes;
} tr_pool_request;

/** What the request points at must outlive the pool. */
tr_status tr_resolve_pool(const tr_pool_request *request, tr_pool **pool, tr_error *err);
