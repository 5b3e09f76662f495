#include "tests/support/machines.h"

#include <glob.h>

#include "base/text.h"
#include "isa/asm.h"
#include "isa/hw_file.h"
#include "tuner/resolve/workloads.h"

const machine machines[] = {
    {"default", ""},
    {"icebreaker", "icebreaker"},
    {"wide bus, narrow ALU",
     "LOG_BATCH=1 LOG_BLOCK=2 LOG_UOP_BUFF_SIZE=9 LOG_INP_BUFF_SIZE=12 LOG_WGT_BUFF_SIZE=11 "
     "LOG_ACC_BUFF_SIZE=13 LOG_BUS_WIDTH=7 ALU_LANES=2 QUEUE_DEPTH=4 OUTSTANDING_READS=3 "
     "READ_LATENCY=9 LOG_MEMORY_SIZE=32"},
    {"1x8 on a narrow bus",
     "LOG_BLOCK=3 LOG_INP_BUFF_SIZE=13 LOG_WGT_BUFF_SIZE=14 LOG_ACC_BUFF_SIZE=15 LOG_BUS_WIDTH=5 "
     "QUEUE_DEPTH=16 OUTSTANDING_READS=16 READ_LATENCY=70"},
    {"one multiplier",
     "LOG_BLOCK=0 LOG_UOP_BUFF_SIZE=5 LOG_INP_BUFF_SIZE=5 LOG_WGT_BUFF_SIZE=4 LOG_ACC_BUFF_SIZE=7 "
     "QUEUE_DEPTH=2 READ_LATENCY=1"},
};

tr_hw hardware(const char *keys) {
    tr_hw hw = tr_hw_default();
    if (!*keys) return hw;
    if (!strchr(keys, '=')) {
        assert_ok(tr_hw_load(keys, &hw, &err));
        return hw;
    }
    char *rest = format("%s", keys);
    for (char *value; (value = tr_text_split(&rest, ' '));) {
        const char *key = tr_text_split(&value, '=');
        assert_ok(tr_hw_set(&hw, key, value, &err));
    }
    assert_ok(tr_hw_validate(&hw, &err));
    return hw;
}

tr_port open_port(const char *device, const tr_hw *hw, uint32_t stall_percent) {
    const tr_device_spec spec = {
        .uri = device, .hw = *hw, .stall_percent = stall_percent, .seed = 7 + stall_percent};
    const tr_port_driver *driver;
    tr_port port;
    assert_ok(tr_port_driver_find(device, &driver, &err));
    assert_ok(tr_port_open(driver, &spec, NULL, &port, &err));
    return port;
}

tr_case assemble(const char *text) {
    const tr_hw hw = tr_hw_default();
    tr_case made = {0};
    assert_ok(tr_assemble(format("%s", text), "text", &hw, &made, &err));
    return made;
}

tr_task make_task(const char *workload, const char *device, const tr_hw *hw, bool portable) {
    const tr_device_spec spec = {.uri = device, .hw = *hw, .portable = portable};
    tr_buffer found = {0};
    tr_target target;
    tr_task task;
    assert_ok(tr_resolve_workloads(workload, NULL, &found, &err));
    assert_ok(tr_target_describe(&spec, &target, &err));
    tr_task_init(&task, &target, keep(found.data));
    return task;
}

void add_vector_tests(CMUnitTestFunction test, test_tier others) {
    static glob_t found;
    if (!found.gl_pathc) require(glob(SOURCE_ROOT "/tests/vectors/*x*", 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *name = strrchr(found.gl_pathv[i], '/') + 1;
        add_test_to(strncmp(name, "1x16-", strlen("1x16-")) == 0 ? QUICK_TIER : others, name, test,
                    name);
    }
}

tr_case read_vector(const char *name) {
    const tr_hw hw = tr_hw_default();
    tr_case found = {0};
    assert_ok(tr_case_read(format("vectors/%s", name), &hw, &found, &err));
    return found;
}
