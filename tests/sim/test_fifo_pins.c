/* The emulated chip's FIFO pins, against FPGAs of a few lines that keep or break the rules. */
#include "sim/board/pins.h"
#include "tests/support/check.h"

enum { IDLE_EDGES = 20 };

typedef enum {
    READS,
    READS_BLINDLY,
    READS_EARLY,
    WRITES,
    WRITES_BLINDLY,
    WRITES_WHILE_ENABLED
} habit;

typedef struct {
    habit habit;
    tr_fifo_inputs in;
    tr_fifo_outputs out;
    size_t edges, moved, wrong;
} fpga;

static const char *run(void *model, uint8_t *line, size_t count) { // NOLINT: the table's type.
    (void)model, (void)line, (void)count;
    return NULL;
}

static const char *rise(void *model, tr_fifo_outputs *out) {
    fpga *self = model;
    if (!self->out.rd_n && (!self->in.rxf_n || self->habit == READS_BLINDLY))
        self->wrong += self->in.data != (uint8_t)self->moved++;
    if (!self->out.wr_n && (!self->in.txe_n || self->habit == WRITES_BLINDLY)) self->moved++;
    const bool active = ++self->edges > IDLE_EDGES, writes = self->habit >= WRITES;
    *out = self->out = (tr_fifo_outputs){
        .oe_n = !active || (writes && self->habit != WRITES_WHILE_ENABLED),
        .rd_n = !active || writes || (self->out.oe_n && self->habit != READS_EARLY),
        .wr_n = !active || !writes,
        .siwu_n = !active || !writes,
        .data = (uint8_t)self->moved};
    return NULL;
}

static const char *fall(void *model, const tr_fifo_inputs *in) {
    ((fpga *)model)->in = *in;
    return NULL;
}

static const char *run_interval(fpga *model, tr_interval *interval) {
    static const tr_bench_functions functions = {.run = run, .fifo_rise = rise, .fifo_fall = fall};
    model->out = (tr_fifo_outputs){1, 1, 1, 1, 0};
    interval->offered_count = interval->room = 400;
    for (size_t i = 0; i < interval->offered_count; i++)
        interval->offered[i] = (uint8_t)i;
    return tr_fifo_run(&(tr_fifo_pins){.random = {1}},
                       &(tr_bench){&functions, model, .clock_hz = 50000000}, interval);
}

static const struct row {
    const char *name;
    habit habit;
    bool damage;
    const char *complaint;
} rows[] = {
    {"a careful reader", READS, false, NULL},
    {"a careful writer", WRITES, false, NULL},
    {"ignoring RXF# gives wrong bytes", READS_BLINDLY, true, NULL},
    {"ignoring TXE# loses bytes", WRITES_BLINDLY, true, NULL},
    {"RD# together with OE#", READS_EARLY, false, "OE# was not low a clock before"},
    {"WR# during OE#", WRITES_WHILE_ENABLED, false, "WR# is low while OE#"},
};

static void is_judged(void **state) {
    const struct row *row = *state;
    fpga model = {.habit = row->habit};
    tr_interval interval = {.mode = TR_CHIP_MODE_SYNC_FIFO};
    const char *complaint = run_interval(&model, &interval);
    if (row->complaint) {
        require(complaint);
        assert_contains(complaint, row->complaint);
        return;
    }
    assert_null(complaint);
    assert_int_equal(model.edges, TR_INTERVAL_CYCLES * 60 / 50);
    assert_int_equal(row->habit >= WRITES ? interval.received_count : interval.taken_count, 400);
    assert_int_equal(interval.send_now, row->habit >= WRITES);
    for (size_t i = 0; i < interval.received_count; i++)
        model.wrong += interval.received[i] != (uint8_t)i;
    /* More than the bytes past the end, so the flag must have risen in mid-burst. */
    assert_true(row->damage ? model.wrong > model.moved - 400 : model.wrong == 0);
}

static void the_clock_runs_only_in_fifo_mode(void **state) {
    (void)state;
    fpga model = {.habit = READS};
    assert_null(run_interval(&model, &(tr_interval){.mode = TR_CHIP_MODE_UART}));
    assert_int_equal(model.edges, 0);
}

int main(void) {
    ADD_ROWS(is_judged, rows);
    ADD(the_clock_runs_only_in_fifo_mode);
    return run_added_tests();
}
