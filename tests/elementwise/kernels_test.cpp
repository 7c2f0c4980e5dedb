// Every operation and type against the scalar reference, on every SIMD target, over counts, masks and strides.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "ascrig/api/elementwise.h"
#include "elementwise/reference.h"
#include "isa/operations.h"
#include "machine/core.h"
#include "support/rig.h"
#include "support/simd.h"

namespace ascrig::test {
namespace {

using api::LaneSpec;
using enum ElementType;
using machine::ConversionRegisters;

constexpr size_t kRegionBytes = 6144;
constexpr isa::TypeSet kMaskable = isa::kInt16s | isa::kInt32s | isa::kF16 | isa::kBF16 | isa::kF32;

// A tensor in UB, and where its lanes lie.
struct Region {
    Region(unsigned slot, ElementType element_type, size_t bytes = kRegionBytes)
        : tensor(api::place_tensor(Memory::ub, 0, slot * kRegionBytes, bytes)), type(element_type) {}

    size_t size() const { return bits_of(type) / 8; }
    api::VectorArg arg() const { return {&tensor, type, block_stride, repeat_stride}; }

    size_t offset(uint64_t lane, uint64_t per_repeat) const {
        const uint64_t byte = lane % per_repeat * size();
        if (!strided) return lane * size();
        return (lane / per_repeat * repeat_stride + byte / 32 * block_stride) * 32 + byte % 32;
    }
    uint64_t read(const std::byte* bytes, size_t at) const {
        uint64_t bits = 0;
        std::memcpy(&bits, bytes + at, size());
        return bits;
    }
    void write(size_t at, uint64_t bits) const { std::memcpy(tensor.address + at, &bits, size()); }

    TensorRef tensor;
    ElementType type;
    bool strided = false;
    uint32_t block_stride = 1;
    uint32_t repeat_stride = 8;
};

enum class Shape { specials, count, leading, bits, counter };

// One call's lanes and data. Shape::specials pairs every special value with every other.
struct Trial {
    Trial(Shape shape, ElementType source, ElementType destination, std::mt19937_64& random)
        : dst(0, destination), src0(1, source), src1(2, source) {
        per_repeat = 2048 / std::max(bits_of(source), bits_of(destination));
        choose_lanes(shape, random);
        const std::vector<uint64_t> specials = special_values(source);
        const std::vector<uint64_t> old_specials = special_values(destination);
        std::memset(dst.tensor.address, 0xa5, kRegionBytes);
        for (uint64_t lane = 0; lane < count; ++lane) {
            const bool special = shape == Shape::specials;
            const auto pick = [&](const Region& region, const std::vector<uint64_t>& values, uint64_t index) {
                region.write(region.offset(lane, per_repeat),
                             special ? values[index % values.size()] : random_value(region.type, random));
            };
            pick(src0, specials, lane);
            pick(src1, specials, lane / specials.size());
            pick(dst, old_specials, random());
        }
        before.assign(dst.tensor.address, dst.tensor.address + kRegionBytes);
    }

    void choose_lanes(Shape shape, std::mt19937_64& random) {
        if (shape == Shape::specials || shape == Shape::count) {
            count = shape == Shape::specials ? 256 : random() % 200;
            lanes = LaneSpec::first(static_cast<int64_t>(count));
            return;
        }
        const int repeats = 1 + static_cast<int>(random() % 3);
        count = repeats * per_repeat;
        for (Region* region : {&dst, &src0, &src1}) {
            region->strided = true;
            region->block_stride = region == &dst ? 1 + random() % 2 : random() % 3;
            region->repeat_stride = region == &dst ? 8 * region->block_stride + random() % 2 : random() % 3 * 8;
        }
        if (shape == Shape::bits) {
            mask[0] = random();
            mask[1] = random() % 2 == 0 ? random() : 0;
            lanes = LaneSpec::masked(mask, repeats);
        } else if (shape == Shape::leading) {
            leading = random() % 2 == 0 ? per_repeat >> random() % 3 : 1 + random() % per_repeat;
            lanes = LaneSpec::masked(leading, repeats);
        } else {
            count -= random() % per_repeat;
            lanes = LaneSpec::masked(count, 1);
        }
        api::set_mask_counts(shape == Shape::counter);
    }

