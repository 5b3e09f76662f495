#include "sim/verilator/verilate.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cache.h"
#include "base/embedded.h"
#include "base/hash.h"
#include "base/process.h"
#include "isa/hw_file.h"

enum { MAX_LIBRARY_BYTES = 1 << 30 };

static const char harness_folder[] = "sim/verilator/";

static const char *const first_arguments[] = {"verilator", "--cc", "--exe",       "--build",
                                              "-j",        "0",    "--top-module"};

/* --x-initial unique lets the harness start every register and memory as noise. The passes
 * that are turned off slow down long straight code, mostly by clearing temporaries with memset. */
static const char *const fixed_arguments[] = {
    "--Mdir", "obj", "-o", "model.so", "-O3", "--x-assign", "fast", "--x-initial", "unique",
    "--no-timing", "--assert", "--unroll-count", "65536", "--unroll-stmts", "10000000",
    "-Wno-fatal", "-Wno-lint", "-Wno-style", "-CFLAGS", "-fPIC -fvisibility=hidden", "stop.cpp",
    "-CFLAGS",
    /* With -include, the compiler would refuse newer Verilator's precompiled header. */
    "-DVL_VERILATED_INCLUDE=\\\"../stop.h\\\"", "-CFLAGS",
    "-DVL_PRINTF=tr_model_print -DVL_USER_FATAL -DVL_USER_FINISH", "-LDFLAGS", "-shared",
    "-MAKEFLAGS", "OPT_FAST=-O3", "-MAKEFLAGS", "OPT_GLOBAL=-O1", "-CFLAGS",
    "-fno-tree-loop-distribute-patterns -fno-tree-pre -fno-code-hoisting -fno-thread-jumps",
    "-CFLAGS", "-fno-stack-protector"};

typedef struct {
    const tr_design *design;
    const tr_notes *notes;
    tr_buffer arguments; /* Each ended by a NUL. */
    bool has_probes;
} build;

tr_status tr_verilator_version(tr_buffer *version, tr_error *err) {
    static const char *const command[] = {"verilator", "--version", NULL};
    bool succeeded = false;
    if (tr_process_run(command, NULL, version, &succeeded, NULL) || !succeeded)
        return TR_FAIL(
            err, TR_ERR_SYSTEM,
            "the rtl device needs Verilator 5: install the packages verilator, g++ and make");
    tr_buffer_truncate(version, strcspn(tr_buffer_text(version), "\n"));
    return TR_OK;
}

/* Being among the arguments, the processor's level is part of a model's key. */
static const char *speed_flags(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return "-mavx2 -mbmi -mbmi2";
#endif
    return "-O3";
}

static void add_argument(build *self, const char *argument) {
    tr_buffer_append(&self->arguments, argument, strlen(argument) + 1);
}

static void list_arguments(build *self) {
    const tr_design *design = self->design;
    tr_buffer_truncate(&self->arguments, 0);
    for (size_t i = 0; i < TR_COUNT(first_arguments); i++)
        add_argument(self, first_arguments[i]);
    add_argument(self, design->top);
    for (size_t i = 0; i < TR_COUNT(fixed_arguments); i++)
        add_argument(self, fixed_arguments[i]);
    add_argument(self, design->shim);
    add_argument(self, "-CFLAGS");
    add_argument(self, speed_flags());
    tr_buffer_append(&self->arguments, tr_buffer_text(&design->arguments), design->arguments.size);
    const tr_rtl_file *files = TR_ITEMS(design->sources.files, tr_rtl_file);
    for (size_t i = 0; i < TR_LENGTH(design->sources.files, tr_rtl_file); i++)
        if (tr_path_has_suffix(files[i].name, ".sv") || tr_path_has_suffix(files[i].name, ".v"))
            tr_buffer_printf(&self->arguments, "./%s%c", files[i].name, '\0');
    if (!self->has_probes) return;
    add_argument(self, "./" TR_PROBES_FILE);
    add_argument(self, "-CFLAGS");
    add_argument(self, "-DTR_PROBES");
}

/* Returns the file's name if it is compiled with the design, and otherwise NULL. */
static const char *harness_name(const tr_design *design, const tr_embedded_file *file) {
    const size_t length = strlen(harness_folder);
    if (strncmp(file->path, harness_folder, length) != 0) return NULL;
    const char *name = file->path + length;
    const char *const needed[] = {design->shim, design->shim_header,  "pins.h", "stop.cpp",
                                  "stop.h",     design->coverage_shim};
    for (size_t i = 0; i < TR_COUNT(needed); i++)
        if (needed[i] && strcmp(name, needed[i]) == 0) return name;
    return NULL;
}

