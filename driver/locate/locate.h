/* Finds the first wrong instruction of a case that fails on a device. */
#pragma once

#include "driver/locate/finding.h"
#include "driver/port/port.h"
#include "isa/case.h"

/** By convention, the small case goes into this subfolder of the case that failed. */
#define TR_SHRUNK_FOLDER "shrunk"

/** Set the first two members. The others may be 0. */
typedef struct {
    /* The device, with the seed and the back-pressure of the run that failed. */
    const tr_device_spec *spec;
    /* It runs with its own hardware config. The functional simulator gives the right result. */
    const tr_case *failed;
    /* The case that the device ran before it. It is used if `failed` passes on a fresh core. */
    const tr_case *earlier;
    /* The device, if it is a board that the caller has open. On `rtl` it is not used, because every
     * replay gets a fresh core. */
    tr_port *port;
    /* The small case is saved as the case folder `folder`, with the waveform in it. With NULL, the
     * instruction is only named, which takes one replay where the RTL has probes. */
    const char *folder;
    bool without_wave; /* A waveform needs a second model, which may have to be Verilated. */
    bool expects_model_cycles; /* With probes, ending later than in the timing model is a fault. */
    bool by_bisection;         /* Do not use the probes. */
} tr_locate_request;

/** Whether a run that ended with `status` may be the fault of a core: it was wrong, hung or
 * stopped, on `rtl` or a board. */
bool tr_locate_applies(const tr_device_spec *spec, tr_status status);
/** TR_OK also if nothing was found. It fails if the device cannot be used, if the checker refuses
 * the case, or if it is interrupted. */
tr_status tr_locate(const tr_locate_request *request, const tr_notes *notes, tr_finding *finding,
                    tr_error *err);
