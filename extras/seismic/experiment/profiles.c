#include "extras/seismic/experiment/profiles.h"

#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/known_names.h"
#include "base/text.h"
#include "driver/backend/target.h"

enum { AUTOTVM_TRIALS = 32, LANE_BITS = 32, VOLUMES_HELD = 3 };

static const char starter[] = "{\n"
                              "    \"cpu\": [\n"
                              "        {\"kind\": \"llvm native_flag\"},\n"
                              "        {\"kind\": \"llvm\"}\n"
                              "    ],\n"
                              "    \"gpu\": [\n"
                              "        {\"kind\": \"cuda\"},\n"
                              "        {\"kind\": \"opencl\"}\n"
                              "    ],\n"
                              "    \"schedule\": [\"Default\", \"Ansor\", \"AutoTVM\"],\n"
                              "    \"ansor\": [\n"
                              "        {\"tune_options\": {\"num_measure_trials\": 16}},\n"
                              "        {\"tune_options\": {\"num_measure_trials\": 128}}\n"
                              "    ]\n"
                              "}\n";

tr_status tr_profiles_write_starter(const char *path, tr_error *err) {
    TR_TRY(tr_folder_make_parents(path, NULL, err));
    return tr_file_replace(path, starter, sizeof starter - 1, err);
}

static tr_status find(const tr_json_file *profiles, const char *key, int position,
                      const cJSON **profile, tr_error *err) {
    const cJSON *list = tr_json_get(profiles->root, key);
    const int count = cJSON_IsArray(list) ? cJSON_GetArraySize(list) : 0;
    if (position < 0 || position >= count)
        return TR_FAIL(err, TR_ERR_INPUT, "%s has no %s profile %d; it has %d, counted from 0",
                       profiles->path, key, position, count);
    *profile = cJSON_GetArrayItem(list, position);
    return TR_OK;
}

/* A target is an object, or TVM's string form. */
static const char *kind_of(const cJSON *profile) {
    return cJSON_IsString(profile) ? profile->valuestring : tr_json_get_text(profile, "kind");
}

static bool is_kind(const cJSON *profile, const char *name) {
    const char *kind = kind_of(profile);
    return strcspn(kind, " ") == strlen(name) && strncmp(kind, name, strlen(name)) == 0;
}

static tr_status refuse_kind(const tr_json_file *profiles, const cJSON *profile, const char *kinds,
                             tr_error *err) {
    tr_error_set(err, "this profile's kind must be %s, not \"%.60s\"", kinds, kind_of(profile));
    return tr_json_file_locate(profiles, profile, TR_ERR_INPUT, err);
}

static bool mentions(const cJSON *item, const char *part) {
    if (cJSON_IsString(item)) return strstr(item->valuestring, part) != NULL;
    const cJSON *each;
    cJSON_ArrayForEach(each, item) {
        if (mentions(each, part)) return true;
    }
    return false;
}

static tr_status read_trials(const tr_json_file *profiles, int position, uint64_t *trials,
                             tr_error *err) {
    const cJSON *profile;
    TR_TRY(find(profiles, "ansor", position, &profile, err));
    const cJSON *count = tr_json_get(tr_json_get(profile, "tune_options"), "num_measure_trials");
    int64_t value = 0;
    const tr_status status =
        tr_json_integer(count, "tune_options.num_measure_trials", 1, INT32_MAX, &value, err);
    *trials = (uint64_t)value;
    return tr_json_file_locate(profiles, count ? count : profile, status, err);
}

static tr_status read_scheduler(const char *name, tr_scheduler *scheduler, tr_error *err) {
    static const char *const names[] = {"default", "ansor", "autotvm"};
    for (*scheduler = 0; *scheduler < TR_COUNT(names); ++*scheduler)
        if (!name || tr_text_same_name(name, names[*scheduler])) return TR_OK;
    return tr_refuse_name("scheduler", name, names, TR_COUNT(names), err);
}

/* Picks the widest CPU kernel that the profile allows. Its width limits the modules' vectors. */
static void choose_cpu(const cJSON *profile, const tr_notes *notes, tr_build_settings *settings) {
    const bool allows_512 = !mentions(profile, "-avx512f"),
               asks_for_512 = allows_512 && mentions(profile, "+avx512f");
    const uint32_t most_bits =
        asks_for_512 || (allows_512 && mentions(profile, "native")) ? 512 : 256;
    const tr_cpu_kernel *kernel;
    for (size_t i = 0; (kernel = tr_cpu_kernel_at(i)); i++) {
        if (!kernel->cpu_supports() || kernel->lanes * LANE_BITS > most_bits) continue;
        snprintf(settings->devices[TR_ARCH_CPU], sizeof *settings->devices, "cpu:%s", kernel->name);
        if (asks_for_512 && kernel->lanes * LANE_BITS < most_bits)
            tr_note(notes,
                    "the profile asks for AVX-512, which this processor lacks; the modules use at "
                    "most %u bits",
                    kernel->lanes * LANE_BITS);
        return;
    }
}

