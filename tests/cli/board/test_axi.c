/* tilerig on a PYNQ made of plain files, whose registers a second process answers. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/port/axi/fpga_manager.h"
#include "driver/port/axi/route.h"
#include "tests/support/files.h"
#include "tests/support/hls_model.h"
#include "tests/support/manual.h"
#include "tests/support/program.h"
#include "tests/support/pynq_image.h"

#define LAYER "dense:batch=2,in_channels=64,out_channels=32"
#define ON_BOARD LAYER " -d axi --hw board.json"
#define BUFFER "root/sys/class/u-dma-buf/udmabuf0/"

enum { REGISTERS = 0x43C00000, PHYSICAL = 0x1F003000, BUFFER_BYTES = 3 << 20 };

static void *map(const char *path, void *at, size_t size, off_t offset) {
    const int fd = open(path, O_RDWR | O_CLOEXEC);
    void *bytes =
        mmap(at, size, PROT_READ | PROT_WRITE, MAP_SHARED | (at ? MAP_FIXED : 0), fd, offset);
    require(bytes != MAP_FAILED);
    close(fd);
    return bytes;
}

static void put_linux(void) {
    put_file("root/sys/class/fpga_manager/fpga0/state", "operating\n");
    put_file("root/run/lock/other", "");
    /* The PYNQ's keys, but with time to spare for a busy machine. */
    put_file("board.json", "{\"hardware\": {}, \"axi\": {\"map\": \"hls\", \"address\": "
                           "\"0x43C00000\", \"grace_ms\": 120000}}");
}

static void put_uio(uint32_t number, const char *name, uint32_t map_number, uint32_t address,
                    uint32_t size) {
    const char *folder = format("root/sys/class/uio/uio%u", number);
    put_file(format("%s/name", folder), format("%s\n", name));
    put_file(format("%s/maps/map%u/addr", folder, map_number), format("0x%08x\n", address));
    put_file(format("%s/maps/map%u/size", folder, map_number), format("0x%08x\n", size));
    put_sparse(format("root/dev/uio%u", number), 1 << 20);
}

static void put_u_dma_buf(void) {
    static const char *const controls[] = {"offset", "size", "direction", "for_cpu", "for_device"};
    put_file(BUFFER "phys_addr", format("0x%016x\n", PHYSICAL));
    put_file(BUFFER "size", format("%d\n", BUFFER_BYTES));
    for (size_t i = 0; i < TR_COUNT(controls); i++)
        put_file(format(BUFFER "sync_%s", controls[i]), "0\n");
    put_sparse("root/dev/udmabuf0", BUFFER_BYTES);
}

/* Every image has the library, but it needs a driver. */
static void put_libcma(bool with_driver) {
    assert_ok(tr_folder_make("root/usr/lib", &err));
    require(symlink(STAND_IN_LIBCMA, "root/usr/lib/libcma.so") == 0);
    if (with_driver) put_file("root/dev/xlnk", "");
}

typedef enum { U_DMA_BUF, ZOCL, LIBCMA } allocator;

static pid_t start_fpga(bool through_uio, allocator memory) {
    const tr_hw hw = tr_hw_default();
    tr_dram dram;
    assert_ok(tr_dram_open(&dram, tr_hw_memory_bytes(&hw), &err));
    void *registers = through_uio ? map("root/dev/uio1", NULL, HLS_REGISTER_BYTES, getpagesize())
                                  : map(PYNQ_MEMORY, NULL, HLS_REGISTER_BYTES, REGISTERS);
    if (memory == U_DMA_BUF) map("root/dev/udmabuf0", dram.bytes + PHYSICAL, BUFFER_BYTES, 0);
    if (memory == LIBCMA) map(PYNQ_MEMORY, dram.bytes, dram.size, 0);
    if (memory == ZOCL)
        map(PYNQ_RENDER_NODE, dram.bytes + PYNQ_BUFFER, PYNQ_BUFFER_BYTES, PYNQ_BUFFER_IN_NODE);
    hls_model model = hls_model_make(&hw, registers, &dram, 1);
    const pid_t pid = fork();
    require(pid >= 0);
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (!hls_model_step(&model, &err))
            usleep(200);
        fprintf(stderr, "the HLS model stopped: %s\n", err.text);
        _exit(1);
    }
    tr_functional_close(model.sim);
    tr_dram_close(&dram);
    munmap(registers, HLS_REGISTER_BYTES);
    return pid;
}

