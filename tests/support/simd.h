// Repeats a test on each SIMD target that the processor has, up to the one that ASCRIG_SIMD names.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "exec/simd_target.h"
#include "registers/simd.h"

namespace ascrig::test {

// Computes on one target while it lives.
class SimdChoice {
public:
    explicit SimdChoice(std::string_view target) { use(target); }
    ~SimdChoice() { use(exec::simd_targets().front()); }
    SimdChoice(const SimdChoice&) = delete;
    SimdChoice& operator=(const SimdChoice&) = delete;

private:
    static void use(std::string_view target) {
        exec::use_simd_target(target);
        reg::choose_kernels();
    }
};

template <class Body>
void on_each_simd_target(const Body& body) {
    for (const std::string_view target : exec::simd_targets()) {
        SCOPED_TRACE(target);
        const SimdChoice choice(target);
        body();
    }
}

// To be instantiated with the values in exec::simd_targets().
class SimdTest : public testing::TestWithParam<std::string_view> {
public:
    static std::string name(const testing::TestParamInfo<std::string_view>& info) { return std::string(info.param); }

private:
    const SimdChoice choice_{GetParam()};
};

}  // namespace ascrig::test
