/* Hardware has a readable name, and the name takes no part in its identity. */
#include "tests/support/files.h"
#include "tests/support/program.h"

#define RUN "run lstm.dense.1 -d sim"
#define WIDE "{\"LOG_BLOCK\": 5}"

static const struct naming {
    const char *name, *option, *file, *text, *expected;
} namings[] = {
    {"no --hw", "--quiet", NULL, NULL, "default"},
    {"the default by its name", "--hw Default", NULL, NULL, "default"},
    {"a board", "--hw ULX3S", NULL, NULL, "ulx3s"},
    {"a file", "--hw configs/wide.v2.json", "configs/wide.v2.json", WIDE, "wide.v2"},
    {"a name key", "--hw a.json", "a.json", "{\"Name\": \"Große Kiste\"}", "Große Kiste"},
    {"a blank name", "--hw a.json", "a.json", "{\"name\": \" \"}", "a"},
    {"keys", "--hw clock_mhz=50,LOG_BLOCK=5", NULL, NULL, "LOG_BLOCK=5,CLOCK_MHZ=50"},
    {"a board with keys", "--hw ULX3S,clock_mhz=25", NULL, NULL, "ulx3s,CLOCK_MHZ=25"},
    {"a named file with keys", "--hw a.json,CLOCK_MHZ=25", "a.json",
     "{\"name\": \"big\", \"CLOCK_MHZ\": 50}", "big,CLOCK_MHZ=25"},
    {"keys with a name", "--hw LOG_BLOCK=5,name=small", NULL, NULL, "small"}};

static void is_named(void **state) {
    const struct naming *row = *state;
    if (row->file) put_file(row->file, row->text);
    const outcome ran = tilerig(0, format(RUN " --json %s", row->option));
    assert_string_equal(text_at(ran.out, 0, "hw_name"), row->expected);
    assert_string_equal(ran.err, "");
}

static const struct refusal {
    const char *name, *text, *message;
} refusals[] = {{"two lines", "{\"name\": \"a\\nb\"}", "one line"},
                {"a list", "{\"name\": [\"a\"]}", "name must be text"},
                {"a long name",
                 "{\"name\": \"0123456789012345678901234567890123456789012345678901234567890123\"}",
                 "limit of 63"}};

static void is_refused(void **state) {
    const struct refusal *row = *state;
    write_text("a.json", row->text);
    assert_contains(tilerig(2, RUN " --hw a.json").err, row->message);
}

static void bad_keys_are_refused(void **state) {
    (void)state;
    assert_contains(tilerig(2, RUN " --hw LOG_BLOK=3").err, "LOG_BLOCK");
    assert_contains(tilerig(2, RUN " --hw LOG_BLOCK=5,4").err, "expected KEY=VALUE");
}

static void keys_change_only_themselves(void **state) {
    (void)state;
    write_text("wide.json", WIDE);
    write_text("slow.json", "{\"LOG_BLOCK\": 5, \"CLOCK_MHZ\": 25}");
    const char *rows = tilerig(0, RUN " --json --hw slow.json --hw wide.json,CLOCK_MHZ=25").out;
    assert_string_equal(format("%s", text_at(rows, 0, "fingerprint")),
                        text_at(rows, 1, "fingerprint"));
    assert_contains(tilerig(2, RUN " --hw wide.json,LOG_BLOCK=4,LOG_BLOCK=5").err, "given twice");
}

static void machines_with_one_name_are_told_apart(void **state) {
    (void)state;
    put_file("old/vta_config.json", "{}");
    put_file("new/vta_config.json", WIDE);
    const char *rows = tilerig(0, RUN " --json --hw old/vta_config.json --hw new/vta_config.json "
                                      "--hw name=x --hw name=x,LOG_BLOCK=5")
                           .out;
    assert_string_equal(text_at(rows, 0, "hw_name"), "old-vta_config");
    assert_string_equal(text_at(rows, 1, "hw_name"), "new-vta_config");
    const char *third = format("%s", text_at(rows, 2, "hw_name"));
    assert_contains(third, "x-");
    assert_string_not_equal(third, text_at(rows, 3, "hw_name"));
}

static void records_and_baselines_match_by_content(void **state) {
    (void)state;
    tilerig(0, "tune lstm.dense.1 -d sim --trials 2 --log l --hw LOG_BLOCK=5,name=before");
    assert_contains(read_text("l"), "\"hw_name\": \"before\"");
    write_text("base", tilerig(0, RUN " --csv --log l --hw LOG_BLOCK=5,name=before").out);
    const outcome ran = tilerig(0, RUN " --json --log l --baseline base --hw LOG_BLOCK=5,name=now");
    assert_string_equal(ran.err, "");
    assert_string_equal(text_at(ran.out, 0, "source"), "log");
    require(number_at(ran.out, 0, "baseline_cycles") == number_at(ran.out, 0, "cycles"));
    assert_contains(tilerig(0, RUN " --log l --hw LOG_BLOCK=5,CLOCK_MHZ=50").err,
                    "other hardware (before)");
}

static void names_stay_text(void **state) {
    (void)state;
    write_text("a.json", "{\"name\": \"=<b>,\\\"%s\"}");
    const char *csv = tilerig(0, RUN " --csv --junit j.xml --hw a.json --hw default").out;
    assert_contains(csv, "\"'=<b>,\"\"%s\"");
    assert_contains(read_text("j.xml"), "classname=\"sim (=&#60;b&#62;,&#34;%s)\"");
    assert_contains(tilerig(0, RUN " --hw a.json").out, "sim (=<b>,\"%s)");
}

static void devices_gives_the_name(void **state) {
    (void)state;
    hide_gpus();
    write_text("wide.json", WIDE);
    assert_string_equal(text_at(tilerig(0, "devices --json --hw wide.json").out, 0, "hw_name"),
                        "wide");
}

int main(void) {
    ADD_ROWS(is_named, namings);
    ADD_ROWS(is_refused, refusals);
    ADD(bad_keys_are_refused);
    ADD(keys_change_only_themselves);
    ADD(machines_with_one_name_are_told_apart);
    ADD(records_and_baselines_match_by_content);
    ADD(names_stay_text);
    ADD(devices_gives_the_name);
    return run_added_tests();
}