static void stop_fpga(pid_t pid) {
    kill(pid, SIGKILL);
    require(waitpid(pid, NULL, 0) == pid);
}

static void tunes_through_uio_and_u_dma_buf(void **state) {
    (void)state;
    put_linux();
    put_uio(0, "camera", 0, 0x40000000, 0x10000);
    put_uio(1, "vta", 0, 0x41000000, 0x1000);
    put_uio(1, "vta", 1, REGISTERS, HLS_REGISTER_BYTES);
    put_u_dma_buf();
    assert_contains(tilerig(0, "devices --hw pynq").out, "root/dev/uio1; 2048 KiB from u-dma-buf");
    const pid_t fpga = start_fpga(true, U_DMA_BUF);
    const outcome tuned = tilerig(0, "tune " ON_BOARD " --tuner grid --trials 2 --json");
    assert_int_equal(number_at(tuned.out, 0, "trials"), 2);
    require(number_at(tuned.out, 0, "best.correct") && number_at(tuned.out, 0, "best.seconds") > 0);
    assert_contains(tuned.err, " ms (");
    const char *records = read_text("axi-hls.dense.log.trials");
    require(!strstr(tuned.out, "cycles") && !strstr(tuned.err, "cycles") &&
            !strstr(records, "cycles"));
    require(cJSON_IsTrue(json_at(records, 0, "tilerig.portable")));
    assert_int_equal(cJSON_GetArraySize(json_at(records, 0, "result.0")), 1); /* 3, less 2. */
    const outcome again = tilerig(0, "run " ON_BOARD " --log axi-hls.dense.log --explain");
    require(!strstr(again.out, "inf") && !strstr(again.out, ": 0 cycles") &&
            !strstr(again.out, "utili"));

    const outcome replayed = tilerig(0, "exec vectors/1x16-pad-inp -d axi --hw board.json --json");
    require(number_at(replayed.out, 0, "correct") && !strstr(replayed.out, "cycles"));
    assert_string_equal(read_text(BUFFER "sync_for_device"), "1");
    assert_string_equal(read_text(BUFFER "sync_for_cpu"), "1");
    assert_string_equal(read_text(BUFFER "sync_direction"), "2"); /* The image was read last. */
    assert_string_equal(read_text(BUFFER "sync_offset"), "0");
    assert_contains(tilerig(1, "exec vectors/1x16-alu-mul-imm -d axi --hw board.json").err,
                    "HLS ignores mul");
    stop_fpga(fpga);
}

static const struct allocator_row {
    const char *name, *title;
    allocator memory;
} allocators[] = {{"/dev/mem with zocl, as from PYNQ 2.7", "XRT", ZOCL},
                  {"/dev/mem with libcma, as up to PYNQ 2.6", "libcma", LIBCMA},
                  {"/dev/mem with u-dma-buf", "u-dma-buf", U_DMA_BUF}};

static void runs_through_dev_mem(void **state) {
    const struct allocator_row *row = *state;
    put_linux();
    put_pynq_image();
    put_libcma(row->memory == LIBCMA);
    put_u_dma_buf();
    if (row->memory != ZOCL) tr_folder_remove("root/sys/class/drm");
    assert_contains(tilerig(0, "devices --hw pynq").out, format("KiB from %s", row->title));
    const pid_t fpga = start_fpga(false, row->memory);
    const outcome ran = tilerig(0, "run " ON_BOARD " --json");
    require(number_at(ran.out, 0, "correct") && number_at(ran.out, 0, "gops") > 0);
    tilerig(0, "run " LAYER " -d axi:mem --hw board.json --number 1 --repeat 1");

    int lock;
    assert_ok(tr_fpga_lock(&lock, &err));
    assert_contains(tilerig(1, "run " ON_BOARD).err, "another tilerig is using the FPGA");
    close(lock);
    put_file("big.json", "{\"TARGET\": \"pynq\", \"LOG_MEMORY_SIZE\": 27}");
    if (row->memory != U_DMA_BUF)
        assert_contains(tilerig(1, "run lstm -d axi --hw big.json").err, "lower LOG_MEMORY_SIZE");
    put_file("root/sys/class/fpga_manager/fpga0/state", "unknown\n");
    assert_contains(tilerig(1, "run " ON_BOARD).err, "has no bitstream");
    stop_fpga(fpga);
}