static tr_status write_source(const char *folder, const char *name, const char *text, size_t size,
                              tr_error *err) {
    tr_path path;
    TR_TRY(tr_path_format(&path, err, "%s/%s", folder, name));
    return tr_file_replace(path.text, text, size, err);
}

/* The build uses copies, so the model matches its key even if the user is still editing. */
static tr_status write_sources(const build *self, const char *folder, tr_error *err) {
    const tr_rtl_file *files = TR_ITEMS(self->design->sources.files, tr_rtl_file);
    for (size_t i = 0; i < TR_LENGTH(self->design->sources.files, tr_rtl_file); i++)
        TR_TRY(write_source(folder, files[i].name, files[i].text.data, files[i].text.size, err));
    for (const tr_embedded_file *file = tr_embedded_files; file->path; file++)
        if (harness_name(self->design, file))
            TR_TRY(write_source(folder, harness_name(self->design, file), file->text, file->size,
                                err));
    const tr_buffer *probes = &self->design->probes;
    return self->has_probes ? write_source(folder, TR_PROBES_FILE, probes->data, probes->size, err)
                            : TR_OK;
}

static tr_status explain_failure(const build *self, const char *output, tr_error *err) {
    const char *path = self->design->users_path;
    const char *first = strstr(output, "%Error"), *of_compiler = strstr(output, "error: ");
    if (of_compiler && (!first || of_compiler < first)) first = of_compiler;
    return TR_FAIL(err, path ? TR_ERR_INPUT : TR_ERR_SYSTEM, "Verilator cannot build %s:\n%.700s",
                   path ? path : self->design->description, first ? first : output);
}

static tr_status run_verilator(const build *self, const char *folder, tr_error *err) {
    tr_buffer command = {0}, output = {0};
    /* The compiler's own temporary files go into the folder too, and are removed with it. */
    tr_path setting;
    TR_TRY(tr_path_format(&setting, err, "TMPDIR=%s", folder));
    const char *const prefix[] = {"/usr/bin/env", setting.text};
    tr_buffer_append(&command, prefix, sizeof prefix);
    for (size_t at = 0; at < self->arguments.size; at += strlen(self->arguments.data + at) + 1) {
        const char *argument = self->arguments.data + at;
        tr_buffer_append(&command, &argument, sizeof argument);
    }
    tr_buffer_extend(&command, sizeof(char *));
    bool succeeded = false;
    tr_status status = tr_buffer_status(&command, err);
    if (!status)
        status = tr_process_run(TR_ITEMS(command, const char *), folder, &output, &succeeded, err);
    if (!status && !succeeded) status = explain_failure(self, tr_buffer_text(&output), err);
    tr_buffer_free(&command);
    tr_buffer_free(&output);
    return status;
}

static tr_status build_in(const build *self, const char *folder, const char *library,
                          tr_error *err) {
    tr_path built;
    TR_TRY(tr_path_format(&built, err, "%s/obj/model.so", folder));
    TR_TRY(write_sources(self, folder, err));
    TR_TRY(run_verilator(self, folder, err));
    tr_buffer bytes = {0};
    tr_status status = tr_file_read(built.text, MAX_LIBRARY_BYTES, &bytes, err);
    if (!status) status = tr_file_replace(library, bytes.data, bytes.size, err);
    tr_buffer_free(&bytes);
    return status;
}

static tr_status build_library(const build *self, const char *library, tr_error *err) {
    /* Verilator's makefiles cannot work in a folder whose name has spaces. */
    const char *parent = getenv("TMPDIR");
    if (!parent || *parent != '/' || strpbrk(parent, " \t\n#$:")) parent = "/tmp";
    tr_temporary folder;
    TR_TRY(tr_temporary_reserve(&folder, parent, err));
    const tr_status status = mkdir(folder.path.text, 0700) == 0
                                 ? build_in(self, folder.path.text, library, err)
                                 : TR_FAIL(err, TR_ERR_SYSTEM, "cannot make a folder in %s: %s",
                                           parent, strerror(errno));
    tr_temporary_remove(&folder);
    return status;
}

