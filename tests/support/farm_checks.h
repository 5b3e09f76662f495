/* What the farm's tests share. */
#pragma once

#include "tests/support/lab.h"
#include "tests/support/program.h"

#define JETSTREAM "jetstream { store_dir: store }\n"
/* With 68 and 263 legal configs, of which 0 and 1 are the first. */
#define SMALL "lstm.dense.1"
#define LARGER "lstm.dense.4"

/** Ends what the last test started, and starts a server. */
lab_server open_lab(const char *config);
/** Runs the tests and ends what they started. */
int run_farm_tests(void);

/** Starts tilerig like lab_start; the command line is split at spaces. */
pid_t start_in_lab(const char *words, const char *log);
/** Waits until the file has `part` so many times. */
void await_text(const char *path, const char *part, size_t count);
/** Waits until the number at `path` on a line of the farm's status is, or is not, zero. Returns
 * that status. */
const char *await_status(size_t line, const char *path, bool zero);
size_t count_in_file(const char *path, const char *part);
/** The trials file holds `count` configs, each once, of which `failed` have failed. */
void assert_each_once(const char *path, size_t count, size_t failed);
