#pragma once

/** Writes a copy of hw/core and hw/link to `mine`, with the first `old` in `file`, a path such as
 * "core/tr_alu.sv", replaced. */
void edit_rtl(const char *file, const char *old, const char *replacement);
/** Writes such a copy to `echo`, with a tr_system that sends back what it gets. */
void write_echo_rtl(void);
