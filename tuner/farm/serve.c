/* A farm worker: it joins its key, chooses a tuner's queue, and runs jobs from it. */
#include "base/clock.h"
#include "tuner/farm/attempt.h"

/* Fetches are short, because one does not survive a restart of the server, and the other queues
 * wait while it lasts. */
enum { FETCH_MS = 100, SHARED_FETCH_MS = 30 };

static const double lone_refresh_seconds = 1, shared_refresh_seconds = 0.02;

typedef struct {
    const tr_serve_options *options;
    tr_bus bus;
    tr_served_device served;
    cJSON *info;
    char name[160];
    uint64_t trials, reconnects;
    natsSubscription *notifications, *reader;
    tr_queue queue; /* The reader's. */
    tr_share share;
    double refreshed, presence_checked, awake;
    bool was_up;
} server;

static cJSON *make_info(const server *self, const char *state) {
    cJSON *info = cJSON_Duplicate(self->info, true);
    cJSON_AddStringToObject(info, "device", self->options->device.uri);
    cJSON_AddStringToObject(info, "state", state);
    tr_json_add_count(info, "trials", self->trials);
    return info;
}

static void set_state(server *self, const char *state) {
    tr_bus_set_answer(&self->bus, make_info(self, state));
}

static tr_status ask_admission(server *self, tr_error *err) {
    cJSON *info = make_info(self, "joining");
    set_state(self, "joining");
    const tr_status status = tr_discovery_admit(&self->bus, info, err);
    cJSON_Delete(info);
    return status;
}

/* Admission is checked twice: first so that a mismatch is refused before the slow device test, and
 * again once other joining workers can see this one. */
static tr_status join(server *self, tr_error *err) {
    const tr_serve_options *options = self->options;
    const tr_member_id id = tr_member_id_make();
    TR_TRY(tr_farm_check_key(options->key, err));
    TR_TRY(tr_bus_open(&self->bus, &options->access, err));
    TR_TRY(tr_target_describe(&options->device, &self->served.target, err));
    self->info = tr_member_info_make("worker", &id, options->key, &self->served.target);
    snprintf(self->name, sizeof self->name, "%.64s on %.64s", options->device.uri,
             tr_json_get_text(self->info, "host"));
    TR_TRY(ask_admission(self, err));
    TR_TRY(tr_served_device_test(&self->served, err));
    TR_TRY(tr_bus_listen(&self->bus, tr_subject_of("bell", options->key, NULL).text,
                         &self->notifications, err));
    TR_TRY(tr_discovery_join(&self->bus, options->key, err));
    TR_TRY(ask_admission(self, err));
    set_state(self, "free");
    tr_note(options->notes, "serving %s (%s) as %s at %s; its hardware is %s", options->device.uri,
            self->served.target.model, options->key, self->bus.server,
            self->served.target.hw_name.text);
    self->was_up = true;
    self->awake = tr_clock_steady();
    return TR_OK;
}

/* While we were cut off or stopped, the key may have gone to other hardware. */
static tr_status rejoin_if_away(server *self, tr_error *err) {
    TR_TRY(tr_bus_check(&self->bus, err));
    const bool up = tr_bus_is_up(&self->bus);
    if (up != self->was_up)
        tr_note(self->options->notes,
                up ? "the server at %s is back" : "lost the server at %s; waiting for it",
                self->bus.server);
    self->was_up = up;
    const uint64_t reconnects = tr_bus_reconnects(&self->bus);
    if (up && (reconnects != self->reconnects ||
               1000 * (tr_clock_steady() - self->awake) > TR_LEASE_MS)) {
        self->reconnects = reconnects;
        TR_TRY(ask_admission(self, err));
        set_state(self, "free");
        self->refreshed = 0;
    }
    self->awake = tr_clock_steady();
    return TR_OK;
}

