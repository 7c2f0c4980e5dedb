// Faults of size, alignment and contract. Most of them need one particular shape.
#include <algorithm>

#include "twins.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using report::Rule;
using report::Severity;

constexpr uint32_t kColumns = 64;
constexpr uint32_t kRowBytes = kColumns * sizeof(float);
constexpr uint32_t kRowsPerCore = 4;

float* named_input(Rig& rig, const char* name, uint64_t count) {
    void* address = rig.machine().allocate(0, count * sizeof(float), name);
    rig.machine().fill(address, 0, count * sizeof(float));
    return static_cast<float*>(address);
}

void load_rows(const LocalTensor<float>& tile, float* x, uint32_t first_row, uint32_t rows) {
    const DataCopyExtParams shape(rows, kRowBytes, 0, 0, 0);
    DataCopyPad(tile, global(x)[first_row * kColumns], shape, DataCopyPadExtParams<float>());  // @load
}

// https://github.com/hicann/ops-math/commit/750b0b647
TEST(Memory, TheLastCoreLoadsAFullBlockOfRows) {
    const auto twins = [](Rig& rig, bool mended) {
        constexpr uint32_t kRows = 10;
        float* x = named_input(rig, "input x", kRows * kColumns);
        return rig.run(3, [=] {
            const uint32_t first = GetBlockIdx() * kRowsPerCore;
            const uint32_t rows = mended ? std::min(kRowsPerCore, kRows - first) : kRowsPerCore;
            load_rows(local<float>(0, kRowsPerCore * kColumns), x, first, rows);
        });
    };
    expect_twins({ascend_950()}, twins,
                 {{Rule::out_of_bounds,
                   {"load"},
                   {"DataCopyPad reads bytes 2048 to 3072", "512 bytes past the end of input x", "AIV 2"}}});
}

// https://github.com/hicann/ops-math/commit/e3fa6d944
TEST(Memory, ASparePassCopiesNothingFromPastTheEnd) {
    const auto twins = [](Rig& rig, bool mended) {
        constexpr uint32_t kRows = 6;
        constexpr uint32_t kRowsPerPass = 2;
        float* x = named_input(rig, "input x", kRows * kColumns);
        return rig.run(2, [=] {
            const auto rows_of_core = local<float>(0, kRowsPerCore * kColumns);
            for (uint32_t done = 0; done < kRowsPerCore; done += kRowsPerPass) {
                const uint32_t first = GetBlockIdx() * kRowsPerCore + done;
                const uint32_t rows = std::min(kRowsPerPass, kRows - first);
                if (mended && rows == 0) break;
                load_rows(rows_of_core[done * kColumns], x, first, rows);
            }
        });
    };
    expect_twins({ascend_950()}, twins,
                 {{Rule::out_of_bounds, {"load"}, {"moves no bytes", "offset 1536, outside input x", "AIV 1"}}});
}

// https://github.com/vllm-project/vllm-ascend/pull/10041
TEST(Memory, TilingSizesTheWorkspaceForAnotherLayout) {
    const auto twins = [](Rig& rig, bool mended) {
        // The kernel keeps a key and an index for each token; the host counted only the keys.
        constexpr uint32_t kTokens = 512;
        void* memory = rig.machine().allocate(0, (mended ? 2 : 1) * kTokens * sizeof(int32_t), "the workspace");
        return rig.run([workspace = global(static_cast<int32_t*>(memory))] {
            const auto pairs = local<int32_t>(0, 2 * kTokens);
            Duplicate(pairs, 0, 2 * kTokens);
            sync<HardEvent::V_MTE3>();
            DataCopy(workspace, pairs, kTokens);
            DataCopy(workspace[kTokens], pairs[kTokens], kTokens);  // @store indices
        });
    };
    expect_twins(
        {ascend_950()}, twins,
        {{Rule::out_of_bounds, {"store indices"}, {"writes bytes 2048 to 4096", "the workspace (2048 bytes)"}}});
}

// https://github.com/sgl-project/sgl-kernel-npu/pull/421
TEST(Memory, BuffersGrowWithRoundsTimesExperts) {
    const auto twins = [](Rig& rig, bool mended) {
        return rig.run([=] {
            constexpr uint32_t kExperts = 512;
            const uint32_t rounds_at_once = mended ? 16 : 32;
            TPipe pipe;
            TQue<TPosition::VECIN, 2> tokens;
            TBuf<> counts;
            TBuf<> offsets;
            pipe.InitBuffer(tokens, 2, 40960);                                      // @tokens
            pipe.InitBuffer(counts, rounds_at_once * kExperts * sizeof(int32_t));   // @counts
            pipe.InitBuffer(offsets, rounds_at_once * kExperts * sizeof(int32_t));  // @offsets
        });
    };
    expect_twins({}, twins,
                 {{Rule::capacity,
                   {"offsets", "counts", "tokens"},
                   {"need 212992 bytes", "more than the", "of UB", "1 x 65536 bytes", "2 x 40960 bytes"}}});
}

