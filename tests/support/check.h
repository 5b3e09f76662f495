/* What every test program uses. Each test runs in a new folder, in which `vectors` and `hw` are
 * links into the source tree. TEST_FILTER='pattern*' in the environment picks tests by name. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/buffer.h"

/** For the calls under test to write to. */
extern tr_error err;

_Noreturn void fail_at(const char *file, int line, const char *format, ...) TR_PRINTF(3);
#define stop(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define require(condition) ((condition) ? (void)0 : stop("%s is false", #condition))
#define assert_ok(call) ((call) == TR_OK ? (void)0 : stop("%s: %s", #call, err.text))
const char *find_at(const char *file, int line, const char *text, const char *part);
/** Gives the place where `part` begins. */
#define assert_contains(text, part) find_at(__FILE__, __LINE__, text, part)
#define assert_fails(call, status, part) \
    (assert_int_equal(call, status), assert_contains(err.text, part))

void add_test(const char *name, CMUnitTestFunction test, const void *state);
#define ADD(test) add_test(#test, test, NULL)
/** One test for each row of an array of structs with a `name`. */
#define ADD_ROWS(test, rows)                    \
    for (size_t i = 0; i < TR_COUNT(rows); i++) \
    add_test((rows)[i].name, test, &(rows)[i])

/** `./dev test` runs the quick tests, and `--full` the long ones too. CTest picks a tier with
 * TEST_TIER=quick or long in the environment; without that, a program runs both. */
typedef enum { QUICK_TIER, LONG_TIER } test_tier;
void add_test_to(test_tier tier, const char *name, CMUnitTestFunction test, const void *state);
#define ADD_LONG(test) add_test_to(LONG_TIER, #test, test, NULL)
/** As ADD_ROWS, but only the first `quick` rows are quick. */
#define ADD_LONG_ROWS(test, rows, quick)        \
    for (size_t i = 0; i < TR_COUNT(rows); i++) \
    add_test_to(i + 1 > (quick) ? LONG_TIER : QUICK_TIER, (rows)[i].name, test, &(rows)[i])

/** The exit status, which CTest reads as skipped if no test ran to its end. */
int run_added_tests(void);

/** Hands `memory` over to be freed when the test ends. */
void *keep(void *memory);
/** These return memory that is freed when the test ends. */
char *format(const char *pattern, ...) TR_PRINTF(1);
char *read_text(const char *path);

void write_text(const char *path, const char *text);
size_t count_parts(const char *text, const char *part);
/** 0 if there is no such file. */
size_t count_lines(const char *path);
/** Returns all that the command printed. Fails the test unless it ends as told. */
const char *run_tool(const char *const command[], const char *folder, bool should_succeed);

/** Links `shared` to ../shared or $TILERIG_SHARED; skips the test if there is none. */
void need_shared(void);

/** Collects what the library remarks on; emptied before each test. */
extern const tr_notes notes;
const char *noted(void);