    bool is_active(uint64_t lane) const {
        const uint64_t index = lane % per_repeat;
        return lane < count && index < leading && (index >= 128 || (mask[index / 64] >> index % 64 & 1) != 0);
    }
    uint64_t value(const Region& region, uint64_t lane) const {
        return region.read(region.tensor.address, region.offset(lane, per_repeat));
    }

    // Empty if each active lane is as `expected(lane, old value)` says, and no other byte has changed.
    std::string faults(const std::function<uint64_t(uint64_t, uint64_t)>& expected,
                       const std::function<bool(uint64_t, uint64_t)>& accepts) {
        for (uint64_t lane = 0; lane < count; ++lane) {
            if (!is_active(lane)) continue;
            const size_t at = dst.offset(lane, per_repeat);
            const uint64_t wanted = expected(lane, dst.read(before.data(), at));
            if (!accepts(value(dst, lane), wanted)) {
                return fmt::format("lane {} of {:#x} and {:#x} is {:#x}, not {:#x}", lane, value(src0, lane),
                                   value(src1, lane), value(dst, lane), wanted);
            }
            std::memcpy(before.data() + at, dst.tensor.address + at, dst.size());
        }
        return std::memcmp(before.data(), dst.tensor.address, kRegionBytes) == 0 ? "" : "an inactive lane was written";
    }

    Region dst;
    Region src0;
    Region src1;
    LaneSpec lanes{};
    uint64_t per_repeat;
    uint64_t count = 0;
    uint64_t leading = UINT64_MAX;
    uint64_t mask[2] = {UINT64_MAX, UINT64_MAX};
    std::vector<std::byte> before;
};

enum class Sources { one, two, scalar, shift };

Sources sources_of(Op op) {
    if (op == Op::shift_left_scalar || op == Op::shift_right_scalar) return Sources::shift;
    if (op >= Op::abs && op <= Op::bit_not) return Sources::one;
    const bool scalar = (op >= Op::add_scalar && op <= Op::leaky_relu) || op == Op::bit_and_scalar ||
                        op == Op::bit_or_scalar || op == Op::axpy;
    return scalar ? Sources::scalar : Sources::two;
}

class Kernels : public SimdTest {
protected:
    // Calls check(type, shape) for all that the chip has of the operation, complex numbers aside.
    static void for_each_form(Op op, const std::function<void(ElementType, Shape)>& check) {
        const isa::TypeSet types = isa::describe(op).types[machine::current_core().architecture().index];
        for (unsigned index = 0; index < static_cast<unsigned>(complex32); ++index) {
            const auto type = static_cast<ElementType>(index);
            if (!types.contains(type)) continue;
            for (const Shape shape : {Shape::specials, Shape::count, Shape::leading, Shape::bits, Shape::counter}) {
                if (shape <= Shape::count || kMaskable.contains(type)) check(type, shape);
                api::set_mask_counts(false);
            }
        }
    }

