/* The report of a network's results. */
#include <unistd.h>

#include "tests/support/network_checks.h"

static void shows_each_device_with_its_layers(void **state) {
    (void)state;
    need_shared();
    require(symlink(model_in("micro_speech"), "<i>.tflite") == 0);
    static const char *const forms[] = {"--json --explain", "--csv"};
    for (size_t i = 0; i < TR_COUNT(forms); i++) {
        write_text("results", tilerig(0, format("run <i>.tflite -d sim -d cpu %s", forms[i])).out);
        tilerig(0, "report results -o page.html");
        const char *page = read_text("page.html");
        assert_int_equal(count_parts(page, "<h2>Network &#60;i&#62;</h2>"), 1);
        const char *layers = assert_contains(page, "<h3>Layers");
        assert_contains(assert_contains(layers, ">sim<small>predicted"), ">cpu<small>");
        assert_contains(assert_contains(layers, ">fully_connected</td><td>device</td>"),
                        ">softmax</td><td>host</td>");
        assert_int_equal(count_parts(layers, "share\">100%"), 2);
        assert_int_equal(strstr(page, "<section id=\"cycles\">") != NULL, i == 0);
        require(!strstr(page, "<i>.") && !strstr(page, "<section id=\"layers\">"));
    }
}

static void sums_a_network_by_operator(void **state) {
    (void)state;
    write_text("rows.csv", "workload,layer_of,network,device,hw_name,op,placed,cycles,time_share,"
                           "lanes,seconds,launches\n"
                           "n.0,n,,sim,big,conv,device,100,0.1,0.9,,\n"
                           "n.1,n,,sim,big,add,device,600,0.6,,,\n"
                           "n.2,n,,sim,big,conv,device,300,0.3,0.5,,\n"
                           "n.0,n,,sim,small,conv,device,1000,0.5,1,,\n"
                           "n.1,n,,sim,small,add,host,0,,,,\n"
                           "n.2,n,,sim,small,conv,device,1000,0.5,1,,\n"
                           ",,n,sim,big,,,1000,,,0.001,1\n,,n,sim,small,,,2000,,,0.004,7\n");
    write_text("copy.csv", read_text("rows.csv"));
    tilerig(0, "report rows.csv copy.csv -o page.html");
    const char *page = read_text("page.html");
    assert_int_equal(count_parts(page, ">small<small>"), 3);
    assert_contains(assert_contains(assert_contains(page, ">0.250×<"), ">Launches<"), ">7<");
    static const char *const in_order[] = {
        "By operator", ">conv<",  ">400<",   ">40.0%<",         ">60%<",   ">2,000<",
        ">add<",       ">600<",   ">host, ", ">Total<",         ">1,000<", ">24%<",
        "<h3>Layers",  ">0</th>", ">1</th>", "<td>either</td>", ">2</th>"};
    for (size_t i = 0; i < TR_COUNT(in_order); i++)
        page = assert_contains(page, in_order[i]);
}

int main(void) {
    ADD(shows_each_device_with_its_layers);
    ADD(sums_a_network_by_operator);
    return run_added_tests();
}
