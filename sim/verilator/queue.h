/* A growing first-in, first-out queue of items of one size. */
#pragma once

#include <string.h>

#include "base/buffer.h"

/** Start from {0}. A failed allocation is remembered in `items`. */
typedef struct {
    tr_buffer items;
    size_t head; /* The bytes of `items` that have left. */
} tr_queue;

static inline void tr_queue_push(tr_queue *queue, const void *item, size_t size) {
    tr_buffer_append(&queue->items, item, size);
}

/** The item that has `place` others before it, or NULL. It lasts until the queue changes. */
static inline void *tr_queue_at(const tr_queue *queue, size_t place, size_t size) {
    const size_t at = queue->head + place * size;
    return at < queue->items.size ? queue->items.data + at : NULL;
}

/** Does nothing if the queue is empty. */
static inline void tr_queue_pop(tr_queue *queue, size_t size) {
    if (queue->head < queue->items.size) queue->head += size;
    const size_t left = queue->items.size - queue->head;
    if (queue->head == 0 || left > queue->head) return;
    memmove(queue->items.data, queue->items.data + queue->head, left);
    tr_buffer_truncate(&queue->items, left);
    queue->head = 0;
}

static inline void tr_queue_clear(tr_queue *queue) {
    tr_buffer_truncate(&queue->items, 0);
    queue->head = 0;
}
