/* What `farm status` shows: the members grouped by key, with each key's backlog. */
#include "tuner/farm/farm.h"
#include "tuner/farm/queue.h"

static int compare_members(const void *a, const void *b) {
    static const char *const order[] = {"key", "host", "device", "id"};
    return tr_json_compare_texts(*(const cJSON *const *)a, *(const cJSON *const *)b, order,
                                 TR_COUNT(order));
}

static cJSON *describe_worker(const cJSON *info) {
    static const char *const shown[] = {"host", "pid", "device", "state", "trials"};
    cJSON *worker = cJSON_CreateObject();
    for (size_t i = 0; i < TR_COUNT(shown); i++)
        cJSON_AddItemToObject(worker, shown[i],
                              cJSON_Duplicate(tr_json_get(info, shown[i]), false));
    return worker;
}

/* The jobs of a tuner that does not answer will not be run, so they do not count. */
static uint64_t count_backlog(const tr_bus *bus, const cJSON *first, const cJSON *end,
                              const cJSON *owner) {
    tr_buffer queues = {0};
    uint64_t backlog = 0;
    tr_queue_list(bus, tr_json_get_text(owner, "key"), tr_json_get_text(owner, "identity"),
                  &queues);
    TR_EACH (const tr_queue_state, queue, queues) {
        const tr_member_id tuner = tr_queue_tuner(&queue->name);
        for (const cJSON *info = first; info && info != end; info = info->next)
            if (tr_field_equals(info, "id", tuner.text)) backlog += queue->waiting;
    }
    tr_buffer_free(&queues);
    return backlog;
}

/* The members from `first` up to `end` are those of one key. */
static cJSON *describe_key(const tr_bus *bus, const cJSON *first, const cJSON *end) {
    const cJSON *owner = first;
    cJSON *row = cJSON_CreateObject(), *workers = cJSON_CreateArray();
    uint64_t busy = 0, tuners = 0;
    for (const cJSON *info = first; info && info != end; info = info->next) {
        if (tr_member_is_admitted(info)) owner = info;
        if (tr_field_equals(info, "role", "worker"))
            cJSON_AddItemToArray(workers, describe_worker(info));
        busy += tr_field_equals(info, "state", "busy");
        tuners += tr_field_equals(info, "role", "tuner");
    }
    cJSON_AddStringToObject(row, "key", tr_json_get_text(owner, "key"));
    tr_json_add_count(row, "workers", (uint64_t)cJSON_GetArraySize(workers));
    tr_json_add_count(row, "busy", busy);
    tr_json_add_count(row, "tuners", tuners);
    tr_json_add_count(row, "backlog", count_backlog(bus, first, end, owner));
    cJSON_AddStringToObject(row, "hardware",
                            tr_json_get_text(tr_json_get(owner, "target"), "model"));
    const char *hw_name = tr_json_get_text(tr_json_get(owner, "target"), "hw_name");
    cJSON_AddStringToObject(row, "hw_name", tr_hw_name_from_text(hw_name).text);
    cJSON_AddStringToObject(row, "version", tr_json_get_text(owner, "version"));
    cJSON_AddItemToObject(row, "members", workers);
    return row;
}

tr_status tr_farm_status(const tr_farm_access *access, cJSON **keys, tr_error *err) {
    tr_bus bus = {0};
    cJSON *members = NULL;
    tr_status status = tr_bus_open(&bus, access, err);
    if (!status) status = tr_discovery_list(&bus, NULL, &members, err);
    if (!status && !(*keys = cJSON_CreateArray())) status = TR_NO_MEMORY(err);
    tr_json_sort(members, compare_members);
    for (const cJSON *first = status ? NULL : members->child, *end = first; first; first = end) {
        while (end && tr_field_equals(end, "key", tr_json_get_text(first, "key")))
            end = end->next;
        cJSON_AddItemToArray(*keys, describe_key(&bus, first, end));
    }
    cJSON_Delete(members);
    tr_bus_close(&bus);
    return status;
}
