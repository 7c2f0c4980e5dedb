// Faults of ordering. All of these kernels give the right answer when their calls run one after the other.
#include "twins.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using report::Rule;

constexpr uint32_t kTile = 256;
constexpr uint32_t kTileBytes = kTile * sizeof(float);
constexpr uint32_t kTiles = 3;
constexpr uint32_t kTotal = kTiles * kTile;

using TileKernel = void (*)(float* x, float* z, bool mended);

Twins on_tiles(TileKernel kernel) {
    return [kernel](Rig& rig, bool mended) {
        float* x = rig.upload(ramp<float>(kTotal));
        float* z = rig.allocate<float>(kTotal);
        return rig.run([=] { kernel(x, z, mended); });
    };
}

// `squares` reuses the bytes of `tokens`, which the loop releases as soon as it has done with that name.
void sum_scaled_squares(float* x, float* z, bool mended) {
    const auto tokens = local<float>(0, kTile);
    const auto squares = local<float>(0, kTile);
    const auto scaled = local<float>(kTileBytes, kTile);
    const auto sums = local<float>(2 * kTileBytes, kTile);
    Duplicate(sums, 0.0F, kTile);
    SetFlag<HardEvent::V_MTE2>(0);
    for (uint32_t tile = 0; tile < kTiles; ++tile) {
        WaitFlag<HardEvent::V_MTE2>(0);
        DataCopy(tokens, global(x)[tile * kTile], kTile);  // @refill
        sync<HardEvent::MTE2_V>();
        Muls(scaled, tokens, 0.5F, kTile);
        if (!mended) SetFlag<HardEvent::V_MTE2>(0);  // @early flag
        PipeBarrier<PIPE_V>();
        Mul(squares, scaled, scaled, kTile);  // @square
        PipeBarrier<PIPE_V>();
        Add(sums, sums, squares, kTile);  // @accumulate
        PipeBarrier<PIPE_V>();
        if (mended) SetFlag<HardEvent::V_MTE2>(0);
    }
    WaitFlag<HardEvent::V_MTE2>(0);
    sync<HardEvent::V_MTE3>();
    DataCopy(global(z), sums, kTile);
}

// https://github.com/vllm-project/vllm-ascend/pull/5808
TEST(Ordering, AFlagIsSetBeforeTheLastUseOfAnAlias) {
    expect_twins({}, on_tiles(sum_scaled_squares),
                 {{Rule::pipe_race,
                   {"square", "refill", "early flag"},
                   {"DataCopy on MTE2 writes", "write of Mul on V", "comes before the first access", "V_MTE2"}},
                  {Rule::pipe_race, {"accumulate", "refill", "early flag"}, {"read of Add on V"}}});
}

void pass_through(float* x, float* z, bool mended) {
    TPipe pipe;
    TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, kTileBytes);  // @buffer
    for (uint32_t tile = 0; tile < kTiles; ++tile) {
        const LocalTensor<float> loaded = queue.AllocTensor<float>();
        DataCopy(loaded, global(x)[tile * kTile], kTile);  // @refill
        queue.EnQue(loaded);
        const LocalTensor<float> ready = queue.DeQue<float>();
        sync<HardEvent::MTE2_MTE3>();
        DataCopy(global(z)[tile * kTile], ready, kTile);  // @store
        if (mended) sync<HardEvent::MTE3_MTE2>();
        queue.FreeTensor(ready);
    }
}

// https://github.com/hicann/ops-math/commit/6d86f3857
TEST(Ordering, AnInputTensorIsCopiedStraightOutAndFreed) {
    expect_twins({ascend_950()}, on_tiles(pass_through),
                 {{Rule::pipe_race,
                   {"store", "refill", "buffer"},
                   {"DataCopy on MTE2 writes", "read of DataCopy on MTE3", "SetFlag<HardEvent::MTE3_MTE2>",
                    "a queue orders only its own two pipes"}}});
}

void fill_with_tile_numbers(float* /*x*/, float* z, bool mended) {
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, kTileBytes);  // @buffer
    const LocalTensor<float> result = buffer.Get<float>();
    for (uint32_t tile = 0; tile < kTiles; ++tile) {
        Duplicate(result, static_cast<float>(tile), kTile);  // @compute
        sync<HardEvent::V_MTE3>();
        DataCopy(global(z)[tile * kTile], result, kTile);  // @store
        if (mended) sync<HardEvent::MTE3_V>();
    }
}

