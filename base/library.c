#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

void *tr_library_open(const char *const *names, size_t count) {
    void *library = NULL;
    for (size_t i = 0; !library && i < count; i++)
        library = dlopen(names[i], RTLD_NOW);
    return library;
}

tr_status tr_library_bind(void *library, const char *title, const char *function, void *slot,
                          tr_error *err) {
    void *symbol = dlsym(library, function);
    if (!symbol) return TR_FAIL(err, TR_ERR_SYSTEM, "this %s lacks %s", title, function);
    memcpy(slot, &symbol, sizeof symbol);
    return TR_OK;
}
