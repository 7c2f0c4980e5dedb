// Calls that stay in bounds however often they repeat. Each must be stopped at once, with the checker or without.
#include <gmock/gmock.h>

#include "ascrig/api/elementwise.h"
#include "ascrig/api/loads.h"
#include "ascrig/api/reductions.h"
#include "ascrig/api/shuffles.h"
#include "ascrig/api/sync.h"
#include "machine/core.h"
#include "support/rig.h"

namespace ascrig::fuzz {
namespace {

constexpr ElementType kHalf = ElementType::float16;

TensorRef all_of(Memory memory) { return machine::current_core().memory(memory); }

void expect_stop(KernelKind kind, const char* message, const std::function<void(const TensorRef& gm)>& kernel) {
    for (const bool is_checked : {false, true}) {
        test::Rig rig(test::ascend_950(), {.check = is_checked});
        auto* address = rig.allocate<std::byte>(4096);
        const TensorRef gm{.address = address, .origin = address, .bytes = 4096, .memory = Memory::gm};
        const test::Outcome outcome = rig.run(
            1, [&] { kernel(gm); }, kind);
        EXPECT_THAT(outcome.findings, testing::Contains(testing::AllOf(
                                          testing::Field(&report::Finding::stopped, true),
                                          testing::Field(&report::Finding::message, testing::HasSubstr(message)))))
            << outcome.text();
    }
}

TEST(EndlessCalls, OfTheVectorPipeAreStopped) {
    expect_stop(KernelKind::vector, "repeatTime is 2147483647", [](const TensorRef&) {
        const TensorRef ub = all_of(Memory::ub);
        api::reduce_all({api::Fold::max, false, kHalf, &ub, &ub, &ub, 0}, api::LaneSpec::masked(128, INT32_MAX));
    });
    expect_stop(KernelKind::vector, "mask register is 4294967295", [](const TensorRef&) {
        const TensorRef ub = all_of(Memory::ub);
        api::set_mask_counts(true);
        api::apply_unary(Op::exp, api::LaneSpec::masked(UINT32_MAX, 1), {&ub, kHalf, 0, 0}, {&ub, kHalf, 0, 0});
    });
    expect_stop(KernelKind::vector, "Copy: dst overlaps itself", [](const TensorRef&) {
        const TensorRef ub = all_of(Memory::ub);
        api::set_mask_counts(true);
        api::copy_lanes({&ub, kHalf, 0, 0}, {&ub, kHalf, 0, 0}, api::LaneSpec::masked(1 << 20, 255));
    });
    expect_stop(KernelKind::vector, "all repeats is 65535000000", [](const TensorRef&) {
        const TensorRef ub = all_of(Memory::ub);
        api::gather_by_bits(ub, {{&ub, kHalf, 0, 0}, UINT16_MAX, true, 1000000}, {&ub, ElementType::uint16, 1, 0});
    });
}

TEST(EndlessCalls, ThatCopyAreStopped) {
    expect_stop(KernelKind::vector, "the slices hold", [](const TensorRef& gm) {
        const TensorRef ub = all_of(Memory::ub);
        const api::Slice two{0, 1, 0, 1, 2};
        const api::Slice slices[] = {{0, 31, 0, 1, 32}, two, two, two, two, {0, 1 << 24, 0, 1, 0}};
        api::wait_flag({Pipe::v, Pipe::mte2}, 0);
        api::copy_slices({&ub, &gm, kHalf, 16}, slices, slices, std::size(slices));
    });
    expect_stop(KernelKind::vector, "write 6400000 bytes", [](const TensorRef& gm) {
        const TensorRef ub = all_of(Memory::ub);
        const uint64_t source_strides[5]{};
        const uint32_t strides[]{2, 3, 4, 5, 6};
        const uint32_t sizes[]{20, 20, 20, 20, 20};
        const uint8_t none[5]{};
        api::load_nddma({&ub, &gm, kHalf, 16}, {5, source_strides, strides, sizes, none, none, 0, 0, false, 0});
    });
    expect_stop(KernelKind::cube, "LoadData: dst overlaps itself", [](const TensorRef&) {
        const TensorRef l0a = all_of(Memory::l0a);
        const TensorRef l1 = all_of(Memory::l1);
        api::load_fractal_grid({&l0a, &l1, kHalf, 16}, {0, 0, 128, UINT16_MAX, 0, 0, false});
    });
    expect_stop(KernelKind::cube, "dst overlaps itself", [](const TensorRef&) {
        const TensorRef table = all_of(Memory::fixpipe);
        const TensorRef l1 = all_of(Memory::l1);
        api::copy_bursts({&table, &l1, ElementType::uint64, 64}, {UINT16_MAX, 32, 0, 0});
    });
}

}  // namespace
}  // namespace ascrig::fuzz