// https://github.com/hicann/ops-math/commit/663a94cb6
TEST(Ordering, TheNextPassComputesIntoABufferThatIsBeingStored) {
    expect_twins({ascend_950()}, on_tiles(fill_with_tile_numbers),
                 {{Rule::pipe_race,
                   {"store", "compute", "buffer"},
                   {"Duplicate on V writes", "read of DataCopy on MTE3", "SetFlag<HardEvent::MTE3_V>"}}});
}

// MTE2_S does order the multiply, since the scalar pipe issues it. S_MTE3 says nothing of the vector pipe.
void square(float* x, float* z, bool mended) {
    const auto values = local<float>(0, kTile);
    const auto squares = local<float>(kTileBytes, kTile);  // @buffer
    DataCopy(values, global(x), kTile);
    mended ? sync<HardEvent::MTE2_V>() : sync<HardEvent::MTE2_S>();
    Mul(squares, values, values, kTile);  // @multiply
    mended ? sync<HardEvent::V_MTE3>() : sync<HardEvent::S_MTE3>();
    DataCopy(global(z), squares, kTile);  // @store
}

// https://github.com/hicann/ops-math/commit/4a100e92c
TEST(Ordering, FlagsNameTheWrongPipes) {
    expect_twins({}, on_tiles(square),
                 {{Rule::pipe_race,
                   {"multiply", "store", "buffer"},
                   {"DataCopy on MTE3 reads", "write of Mul on V", "SetFlag<HardEvent::V_MTE3>"}}});
}

// Turns row numbers into byte offsets, five to a row.
void make_offsets(float* x, float* z, bool mended) {
    const auto rows = local<float>(0, kTile);
    const auto whole = local<int32_t>(kTileBytes, kTile);
    const auto shifted = local<int32_t>(2 * kTileBytes, kTile);
    const auto offsets = local<int32_t>(3 * kTileBytes, kTile);
    DataCopy(rows, global(x), kTile);
    sync<HardEvent::MTE2_V>();
    Cast(whole, rows, RoundMode::CAST_RINT, kTile);  // @cast
    if (mended) PipeBarrier<PIPE_V>();
    ShiftLeft(shifted, whole, 2, kTile);  // @shift
    if (mended) PipeBarrier<PIPE_V>();
    Add(offsets, shifted, whole, kTile);  // @add
    sync<HardEvent::V_MTE3>();
    DataCopy(global(z), offsets.ReinterpretCast<float>(), kTile);
}

// https://github.com/hicann/ops-math/commit/b848e406b
TEST(Ordering, DependentVectorCallsHaveNoBarrier) {
    expect_twins({}, on_tiles(make_offsets),
                 {{Rule::pipe_race,
                   {"cast", "shift"},
                   {"ShiftLeft on V reads", "write of Cast on V", "PipeBarrier<PIPE_V>", "--cce-auto-sync is off"}},
                  {Rule::pipe_race, {"shift", "add"}, {"Add on V reads", "write of ShiftLeft on V"}},
                  {Rule::pipe_race, {"cast", "add"}, {"Add on V reads", "write of Cast on V"}}});
    EXPECT_EQ(run_twin({.auto_sync = true}, on_tiles(make_offsets), false).text(), "");
}

// The vector cores hand one expert after another to the cube core, and never wait for it.
void hand_over_experts(uint16_t experts, bool mended) {
    constexpr uint16_t kMostSets = 15;
    for (uint16_t expert = 0; expert < experts; ++expert) {
        const uint16_t id = mended ? expert / kMostSets : 0;
        if (g_coreType == AIV) {
            CrossCoreSetFlag<2, PIPE_MTE3>(id);  // @set
        } else {
            CrossCoreWaitFlag(id);  // @wait
        }
    }
}

// https://github.com/vllm-project/vllm-ascend/pull/6416
TEST(Ordering, ACrossCoreFlagIsSetOnceForEachOfManyExperts) {
    const auto with_experts = [](uint16_t experts) -> Twins {
        return [experts](Rig& rig, bool mended) {
            return rig.run(
                2, [=] { hand_over_experts(experts, mended); }, KernelKind::mix_1_2);
        };
    };
    expect_twins({}, with_experts(32), {{Rule::flag_overflow, {"set", "wait"}, {"flag 0", "16 times", "holds 15"}}});
    EXPECT_EQ(run_twin({}, with_experts(15), false).text(), "");
}

}  // namespace
}  // namespace ascrig::test