static void drop_dead_tuners(const server *self, tr_buffer *queues) {
    tr_queue_state *all = TR_ITEMS(*queues, tr_queue_state);
    size_t kept = 0;
    for (size_t i = 0; i < TR_LENGTH(*queues, tr_queue_state); i++) {
        const tr_queue queue = {&self->bus, self->options->key, all[i].name};
        if (tr_bus_has_no_listener(
                &self->bus, tr_subject_of("tuner", tr_queue_tuner(&queue.name).text, NULL).text))
            tr_queue_delete(&queue);
        else
            all[kept++] = all[i];
    }
    tr_buffer_truncate(queues, kept * sizeof *all);
}

static void refresh_queues(server *self) {
    tr_buffer queues = {0};
    tr_queue_list(&self->bus, self->options->key, tr_json_get_text(self->info, "identity"),
                  &queues);
    if (!self->reader || tr_clock_steady() - self->presence_checked >= lone_refresh_seconds) {
        drop_dead_tuners(self, &queues);
        self->presence_checked = tr_clock_steady();
    }
    tr_share_update(&self->share, &queues);
    self->refreshed = tr_clock_steady();
    if (self->reader && strcmp(self->queue.name.text, self->share.current.text) == 0) return;
    natsSubscription_Destroy(self->reader);
    self->queue = (tr_queue){&self->bus, self->options->key, self->share.current};
    self->reader = *self->queue.name.text ? tr_queue_open_reader(&self->queue) : NULL;
}

static bool was_notified(const server *self, uint32_t most_ms) {
    bool notified = false;
    for (cJSON *message; (message = tr_bus_next(self->notifications, notified ? 0 : most_ms));
         notified = true)
        cJSON_Delete(message);
    return notified;
}

static tr_status work(server *self, natsMsg *delivery, tr_error *err) {
    tr_attempt attempt = {&self->queue, &self->served, self->name, .delivery = delivery};
    const double start = tr_clock_steady();
    set_state(self, "busy");
    TR_TRY(tr_attempt_run(&attempt, err));
    self->awake = tr_clock_steady();
    const double seconds = self->awake - start;
    tr_share_charge(&self->share, attempt.tensors, seconds,
                    attempt.tensors ? attempt.trial_seconds : seconds);
    self->trials += attempt.tensors != 0;
    set_state(self, "free");
    return TR_OK;
}

static tr_status serve_once(server *self, tr_error *err) {
    TR_TRY(rejoin_if_away(self, err));
    const bool reading = self->reader && self->was_up;
    const bool shared = TR_LENGTH(self->share.queues, tr_queue_state) > 1;
    if (was_notified(self, reading ? 0 : FETCH_MS) ||
        tr_clock_steady() - self->refreshed >=
            (shared ? shared_refresh_seconds : lone_refresh_seconds))
        refresh_queues(self);
    if (!self->reader || !self->was_up) return TR_OK;
    const double start = tr_clock_steady();
    natsMsg *delivery = tr_queue_fetch(self->reader, shared ? SHARED_FETCH_MS : FETCH_MS);
    if (delivery) return work(self, delivery, err);
    if (1000 * (tr_clock_steady() - start) < SHARED_FETCH_MS / 2.0) { /* The queue is gone. */
        natsSubscription_Destroy(self->reader);
        self->reader = NULL;
        self->refreshed = 0;
    }
    return TR_OK;
}

tr_status tr_farm_serve(const tr_serve_options *options, tr_error *err) {
    server self = {.options = options, .served = {.options = options, .device = options->device}};
    tr_status status = join(&self, err);
    while (!status && !(options->interrupted && *options->interrupted))
        status = serve_once(&self, err);
    tr_served_device_stop(&self.served);
    natsSubscription_Destroy(self.reader);
    natsSubscription_Destroy(self.notifications);
    tr_bus_close(&self.bus);
    tr_buffer_free(&self.share.queues);
    cJSON_Delete(self.info);
    return status == TR_ERR_INTERRUPTED ? TR_OK : status;
}
