// Gives a Verilated bench the C interface of bench_pins.h. It is compiled with each board.
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

#include "Vbench.h"
#include "verilated.h"

#include "bench_pins.h"

// $fatal prints its message and then stops without it.
static thread_local std::string last_error;

// Standard output belongs to the command that is being run.
int tr_bench_print(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    const int length = std::vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *error = std::strstr(text, "%Error: ");
    if (!error) error = std::strstr(text, "%Fatal: ");
    if (error)
        last_error.assign(error + 8, std::strcspn(error + 8, "\n"));
    else
        std::fputs(text, stderr);
    return length;
}

// Verilator's own handlers would end the whole process.
void vl_fatal(const char *file, int line, const char *, const char *message) {
    if (!last_error.empty()) throw std::runtime_error(last_error);
    throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + message);
}

void vl_finish(const char *file, int line, const char *hierarchy) {
    vl_fatal(file, line, hierarchy, "$finish");
}

// As in shim.cpp: eval() without its bookkeeping for threads.
__attribute__((weak)) void Vbench___024root___eval(Vbench___024root *root);

namespace {

struct Bench {
    explicit Bench(uint64_t seed) {
        context.randReset(2);
        context.randSeed(static_cast<int>(seed % INT32_MAX) + 1); // 0 would mean "any".
        context.threads(1);
        pins = std::make_unique<Vbench>(&context);
        pins->clk_i = 0;
#ifdef TR_FIFO_PINS
        pins->fifo_clk_i = 0;
        pins->fifo_rxf_ni = pins->fifo_txe_ni = 1;
#else
        pins->uart_rx_i = 1;
#endif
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
    }

    VerilatedContext context;
    std::unique_ptr<Vbench> pins;
    std::string stopped;
    bool started = false;
};

template <typename Work> const char *attempt(void *handle, Work work) {
    Bench &bench = *static_cast<Bench *>(handle);
    try {
        if (!bench.started) {
            Verilated::threadContextp(&bench.context);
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

extern "C" __attribute__((visibility("default"))) const tr_bench_functions tr_bench;
const tr_bench_functions tr_bench = {open_bench, run, fifo_rise, fifo_fall, close_bench};
