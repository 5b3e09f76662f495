/* Files of the source tree that the build copies into the library, so that the program needs no
 * data folder. cmake/embed.cmake writes the data. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; /* From the top of the source tree. */
    const char *text;
    size_t size;
} tr_embedded_file;

/** Sorted by path; the last entry's path is NULL. */
extern const tr_embedded_file tr_embedded_files[];

/** "" if there is no such file. */
const char *tr_embedded_text(const char *path);

/** SHA-256 of the sources that decide what code a back end runs and how it is timed. */
extern const char tr_accelerator_digest[], tr_cpu_digest[], tr_gpu_digest[];
