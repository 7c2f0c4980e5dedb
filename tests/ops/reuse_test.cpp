// Reuse changes no result, so it is tested by counting the instructions that a kernel issues.
#include <gtest/gtest.h>

#include <map>

#include "broadcast/host/plan.h"
#include "machine/machine.h"
#include "machine/observer.h"
#include "operators/kernels.h"
#include "runtime/platform.h"

namespace ascrig {
namespace {

using Counts = std::map<Pipe, uint64_t>;

struct Counter : machine::Observer {
    struct OnCore : machine::CoreObserver {
        explicit OnCore(Counts& counts) : counts(counts) {}
        void executing(const Instruction& instruction) override { ++counts[instruction.pipe]; }
        Counts& counts;
    };
    std::unique_ptr<machine::CoreObserver> core_started(machine::ObservedCore&) override {
        return std::make_unique<OnCore>(counts);
    }
    Counts counts;
};

// The loads and vector instructions of float [rows, 4096] + y on one core of a 950, beyond one of each for a tile.
std::pair<uint64_t, uint64_t> extra_work(uint64_t rows, const broadcast::Shape& y, broadcast::Path path) {
    const operators::Kernel& add = operators::kernels_3510().front();
    fe::PlatFormInfos info{chip::ascend_950()};
    broadcast::Platform platform = broadcast::platform_of(platform_ascendc::PlatformAscendC(&info));
    platform.cores = 1;
    const broadcast::Tiling tiling = broadcast::make_plan({rows, 4096}, y, add.workload, platform, {path}).tiling;

    const auto counter = std::make_shared<Counter>();
    machine::Settings settings;
    settings.observers = {counter};
    machine::Machine machine(info.chip, settings);
    uint8_t* tensors[3];
    for (uint8_t*& tensor : tensors) tensor = static_cast<uint8_t*>(machine.allocate(0, rows * 4096 * sizeof(float)));
    machine::LaunchRequest request;
    request.kernel = bind_kernel([&] { add.run(tensors[0], tensors[1], tensors[2], tiling); });
    const auto stream = machine.create_stream(0);
    machine.launch(*stream, request);
    EXPECT_EQ(machine.synchronize(*stream), machine::StreamStatus::done);
    return {counter->counts[Pipe::mte2] - tiling.tiles, counter->counts[Pipe::v] - tiling.tiles};
}

TEST(Reuse, ARepeatedRowIsLoadedOnceForEachSlotAndSpreadOnce) {
    using broadcast::Path;
    EXPECT_EQ(extra_work(41, {4096}, Path::ub), std::pair(2UL, 1UL));
    EXPECT_EQ(extra_work(41, {4096}, Path::nddma), std::pair(3UL, 0UL));  // one is NdDmaDci
    EXPECT_EQ(extra_work(41, {4096}, Path::data_copy_pad), std::pair(2UL, 0UL));
    EXPECT_EQ(extra_work(41, {}, Path::one_dim), std::pair(0UL, 1UL));
    EXPECT_EQ(extra_work(40, {40, 1}, Path::ub), std::pair(20UL, 20UL));
}

}  // namespace
}  // namespace ascrig
