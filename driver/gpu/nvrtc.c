#include "driver/gpu/nvrtc.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/library.h"
#include "driver/gpu/runtime.h"

/* Declared here so that building needs no toolkit. Each returns 0 on success. */
#define FUNCTIONS(X)                                                                     \
    X(nvrtcVersion, int *, int *)                                                        \
    X(nvrtcGetNumSupportedArchs, int *)                                                  \
    X(nvrtcGetSupportedArchs, int *)                                                     \
    X(nvrtcCreateProgram, void **, const char *, const char *, int, const char *const *, \
      const char *const *)                                                               \
    X(nvrtcCompileProgram, void *, int, const char *const *)                             \
    X(nvrtcGetProgramLogSize, void *, size_t *)                                          \
    X(nvrtcGetProgramLog, void *, char *)                                                \
    X(nvrtcGetCUBINSize, void *, size_t *)                                               \
    X(nvrtcGetCUBIN, void *, char *)                                                     \
    X(nvrtcGetPTXSize, void *, size_t *)                                                 \
    X(nvrtcGetPTX, void *, char *)                                                       \
    X(nvrtcDestroyProgram, void **)

struct tr_nvrtc {
#define AS_MEMBER(name, ...) int (*(name))(__VA_ARGS__);
    FUNCTIONS(AS_MEMBER)
};

void *tr_cuda_toolkit_library(const char *const *names, size_t count) {
    const char *home = getenv("CUDA_HOME");
    if (home && !*home) home = NULL;
    const struct {
        const char *top, *folder;
    } places[] = {{home, "/lib64/"}, {home, "/lib/"}, {"", ""}, {"/usr/local/cuda", "/lib64/"}};
    void *library = NULL;
    for (size_t place = 0; place < TR_COUNT(places); place++) {
        for (size_t i = 0; !library && places[place].top && i < count; i++) {
            tr_path path;
            if (!tr_path_format(&path, NULL, "%s%s%s", places[place].top, places[place].folder,
                                names[i]))
                library = tr_library_open(&(const char *){path.text}, 1);
        }
    }
    return library;
}

tr_status tr_nvrtc_open(tr_nvrtc **compiler, tr_error *err) {
    static const char *const names[] = {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12",
                                        "libnvrtc.so.11.2"};
    void *library = tr_cuda_toolkit_library(names, TR_COUNT(names));
    if (!library)
        return TR_FAIL(
            err, TR_ERR_DEVICE,
            "no NVRTC (libnvrtc.so, from the CUDA toolkit 11.2 or later; set CUDA_HOME)");
    tr_nvrtc loaded;
#define BIND(name, ...) TR_TRY(tr_library_bind(library, "NVRTC", #name, &loaded.name, err));
    FUNCTIONS(BIND)
    *compiler = malloc(sizeof loaded);
    if (!*compiler) return TR_NO_MEMORY(err);
    **compiler = loaded;
    return TR_OK;
}

uint32_t tr_nvrtc_version(const tr_nvrtc *compiler) {
    int major = 0, minor = 0;
    compiler->nvrtcVersion(&major, &minor);
    return (uint32_t)(10 * major + minor);
}

uint32_t tr_nvrtc_architecture(const tr_nvrtc *compiler, uint32_t capability) {
    int known[256], count = 0;
    if (compiler->nvrtcGetNumSupportedArchs(&count) || (size_t)count > TR_COUNT(known) ||
        compiler->nvrtcGetSupportedArchs(known))
        return 0;
    uint32_t newest = 0;
    for (int i = 0; i < count; i++)
        if ((uint32_t)known[i] <= capability && (uint32_t)known[i] > newest)
            newest = (uint32_t)known[i];
    /* Our 90 means sm_90a, which version 11.8 lacks and which no later device runs. */
    return newest == 90 && (capability != 90 || tr_nvrtc_version(compiler) < 120) ? 89 : newest;
}

static tr_status take(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                      tr_buffer *to, tr_error *err) {
    size_t size = 0;
    const bool sized = get_size(program, &size) == 0;
    char *place = tr_buffer_extend(to, size);
    if (!place) return TR_NO_MEMORY(err);
    if (sized && get(program, place) == 0) return TR_OK;
    return TR_FAIL(err, TR_ERR_STREAM, "NVRTC gave no output");
}

tr_status tr_nvrtc_compile(const tr_nvrtc *compiler, const char *source, uint32_t architecture,
                           bool native, tr_buffer *image, tr_error *err) {
    char target[48];
    snprintf(target, sizeof target, "--gpu-architecture=%s_%u%s", native ? "sm" : "compute",
             architecture, architecture == 90 ? "a" : "");
    const char *const options[] = {target, "--disable-warnings"};
    void *program;
    if (compiler->nvrtcCreateProgram(&program, source, "layer.cu", 0, NULL, NULL))
        return TR_NO_MEMORY(err);
    tr_status status;
    if (compiler->nvrtcCompileProgram(program, TR_COUNT(options), options)) {
        tr_buffer log = {0};
        status = take(program, compiler->nvrtcGetProgramLogSize, compiler->nvrtcGetProgramLog, &log,
                      err);
        if (!status) status = tr_gpu_compile_failure(tr_buffer_text(&log), err);
        tr_buffer_free(&log);
    } else if (native) {
        status = take(program, compiler->nvrtcGetCUBINSize, compiler->nvrtcGetCUBIN, image, err);
    } else {
        status = take(program, compiler->nvrtcGetPTXSize, compiler->nvrtcGetPTX, image, err);
    }
    compiler->nvrtcDestroyProgram(&program);
    return status;
}
