/* Runs checks in another process, where a Verilated model may crash or spin. Only for this folder.
 */
#pragma once

#include "base/process.h"
#include "tuner/verify/check.h"

/** Set `command`, and zero the rest. The process starts when it is needed. */
typedef struct {
    const char *const *command;
    tr_process process;
    tr_buffer received;
} tr_verify_worker;

/** As tr_verify_session_run. If the process dies, the check fails with TR_ERR_DEVICE. */
void tr_verify_worker_run(tr_verify_worker *worker, const tr_verify_setting *setting,
                          uint32_t stage, uint32_t index, bool diagnoses, tr_check_result *result);
/** Waits until the process has closed its cores. */
void tr_verify_worker_close(tr_verify_worker *worker);
