#include "driver/cpu/host.h"

#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "base/arith.h"

uint32_t tr_cpu_usable_processors(void) {
    cpu_set_t allowed;
    const long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                           ? CPU_COUNT(&allowed)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    return (uint32_t)TR_MIN(TR_MAX(count, 1), TR_CPU_MAX_THREADS);
}

uint64_t tr_cpu_host_memory_bytes(void) {
    const long pages = sysconf(_SC_PHYS_PAGES);
    return pages > 0 ? tr_mul((uint64_t)pages, (uint64_t)sysconf(_SC_PAGESIZE)) : UINT64_MAX;
}

static uint32_t cache_bytes(int which, uint32_t usual) {
    const long bytes = sysconf(which);
    return bytes > 0 ? (uint32_t)bytes : usual;
}

tr_status tr_cpu_detect(const char *kernel, uint32_t threads, tr_cpu_traits *traits,
                        tr_error *err) {
    if (threads > TR_CPU_MAX_THREADS)
        return TR_FAIL(err, TR_ERR_INPUT, "%u threads are more than the limit of %d", threads,
                       TR_CPU_MAX_THREADS);
    *traits = (tr_cpu_traits){.threads = threads ? threads : tr_cpu_usable_processors(),
                              .l1_bytes = cache_bytes(_SC_LEVEL1_DCACHE_SIZE, 32 << 10),
                              .l2_bytes = cache_bytes(_SC_LEVEL2_CACHE_SIZE, 512 << 10)};
    return tr_cpu_kernel_choose(kernel, &traits->kernel, err);
}

tr_cpu_model tr_cpu_read_model(void) {
    char name[56] = "processor", family[16] = "?", number[16] = "?", line[256];
    FILE *file = fopen("/proc/cpuinfo", "re");
    /* A blank line ends the first processor. x86 has the first three keys, and Arm the others. */
    while (file && fgets(line, sizeof line, file) && *line != '\n') {
        sscanf(line, "model name : %55[^\n]", name);
        sscanf(line, "cpu family : %15s", family);
        sscanf(line, "model : %15s", number);
        sscanf(line, "CPU implementer : %15s", family);
        sscanf(line, "CPU part : %15s", number);
    }
    if (file) fclose(file);
    tr_cpu_model model;
    snprintf(model.text, sizeof model.text, "%s (%s/%s)", name, family, number);
    return model;
}
