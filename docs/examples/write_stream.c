/* Adds 1 to sixteen numbers with a stream of our own: write_stream [DEVICE] */
#include <stdio.h>
#include <string.h>
#include <tilerig/tilerig.h>

/* Addresses in instructions count elements: 64 bytes of sums, or 16 of outputs. */
enum { SUMS = 1 * 64, OUTPUTS = 8 * 16 };

static const char program[] = ".dram 256\n"
                              ".uop 0 dst=0 src=0\n"
                              "load uop dram_base=0 y_size=1 x_size=1\n"
                              "load acc dram_base=1 y_size=1 x_size=1\n"
                              "alu add use_imm imm=1 uop_end=1 iter_out=1 iter_in=1 push_next\n"
                              "store out dram_base=8 y_size=1 x_size=1 pop_prev push_prev\n"
                              "finish pop_next\n";

int main(int argc, char **argv) {
    const int32_t numbers[16] = {41, -8};
    tilerig_device *device = NULL;
    tilerig_stream *stream = NULL;
    tilerig_error error;
    int failed = tilerig_open(argc > 1 ? argv[1] : "sim", NULL, &device, &error) ||
                 tilerig_stream_assemble(device, program, &stream, &error);
    if (!failed) {
        int8_t *memory = tilerig_stream_memory(stream, NULL);
        memcpy(memory + SUMS, numbers, sizeof numbers);
        failed = tilerig_stream_run(stream, NULL, &error) != TILERIG_OK;
        if (!failed)
            printf("%d %d %d\n", memory[OUTPUTS], memory[OUTPUTS + 1], memory[OUTPUTS + 2]);
    }
    if (failed) fprintf(stderr, "%s\n", error.text);
    tilerig_stream_free(stream);
    tilerig_close(device);
    return failed;
}
