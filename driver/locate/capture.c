#include "driver/locate/capture.h"

#include <stdlib.h>

typedef struct {
    tr_port sim;
    tr_case launched;
    tr_launch_visitor *visit;
    void *context;
} capture;

static tr_status capture_write(void *port, uint64_t address, const void *bytes, size_t size,
                               tr_error *err) {
    return tr_port_write(&((capture *)port)->sim, address, bytes, size, err);
}

static tr_status capture_read(void *port, uint64_t address, void *bytes, size_t size,
                              tr_error *err) {
    return tr_port_read(&((capture *)port)->sim, address, bytes, size, err);
}

static tr_status fetch(capture *self, uint64_t address, uint64_t size, tr_buffer *to,
                       tr_error *err) {
    if (size > TR_CASE_MAX_IMAGE_BYTES)
        return TR_FAIL(err, TR_ERR_INPUT, "a case's image may hold no more than 1 GiB");
    tr_buffer_truncate(to, 0);
    if (!tr_buffer_extend(to, (size_t)size)) return TR_NO_MEMORY(err);
    return tr_port_read(&self->sim, address, to->data, to->size, err);
}

static tr_status capture_run(void *port, const tr_launch *launch, tr_run_report *report,
                             tr_error *err) {
    capture *self = port;
    tr_case *launched = &self->launched;
    TR_TRY(fetch(self, 0, launch->insn_address, &launched->before, err));
    TR_TRY(fetch(self, launch->insn_address, (uint64_t)launch->insn_count * TR_INSN_BYTES,
                 &launched->insns, err));
    TR_TRY(tr_port_sim.run(self->sim.self, launch, report, err));
    TR_TRY(fetch(self, 0, launch->insn_address, &launched->after, err));
    return self->visit(self->context, launched, err);
}

static void capture_close(void *port) {
    capture *self = port;
    tr_port_close(&self->sim);
    tr_case_free(&self->launched);
    free(self);
}

static const tr_port_driver driver = {.name = "sim",
                                      .predicts = true,
                                      .write = capture_write,
                                      .read = capture_read,
                                      .run = capture_run,
                                      .close = capture_close};

tr_status tr_capture_open(const tr_hw *hw, bool portable, tr_launch_visitor *visit, void *context,
                          tr_port *port, tr_error *err) {
    capture *self = calloc(1, sizeof *self);
    *port = (tr_port){&driver, self, .hw = *hw, .portable = portable};
    if (!self) return TR_NO_MEMORY(err);
    *self = (capture){.launched.has_after = true, .visit = visit, .context = context};
    tr_isa_init(&self->launched.isa, hw);
    const tr_device_spec spec = {.uri = tr_port_sim.name, .hw = *hw};
    return tr_port_open(&tr_port_sim, &spec, NULL, &self->sim, err);
}
