// Runs a lambda as a kernel under the timing model.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "check/checker.h"
#include "machine/machine.h"
#include "support/kernels.h"
#include "timing/timer.h"

namespace ascrig::test {

struct Timed {
    explicit Timed(const chip::Chip& its_chip = chip::ascend_910b()) : chip(its_chip), settings{chip::rates_of(chip)} {}

    // The kernel gets `gm_bytes` of GM, which hold zeros.
    report::Report report_of(uint32_t blocks, const std::function<void(uint8_t*)>& kernel) const {
        machine::Settings own{.threads = threads, .check = false};
        if (checks) own.observers.push_back(check::make_checker());
        own.observers.push_back(timing::make_timer(chip, settings));
        machine::Machine machine(chip, own);
        auto* gm = static_cast<uint8_t*>(machine.allocate(0, gm_bytes));
        machine.fill(gm, 0, std::min<uint64_t>(gm_bytes, 4096));
        const auto stream = machine.create_stream(0);
        machine::LaunchRequest request{bind_kernel([&] { kernel(gm); }), blocks};
        request.fallback.kind = kind;
        machine.launch(*stream, request);
        machine.synchronize(*stream);
        return machine.report();
    }

    report::KernelProfile run(uint32_t blocks, const std::function<void(uint8_t*)>& kernel) const {
        const report::Profile profile = report_of(blocks, kernel).profile.value_or(report::Profile());
        EXPECT_EQ(profile.kernels.size(), 1);
        return profile.kernels.empty() ? report::KernelProfile{.cores = {{}}} : profile.kernels[0];
    }

    const chip::Chip& chip;
    timing::Settings settings;
    KernelKind kind = KernelKind::vector;
    uint64_t gm_bytes = 1 << 20;
    unsigned threads = 1;
    bool checks = false;
};

inline double busy_us(const report::KernelProfile& profile, Pipe pipe) {
    return profile.cores[0].busy_us[static_cast<unsigned>(pipe)];
}

}  // namespace ascrig::test
