/* A farm on loopback, in the current folder, for tests and benchmarks. What is started here ends
 * with lab_close, or with this process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/** A socket that listens on a free port of loopback, and accepts nobody. */
int lab_listen(uint16_t *port);
/** Starts `argv` with its output appended to `log`. */
pid_t lab_start(const char *const argv[], const char *log);
/** Sends the signal unless it is 0, and waits. Gives the exit status, or 128 plus the signal. */
int lab_end(pid_t pid, int signal);
void lab_close(void);

typedef struct {
    uint16_t port; /* 0: a free one is chosen. */
    pid_t pid;
} lab_server;

/** Starts nats-server with these lines in its config, and points NATS_URL at it. */
tr_status lab_start_server(lab_server *server, const char *config, tr_error *err);
/** Makes NAME-ca.pem, and NAME.pem with NAME.key for localhost. */
tr_status lab_make_certificate(const char *name, tr_error *err);
/** A stand-in worker with up to two habits, each of which may be NULL. It writes to workers.log. */
pid_t lab_start_worker(const char *key, const char *habit, const char *other_habit);
/** Waits until the key has so many workers that are ready. */
tr_status lab_await_workers(const char *key, uint64_t count, tr_error *err);
