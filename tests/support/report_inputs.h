/* Inputs for `tilerig report`. */
#pragma once

/** Fills the folder `in` with every kind of input. `name`, which has no comma, space or double
 * quote, stands wherever the user's text can. */
void put_report_inputs(const char *name);
