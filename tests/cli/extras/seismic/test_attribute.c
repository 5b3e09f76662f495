#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "driver/workload/tensor/npy.h"
#include "extras/seismic/operators/attributes.h"
#include "extras/seismic/volume/slabs.h"
#include "tests/extras/seismic/support/golden.h"
#include "tests/extras/seismic/support/volumes.h"
#include "tests/support/files.h"

static tr_tensor through_the_command(const tr_problem *problem) {
    assert_ok(tr_npy_write("in.npy", &problem->tensors[TR_TRACES], &err));
    tilerig(0, format("attribute %s in.npy -o out.npy --memory 60k", problem->workload.op->name));
    return read_tensor("out.npy", problem->tensors[TR_RESULT]);
}

static void golden_cases_hold(void **state) {
    (void)state;
    need_shared();
    for (tr_attribute attribute = TR_FFT; attribute < TR_ATTRIBUTE_END; attribute++)
        assert_golden(attribute, through_the_command);
}

static void every_attribute_matches_the_reference(void **state) {
    (void)state;
    for (tr_attribute attribute = TR_FFT; attribute < TR_ATTRIBUTE_END; attribute++) {
        const tr_workload workload = tr_attribute_workload(
            attribute, (tr_volume){11, 13, 51, attribute % 2 ? TR_FLOAT32 : TR_FLOAT64, 4});
        tr_problem problem;
        assert_ok(tr_problem_make(&workload, 1, NULL, &problem, &err));
        const tr_tensor output = through_the_command(&problem);
        assert_ok(tr_problem_check(&problem, &output, &err));
        tr_problem_free(&problem);
    }
}

/* An inline and its result take 4 to 6 kB. */
static const struct cut {
    const char *name, *words;
    uint32_t crosslines;
} cuts[] = {{"slabs without a halo", "envelope", 21},
            {"slabs of complex values", "hilbert", 20},
            {"slabs with one halo", "dominant-frequency", 21},
            {"slabs with lobes", "response-frequency", 20},
            {"slabs with two halos", "amplitude-acceleration", 21},
            {"slabs with two halos, even", "frequency-change --threads 3", 20}};

static void slabs_equal_one_piece(void **state) {
    const struct cut *row = *state;
    put_volume("in.npy", 17, row->crosslines, 25);
    const char *command = format("attribute %s in.npy --json", row->words);
    assert_int_equal(number_at(tilerig(0, format("%s -o whole.npy", command)).out, 0, "slabs"), 1);
    for (int kilobytes = 7; kilobytes < 60; kilobytes *= 2) {
        const outcome ran = tilerig(0, format("%s -o cut.npy --memory %dk", command, kilobytes));
        require(number_at(ran.out, 0, "slabs") > 1);
        assert_same_files("whole.npy", "cut.npy");
    }
}

static void assert_plan_is_sound(const tr_slabs *slabs, const tr_volume *volume, uint32_t halo) {
    uint64_t covered = 0;
    for (uint64_t nth = 0; nth < slabs->count; nth++) {
        tr_span held[TR_LINE_AXES], own[TR_LINE_AXES];
        tr_slabs_place(slabs, nth, held, own);
        covered += own[TR_INLINES].count * own[TR_CROSSLINES].count;
        require(held[TR_CROSSLINES].first % 2 == 0);
        for (size_t axis = 0; axis < TR_LINE_AXES; axis++) {
            const uint32_t end = held[axis].first + held[axis].count,
                           lines = tr_volume_lines(volume, axis);
            require(held[axis].first == 0 || held[axis].first + halo <= own[axis].first);
            require(end == lines ||
                    (end < lines && own[axis].first + own[axis].count + halo <= end));
        }
    }
    assert_int_equal(covered, volume->inlines * volume->crosslines);
}

static void plans_cover_the_volume_within_the_budget(void **state) {
    (void)state;
    const tr_attribute by_halo[] = {TR_ENVELOPE, TR_SWEETNESS, TR_FREQUENCY_CHANGE};
    for (uint32_t n = 0; n < 3 * 14 * 19; n++) {
        const tr_volume volume = {1 + n / 3 % 14, 1 + n / 42, 1, TR_FLOAT32, 4};
        const tr_workload whole = tr_attribute_workload(by_halo[n % 3], volume);
        for (uint64_t traces = 35; traces < 200; traces += 11) {
            tr_slabs slabs;
            assert_ok(tr_slabs_cut(&whole, 8 * traces, traces % 2, &slabs, &err));
            require(tr_volume_count(tr_volume_of(&slabs.workload)) <= traces);
            assert_plan_is_sound(&slabs, &volume, n % 3);
        }
    }
}

