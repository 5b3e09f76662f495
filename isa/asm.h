/* The text form of a case, both ways. docs/streams.md gives the syntax. */
#pragma once

#include "isa/case.h"

/** Appends the case as text. With `with_data`, assembling it gives every byte back; without, only
 * the instructions and micro-ops. */
tr_status tr_disassemble(const tr_case *source, bool with_data, tr_buffer *text, tr_error *err);

/** Appends one encoded instruction, without a line end. */
void tr_disassemble_insn(const tr_isa *isa, const uint8_t *bytes, tr_buffer *text);

/** Assembles `text`, which it cuts up. `.config` lines are laid over `defaults`. Errors start with
 * "PATH:LINE: ". Call tr_case_free whatever it returns. */
tr_status tr_assemble(char *text, const char *path, const tr_hw *defaults, tr_case *out,
                      tr_error *err);
