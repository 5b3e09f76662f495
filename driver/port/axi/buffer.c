#include "driver/port/axi/buffer.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/library.h"
#include "base/sysfs.h"

tr_status tr_axi_map_file(const char *path, int flags, uint64_t offset, uint64_t size, void **bytes,
                          tr_error *err) {
    const int fd = open(path, O_RDWR | O_CLOEXEC | flags);
    if (fd < 0) return tr_sysfs_fail(TR_ERR_LINK, "open", path, err);
    void *mapped = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    const tr_status status =
        mapped == MAP_FAILED ? tr_sysfs_fail(TR_ERR_LINK, "map", path, err) : TR_OK;
    close(fd);
    if (!status) *bytes = mapped;
    return status;
}

tr_status tr_axi_buffer_map(tr_axi_buffer *buffer, const tr_path *folder, uint64_t size,
                            tr_error *err) {
    *buffer = (tr_axi_buffer){
        .physical = tr_sysfs_number(folder->text, "phys_addr"), .size = size, .folder = *folder};
    tr_path node;
    void *bytes = NULL;
    TR_TRY(tr_sysfs_path(&node, err, "/dev%s", strrchr(folder->text, '/')));
    TR_TRY(tr_axi_map_file(node.text, 0, 0, size, &bytes, err)); /* Cached, without O_SYNC. */
    buffer->bytes = bytes;
    return TR_OK;
}

static bool find_function(void *library, const char *name, void *function) {
    return tr_library_bind(library, "allocator", name, function, NULL) == TR_OK;
}

tr_status tr_axi_buffer_allocate(tr_axi_buffer *buffer, uint64_t size, tr_error *err) {
    void *(*allocate)(uint32_t size, uint32_t cached);
    unsigned long (*physical_address)(void *bytes);
    tr_path path;
    TR_TRY(tr_sysfs_path(&path, err, TR_AXI_ALLOCATOR));
    void *library = buffer->library = dlopen(path.text, RTLD_LAZY | RTLD_LOCAL);
    if (!library || !find_function(library, "cma_alloc", (void *)&allocate) ||
        !find_function(library, "cma_get_phy_addr", (void *)&physical_address) ||
        !find_function(library, "cma_flush_cache", (void *)&buffer->flush) ||
        !find_function(library, "cma_invalidate_cache", (void *)&buffer->invalidate) ||
        !find_function(library, "cma_free", (void *)&buffer->free))
        return TR_FAIL(err, TR_ERR_LINK, "cannot load PYNQ's allocator: %s", dlerror());
    void *bytes = size <= INT32_MAX ? allocate((uint32_t)size, true) : NULL;
    if (!bytes || (intptr_t)bytes == -1) /* Its releases differ in how they fail. */
        return TR_FAIL(err, TR_ERR_LINK,
                       "PYNQ's allocator has no %" PRIu64
                       " contiguous bytes; stop what else uses it, or lower LOG_MEMORY_SIZE",
                       size);
    buffer->bytes = bytes;
    buffer->size = size;
    buffer->physical = physical_address(bytes);
    return TR_OK;
}

static tr_status write_number(const char *folder, const char *name, uint64_t number,
                              tr_error *err) {
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return tr_sysfs_write(folder, name, text, err) ? TR_ERR_LINK : TR_OK;
}

tr_status tr_axi_buffer_sync(const tr_axi_buffer *buffer, bool to_device, uint64_t offset,
                             uint64_t size, tr_error *err) {
    enum { TO_DEVICE = 1, FROM_DEVICE = 2 };
    if (buffer->library) {
        (to_device ? buffer->flush : buffer->invalidate)(
            buffer->bytes + offset, (unsigned int)(buffer->physical + offset), (int)size);
        return TR_OK;
    }
    const char *folder = buffer->folder.text;
    TR_TRY(write_number(folder, "sync_offset", offset, err));
    TR_TRY(write_number(folder, "sync_size", size, err));
    TR_TRY(write_number(folder, "sync_direction", to_device ? TO_DEVICE : FROM_DEVICE, err));
    return write_number(folder, to_device ? "sync_for_device" : "sync_for_cpu", 1, err);
}

void tr_axi_buffer_close(tr_axi_buffer *buffer) {
    if (buffer->bytes && buffer->library) buffer->free(buffer->bytes);
    if (buffer->bytes && !buffer->library) munmap(buffer->bytes, (size_t)buffer->size);
    if (buffer->library) dlclose(buffer->library);
    *buffer = (tr_axi_buffer){0};
}