    void check(const Reference& reference, Shape shape) {
        Trial trial(shape, reference.source, reference.destination, random_);
        const Op op = reference.op;
        const Sources sources = sources_of(op);
        const bool flexible = machine::current_core().architecture().has_register_api && sources == Sources::scalar &&
                              op != Op::axpy && op != Op::leaky_relu;
        const std::vector<uint64_t> specials = special_values(reference.source);
        api::ScalarArg scalar{specials[random_() % specials.size()], nullptr, flexible && random_() % 2 == 0};
        if (shape != Shape::specials) scalar.bits = trial.value(trial.src1, 0);
        if (shape != Shape::specials && flexible && random_() % 2 == 0) scalar.element = &trial.src1.tensor;
        const api::VectorArg dst = trial.dst.arg();
        const api::VectorArg src = trial.src0.arg();
        switch (sources) {
            case Sources::one: api::apply_unary(op, trial.lanes, dst, src); break;
            case Sources::two: api::apply_binary(op, trial.lanes, dst, src, trial.src1.arg()); break;
            case Sources::scalar: api::apply_binary(op, trial.lanes, dst, src, scalar); break;
            case Sources::shift:
                scalar.bits %= bits_of(reference.source) + 2;
                api::shift(op, trial.lanes, dst, src, static_cast<int64_t>(scalar.bits), false);
        }
        const auto expected = [&](uint64_t lane, uint64_t old) {
            const uint64_t a = trial.value(trial.src0, lane);
            const uint64_t b = sources == Sources::two ? trial.value(trial.src1, lane) : scalar.bits;
            return scalar.first ? reference.result(b, a, old) : reference.result(a, b, old);
        };
        EXPECT_EQ(trial.faults(expected, std::bind_front(&Reference::accepts, reference)), "")
            << isa::describe(op).api_name << " of " << name_of(reference.source) << ", shape " << int(shape);
    }

    void check_arithmetic(const chip::Chip& chip, bool saturates) {
        const Outcome outcome = Rig(chip, {.check = false}).run([&] {
            const bool flushes = &chip == &ascend_950();
            uint64_t& control = machine::current_core().registers.conversion.control;
            if (saturates) control &= ~ConversionRegisters::kFloatsOverflow;
            if (saturates && flushes) control |= ConversionRegisters::kIntegerArithmeticSaturates;
            for (auto index = static_cast<unsigned>(Op::add); index <= static_cast<unsigned>(Op::exp_sub); ++index) {
                const auto op = static_cast<Op>(index);
                if (op == Op::mul_wide) continue;
                for_each_form(op, [&](ElementType type, Shape shape) {
                    if (saturates && shape > Shape::count) return;
                    check({op, type, type, saturates, flushes}, shape);
                    if (type == float16 && (op == Op::axpy || op == Op::mul_add_dst || op == Op::exp_sub)) {
                        check({op, float16, float32, saturates, flushes}, shape);
                    }
                    if (type == float32 && op == Op::exp_sub) check({op, float32, float16, saturates, flushes}, shape);
                });
            }
        });
        EXPECT_EQ(outcome.text(), "");
    }