static void put_array(const char *type, bool fortran, const char *shape, int version,
                      const void *values, size_t size) {
    const char *header = format("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }\n", type,
                                fortran ? "True" : "False", shape);
    const uint32_t length = (uint32_t)strlen(header);
    tr_buffer file = {0};
    tr_buffer_printf(&file, "\x93NUMPY%c%c", version, 0);
    tr_buffer_append(&file, &length, version == 1 ? 2 : 4);
    tr_buffer_append(&file, header, length);
    tr_buffer_append(&file, values, size);
    put_bytes("array.npy", keep(file.data), file.size);
}

static void big_endian_fortran_order_reads_alike(void **state) {
    (void)state;
    const uint32_t crosslines = 9, samples = 6;
    for (uint32_t inlines = 11; inlines < 2000; inlines *= 100) {
        const size_t count = (size_t)inlines * crosslines * samples;
        uint16_t *values = keep(malloc(2 * count));
        for (size_t at = 0; at < count; at++)
            values[at] = __builtin_bswap16((uint16_t)volume_sample(
                at % inlines, at / inlines % crosslines, at / inlines / crosslines));
        put_array(">i2", true, format("(%u, 9, 6)", inlines), 3, values, 2 * count);
        put_volume("in.npy", inlines, crosslines, samples);
        tilerig(0, "attribute sweetness in.npy -o plain.npy");
        tilerig(0, "attribute sweetness array.npy -o odd.npy --memory 2k");
        assert_same_files("plain.npy", "odd.npy");
    }
}

/* The envelope of a cosine is its amplitude. */
#define BYTES(literal) literal, sizeof(literal) - 1
static const struct typed {
    const char *name, *shape, *bytes;
    size_t size;
    const char *options, *written;
    double envelope;
} types[] = {{"<f2", "(2,)", BYTES("\0\x42\0\xC2"), "", "'<f4'", 3},
             {"|u1", "(1, 2)", BYTES("\xC8\xC8"), " --dtype float64", "'<f8'", 200},
             {">f8", "(2,)", BYTES("\x40\x08\0\0\0\0\0\0\xC0\x08\0\0\0\0\0\0"), "", "'<f8'", 3}};

static void type_and_rank_carry_over(void **state) {
    const struct typed *row = *state;
    put_array(row->name, false, row->shape, 2, row->bytes, row->size);
    tilerig(0, format("attribute envelope array.npy -o out.npy%s", row->options));
    assert_contains(read_text("out.npy") + 10, row->written);
    const bool is_line = strchr(row->shape, ' ');
    const tr_tensor out =
        read_tensor("out.npy", (tr_tensor){TR_FLOAT64, 1 + is_line, {is_line ? 1 : 2, 2}, NULL});
    require(fabs(tr_tensor_real(&out, 1) - row->envelope) < 1e-5);
}

static void fft_undoes_ifft(void **state) {
    (void)state;
    put_volume("in.npy", 2, 3, 15);
    tilerig(0, "attribute ifft in.npy -o z.npy --dtype float64");
    tilerig(0, "attribute fft z.npy -o back.npy --memory 2k");
    const tr_tensor back = read_tensor("back.npy", (tr_tensor){TR_COMPLEX128, 3, {2, 3, 15}, NULL});
    for (size_t at = 0; at < 180; at++)
        require(fabs(tr_tensor_real(&back, at) -
                     (at < 90 ? volume_sample(at / 45, at / 15 % 3, at % 15) : 0)) < 1e-10);
    assert_contains(tilerig(2, "attribute envelope z.npy -o out.npy").err, "holds complex values");
}

static void run_takes_and_gives_the_same_files(void **state) {
    (void)state;
    put_volume("in.npy", 3, 4, 10);
    tilerig(0, "run hilbert:data_size=3-4-10,dtype=float32 -d cpu --input in.npy --output run.npy");
    tilerig(0, "attribute hilbert in.npy -o out.npy");
    assert_same_files("run.npy", "out.npy");
    assert_contains(tilerig(2, "run envelope:data_size=3-4-10 -d cpu --input out.npy").err,
                    "real numbers");
}

