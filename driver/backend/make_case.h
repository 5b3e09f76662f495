/* Saves what the compiler made of a config as a case that any port can replay. */
#pragma once

#include "driver/backend/backend.h"
#include "isa/case.h"

/** The case's result is the reference's. With TR_ERR_STREAM or TR_ERR_MISMATCH the compiler is at
 * fault, and the case is complete and shows it. Call tr_case_free whatever it returns. */
tr_status tr_make_case(const tr_task *task, const tr_problem *problem, const tr_config *config,
                       tr_case *made, tr_error *err);