// https://github.com/vllm-project/vllm-ascend/pull/12123
TEST(Memory, BrcbWritesEightBlocksIntoABorrowedTensor) {
    const auto twins = [](Rig& rig, bool mended) {
        return rig.run([=] {
            constexpr uint32_t kRows = 2;
            TPipe pipe;
            TBuf<> scales;
            TBuf<> output;
            TBuf<> spread;
            pipe.InitBuffer(scales, 32);
            pipe.InitBuffer(output, kRows * 96);  // @output
            pipe.InitBuffer(spread, 8 * 32);
            Duplicate(scales.Get<float>(), 0.5F, 8);
            PipeBarrier<PIPE_V>();
            const LocalTensor<float> per_row = (mended ? spread : output).Get<float>();
            Brcb(per_row, scales.Get<float>(), (kRows + 7) / 8, {1, 8});  // @spread
        });
    };
    expect_twins({}, twins,
                 {{Rule::tensor_overrun,
                   {"spread", "output"},
                   {"Brcb writes 64 bytes past the end", "a tensor of 192 bytes", "another buffer"}}});
}

// https://github.com/tile-ai/tilelang-ascend/pull/978
TEST(Memory, AReductionGetsHalfItsScratch) {
    const auto twins = [](Rig& rig, bool mended) {
        constexpr uint32_t kCount = 4096;
        float* x = rig.upload(ramp<float>(kCount));
        float* z = rig.allocate<float>(1);
        return rig.run([=] {
            const auto sum = local<float>(0, 8);
            const auto values = local<float>(32, kCount);
            const auto scratch = local<float>(32 + kCount * sizeof(float), mended ? 64 : 32);
            DataCopy(values, global(x), kCount);
            sync<HardEvent::MTE2_V>();
            ReduceSum(sum, values, scratch, 64, kCount / 64, 8);  // @reduce
            sync<HardEvent::V_MTE3>();
            store_exactly(z, sum, 1);
        });
    };
    expect_twins({}, twins, {{Rule::scratch_size, {"reduce"}, {"ReduceSum", "has 128 bytes", "needs 256"}}});
}

// https://github.com/vllm-project/vllm-ascend/pull/6707
TEST(Memory, ATensorIsCarvedFourBytesAfterAnother) {
    const auto twins = [](Rig& rig, bool mended) {
        return rig.run([=] {
            TPipe pipe;
            TBuf<> arena;
            pipe.InitBuffer(arena, 1024);  // @arena
            const LocalTensor<int32_t> total = arena.Get<int32_t>();
            const LocalTensor<int32_t> counts = total[mended ? 8 : 1];
            total.SetValue(0, 0);
            Duplicate(counts, 0, 64);  // @clear
        });
    };
    expect_twins({}, twins, {{Rule::misaligned, {"clear", "arena"}, {"UB offset 4", "not a multiple of 32 bytes"}}});
}

// https://github.com/tile-ai/tilelang-ascend/pull/741
TEST(Contract, CompareGetsACountThatIsNoWholeRepeat) {
    const auto twins = [](Rig& rig, bool mended) {
        constexpr uint32_t kCount = 96;
        constexpr uint32_t kPadded = 128;
        float* x = rig.upload(ramp<float>(kCount));
        auto* z = rig.allocate<uint8_t>(kCount / 8);
        return rig.run([=] {
            const auto values = local<float>(0, kPadded);
            const auto limits = local<float>(512, kPadded);
            const auto bits = local<uint8_t>(1024, 32);
            DataCopy(values, global(x), kCount);
            Duplicate(limits, 50.0F, kCount);
            PipeBarrier<PIPE_ALL>();
            Compare(bits, values, limits, CMPMODE::GT, mended ? kPadded : kCount);  // @compare
            sync<HardEvent::V_MTE3>();
            store_exactly(z, bits, kCount / 8);  // @store
        });
    };
    expect_twins(
        {}, twins,
        {{Rule::parameter_range, {"compare"}, {"count is 96", "256 bytes", "last 32 elements are not compared"}},
         {Rule::unwritten, {"store"}, {"4 unwritten bytes", "from byte 8"}}});
}

