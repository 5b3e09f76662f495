// Gives a Verilated tr_core the C interface of pins.h. It is compiled with each model.
#include <algorithm>
#include <cstring>
#include <exception>
#include <memory>
#include <stdexcept>
#include <string>

#include "Vtr_core.h"
#include "verilated.h"
#if VM_TRACE
#include "verilated_fst_c.h"
#endif
#ifdef TR_PROBES
#include "Vtr_core__Dpi.h"
#endif

#include "pins.h"

// What eval() does after its first call, without the bookkeeping for threads that takes a tenth of
// the time. Weak, in case a later Verilator renames it.
__attribute__((weak)) void Vtr_core___024root___eval(Vtr_core___024root *root);

namespace {

// The probes find their model's sink through the thread's context.
struct Context : VerilatedContext {
    const tr_probe_sink *sink = nullptr;
};

class Model {
  public:
    Model(uint64_t seed, const char *wave) {
        context_.randReset(2);
        context_.randSeed(static_cast<int>(seed % INT32_MAX) + 1); // 0 would mean "any".
        context_.assertOn(false);
        context_.traceEverOn(wave != nullptr);
#if VERILATOR_VERSION_INTEGER >= 5000000
        context_.threads(1);
#endif
        core_ = std::make_unique<Vtr_core>(&context_);
        core_->s_bready_i = 1;
        core_->s_rready_i = 1;
#if VM_TRACE
        core_->trace(&wave_, 99);
        wave_.open(wave);
        if (!wave_.isOpen()) throw std::runtime_error("cannot write the waveform");
#endif
    }

    // Verilator removes the model's scopes from the thread's context, which may be another model's.
    ~Model() {
        Verilated::threadContextp(&context_);
    }

    const char *tick(const tr_core_inputs &in, tr_core_outputs &out) {
        try {
            Verilated::threadContextp(&context_); // A failed assertion reports to this one.
            // The state is noise until a reset has ended, and would fail assertions.
            if (context_.assertOn() != bool(in.rst_n)) context_.assertOn(in.rst_n);
            drive(in);
            settle(0);
            sample(out);
            settle(1);
            return nullptr;
        } catch (const std::exception &stop) {
            stopped_ = stop.what();
            return stopped_.c_str();
        }
    }

    void limit_wave(uint64_t first, uint64_t last) {
        last = std::min(last, UINT64_MAX / kPeriod - 2);
        window_ = {true, 0, std::min(first, last) * kPeriod, (last + 1) * kPeriod};
    }

    void observe(const tr_probe_sink *sink) {
        context_.sink = sink;
    }

  private:
    static constexpr uint64_t kPeriod = 10;

    // In a window, the time is 0 at the rising edge before the launch.
    struct Window {
        bool is_set;
        uint64_t launches, begin, end;
    };

#if VM_TRACE
    void dump() {
        const Vtr_core &core = *core_;
        const bool launches = !core.clk_i && core.rst_ni && core.s_awvalid_i && core.s_awready_o &&
                              core.s_awaddr_i == 0 && (core.s_wdata_i & 1);
        if (window_.is_set && launches && ++window_.launches == 1) context_.time(kPeriod / 2);
        const uint64_t now = context_.time();
        if (!window_.is_set ||
            (window_.launches == 1 && now >= window_.begin && now <= window_.end))
            wave_.dump(now);
        context_.timeInc(kPeriod / 2);
    }
#endif

    void settle(uint8_t clock) {
        core_->clk_i = clock;
#if VM_TRACE
        core_->eval();
        dump();
#else
        if (started_ && Vtr_core___024root___eval)
            Vtr_core___024root___eval(core_->rootp);
        else
            core_->eval();
        started_ = true;
#endif
    }

