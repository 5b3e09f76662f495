/* Reaching a farm, and each way in which that fails. `./dev bench farm` times the failures. */
#include <sys/socket.h>
#include <unistd.h>

#include "tests/support/farm_checks.h"

#define SECRET "s3cr@t/w:rd"
#define SECURE                                                  \
    JETSTREAM "tls { cert_file: lab.pem, key_file: lab.key }\n" \
              "authorization { user: lab, password: \"" SECRET "\" }"

static void assert_refused(int status, const char *words, const char *message) {
    const outcome ended = tilerig(status, words);
    assert_contains(ended.err, message);
    require(!strstr(ended.err, "s3cr") && !*ended.out);
}

static void the_address_comes_from_the_first_place_that_has_one(void **state) {
    (void)state;
    uint16_t ports[3];
    open_lab(JETSTREAM);
    for (size_t i = 0; i < TR_COUNT(ports); i++)
        close(lab_listen(&ports[i]));
    setenv("NATS_URL", format("127.0.0.1:%u", ports[1]), true);
    setenv("TVM_TRACKER_HOST", "127.0.0.1", true);
    setenv("TVM_TRACKER_PORT", format("%u", ports[2]), true);
    assert_refused(
        1, format("farm status --server nats://me:" SECRET "@127.0.0.1:%u/", ports[0]),
        format("no NATS server at nats://127.0.0.1:%u (--server): Connection refused", ports[0]));
    assert_refused(1, "tune lstm -d farm:k", format("127.0.0.1:%u (NATS_URL)", ports[1]));
    unsetenv("NATS_URL");
    assert_refused(1, "farm serve -d sim --key k",
                   format("127.0.0.1:%u (TVM_TRACKER_HOST)", ports[2]));
    tilerig(0, "run lstm -d sim");
}

static const struct mistake {
    const char *name, *words, *message;
} mistakes[] = {
    {"a password without a host", "farm status --server nats://me:s3cret", "the port must be"},
    {"another scheme", "farm status --server http://me:s3cret@127.0.0.1:1",
     "must start with nats://"},
    {"two servers", "farm status --server nats://127.0.0.1:1,nats://127.0.0.1:2",
     "name one server"},
    {"a misspelt option", "farm status --nats=nats://me:s3cret@127.0.0.1:1",
     "unknown option --nats"},
    {"an address as a device", "run lstm -d nats://me:s3cret@127.0.0.1:1", "farm:KEY"},
    {"an address as a key", "run lstm -d farm:me:s3cret@127.0.0.1:1", "a farm's key is"},
    {"no key", "run lstm -d farm", "as in -d farm:pynq"},
    {"a wildcard as a key", "farm serve -d sim --key a.>", "a farm's key is"},
    {"serving without a key", "farm serve -d sim", "--key KEY"},
    {"serving a farm", "farm serve -d farm:a --key b", "not a farm"},
    {"two jobs on one processor", "farm serve -d cpu -j 2 --key b", "one job at a time"},
    {"a missing certificate", "farm status --ca none.pem", "--ca or NATS_CA names: No such file"},
    {"a file that is no certificate", "farm status --ca nats.conf", "no certificate"}};

static void a_mistake_is_named(void **state) {
    const struct mistake *mistake = *state;
    open_lab(JETSTREAM);
    assert_refused(2, mistake->words, mistake->message);
}

static void something_else_answers(void **state) {
    (void)state;
    uint16_t port;
    open_lab(JETSTREAM);
    int listener = lab_listen(&port);
    assert_refused(1, format("farm status --server 127.0.0.1:%u", port), "as a TVM tracker");
    close(listener);
    listener = lab_listen(&port);
    const pid_t asking = start_in_lab(format("farm status --server 127.0.0.1:%u", port), "said");
    for (int call = 0; call < 2; call++) {
        const int caller = accept(listener, NULL, NULL);
        require(write(caller, "SSH-2.0-x\r\n", 11) == 11);
        close(caller);
    }
    close(listener);
    assert_int_equal(lab_end(asking, 0), 1);
    assert_contains(read_text("said"), "something other than NATS answers");
}