/* A model that the probes do not fit is stored under the same name, so they are tried only once. */
static tr_status make_library(void *context, const char *library, tr_error *err) {
    build *self = context;
    tr_note(self->notes, "Verilating %s; this happens once", self->design->description);
    tr_error why;
    const tr_status status = build_library(self, library, &why);
    if (!status) return TR_OK;
    const char *first_error = strchr(why.text, '\n');
    const char *blamed = first_error ? strstr(++first_error, "tr_probe") : NULL;
    if (!self->has_probes || !self->design->users_path || !blamed)
        return TR_FAIL(err, status, "%s", why.text);
    self->has_probes = false;
    list_arguments(self);
    TR_TRY(tr_buffer_status(&self->arguments, err));
    TR_TRY(build_library(self, library, err));
    tr_note(self->notes, "the probes do not fit %s, so its model has none: %.*s",
            self->design->users_path, (int)strcspn(first_error, "\n"), first_error);
    return TR_OK;
}

static tr_status find_library(build *self, tr_buffer *version, tr_path *library, tr_error *err) {
    TR_TRY(tr_buffer_status(&self->design->arguments, err));
    TR_TRY(tr_verilator_version(version, err));
    list_arguments(self);
    TR_TRY(tr_buffer_status(&self->arguments, err));
    uint64_t key = tr_hash_text(self->design->sources.digest, tr_buffer_text(version));
    key = tr_hash(key, self->arguments.data, self->arguments.size);
    for (const tr_embedded_file *file = tr_embedded_files; file->path; file++)
        if (harness_name(self->design, file)) key = tr_hash_text(key, file->text);
    if (self->has_probes) key = tr_hash_text(key, self->design->probes.data);
    char name[64];
    snprintf(name, sizeof name, "%s-%s.so", self->design->kind, tr_hash_format(key).text);
    return tr_cache_get(name, make_library, self, library, err);
}

tr_status tr_verilate_design(const tr_design *design, const tr_notes *notes, tr_path *library,
                             tr_error *err) {
    build self = {.design = design, .notes = notes, .has_probes = design->probes.size > 0};
    tr_buffer version = {0};
    const tr_status status = find_library(&self, &version, library, err);
    tr_buffer_free(&version);
    tr_buffer_free(&self.arguments);
    return status;
}

tr_status tr_verilated_load(const char *library, const char *symbol, const void **functions,
                            tr_error *err) {
    void *loaded = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    *functions = loaded ? dlsym(loaded, symbol) : NULL;
    if (*functions) return TR_OK;
    return TR_FAIL(err, TR_ERR_SYSTEM, "cannot load a model (%s); delete it to have it rebuilt",
                   dlerror());
}

void tr_design_free(tr_design *design) {
    tr_buffer_free(&design->arguments);
    tr_buffer_free(&design->probes);
    tr_rtl_sources_free(&design->sources);
}

tr_status tr_verilate(const tr_model_recipe *recipe, const tr_notes *notes, tr_path *library,
                      tr_error *err) {
    char description[128];
    snprintf(description, sizeof description, "the core as %s%s", tr_hw_geometry(&recipe->hw).text,
             recipe->covered ? ", with coverage" : "");
    tr_design design = {.kind = "core",
                        .description = description,
                        .users_path = recipe->rtl_folder,
                        .top = "tr_core",
                        .shim = "shim.cpp",
                        .shim_header = "pins.h"};
    if (recipe->traced)
        tr_buffer_printf(&design.arguments, "--trace-fst%c--trace-structs%c", '\0', '\0');
    if (recipe->covered) {
        /* The toggle counters make so much code that -O3 would take many minutes. */
        static const char arguments[] =
            "--coverage-line\0--coverage-toggle\0-MAKEFLAGS\0OPT_FAST=-O1";
        design.coverage_shim = "coverage_shim.cpp";
        tr_buffer_append(&design.arguments, arguments, sizeof arguments);
        tr_buffer_printf(&design.arguments, "%s%c", design.coverage_shim, '\0');
    }
    tr_status status = tr_rtl_sources_read(recipe->rtl_folder, &design.sources, err);
    if (!status && !recipe->covered)
        status = tr_rtl_probes_read(recipe->rtl_folder, TR_PROBES_FILE, &design.probes, err);
    tr_rtl_parameter parameters[TR_RTL_PARAMETER_COUNT];
    tr_rtl_parameters(&recipe->hw, parameters);
    for (size_t i = 0; i < TR_COUNT(parameters); i++)
        if (!tr_rtl_leaves_out(&design.sources, &parameters[i]))
            tr_buffer_printf(&design.arguments, "-G%s=%u%c", parameters[i].name,
                             parameters[i].value, '\0');
    if (!status) status = tr_verilate_design(&design, notes, library, err);
    tr_design_free(&design);
    return status;
}
