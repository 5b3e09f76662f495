/* The entry for running networks. It chooses a config for each distinct layer, builds the network
 * for one local device, and runs, checks and times it there. */
#pragma once

#include "driver/backend/network.h"
#include "sim/timing/recording.h"
#include "tuner/network/reference.h"
#include "tuner/resolve/configs.h"
#include "tuner/run.h"

/** Set the members before `choices`, and zero the rest. It must stay where it is. Call
 * tr_network_run_close whatever happens. */
typedef struct {
    const tr_resolved_device *device;
    tr_network_reference *reference; /* Names the model and its inputs. Runs may share it. */
    tr_repeats repeats;              /* For the last sample; the others run once. */
    bool runs_layers;                /* Also runs each layer alone, as a failed run does anyway. */
    const tr_notes *notes;
    const tr_notes *progress; /* Told of each step as it begins. May be NULL. */

    tr_choice *choices; /* For each of the model's distinct layers. */
    tr_node_choice *node_choices;
    tr_device_network network;
    bool is_built;
    tr_runner runner;
    tr_tensor *values;
    bool *has_result;

    /* The results. */
    tr_trial trial; /* Whether every sample was right, and the time of one inference. */
    tr_network_cost cost;
    tr_samples outputs;   /* Only if the trial has no error. */
    tr_trial *alone;      /* For each node, if the layers ran alone; see tr_network_ran_alone. */
    uint32_t first_wrong; /* The first node that failed alone, or TR_NO_NODE. */
    /* These are empty unless the port records. The second is like `alone`. */
    tr_recording recording, *alone_recordings;
} tr_network_run;

/** Finds all bad input, and takes the configs that the logs have. It opens no device. */
tr_status tr_network_run_prepare(tr_network_run *run, const char *const *logs, size_t log_count,
                                 tr_error *err);
/** Does the rest. A network that fails or is wrong gives TR_OK and a failed trial. */
tr_status tr_network_run_execute(tr_network_run *run, tr_error *err);
/** In place of tr_network_run_execute, for a caller that loads and runs `network` itself. It opens
 * no device. */
tr_status tr_network_run_build(tr_network_run *run, tr_error *err);
/** Only the first half of that, which sets `node_choices`. */
tr_status tr_network_run_choose(tr_network_run *run, tr_error *err);
/** Accepts one that was never prepared, and can be called again. */
void tr_network_run_close(tr_network_run *run);

/** The choice for a node's layer, also if the device cannot run it. NULL if it is no such layer. */
const tr_choice *tr_network_choice(const tr_network_run *run, uint32_t node);
bool tr_network_ran_alone(const tr_network_run *run, uint32_t node);
/** A layer with the reference's activations. It borrows its data, and so must not be freed. */
tr_problem tr_network_layer_problem(const tr_network_run *run, uint32_t node);
