/* Input files of any size, for the tests and the benchmark of the limits. */
#pragma once

#include "base/buffer.h"

/** The file is `head`, `count` times `item` with its number in place of each '@', and `tail`.
 * Without an item, it is `count` bytes long and all but its head is a hole. */
typedef struct {
    const char *name;
    const char *words; /* Of the command, between spaces. */
    const char *path, *head, *item, *tail;
    uint64_t count;
    const char *message;     /* A part of the refusal. */
    const char *first_words; /* A command that turns the file into the input, or NULL. */
} sized_input;

/** One just past each limit. Ends with a row without a name. */
extern const sized_input inputs_past_limits[];

/** Writes it into `folder`, with the small valid files that its command also needs. */
tr_status write_sized_input(const sized_input *input, uint64_t count, const char *folder,
                            tr_error *err);
