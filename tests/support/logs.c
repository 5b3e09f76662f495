#include "tests/support/logs.h"

char *dense_record(const char *model, int out_blocks, int index, double seconds) {
    return format("{\"input\": [\"" VTA_TARGET " -model=%s\", \"dense_packed.vta\", [[\"TENSOR\", "
                  "[1, 16, 1, 16], \"int8\"], [\"TENSOR\", [%d, 16, 16, 16], \"int8\"], null, "
                  "\"int32\"], {}], \"config\": {\"index\": %d, \"code_hash\": null, \"entity\": "
                  "[[\"tile_ci\", \"sp\", [-1, %d]]]}, \"result\": [[%g], %d, 60, 1600000000.0], "
                  "\"version\": 0.2, \"tvm_version\": \"0.8.0\"}\n",
                  model, out_blocks, index, 1 << index % 5, seconds > 0 ? seconds : 1e9,
                  seconds > 0 ? 0 : 7);
}

char *dense_record_0_1(const char *model, int out_blocks, double seconds) {
    return format(
        "{\"v\": 0.1, \"r\": [[%g], 0, 1.0, 1500000000.5], \"i\": [\"ext_dev -device=vta "
        "-keys=cpu -model=%s\", \"dense\", [1, 256, %d], {}, [\"dense\", [1, 16, 1, 16, "
        "\"int8\"], [%d, 16, 16, 16, \"int8\"], 0, \"int32\"], {\"t\": \"direct\", \"e\": "
        "[[\"tile_ci\", \"sp\", [4, 4]]], \"c\": null, \"i\": 2}]}\n",
        seconds, model, 16 * out_blocks, out_blocks);
}

char *line_of(const char *text, size_t number) {
    for (; number > 1; number--) {
        text = strchr(text, '\n');
        require(text++);
    }
    return format("%.*s\n", (int)strcspn(text, "\n"), text);
}

char *replaced(const char *text, const char *old, const char *fresh) {
    const char *at = strstr(text, old);
    if (!at) stop("\"%s\" is not in:\n%.2000s", old, text);
    return format("%.*s%s%s", (int)(at - text), text, fresh, at + strlen(old));
}