static void the_server_has_no_jetstream_or_tls(void **state) {
    (void)state;
    const lab_server server = open_lab("");
    assert_refused(1, "farm status", "no JetStream");
    assert_refused(1, format("farm status --server tls://localhost:%u", server.port),
                   "offers no TLS");
}

static void an_unknown_key_lists_the_others(void **state) {
    (void)state;
    open_lab(JETSTREAM);
    assert_refused(1, "run lstm -d farm:pynq", "no key is on offer");
    lab_start_worker("ultra96", NULL, NULL);
    lab_start_worker("ultra96", NULL, NULL);
    assert_ok(lab_await_workers("ultra96", 2, &err));
    assert_refused(1, "tune lstm -d farm:pynq", "no worker offers the key pynq");
    assert_refused(1, "run lstm -d farm:pynq", "on offer: ultra96\n");
}

static void tls_and_a_password_guard_the_farm(void **state) {
    (void)state;
    assert_ok(lab_make_certificate("lab", &err));
    assert_ok(lab_make_certificate("other", &err));
    const uint16_t port = open_lab(SECURE).port;
    const char *right = format("tls://lab:" SECRET "@localhost:%u", port);
    assert_refused(1, format("farm status --server %s", right), "certificate check");
    assert_refused(1, format("farm status --server %s --ca other-ca.pem", right),
                   "certificate check");
    setenv("NATS_CA", "lab-ca.pem", true);
    assert_refused(1, format("farm status --server lab:" SECRET "@127.0.0.1:%u", port),
                   "must be for 127.0.0.1");
    assert_refused(1, format("farm status --server lab:s3crooked@localhost:%u", port),
                   "refused the user and password");
    assert_refused(1, format("farm status --server localhost:%u", port), "wants a password");
    tilerig(0, format("farm status --server lab:s3cr%%40t%%2fw%%3Ard@localhost:%u", port));

    start_in_lab(format("farm serve -d sim --key k --server %s", right), "said");
    setenv("NATS_URL", format("localhost:%u", port), true);
    setenv("NATS_USER", "lab", true);
    setenv("NATS_PASSWORD", SECRET, true);
    assert_ok(lab_await_workers("k", 1, &err));
    assert_int_equal(lab_end(start_in_lab("tune " SMALL " -d farm:k --log log --json", "said"), 0),
                     0);
    assert_int_equal(lab_end(start_in_lab("farm status --json", "said"), 0), 0);
    assert_contains(read_text("said"), format("at tls://localhost:%u", port));
    require(count_in_file("said", "s3cr") + count_in_file("log", "s3cr") +
                count_in_file("log.trials", "s3cr") ==
            0);
}

static void the_server_asks_for_our_certificate(void **state) {
    (void)state;
    assert_ok(lab_make_certificate("lab", &err));
    const uint16_t port =
        open_lab(JETSTREAM
                 "tls { cert_file: lab.pem, key_file: lab.key, ca_file: lab-ca.pem, verify: true }")
            .port;
    const char *words = format("farm status --server localhost:%u --ca lab-ca.pem", port);
    assert_refused(1, words, "NATS_CERT");
    setenv("NATS_CERT", "lab.pem", true);
    setenv("NATS_KEY", "lab.key", true);
    tilerig(0, words);
}

int main(void) {
    ADD(the_address_comes_from_the_first_place_that_has_one);
    ADD_ROWS(a_mistake_is_named, mistakes);
    ADD(something_else_answers);
    ADD(the_server_has_no_jetstream_or_tls);
    ADD_LONG(an_unknown_key_lists_the_others);
    ADD(tls_and_a_password_guard_the_farm);
    ADD(the_server_asks_for_our_certificate);
    return run_farm_tests();
}
