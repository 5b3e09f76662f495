/* Searches the streams of a layer or a network for the first wrong instruction. Each is tried with
 * the memory that the functional simulator has before it, so an earlier error cannot spread. */
#pragma once

#include "driver/locate/locate.h"
#include "driver/runtime/compiled.h"
#include "tuner/run_network.h"

/** All three ignore the request's `failed` and `earlier`. If they find something, `launch` gets its
 * case; start it from {0}. */
tr_status tr_locate_in_layer(const tr_task *task, const tr_config *config,
                             const tr_problem *problem, const tr_locate_request *request,
                             const tr_notes *notes, tr_finding *finding, tr_case *launch,
                             tr_error *err);
tr_status tr_locate_in_network(const tr_network_run *run, const tr_locate_request *request,
                               tr_finding *finding, tr_case *launch, tr_error *err);
/** It runs the bundle's sample. A bundle does not say which layer an instruction belongs to. */
tr_status tr_locate_in_bundle(const tr_compiled *compiled, const tr_locate_request *request,
                              const tr_notes *notes, tr_finding *finding, tr_case *launch,
                              tr_error *err);
