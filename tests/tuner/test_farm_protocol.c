/* What workers and tuners do with messages that no sound peer of this version would send. */
#include <signal.h>

#include "tests/support/farm_checks.h"
#include "tests/support/machines.h"
#include "tuner/farm/farm.h"
#include "tuner/farm/queue.h"
#include "tuner/measure/local_pool.h"
#include "tuner/measure/pool.h"

static tr_task small_task(void) {
    const tr_hw hw = tr_hw_default();
    return make_task(SMALL, "sim", &hw, false);
}

static tr_job job_of(const tr_task *task, uint64_t index) {
    return (tr_job){.build = task->target.build,
                    .workload = task->workload,
                    .index = index,
                    .repeats.time_limit = 60};
}

static const char *next_verdict(natsSubscription *events) {
    for (;;) {
        cJSON *event = tr_bus_next(events, 120000);
        require(event);
        const char *text = keep(cJSON_PrintUnformatted(event));
        cJSON_Delete(event);
        if (!strstr(text, "\"working\"")) return text;
    }
}

static void a_worker_validates_each_job(void **state) {
    (void)state;
    static const struct {
        const char *key, *value, *verdict;
    } changes[] = {
        {"workload", "\"layers.csv\"", "\"refused\""},
        {"workload", "\"dense:in_channels=-1\"", "in_channels"},
        {"index", "1e9", "outside the space"},
        {"index", "-1", "index must"},
        {"repeat", "101", "repeat must"},
        {"time_limit", "0", "time_limit must"},
        {"build", "\"1\"", "another build"},
        {"device", "{\"uri\": \"rtl\", \"rtl_folder\": \"elsewhere\"}", "\"error_number\":0"}};
    const tr_task task = small_task();
    const tr_job job = job_of(&task, 0);
    const tr_member_id id = tr_member_id_make();
    tr_bus bus = {0};
    const tr_queue queue = {&bus, "k", tr_queue_name_make(&id, 0)};
    natsSubscription *events;
    open_lab(JETSTREAM);
    write_text("layers.csv", "op,in_channels,out_channels\ndense,16,16\n");
    lab_start_worker("k", NULL, NULL);
    assert_ok(tr_bus_open(&bus, &(tr_farm_access){0}, &err));
    assert_ok(tr_bus_answer_on(&bus, tr_subject_of("tuner", id.text, NULL).text, &err));
    assert_ok(tr_bus_listen(&bus, tr_subject_of("events", id.text, NULL).text, &events, &err));
    assert_ok(tr_queue_declare(&queue, tr_farm_identity(&task.target).text, 0, &err));
    require(tr_queue_add(&queue, cJSON_CreateRaw("no JSON")));
    assert_contains(next_verdict(events), "a job is a JSON object");
    for (size_t i = 0; i < TR_COUNT(changes); i++) {
        cJSON *message = tr_job_to_json(&job);
        cJSON_DeleteItemFromObject(message, changes[i].key);
        cJSON_AddRawToObject(message, changes[i].key, changes[i].value);
        require(tr_queue_add(&queue, message));
        const char *verdict = next_verdict(events);
        assert_contains(verdict, changes[i].verdict);
    }
    assert_int_equal(count_in_file("runs", "\n"), 1);
    natsSubscription_Destroy(events);
    tr_bus_close(&bus);
}

static void another_version_is_refused_both_ways(void **state) {
    (void)state;
    const tr_task task = small_task();
    const tr_member_id id = tr_member_id_make();
    cJSON *info = tr_member_info_make("worker", &id, "k", &task.target);
    cJSON_ReplaceItemInObject(info, "version", cJSON_CreateString("0.0.1+older"));
    cJSON_ReplaceItemInObject(info, "identity", cJSON_CreateString("older"));
    tr_bus bus = {0};
    open_lab(JETSTREAM);
    assert_ok(tr_bus_open(&bus, &(tr_farm_access){0}, &err));
    tr_bus_set_answer(&bus, info);
    assert_ok(tr_discovery_join(&bus, "k", &err));
    assert_contains(tilerig(1, "farm serve -d sim --key k").err,
                    "refused: key k runs version 0.0.1+older");
    assert_contains(tilerig(1, "tune lstm -d farm:k").err, "run version 0.0.1+older");
    assert_contains(tilerig(0, "farm status").out, "0.0.1+older");
    tr_bus_close(&bus);
}

static void a_lost_farm_hands_its_jobs_to_local_workers(void **state) {
    (void)state;
    const tr_task task = small_task();
    const tr_device_spec spec = {.uri = "sim", .hw = task.target.hw};
    const tr_farm_pool_options farm = {.key = "k", .offered = &task.target, .patience_seconds = 1};
    const tr_local_pool_options local = {(const char *[]){PROGRAM, "worker", NULL}, &spec, 1, 1,
                                         NULL};
    tr_pool *members[2], *pool;
    open_lab(JETSTREAM);
    assert_ok(tr_farm_pool_open(&farm, &members[0], &err));
    assert_ok(tr_local_pool_open(&local, &members[1], &err));
    assert_ok(tr_joint_pool_open(members, 2, &notes, &pool, &err));
    for (uint64_t index = 0; index < 3; index++) {
        const tr_job job = job_of(&task, index);
        assert_ok(tr_pool_submit(pool, &job, &err));
    }
    require(tr_pool_is_full(pool));
    uint32_t seen = 0;
    while (tr_pool_running(pool)) {
        tr_trial trial;
        bool finished;
        assert_ok(tr_pool_wait(pool, &trial, &finished, &err));
        if (finished && !trial.error_number) seen += 1U << 4 * trial.index;
    }
    tr_pool_close(pool);
    assert_int_equal(seen, 0x111);
    assert_contains(noted(), "farm:k has had no worker");
}

/* Each wait here is a beat, and patience would last for ten if the server did not hold them up. */
static void a_server_that_hangs_does_not_stretch_the_patience(void **state) {
    (void)state;
    const tr_task task = small_task();
    const tr_job job = job_of(&task, 0);
    const tr_farm_pool_options farm = {.key = "k", .offered = &task.target, .patience_seconds = 5};
    const lab_server server = open_lab(JETSTREAM);
    tr_pool *pool;
    assert_ok(tr_farm_pool_open(&farm, &pool, &err));
    assert_ok(tr_pool_submit(pool, &job, &err));
    kill(server.pid, SIGSTOP);
    tr_status status = TR_OK;
    for (int beat = 0; !status && beat < 6; beat++) {
        tr_trial trial;
        bool finished;
        status = pool->kind->wait(pool, TR_BEAT_MS + 100, &trial, &finished, &err);
    }
    lab_close();
    tr_pool_close(pool);
    assert_int_equal(status, TR_ERR_LINK);
}

int main(void) {
    ADD(a_worker_validates_each_job);
    ADD(another_version_is_refused_both_ways);
    ADD(a_lost_farm_hands_its_jobs_to_local_workers);
    ADD_LONG(a_server_that_hangs_does_not_stretch_the_patience);
    return run_farm_tests();
}
