// Matrices of doubles in and out of UB. The checker watches every test, and padding is left unwritten.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <vector>

#include "kernel_operator.h"
#include "support/rig.h"
#include "tiling/tiling_api.h"

namespace ascrig::test {

using Values = std::vector<double>;

inline constexpr SoftMaxTiling kNoTiling{};
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Rows of three, in which floats hold every square: zeros, tiny, huge, each value that is not finite, and a plain row.
inline constexpr uint32_t kEdgeRows = 7;
inline const Values kEdges = {0, -0.0, 0, 0x1p-60,    -0x1p-61, 0, 0x1p60, -0x1p59, 0x1p58, 1, kInfinity,
                              2, 1,    2, -kInfinity, kNan,     1, 2,      -1,      0.5,    3};

template <class T>
constexpr uint32_t padded(uint32_t count) {
    constexpr uint32_t kBlock = kBlockBytes / sizeof(T);
    return (count + kBlock - 1) / kBlock * kBlock;
}

template <class T>
inline constexpr double kTolerance = sizeof(T) == 4            ? 2e-5
                                     : std::is_same_v<T, half> ? 2e-3
                                                               : 1e-2;

inline Values tabulate(size_t count, const std::function<double(size_t)>& value) {
    Values values(count);
    for (size_t index = 0; index < count; ++index) values[index] = value(index);
    return values;
}

inline double sum_over(size_t count, const std::function<double(size_t)>& term) {
    double sum = 0;
    for (size_t index = 0; index < count; ++index) sum += term(index);
    return sum;
}

// Hands out UB from its start.
class Ub {
public:
    template <class T>
    AscendC::LocalTensor<T> make(uint32_t count) {
        const AscendC::LocalTensor<T> tensor(AscendC::TPosition::VECCALC, next_, count);
        next_ += padded<uint8_t>(count * sizeof(T));
        return tensor;
    }

    AscendC::LocalTensor<uint8_t> scratch(uint32_t bytes = 16384) { return make<uint8_t>(bytes); }

    // Rows of `columns` values, `stride` apart; by default one row.
    template <class T>
    AscendC::LocalTensor<T> put(const Values& values, uint32_t columns = 0, uint32_t stride = 0) {
        if (columns == 0) columns = stride = values.size();
        const AscendC::LocalTensor<T> tensor = make<T>(values.size() / columns * stride);
        T* const elements = reinterpret_cast<T*>(tensor.GetPhyAddr());
        for (size_t index = 0; index < values.size(); ++index) {
            elements[index / columns * stride + index % columns] = static_cast<T>(values[index]);
        }
        return tensor;
    }

    // Values that T holds exactly.
    template <class T>
    Values random(size_t count, double least, double most) {
        std::uniform_real_distribution<double> values(least, most);
        return tabulate(count, [&](size_t) { return static_cast<double>(static_cast<T>(values(engine_))); });
    }

private:
    uint32_t next_ = 0;
    std::mt19937_64 engine_{11};
};

// Through the scalar pipe, so that an unwritten result is a finding.
template <class T>
Values take(const AscendC::LocalTensor<T>& tensor, uint32_t rows, uint32_t columns, uint32_t stride) {
    return tabulate(rows * columns, [&](size_t index) {
        return static_cast<double>(tensor.GetValue(index / columns * stride + index % columns));
    });
}
template <class T>
Values take(const AscendC::LocalTensor<T>& tensor, uint32_t count) {
    return take(tensor, 1, count, count);
}

// The tolerance is relative, and absolute below 1.
inline testing::AssertionResult are_near(const Values& actual, const Values& expected, double tolerance = 0) {
    if (actual.size() != expected.size()) return testing::AssertionFailure() << "the lengths differ";
    for (size_t index = 0; index < actual.size(); ++index) {
        const double wanted = expected[index];
        const bool is_near =
            std::isfinite(wanted) && std::abs(actual[index] - wanted) <= tolerance * std::max(1.0, std::abs(wanted));
        if (is_near || actual[index] == wanted || (std::isnan(wanted) && std::isnan(actual[index]))) continue;
        return testing::AssertionFailure() << "element " << index << " is " << actual[index] << ", not " << wanted;
    }
    return testing::AssertionSuccess();
}

using Kernel = std::function<void(Ub&)>;

inline Outcome run_on(const chip::Chip& chip, const Kernel& kernel) {
    return Rig(chip, {.observe = true}).run([&] {
        Ub ub;
        kernel(ub);
    });
}

inline void run_on_950(const Kernel& kernel) { EXPECT_EQ(run_on(ascend_950(), kernel).text(), ""); }
inline void run_on_910b(const Kernel& kernel) { EXPECT_EQ(run_on(ascend_910b(), kernel).text(), ""); }
inline void run_on_both(const Kernel& kernel) {
    run_on_910b(kernel);
    run_on_950(kernel);
}

}  // namespace ascrig::test
