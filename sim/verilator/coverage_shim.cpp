// Reaches a model's coverage counts. It is compiled only with a model that has them.
#include <exception>

#include "verilated.h"
#include "verilated_cov.h"

// Writes the counts of the model that had this thread's last clock edge, or with a null path sets
// them to 0. A failure leaves the file without counts.
extern "C" __attribute__((visibility("default"))) void (*const tr_coverage_writer)(const char *);
void (*const tr_coverage_writer)(const char *) = [](const char *path) {
    try {
        VerilatedCovContext *counts = Verilated::threadContextp()->coveragep();
        if (path)
            counts->write(path);
        else
            counts->zero();
    } catch (const std::exception &) {
    }
};