/* Without any GPU the CPU's modules are still built, and the GPU's fail one by one. */
static tr_status choose_gpu(bool is_cuda, const tr_notes *notes, tr_build_settings *settings,
                            tr_error *err) {
    tr_error no_cuda = {""}, no_opencl;
    tr_target target;
    const char *device = is_cuda ? "cuda" : "opencl";
    if (!is_cuda ||
        tr_target_describe(&(tr_device_spec){.uri = "cuda"}, &target, &no_cuda) != TR_OK) {
        if (tr_target_describe(&(tr_device_spec){.uri = "opencl"}, &target, &no_opencl) != TR_OK) {
            tr_error why;
            tr_error_set(&why, "there is no GPU to build for: %s%s%s", no_cuda.text,
                         is_cuda ? "; " : "", no_opencl.text);
            if (!*settings->devices[TR_ARCH_CPU]) return TR_FAIL(err, TR_ERR_INPUT, "%s", why.text);
            tr_note(notes, "%s; -g -1 goes without", why.text);
        } else if (is_cuda) {
            device = "opencl";
            tr_note(notes, "no CUDA device, so the gpu modules are built for OpenCL, on %s (%s)",
                    target.gpu.name, no_cuda.text);
        }
    }
    snprintf(settings->devices[TR_ARCH_GPU], sizeof *settings->devices, "%s", device);
    return TR_OK;
}

/* Says why no modules are built for this architecture, or gives NULL if they are. */
static const char *reason_to_skip(const tr_scope *scope, const tr_build_request *request,
                                  tr_scheduler scheduler, tr_arch arch) {
    const bool is_cpu = arch == TR_ARCH_CPU;
    if (request->positions[arch] < 0)
        return is_cpu ? "-c names no CPU profile" : "-g names no GPU profile";
    if (!scope->has[arch]) return is_cpu ? "the scope has no CPU" : "the scope has no GPU";
    return !is_cpu && scheduler == TR_SCHEDULER_DEFAULT ? "a GPU needs -s ansor or -s autotvm"
                                                        : NULL;
}

static void format_spec(const tr_build_request *request, tr_build_settings *settings) {
    char parts[TR_ARCH_COUNT][24] = {""}, search[24] = "";
    for (tr_arch arch = 0; arch < TR_ARCH_COUNT; arch++)
        if (*settings->devices[arch])
            snprintf(parts[arch], sizeof *parts, "%s-%d_", tr_arch_name(arch),
                     request->positions[arch]);
    if (settings->scheduler == TR_SCHEDULER_ANSOR)
        snprintf(search, sizeof search, "_ansor-%d", request->ansor_position);
    snprintf(settings->spec, sizeof settings->spec, "%s%ssch-%u%s", parts[TR_ARCH_CPU],
             parts[TR_ARCH_GPU], settings->scheduler, search);
}

static tr_status apply_profiles(const tr_scope *scope, const tr_build_request *request,
                                const tr_json_file *profiles, const tr_notes *notes,
                                tr_build_settings *settings, tr_error *err) {
    const int *positions = request->positions;
    const cJSON *cpu = NULL, *gpu = NULL;
    if (positions[TR_ARCH_CPU] >= 0)
        TR_TRY(find(profiles, "cpu", positions[TR_ARCH_CPU], &cpu, err));
    if (cpu && !is_kind(cpu, "llvm")) return refuse_kind(profiles, cpu, "llvm", err);
    if (positions[TR_ARCH_GPU] >= 0)
        TR_TRY(find(profiles, "gpu", positions[TR_ARCH_GPU], &gpu, err));
    if (gpu && !is_kind(gpu, "cuda") && !is_kind(gpu, "opencl"))
        return refuse_kind(profiles, gpu, "cuda or opencl", err);
    settings->trials = request->most_trials ? request->most_trials : AUTOTVM_TRIALS;
    if (settings->scheduler == TR_SCHEDULER_ANSOR) {
        TR_TRY(read_trials(profiles, request->ansor_position, &settings->trials, err));
        if (request->most_trials) settings->trials = TR_MIN(settings->trials, request->most_trials);
    }
    const char *no_cpu = reason_to_skip(scope, request, settings->scheduler, TR_ARCH_CPU),
               *no_gpu = reason_to_skip(scope, request, settings->scheduler, TR_ARCH_GPU);
    if (no_cpu && no_gpu)
        return TR_FAIL(err, TR_ERR_INPUT, "no device to build for: %s, and %s", no_cpu, no_gpu);
    if (no_cpu && cpu) tr_note(notes, "-c is left out: %s", no_cpu);
    if (no_gpu && gpu) tr_note(notes, "-g is left out: %s", no_gpu);
    if (!no_cpu && cpu) choose_cpu(cpu, notes, settings);
    if (!no_gpu && gpu) TR_TRY(choose_gpu(is_kind(gpu, "cuda"), notes, settings, err));
    format_spec(request, settings);
    return TR_OK;
}

static tr_status check_memory(const tr_volume *volume, tr_error *err) {
    const uint64_t needed = tr_mul3(tr_volume_count(volume), tr_dtype_bytes(volume->dtype),
                                    VOLUMES_HELD),
                   memory = tr_cpu_host_memory_bytes();
    if (needed <= memory) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT,
                   "data_size %u-%u-%u needs over %.1f GB to check a module; this machine has %.1f",
                   volume->inlines, volume->crosslines, volume->samples, (double)needed / 1e9,
                   (double)memory / 1e9);
}

tr_status tr_build_settings_choose(const tr_scope *scope, const tr_build_request *request,
                                   const tr_notes *notes, tr_build_settings *settings,
                                   tr_error *err) {
    *settings = (tr_build_settings){0};
    TR_TRY(read_scheduler(request->scheduler, &settings->scheduler, err));
    TR_TRY(check_memory(&scope->volume, err));
    TR_TRY(tr_scope_check_size(&scope->volume, err));
    tr_json_file profiles = {0};
    tr_status status = tr_index_read(request->profiles ? request->profiles : TR_USUAL_PROFILES,
                                     false, &profiles, err);
    if (!status) status = apply_profiles(scope, request, &profiles, notes, settings, err);
    tr_json_file_free(&profiles);
    return status;
}