static void a_tuned_config_serves_the_slabs(void **state) {
    (void)state;
    put_volume("in.npy", 12, 12, 16);
    tilerig(0, "tune sweetness:data_size=12-12-16,dtype=float32 -d cpu --tuner random --trials 2 "
               "--log t.log");
    const char *command = "attribute sweetness in.npy -o out.npy --json --memory 8k";
    assert_string_equal(text_at(tilerig(0, format("%s --log t.log", command)).out, 0, "source"),
                        "log");
    assert_int_equal(
        number_at(tilerig(0, format("%s --knobs pair=0", command)).out, 0, "knobs.pair"), 0);
}

static const struct refusal {
    const char *name, *message;
} refusals[] = {{"dense in.npy -o out.npy", "there are: fft, ifft"},
                {"envelope in.npy", "usage"},
                {"envelope none.npy -o out.npy", "cannot read none.npy"},
                {"envelope array.npy -o out.npy", "1 to 3 axes"},
                {"envelope in.npy -o ./in.npy", "would overwrite"},
                {"envelope in.npy -o out.npy --image in.npy", "would overwrite"},
                {"envelope in.npy -o out.npy --image out.npy", "would overwrite"},
                {"envelope in.npy -o out.npy -d sim", "run on cpu"},
                {"envelope in.npy -o out.npy --dt 0", "dt must be"},
                {"envelope in.npy -o out.npy --memory lots", "such as 500M"},
                {"sweetness in.npy -o out.npy --memory 1k", "--memory of 2k"},
                {"envelope in.npy -o out.npy --inline 1", "--image with it"},
                {"envelope in.npy -o out.npy --image a.png --inline 8", "from 0 to 7"}};

static void is_refused_and_nothing_is_lost(void **state) {
    const struct refusal *row = *state;
    put_volume("in.npy", 8, 8, 8);
    put_volume("copy.npy", 8, 8, 8);
    put_array("|i1", false, "(1, 1, 1, 1)", 1, "x", 1);
    write_text("out.npy", "old");
    assert_contains(tilerig(2, format("attribute %s", row->name)).err, row->message);
    assert_string_equal(read_text("out.npy"), "old");
    assert_same_files("in.npy", "copy.npy");
    assert_int_equal(count_files("*.tmp"), 0);
}

static void a_failed_write_leaves_nothing(void **state) {
    (void)state;
    put_volume("in.npy", 16, 16, 64);
    struct rlimit old;
    require(getrlimit(RLIMIT_FSIZE, &old) == 0);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){30000, old.rlim_max}) == 0);
    const pid_t pid = start_tilerig("attribute envelope in.npy -o out.npy --memory 20k");
    require(setrlimit(RLIMIT_FSIZE, &old) == 0);
    const outcome ended = await_tilerig(pid);
    assert_int_equal(ended.status, 1);
    assert_contains(ended.err, "cannot write out.npy");
    assert_int_equal(count_files("out*"), 0);
}

/* The input is a hole of 4 GB, which takes far longer than a signal does. */
static void ctrl_c_leaves_nothing(void **state) {
    (void)state;
    put_array("|i1", false, "(4096, 4096, 256)", 1, "", 0);
    require(truncate("array.npy", (off_t)read_bytes("array.npy").size + ((off_t)1 << 32)) == 0);
    const pid_t pid = start_tilerig("attribute frequency-change array.npy -o out.npy --memory 70k");
    for (int waits = 0; waits < 60000 && count_files("out*") == 0; waits++)
        usleep(1000);
    kill(pid, SIGINT);
    usleep(100);
    kill(pid, SIGINT);
    assert_int_equal(await_tilerig(pid).status, 128 + SIGINT);
    assert_int_equal(count_files("out*"), 0);
}

int main(void) {
    ADD(golden_cases_hold);
    ADD(every_attribute_matches_the_reference);
    ADD_ROWS(slabs_equal_one_piece, cuts);
    ADD(plans_cover_the_volume_within_the_budget);
    ADD(big_endian_fortran_order_reads_alike);
    ADD_ROWS(type_and_rank_carry_over, types);
    ADD(fft_undoes_ifft);
    ADD(run_takes_and_gives_the_same_files);
    ADD(a_tuned_config_serves_the_slabs);
    ADD_ROWS(is_refused_and_nothing_is_lost, refusals);
    ADD(a_failed_write_leaves_nothing);
    ADD_LONG(ctrl_c_leaves_nothing);
    return run_added_tests();
}
