#include "driver/backend/make_case.h"

#include <string.h>

#include "driver/backend/accelerator.h"
#include "driver/port/replay.h"
#include "driver/workload/keys.h"

static tr_status fill_image(const tr_layout *layout, const tr_problem *problem, const tr_plan *plan,
                            tr_buffer *image, tr_error *err) {
    if (layout->end + plan->uops.size > TR_CASE_MAX_IMAGE_BYTES)
        return TR_FAIL(err, TR_ERR_INPUT, "a case's image may hold no more than 1 GiB");
    char *bytes = tr_buffer_extend(image, (size_t)layout->end);
    if (!bytes) return TR_NO_MEMORY(err);
    for (tr_role role = 0; role < TR_OUTPUT; role++)
        tr_layout_pack(layout, role, &problem->tensors[role], bytes + layout->address[role]);
    memset(bytes + layout->address[TR_OUTPUT], tr_problem_poison(problem),
           (size_t)layout->bytes[TR_OUTPUT]);
    tr_buffer_append(image, plan->uops.data, plan->uops.size);
    return tr_buffer_status(image, err);
}

/* The reference alone cannot give the result: padded lanes are stored too. */
static tr_status find_result(const tr_task *task, const tr_layout *layout,
                             const tr_problem *problem, tr_case *made, tr_error *err) {
    const tr_device_spec spec = {
        .uri = tr_port_sim.name, .hw = task->target.hw, .portable = task->target.portable};
    tr_port port = {0};
    tr_run_report report;
    tr_tensor output = problem->tensors[TR_OUTPUT];
    tr_status status = tr_tensor_allocate(&output, err);
    if (!status) status = tr_port_open(&tr_port_sim, &spec, NULL, &port, err);
    if (!status) status = tr_replay(&port, made, &made->after, &report, err);
    made->has_after = !status;
    if (!status) {
        char *packed = made->after.data + layout->address[TR_OUTPUT];
        tr_layout_unpack_output(layout, packed, &output);
        status = tr_problem_check(problem, &output, err);
        tr_layout_pack(layout, TR_OUTPUT, &problem->tensors[TR_OUTPUT], packed);
    }
    tr_port_close(&port);
    tr_tensor_free(&output);
    return status;
}

tr_status tr_make_case(const tr_task *task, const tr_problem *problem, const tr_config *config,
                       tr_case *made, tr_error *err) {
    tr_tiled_task tiled;
    TR_TRY(tr_accelerator_tile(task, config, &tiled, err));
    tr_buffer_printf(&made->name, "%s", task->workload.name);
    tr_buffer_printf(&made->description, "%s with %s", tr_workload_format(&task->workload).text,
                     tr_config_format(&task->space, config).text);
    tr_plan plan = {0};
    tr_status status = tr_compile(&tiled.tiling, &plan, err);
    if (!status) status = fill_image(&tiled.layout, problem, &plan, &made->before, err);
    made->isa = plan.isa;
    made->insns = plan.insns;
    tr_buffer_free(&plan.uops);
    return status ? status : find_result(task, &tiled.layout, problem, made, err);
}
