/* What `farm status` shows: the roll call by key, with each key's backlog. */
#include "tuner/farm/farm.h"
#include "tuner/farm/queue.h"

static int compare_cards(const void *a, const void *b) {
    static const char *const order[] = {"key", "host", "device", "id"};
    return tr_json_compare_texts(*(const cJSON *const *)a, *(const cJSON *const *)b, order,
                                 TR_COUNT(order));
}

static cJSON *describe_worker(const cJSON *card) {
    static const char *const shown[] = {"host", "pid", "device", "state", "trials"};
    cJSON *worker = cJSON_CreateObject();
    for (size_t i = 0; i < TR_COUNT(shown); i++)
        cJSON_AddItemToObject(worker, shown[i],
                              cJSON_Duplicate(tr_json_get(card, shown[i]), false));
    return worker;
}

/* The jobs of a tuner that does not answer will not be run, so they do not count. */
static uint64_t count_backlog(const tr_bus *bus, const cJSON *first, const cJSON *end,
                              const cJSON *holder) {
    tr_buffer queues = {0};
    uint64_t backlog = 0;
    tr_queue_list(bus, tr_json_get_text(holder, "key"), tr_json_get_text(holder, "identity"),
                  &queues);
    for (size_t i = 0; i < TR_LENGTH(queues, tr_queue_state); i++) {
        const tr_queue_state *queue = &TR_ITEMS(queues, tr_queue_state)[i];
        const tr_member_id tuner = tr_queue_tuner(&queue->name);
        for (const cJSON *card = first; card && card != end; card = card->next)
            if (tr_card_says(card, "id", tuner.text)) backlog += queue->waiting;
    }
    tr_buffer_free(&queues);
    return backlog;
}

/* The cards from `first` up to `end` are those of one key. */
static cJSON *describe_key(const tr_bus *bus, const cJSON *first, const cJSON *end) {
    const cJSON *holder = first;
    cJSON *row = cJSON_CreateObject(), *workers = cJSON_CreateArray();
    uint64_t busy = 0, tuners = 0;
    for (const cJSON *card = first; card && card != end; card = card->next) {
        if (tr_card_is_settled(card)) holder = card;
        if (tr_card_says(card, "role", "worker"))
            cJSON_AddItemToArray(workers, describe_worker(card));
        busy += tr_card_says(card, "state", "busy");
        tuners += tr_card_says(card, "role", "tuner");
    }
    cJSON_AddStringToObject(row, "key", tr_json_get_text(holder, "key"));
    tr_json_add_count(row, "workers", (uint64_t)cJSON_GetArraySize(workers));
    tr_json_add_count(row, "busy", busy);
    tr_json_add_count(row, "tuners", tuners);
    tr_json_add_count(row, "backlog", count_backlog(bus, first, end, holder));
    cJSON_AddStringToObject(row, "hardware",
                            tr_json_get_text(tr_json_get(holder, "target"), "model"));
    cJSON_AddStringToObject(row, "version", tr_json_get_text(holder, "version"));
    cJSON_AddItemToObject(row, "members", workers);
    return row;
}

static tr_status describe_keys(const tr_bus *bus, cJSON *cards, cJSON **keys, tr_error *err) {
    *keys = cJSON_CreateArray();
    if (!*keys) return TR_NO_MEMORY(err);
    tr_json_sort(cards, compare_cards);
    for (const cJSON *first = cards->child, *end = first; first; first = end) {
        while (end && tr_card_says(end, "key", tr_json_get_text(first, "key")))
            end = end->next;
        cJSON_AddItemToArray(*keys, describe_key(bus, first, end));
    }
    return TR_OK;
}

tr_status tr_farm_status(const tr_farm_access *access, cJSON **keys, tr_error *err) {
    tr_bus bus = {0};
    cJSON *cards = NULL;
    tr_status status = tr_bus_open(&bus, access, err);
    if (!status) status = tr_roll_call(&bus, NULL, &cards, err);
    if (!status) status = describe_keys(&bus, cards, keys, err);
    cJSON_Delete(cards);
    tr_bus_close(&bus);
    return status;
}
