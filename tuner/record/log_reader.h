/* Reads a log line by line, in memory that does not grow with it. */
#pragma once

#include "tuner/record/record.h"

typedef struct {
    const char *path;
    size_t number;    /* From 1. */
    const char *text; /* As in the file, without its final LF. */
    size_t length;
    const tr_record *record; /* NULL unless the line is a record. */
} tr_log_line;

typedef struct {
    tr_status (*visit)(void *context, const tr_log_line *line, tr_error *err); /* May be NULL. */
    void *context;
    const char *needle;    /* If given, only lines that hold it are parsed. */
    const tr_notes *notes; /* Told of damaged lines, and of records in format 0.1. */
} tr_log_scan;

/** Refuses a file that has other text but nothing like a record. */
tr_status tr_log_read(const char *path, const tr_log_scan *scan, tr_error *err);
/** The same for a file that is already in memory. */
tr_status tr_log_read_text(const char *path, const tr_buffer *text, const tr_log_scan *scan,
                           tr_error *err);
/** Whether one of the lines of `text` starts or reads like a record. */
bool tr_log_recognise(const char *text);