template <class Counter>
void count_launch(uint64_t* counter) {
    const auto step = local<Counter>(0, 32 / sizeof(Counter));
    step.SetValue(0, 1);
    sync<HardEvent::S_MTE3>();
    SetAtomicAdd<Counter>();  // @atomic
    store_exactly(reinterpret_cast<Counter*>(counter), step, 1);
    DisableDmaAtomic();
}

// https://github.com/sgl-project/sgl-kernel-npu/pull/291
TEST(Contract, ACounterOf64BitsIsAddedAtomically) {
    const auto twins = [](Rig& rig, bool mended) {
        uint64_t* counter = rig.upload(std::vector<uint64_t>{0});
        return rig.run([=] { mended ? count_launch<int32_t>(counter) : count_launch<uint64_t>(counter); });
    };
    expect_twins({}, twins, {{Rule::chip_lacks_type, {"atomic"}, {"SetAtomicAdd does not take uint64_t", "int32_t"}}});
}

// https://github.com/vllm-project/vllm-ascend/pull/2672
TEST(Contract, TheSizeOfAnUnsizedTensorIsUsed) {
    const auto twins = [](Rig& rig, bool mended) {
        constexpr uint32_t kCount = 8;
        int32_t* indices = rig.upload(ramp<int32_t>(kCount));
        return rig.run([=] {
            GlobalTensor<int32_t> table;
            if (mended) table.SetGlobalBuffer(indices, kCount);
            if (!mended) table.SetGlobalBuffer(indices);                         // @unsized
            const uint64_t count = std::min<uint64_t>(table.GetSize(), kCount);  // @size
            for (uint32_t index = 0; index < count; ++index) EXPECT_EQ(table.GetValue(index), index);
        });
    };
    expect_twins({}, twins, {{Rule::unset_size, {"size", "unsized"}, {"given no size", "SetGlobalBuffer"}}});
}

// https://github.com/sgl-project/sgl-kernel-npu/pull/303
TEST(Unwritten, ALengthRoundedUpSpillsIntoTheNextCoresSlot) {
    const auto twins = [](Rig& rig, bool mended) {
        constexpr uint32_t kCounters = 5;
        constexpr uint32_t kRounded = 8;
        auto* slots = rig.allocate<int32_t>(64);
        return rig.run(4, [=] {
            const auto counters = local<int32_t>(0, kRounded);  // @counters
            Duplicate(counters, 0, kCounters);
            sync<HardEvent::V_MTE3>();
            store_exactly(slots + GetBlockIdx() * kCounters, counters, mended ? kCounters : kRounded);  // @store
        });
    };
    expect_twins({}, twins,
                 {{Rule::unwritten, {"store", "counters"}, {"stores 12 unwritten bytes to GM", "from byte 20"}},
                  {Rule::core_race, {"store", "store"}, {"on AIV 0 writes byte 20", "on AIV 1 writes it"}}});
}

// https://github.com/hicann/ops-math/commit/c96965a1a
TEST(Unwritten, ARepeatCountWrapsInEightBits) {
    const auto twins = [](Rig& rig, bool mended) {
        constexpr uint32_t kBytes = 300 * 256;
        auto* z = rig.allocate<int8_t>(kBytes);
        return rig.run([=] {
            constexpr uint64_t kLanes = 128;
            const auto tile = local<int8_t>(0, kBytes);  // @tile
            const auto pairs = tile.ReinterpretCast<int16_t>();
            const auto repeats = static_cast<uint8_t>(kBytes / 256);
            if (mended) Duplicate<int16_t>(pairs, 0, kBytes / 2);
            if (!mended) Duplicate<int16_t>(pairs, 0, kLanes, repeats, 1, 8);
            sync<HardEvent::V_MTE3>();
            DataCopy(global(z), tile, kBytes);  // @store
        });
    };
    expect_twins({}, twins, {{Rule::unwritten, {"store", "tile"}, {"65536 unwritten bytes", "from byte 11264"}}});
}

// https://github.com/vllm-project/vllm-ascend/pull/4141
// There a launch stood under a macro that only device code has. ascrig defines those for host code too, so it would
// keep the launch. This is what it says when one does go missing.
TEST(Unwritten, TheHostReadsAnOutputWhoseLaunchVanished) {
    const auto twins = [](Rig& rig, bool mended) {
        std::vector<float> result(kColumns);
        auto* z = rig.allocate<float>(kColumns);  // @output
        if (mended) rig.run([=] { Fill(global(z), kColumns, 1.0F); });
        rig.machine().copy(result.data(), z, kRowBytes);  // @read back
        return rig.outcome();
    };
    expect_twins({}, twins,
                 {{Rule::unwritten,
                   {"read back", "output"},
                   {"nothing has written any of them", "the kernel was launched"},
                   Severity::warning}});
}

}  // namespace
}  // namespace ascrig::test