static void the_manuals_commands_work(void **state) {
    (void)state;
    put_linux();
    put_pynq_image();
    put_libcma(false);
    put_file("1x16_i8w8a32_15_15_18_17.bit", "\xFF\xFF\xFF\xFF\xAA\x99\x55\x66");
    const pid_t fpga = start_fpga(false, ZOCL);
    follow_page("docs/boards/pynq.md");
    stop_fpga(fpga);
    assert_int_equal(pynq_peek(PYNQ_FCLK0), 1 << 20 | 10 << 8); /* 100 MHz */
}

static void says_what_is_missing(void **state) {
    (void)state;
    put_linux();
    assert_contains(tilerig(2, "run lstm -d axi").err, "needs --hw");
    assert_contains(tilerig(2, "run lstm -d axi --hw icebreaker").err, "does not say where");
    put_libcma(false);
    assert_contains(tilerig(1, "run lstm -d axi --hw pynq").err,
                    "zocl is not loaded; libcma has no /dev/xlnk; there is no u-dma-buf");
    tr_folder_remove("root/sys/class/fpga_manager");
    assert_contains(tilerig(1, "run lstm -d axi --hw ultra96").err,
                    "no UIO device maps 0xA0000000, and Linux has no FPGA manager");
    put_uio(3, "vta", 0, REGISTERS, 0x3000);
    assert_contains(tilerig(1, "run lstm -d axi:vtb --hw pynq").err, "axi:uio3 (vta), axi:mem");
    assert_contains(tilerig(1, "run lstm -d axi:vta --hw pynq").err, "maps 0x43C03000");
    put_uio(4, "store", 0, REGISTERS + 0x3000, 0x1000);
    assert_contains(tilerig(1, "run lstm -d axi:uio3 --hw pynq").err, "no u-dma-buf");
    put_u_dma_buf();
    put_file("root/sys/class/u-dma-buf/video/size", "65536\n");
    assert_contains(tilerig(1, "run lstm -d axi --hw pynq").err, "device-name \"vta\"");
    put_file("root/sys/class/u-dma-buf/vta/size", "16384\n");
    assert_contains(tilerig(1, "run lstm -d axi --hw pynq").err, "at least 24576 are needed");
    put_file("bad.json", "{\"hardware\": {},\n\"axi\": {\"map\": \"vcr\", \"address\": 5}}");
    assert_contains(tilerig(2, "run lstm -d axi --hw bad.json").err, "bad.json:2: \"address\"");
}

static const struct target_row {
    const char *name;
    tr_axi_map map;
    uint32_t address, bus_offset;
} targets[] = {{"pynq", TR_AXI_HLS, 0x43C00000, 0},
               {"ultra96", TR_AXI_HLS, 0xA0000000, 0},
               {"zcu104", TR_AXI_HLS, 0xA0000000, 0},
               {"de10nano", TR_AXI_VCR, 0xFF220000, 0x80000000}};

static void a_target_gives_the_map(void **state) {
    const struct target_row *row = *state;
    tr_axi_design design;
    put_file("vta_config.json", format("{\"TARGET\": \"%s\", \"LOG_BATCH\": 1}", row->name));
    assert_ok(tr_axi_design_read("vta_config.json", &design, &err));
    assert_string_equal(design.name, row->name);
    require(design.map == row->map && design.address == row->address && design.hw.log_batch == 1);
    assert_int_equal(design.bus_offset, row->bus_offset);
}

int main(void) {
    ADD(tunes_through_uio_and_u_dma_buf);
    ADD_ROWS(runs_through_dev_mem, allocators);
    ADD(the_manuals_commands_work);
    ADD(says_what_is_missing);
    ADD_ROWS(a_target_gives_the_map, targets);
    return run_added_tests();
}
