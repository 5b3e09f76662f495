// Gives a Verilated bench the C interface of bench_pins.h. It is compiled with each board.
#include <exception>
#include <memory>
#include <string>

#include "Vbench.h"
#include "verilated.h"

#include "bench_pins.h"

// As in shim.cpp: eval() without its bookkeeping for threads.
__attribute__((weak)) void Vbench___024root___eval(Vbench___024root *root);

namespace {

// Assertions stay off for the cycles in which tr_reset turns the initial noise into a known state.
constexpr uint64_t reset_cycles = 4;

// The probes find their bench through the thread's context.
struct Context : VerilatedContext {
    const tr_bench_sink *sink = nullptr; // Null during the first cycles too, whose state is noise.
    tr_port_pins port = {};
    bool has_port = false;
};

struct Bench {
    explicit Bench(uint64_t seed) {
        context.randReset(2);
        context.randSeed(static_cast<int>(seed % INT32_MAX) + 1); // 0 would mean "any".
        context.threads(1);
        context.assertOn(false);
        pins = std::make_unique<Vbench>(&context);
        pins->clk_i = 0;
#ifdef TR_FIFO_PINS
        pins->fifo_clk_i = 0;
        pins->fifo_rxf_ni = pins->fifo_txe_ni = 1;
#else
        pins->uart_rx_i = 1;
#endif
    }

    // Verilator removes the model's scopes from the thread's context, which may be another model's.
    ~Bench() {
        Verilated::threadContextp(&context);
    }

    void settle() {
        if (Vbench___024root___eval)
            Vbench___024root___eval(pins->rootp);
        else
            pins->eval();
    }

    void cycle() {
        pins->clk_i = 1;
        settle();
        pins->clk_i = 0;
        settle();
        if (context.has_port) {
            context.has_port = false;
            context.sink->cycle(context.sink->context, cycles, &context.port);
        }
        if (++cycles != reset_cycles) return;
        context.assertOn(true);
        context.sink = sink;
    }

    Context context;
    const tr_bench_sink *sink = nullptr;
    std::unique_ptr<Vbench> pins;
    std::string stopped;
    uint64_t cycles = 0;
    bool started = false;
};

template <typename Work> const char *attempt(void *handle, Work work) {
    Bench &bench = *static_cast<Bench *>(handle);
    try {
        Verilated::threadContextp(&bench.context);
        if (!bench.started) {
            bench.pins->eval();
            bench.started = true;
        }
        work(bench, *bench.pins);
        return nullptr;
    } catch (const std::exception &stop) {
        bench.stopped = stop.what();
        return bench.stopped.c_str();
    }
}

void *open_bench(uint64_t seed) {
    try {
        return new Bench(seed);
    } catch (const std::exception &) {
        return nullptr;
    }
}

void close_bench(void *bench) {
    delete static_cast<Bench *>(bench);
}

uint64_t cycles(const void *bench) {
    return static_cast<const Bench *>(bench)->cycles;
}

#ifdef TR_PROBES
void observe(void *bench, const tr_bench_sink *sink) {
    static_cast<Bench *>(bench)->sink = sink;
}

Context &current() {
    return *static_cast<Context *>(Verilated::threadContextp());
}
#else
constexpr decltype(tr_bench_functions::observe) observe = nullptr;
#endif

#ifdef TR_FIFO_PINS

const char *run(void *handle, uint8_t *, size_t count) {
    return attempt(handle, [=](Bench &bench, Vbench &) {
        for (size_t i = 0; i < count; i++)
            bench.cycle();
    });
}

const char *fifo_rise(void *handle, tr_fifo_outputs *out) {
    return attempt(handle, [=](Bench &bench, Vbench &pins) {
        pins.fifo_clk_i = 1;
        bench.settle();
        *out = {pins.fifo_oe_no, pins.fifo_rd_no, pins.fifo_wr_no, pins.fifo_siwu_no,
                pins.fifo_data_o};
    });
}

const char *fifo_fall(void *handle, const tr_fifo_inputs *in) {
    return attempt(handle, [=](Bench &bench, Vbench &pins) {
        pins.fifo_clk_i = 0;
        pins.fifo_rxf_ni = in->rxf_n;
        pins.fifo_txe_ni = in->txe_n;
        pins.fifo_data_i = in->data;
        bench.settle();
    });
}

#else

const char *run(void *handle, uint8_t *line, size_t count) {
    return attempt(handle, [=](Bench &bench, Vbench &pins) {
        for (size_t i = 0; i < count; i++) {
            pins.uart_rx_i = line[i];
            bench.cycle();
            line[i] = pins.uart_tx_o;
        }
    });
}

constexpr decltype(tr_bench_functions::fifo_rise) fifo_rise = nullptr;
constexpr decltype(tr_bench_functions::fifo_fall) fifo_fall = nullptr;

#endif

} // namespace

// Verilator declares these only if the bench has a core, so their types are spelt out.
#ifdef TR_PROBES
extern "C" {

uint8_t tr_probe_launch() {
    const tr_bench_sink *sink = current().sink;
    if (sink) sink->core->launch(sink->core->context);
    return sink != nullptr;
}

void tr_probe_stage(int stage, int activity, int events, const uint32_t *head) {
    if (const tr_bench_sink *sink = current().sink)
        sink->core->stage(sink->core->context, stage, activity, events, head);
}

void tr_probe_write(int, int, int, int, int, int, const uint32_t *, const uint32_t *) {}

void tr_probe_result(int) {}

void tr_probe_port(uint8_t core_is_busy, uint8_t arvalid, uint8_t arready, uint8_t rvalid,
                   uint8_t rready, uint8_t rlast, uint8_t awvalid, uint8_t awready, uint8_t bvalid,
                   int arid, int rid, int araddr, int awaddr) {
    Context &context = current();
    context.has_port = context.sink != nullptr;
    context.port = {core_is_busy,  arvalid,          arready,         rvalid, rready,
                    rlast,         awvalid,          awready,         bvalid, uint32_t(arid),
                    uint32_t(rid), uint32_t(araddr), uint32_t(awaddr)};
}

} // extern "C"
#endif

extern "C" __attribute__((visibility("default"))) const tr_bench_functions tr_bench;
const tr_bench_functions tr_bench = {open_bench,  run,    fifo_rise, fifo_fall,
                                     close_bench, cycles, observe};
