#include "extras/seismic/experiment/module_job.h"

#include <stdio.h>

#include "base/json.h"
#include "base/text.h"
#include "driver/workload/keys/keys.h"
#include "driver/workload/operators.h"

tr_status tr_module_job_path(const tr_module_job *job, const char *within, const char *suffix,
                             tr_path *path, tr_error *err) {
    return tr_path_format(path, err, "%s/%s%s_%s%s", job->build.text, within,
                          job->workload.op->name, tr_arch_name(job->arch), suffix);
}

char *tr_module_job_format(const tr_module_job *job) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "build", job->build.text);
    cJSON_AddStringToObject(object, "workload", tr_workload_format(&job->workload).text);
    cJSON_AddStringToObject(object, "device", job->device);
    tr_json_add_count(object, "arch", job->arch);
    tr_json_add_count(object, "seed", job->seed);
    tr_json_add_count(object, "timeout", job->timeout_seconds);
    tr_json_add_count(object, "threads", job->threads);
    tr_json_add_count(object, "scheduler", job->scheduler);
    tr_json_add_count(object, "trials", job->trials);
    tr_json_add_count(object, "repeat", job->repeat);
    char *word = tr_json_line_print(object);
    cJSON_Delete(object);
    return word;
}

tr_status tr_module_job_parse(const char *word, tr_module_job *job, tr_error *err) {
    cJSON *object = cJSON_Parse(word);
    *job = (tr_module_job){.arch = tr_json_get_count(object, "arch") ? TR_ARCH_GPU : TR_ARCH_CPU,
                           .seed = tr_json_get_count(object, "seed"),
                           .timeout_seconds = tr_json_get_count(object, "timeout"),
                           .threads = (uint32_t)tr_json_get_count(object, "threads"),
                           .scheduler = (tr_scheduler)tr_json_get_count(object, "scheduler"),
                           .trials = tr_json_get_count(object, "trials"),
                           .repeat = (uint32_t)tr_json_get_count(object, "repeat")};
    snprintf(job->device, sizeof job->device, "%s", tr_json_get_text(object, "device"));
    tr_status status = tr_path_format(&job->build, err, "%s", tr_json_get_text(object, "build"));
    if (!status)
        status = tr_workload_parse(tr_json_get_text(object, "workload"), &job->workload, err);
    if (!status && !tr_operator_is_in(job->workload.op, tr_seismic_operators))
        status = TR_FAIL(err, TR_ERR_INPUT, "only seismic attributes have modules");
    cJSON_Delete(object);
    return status;
}

static void add_once(tr_attribute *attributes, tr_attribute attribute) {
    while (*attributes && *attributes != attribute)
        attributes++;
    *attributes = attribute;
}

static tr_status add_named(const char *name, tr_attribute *attributes, tr_error *err) {
    const bool is_all = tr_text_same_name(name, "all");
    const tr_attribute named = tr_attribute_named(name);
    for (tr_attribute each = TR_FFT; each < TR_ATTRIBUTE_END; each++)
        if (is_all || each == named) add_once(attributes, each);
    if (is_all || named) return TR_OK;
    tr_known_names known = {.typed = name};
    tr_known_add(&known, "all");
    tr_attribute_list_names(&known);
    return tr_known_refuse(&known, "operator", err);
}

tr_status tr_read_operators(const char *list, tr_attribute_list attributes, tr_error *err) {
    static const char usual[] = "envelope,inst-phase,cos-inst-phase,relative-amplitude-change,"
                                "amplitude-acceleration,inst-bandwidth";
    memset(attributes, 0, sizeof(tr_attribute_list));
    tr_buffer copy = {0};
    tr_buffer_printf(&copy, "%s", list ? list : usual);
    tr_status status = tr_buffer_status(&copy, err);
    for (char *rest = copy.data, *name; !status && (name = tr_text_split(&rest, ','));)
        status = add_named(tr_text_trim(name), attributes, err);
    tr_buffer_free(&copy);
    return status;
}