    void drive(const tr_core_inputs &in) {
        Vtr_core &core = *core_;
        core.rst_ni = in.rst_n;
        core.s_awvalid_i = in.s_awvalid;
        core.s_awaddr_i = in.s_awaddr;
        core.s_wvalid_i = in.s_wvalid;
        core.s_wdata_i = in.s_wdata;
        core.s_arvalid_i = in.s_arvalid;
        core.s_araddr_i = in.s_araddr;
        core.m_arready_i = in.arready;
        core.m_rvalid_i = in.rvalid;
        core.m_rid_i = in.rid;
        core.m_rresp_i = in.rresp;
        core.m_rlast_i = in.rlast;
        core.m_awready_i = in.awready;
        core.m_wready_i = in.wready;
        core.m_bvalid_i = in.bvalid;
        core.m_bresp_i = in.bresp;
        std::memcpy(static_cast<void *>(&core.m_rdata_i), in.rdata, sizeof core.m_rdata_i);
    }

    void sample(tr_core_outputs &out) const {
        const Vtr_core &core = *core_;
        out.s_awready = core.s_awready_o;
        out.s_wready = core.s_wready_o;
        out.s_bvalid = core.s_bvalid_o;
        out.s_arready = core.s_arready_o;
        out.s_rvalid = core.s_rvalid_o;
        out.s_rdata = core.s_rdata_o;
        out.arvalid = core.m_arvalid_o;
        out.ar = {core.m_araddr_o, core.m_arlen_o, core.m_arsize_o, core.m_arburst_o,
                  core.m_arid_o};
        out.rready = core.m_rready_o;
        out.awvalid = core.m_awvalid_o;
        out.aw = {core.m_awaddr_o, core.m_awlen_o, core.m_awsize_o, core.m_awburst_o, 0};
        out.wvalid = core.m_wvalid_o;
        std::memcpy(out.w.data, &core.m_wdata_o, sizeof core.m_wdata_o);
        out.w.strobes = core.m_wstrb_o;
        out.w.last = core.m_wlast_o;
        out.bready = core.m_bready_o;
    }

    Context context_;
    Window window_ = {};
    std::unique_ptr<Vtr_core> core_;
#if VM_TRACE
    VerilatedFstC wave_;
#endif
    std::string stopped_;
    bool started_ = false;
};

void *open_model(uint64_t seed, const char *wave) {
    try {
        return new Model(seed, wave);
    } catch (const std::exception &) {
        return nullptr;
    }
}

const char *tick_model(void *model, const tr_core_inputs *in, tr_core_outputs *out) {
    return static_cast<Model *>(model)->tick(*in, *out);
}

void close_model(void *model) {
    delete static_cast<Model *>(model);
}

void limit_wave(void *model, uint64_t first, uint64_t last) {
    static_cast<Model *>(model)->limit_wave(first, last);
}

#ifdef TR_PROBES
void observe(void *model, const tr_probe_sink *sink) {
    static_cast<Model *>(model)->observe(sink);
}

const tr_probe_sink *current_sink() {
    return static_cast<const Context *>(Verilated::threadContextp())->sink;
}
#else
constexpr auto observe = nullptr;
#endif

} // namespace

#ifdef TR_PROBES
svBit tr_probe_launch() {
    const tr_probe_sink *sink = current_sink();
    if (sink) sink->launch(sink->context);
    return sink != nullptr;
}

void tr_probe_stage(int stage, int activity, int events, const svBitVecVal *head) {
    if (const tr_probe_sink *sink = current_sink())
        sink->stage(sink->context, stage, activity, events, head);
}

void tr_probe_write(int target, int writer, int index, int parts, int part_bytes, int data_bytes,
                    const svBitVecVal *enables, const svBitVecVal *data) {
    const tr_ram_write write = {
        uint32_t(target),     uint32_t(writer),     uint32_t(index), uint32_t(parts),
        uint32_t(part_bytes), uint32_t(data_bytes), enables,         data};
    if (const tr_probe_sink *sink = current_sink()) sink->write(sink->context, &write);
}

void tr_probe_result(int event) {
    if (const tr_probe_sink *sink = current_sink()) sink->result(sink->context, event);
}
#endif

extern "C" __attribute__((visibility("default"))) const tr_model_functions tr_model;
const tr_model_functions tr_model = {open_model, tick_model, close_model, limit_wave, observe};
