/* Stand-ins for Linux's files and for other programs. Tilerig sees the folder `root` as /. */
#pragma once

#include "tests/support/check.h"

/** Makes the parents too. */
void put_file(const char *path, const char *text);
void put_bytes(const char *path, const void *bytes, size_t size);
/** Writes the shell script bin/NAME, and puts bin/ first on PATH. */
void put_program(const char *name, const char *script);
