#include "extras/report/machines.h"

#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "driver/workload/operators.h"
#include "driver/workload/quantized/quantized.h"
#include "isa/hw_file.h"
#include "isa/hw_name.h"

/* The results that have one name on one device. A machine has two fingerprints, because that of
 * quantised work also covers the rescale unit. */
typedef struct {
    const char *fingerprints[2];
    bool is_several; /* The name stands for more than one machine. */
} name_use;

typedef struct {
    const char *hardware; /* That of the device's first result. */
    bool has_others;
} device_use;

typedef struct {
    const tr_report_request *request;
    tr_report_data *data;
    tr_buffer results;     /* Of pointers. */
    tr_map by_fingerprint; /* Gives a name. */
    tr_map name_uses, device_uses;
} namer;

/* An older row has the text of --hw. That is a board, or the path of a file or folder. */
static tr_hw_name name_of_option(const char *option) {
    size_t end = strlen(option);
    while (end && option[end - 1] == '/')
        end--;
    size_t start = end;
    while (start && option[start - 1] != '/')
        start--;
    if (end - start > 5 && strncmp(option + end - 5, ".json", 5) == 0) end -= 5;
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)TR_MIN(end - start, sizeof name), option + start);
    return tr_hw_name_from_text(name);
}

/* For a result from before hardware had names. Empty if nothing tells. */
static tr_hw_name find_name(const tr_report_request *request, const tr_report_result *result) {
    for (size_t i = 0; i < request->hw_count; i++)
        if (tr_hw_has_fingerprint(&request->hw[i], result->fingerprint))
            return request->hw_names[i];
    if (*result->hw_option) return name_of_option(result->hw_option);
    const tr_hw_name board = tr_hw_name_by_fingerprint(result->fingerprint);
    if (*board.text) return board;
    /* A record's model has the geometry, so the keys of that can be told. */
    const tr_hw usual = tr_hw_default();
    tr_hw hw = usual;
    const bool differs = tr_hw_read_geometry(result->model, &hw) && !tr_hw_equal(&hw, &usual);
    return differs ? tr_hw_name_by_keys(&hw) : (tr_hw_name){""};
}

static const char **name_slot(namer *self, const tr_report_result *result) {
    return tr_map_put(&self->by_fingerprint, &result->fingerprint, sizeof result->fingerprint,
                      sizeof(const char *));
}

/* A result without a name takes that of another with its fingerprint, if there is one. */
static tr_status fill_names(namer *self, tr_error *err) {
    for (int pass = 0; pass < 2; pass++) {
        TR_EACH (tr_report_result *, each, self->results) {
            tr_report_result *result = *each;
            if (!*result->fingerprint || (*result->hardware != '\0') != (pass == 0)) continue;
            const char **name = name_slot(self, result);
            if (!name) return TR_NO_MEMORY(err);
            if (!*name)
                *name = pass ? tr_report_intern(self->data, find_name(self->request, result).text)
                             : result->hardware;
            if (pass) result->hardware = *name;
        }
    }
    return TR_OK;
}

static bool is_quantized(const tr_report_result *result) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)TR_MIN(strcspn(result->shape, ":"), sizeof name),
             result->shape);
    for (const tr_operator *op = tr_quantized_operators; op->name; op++)
        if (strcmp(name, op->name) == 0) return true;
    return result->is_network;
}

static name_use *use_of_name(namer *self, const tr_report_result *result) {
    const char *const key[] = {result->device, result->hardware};
    return tr_map_put(&self->name_uses, key, sizeof key, sizeof(name_use));
}

/* Only where a name is missing or stands for several machines does the fingerprint show. */
static tr_status tell_apart(namer *self, tr_error *err) {
    TR_EACH (tr_report_result *, each, self->results) {
        name_use *use = use_of_name(self, *each);
        if (!use) return TR_NO_MEMORY(err);
        if (!*(*each)->fingerprint) continue;
        const char **first = &use->fingerprints[is_quantized(*each)];
        if (!*first) *first = (*each)->fingerprint;
        use->is_several |= *first != (*each)->fingerprint;
    }
    TR_EACH (tr_report_result *, each, self->results) {
        tr_report_result *result = *each;
        const name_use *use = use_of_name(self, result);
        if (!use) return TR_NO_MEMORY(err);
        if (!*result->fingerprint || (*result->hardware && !use->is_several)) continue;
        tr_buffer name = {0};
        tr_buffer_printf(&name, "%s %.6s", *result->hardware ? result->hardware : "unnamed",
                         result->fingerprint);
        result->is_unnamed = !*result->hardware;
        result->hardware = tr_report_intern_buffer(self->data, &name);
    }
    return TR_OK;
}

static device_use *use_of_device(namer *self, const tr_report_result *result) {
    return tr_map_put(&self->device_uses, &result->device, sizeof result->device,
                      sizeof(device_use));
}

/* A simulator can be any machine, so it names all but the default. Other devices name themselves.
 */
static tr_status choose_shown(namer *self, tr_error *err) {
    TR_EACH (tr_report_result *, each, self->results) {
        device_use *use = use_of_device(self, *each);
        if (!use) return TR_NO_MEMORY(err);
        if (!use->hardware) use->hardware = (*each)->hardware;
        use->has_others |= use->hardware != (*each)->hardware;
    }
    TR_EACH (tr_report_result *, each, self->results) {
        tr_report_result *result = *each;
        const device_use *use = use_of_device(self, result);
        if (!use) return TR_NO_MEMORY(err);
        const bool is_unusual = (result->predicted || result->simulated) && !result->is_unnamed &&
                                strcmp(result->hardware, TR_DEFAULT_HW_NAME) != 0;
        const bool is_shown = (use->has_others || is_unusual) && result->hardware != result->device;
        result->shown_hardware = is_shown ? result->hardware : "";
    }
    return TR_OK;
}

tr_status tr_name_machines(const tr_report_request *request, tr_report_data *data, tr_error *err) {
    namer self = {.request = request, .data = data};
    TR_EACH (tr_report_result, result, data->unplaced)
        tr_buffer_append(&self.results, &result, sizeof(tr_report_result *));
    TR_EACH (tr_curve, curve, data->curves) {
        tr_report_result *best = &curve->best;
        tr_buffer_append(&self.results, &best, sizeof(tr_report_result *));
    }
    tr_status status = tr_buffer_status(&self.results, err);
    if (!status) status = fill_names(&self, err);
    if (!status) status = tell_apart(&self, err);
    if (!status) status = choose_shown(&self, err);
    tr_buffer_free(&self.results);
    tr_map_free(&self.by_fingerprint);
    tr_map_free(&self.name_uses);
    tr_map_free(&self.device_uses);
    return status;
}

void tr_append_machine(tr_buffer *text, const tr_report_result *result) {
    tr_buffer_printf(text, "%s%s%s", result->device, *result->shown_hardware ? ", " : "",
                     result->shown_hardware);
}
