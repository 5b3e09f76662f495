#include "sim/verilator/bus_watch.h"

enum { WRITES = TR_WATCHED_READ_IDS };

static tr_seen_burst first_of(const tr_queue *queue) {
    const tr_seen_burst *first = tr_queue_at(queue, 0, sizeof *first);
    return first ? *first : (tr_seen_burst){0};
}

static void note_offers(tr_bus_watch *self, uint64_t cycle, const tr_port_pins *pins) {
    if (pins->arvalid && !(self->before.arvalid && !self->before.arready)) {
        const uint32_t id = pins->arid % TR_WATCHED_READ_IDS;
        const tr_bus_master master = pins->core_is_busy ? (tr_bus_master)id : TR_MASTER_LINK;
        self->last_read = (tr_seen_burst){true, false, master, pins->araddr, cycle};
        tr_queue_push(&self->open[id], &self->last_read, sizeof self->last_read);
    }
    if (pins->awvalid && !(self->before.awvalid && !self->before.awready)) {
        const tr_bus_master master = pins->core_is_busy ? TR_MASTER_STORE : TR_MASTER_LINK;
        self->last_write = (tr_seen_burst){true, true, master, pins->awaddr, cycle};
        tr_queue_push(&self->open[WRITES], &self->last_write, sizeof self->last_write);
    }
}

void tr_bus_watch_cycle(tr_bus_watch *watch, uint64_t cycle, const tr_port_pins *pins) {
    const tr_port_pins *before = &watch->before;
    note_offers(watch, cycle, pins);
    if (before->rvalid && !before->rready && !pins->rvalid && !watch->withdrawn.exists) {
        watch->withdrawn = first_of(&watch->open[before->rid % TR_WATCHED_READ_IDS]);
        watch->withdrawn_in = cycle;
    }
    const bool reads = pins->rvalid && pins->rready;
    if (reads && pins->rlast)
        tr_queue_pop(&watch->open[pins->rid % TR_WATCHED_READ_IDS], sizeof(tr_seen_burst));
    if (pins->bvalid) tr_queue_pop(&watch->open[WRITES], sizeof(tr_seen_burst));
    if (reads || pins->bvalid || (pins->arvalid && pins->arready) ||
        (pins->awvalid && pins->awready))
        watch->moved_in = cycle;
    watch->before = *pins;
}

tr_seen_burst tr_bus_watch_oldest(const tr_bus_watch *watch) {
    tr_seen_burst oldest = {0};
    for (size_t i = 0; i < TR_COUNT(watch->open); i++) {
        const tr_seen_burst first = first_of(&watch->open[i]);
        if (first.exists && (!oldest.exists || first.cycle < oldest.cycle)) oldest = first;
    }
    return oldest;
}

tr_seen_burst tr_bus_watch_oldest_write(const tr_bus_watch *watch) {
    return first_of(&watch->open[WRITES]);
}

tr_stage tr_bus_master_stage(tr_bus_master master) {
    return master == TR_MASTER_LOAD      ? TR_STAGE_LOAD
           : master == TR_MASTER_COMPUTE ? TR_STAGE_COMPUTE
           : master == TR_MASTER_STORE   ? TR_STAGE_STORE
                                         : TR_STAGE_COUNT;
}

void tr_bus_watch_free(tr_bus_watch *watch) {
    for (size_t i = 0; i < TR_COUNT(watch->open); i++)
        tr_buffer_free(&watch->open[i].items);
    *watch = (tr_bus_watch){0};
}