    std::mt19937_64 random_{std::hash<std::string_view>{}(GetParam())};
};

TEST_P(Kernels, ArithmeticOnThe910B) { check_arithmetic(ascend_910b(), false); }
TEST_P(Kernels, ArithmeticOnThe950) { check_arithmetic(ascend_950(), false); }
TEST_P(Kernels, SaturatingArithmeticOnThe910B) { check_arithmetic(ascend_910b(), true); }
TEST_P(Kernels, SaturatingArithmeticOnThe950) { check_arithmetic(ascend_950(), true); }

// Multiplying by 1.5 and by 2^-3 meets ties, overflow and every subnormal result.
TEST_P(Kernels, EverySixteenBitFloatIsRoundedCorrectly) {
    const Outcome outcome = Rig(ascend_950()).run([] {
        for (const ElementType type : {float16, bfloat16}) {
            const Region values(0, type, 2 << 16);
            for (const long double factor : {1.5L, 0.125L}) {
                const Reference reference{Op::mul, type, type};
                const uint64_t scalar = bits_for(type, factor);
                for (uint64_t bits = 0; bits <= UINT16_MAX; ++bits) values.write(2 * bits, bits);
                api::apply_binary(Op::mul_scalar, LaneSpec::first(UINT16_MAX + 1), values.arg(), values.arg(),
                                  api::ScalarArg{scalar, nullptr, false});
                int wrong = 0;
                for (uint64_t bits = 0; bits <= UINT16_MAX; ++bits) {
                    const uint64_t expected = bits_for(type, value_of(type, bits) * factor);
                    wrong += reference.accepts(values.read(values.tensor.address, 2 * bits), expected) ? 0 : 1;
                }
                EXPECT_EQ(wrong, 0) << name_of(type) << " times " << factor;
            }
        }
    });
    EXPECT_EQ(outcome.text(), "");
}

bool bit_at(const std::byte* bytes, uint64_t index) {
    return (std::to_integer<int>(bytes[index / 8]) >> index % 8 & 1) != 0;
}

TEST_P(Kernels, Comparisons) {
    const Outcome outcome = Rig(ascend_950(), {.check = false}).run([&] {
        for_each_form(Op::compare, [&](ElementType type, Shape shape) {
            for (int mode = 0; mode <= static_cast<int>(api::Comparison::not_equal); ++mode) {
                Trial trial(shape, type, type, random_);
                const api::VectorArg dst{&trial.dst.tensor, uint8};
                api::compare(trial.lanes, &dst, trial.src0.arg(), trial.src1.arg(), static_cast<api::Comparison>(mode));
                const uint64_t bytes = (trial.count + 7) / 8;
                int wrong = 0;
                for (uint64_t lane = 0; lane < 8 * bytes; ++lane) {
                    const long double a = value_of(type, trial.value(trial.src0, lane));
                    const long double b = value_of(type, trial.value(trial.src1, lane));
                    const bool holds[] = {a < b, b < a, a == b, a <= b, a >= b, a != b};
                    wrong += bit_at(trial.dst.tensor.address, lane) == (trial.is_active(lane) && holds[mode]) ? 0 : 1;
                }
                EXPECT_EQ(wrong, 0) << name_of(type) << ", mode " << mode << ", shape " << int(shape);
                EXPECT_EQ(std::memcmp(trial.dst.tensor.address + bytes, &trial.before[bytes], kRegionBytes - bytes), 0);
            }
        });
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST_P(Kernels, Selections) {
    const Outcome outcome = Rig(ascend_950()).run([&] {
        const Region bits(3, uint64);
        const api::VectorArg selector = bits.arg();
        for_each_form(Op::select, [&](ElementType type, Shape shape) {
            using enum api::SelectMode;
            for (const api::SelectMode mode : {same_bits_each_repeat, tensor_and_scalar, two_tensors}) {
                Trial trial(shape, type, type, random_);
                for (size_t at = 0; at < 64; at += 8) bits.write(at, random_());
                const api::ScalarArg scalar{trial.value(trial.src1, 0), nullptr, false};
                if (mode == tensor_and_scalar) {
                    api::select_scalar(trial.lanes, trial.dst.arg(), selector, trial.src0.arg(), &scalar, mode);
                } else {
                    api::select_tensors(trial.lanes, trial.dst.arg(), &selector, trial.src0.arg(), trial.src1.arg(),
                                        mode);
                }
                const auto expected = [&](uint64_t lane, uint64_t /*old*/) {
                    if (bit_at(bits.tensor.address, mode == same_bits_each_repeat ? lane % trial.per_repeat : lane)) {
                        return trial.value(trial.src0, lane);
                    }
                    return mode == tensor_and_scalar ? scalar.bits : trial.value(trial.src1, lane);
                };
                EXPECT_EQ(trial.faults(expected, std::equal_to<>()), "")
                    << name_of(type) << ", mode " << int(mode) << ", shape " << int(shape);
            }
        });
    });
    EXPECT_EQ(outcome.text(), "");
}

INSTANTIATE_TEST_SUITE_P(Targets, Kernels, testing::ValuesIn(exec::simd_targets()), SimdTest::name);

}  // namespace
}  // namespace ascrig::test
