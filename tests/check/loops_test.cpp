// The fast path for loops against the plain path, on random loops with a fault before, in or after them.
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "support/kernels.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

using namespace AscendC;

enum class Twist : uint8_t {
    none,
    // In one step of the loop.
    no_wait_for_load,
    no_wait_for_result,
    no_wait_for_buffer,
    stores_twice,
    reads_unwritten,
    uses_freed,
    misaligned,
    short_tensor,
    looks_at_result,
    // Round it.
    stores_before,
    sets_value_before,
    loads_result_after,
    stores_over_input_after,
    stores_over_result_after,
    reuses_buffer_after,
    // In every step.
    never_waits_for_load,
    reads_earlier_result,
    cores_overlap,
    cores_store_alike,
    cores_store_alike_but_once,
    last,
};

struct Loop {
    Twist twist;
    int steps;
    int twisted_step;
    int reach;  // how many steps before the end a twist after the loop aims
    uint32_t tile;
    int buffers;
    int blocks;
    int passes;
    bool queued;
    bool in_place;
    bool backwards;
    bool interleaved;
    bool strided;
    bool masked;
    bool auto_sync;
    bool on_950;

    explicit Loop(unsigned seed) {
        std::mt19937 random(seed);
        const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
        twist = static_cast<Twist>(seed % static_cast<unsigned>(Twist::last));
        steps = 20 + below(70);
        twisted_step = below(steps);
        reach = below(2) == 0 ? below(8) : below(steps);
        tile = std::array{16U, 64U, 1024U}[below(3)];
        buffers = 1 + below(3);
        blocks = twist >= Twist::cores_overlap ? 2 : 1 + below(2);
        passes = 1 + below(2);
        queued = below(2) == 0 || twist == Twist::uses_freed;
        for (bool* trait : {&in_place, &backwards, &interleaved, &strided, &masked}) *trait = below(4) == 0;
        in_place = twist == Twist::reads_earlier_result || (in_place && twist != Twist::cores_store_alike_but_once);
        auto_sync = below(2) == 0;
        on_950 = below(2) == 0;
    }

    uint32_t pitch() const { return strided ? 2 * tile : tile; }
    uint64_t elements() const { return uint64_t{pitch()} * steps * blocks; }
};

class Kernel {
public:
    Kernel(const Loop& loop, float* x, float* z) : loop_(loop), x_(global(x)), z_(global(loop.in_place ? x : z)) {
        pipe_.InitBuffer(spare_, loop.tile * sizeof(float) + 32);
        pipe_.InitBuffer(unwritten_, loop.tile * sizeof(float));
        pipe_.InitBuffer(inputs_, loop.buffers, loop.tile * sizeof(float));
        pipe_.InitBuffer(outputs_, loop.buffers, loop.tile * sizeof(float));
    }

    void run() {
        const LocalTensor<float> spare = spare_.Get<float>();
        Duplicate(spare, 1.0F, static_cast<int32_t>(loop_.tile + 8));
        PipeBarrier<PIPE_ALL>();
        if (is(Twist::stores_before)) DataCopy(x_[offset(loop_.twisted_step)], spare, loop_.tile);
        if (is(Twist::sets_value_before)) x_.SetValue(offset(loop_.twisted_step), 2);
        for (int buffer = 0; buffer < loop_.buffers && !loop_.queued; ++buffer) {
            SetFlag<HardEvent::V_MTE2>(buffer);
            SetFlag<HardEvent::MTE3_V>(buffer);
        }
        for (int pass = 0; pass < loop_.passes; ++pass) {
            if (pass != 0) PipeBarrier<PIPE_ALL>();
            for (step_ = 0; step_ < loop_.steps; ++step_) loop_.queued ? step_with_queues() : step_with_events();
        }
        const uint64_t aim = offset(loop_.steps - 1 - loop_.reach);
        if (is(Twist::loads_result_after)) DataCopy(unwritten_.Get<float>(), z_[aim], loop_.tile);
        if (is(Twist::stores_over_input_after)) DataCopy(x_[aim], spare, loop_.tile);
        if (is(Twist::stores_over_result_after)) DataCopy(z_[aim], spare, loop_.tile);
        if (is(Twist::reuses_buffer_after)) DataCopy(fixed(4 + loop_.reach % loop_.buffers), x_, loop_.tile);
        for (int buffer = 0; buffer < loop_.buffers && !loop_.queued; ++buffer) {
            WaitFlag<HardEvent::V_MTE2>(buffer);
            WaitFlag<HardEvent::MTE3_V>(buffer);
        }
    }

private:
    bool is(Twist twist) const { return loop_.twist == twist; }
    bool now(Twist twist) const { return is(twist) && step_ == loop_.twisted_step; }
    LocalTensor<float> fixed(int index) const { return local<float>(65536 + index * 4096, loop_.tile); }

    uint64_t offset(int step) const {
        const int64_t block = loop_.twist >= Twist::cores_store_alike ? 0 : GetBlockIdx();
        if (loop_.backwards) step = loop_.steps - 1 - step;
        const int64_t tile = loop_.interleaved ? int64_t{step} * loop_.blocks + block : block * loop_.steps + step;
        const int64_t overlap = is(Twist::cores_overlap) ? block * (1 + loop_.reach) : 0;
        return std::max<int64_t>(tile - overlap, 0) * loop_.pitch();
    }

    uint64_t own_copy() const { return is(Twist::cores_store_alike_but_once) ? GetBlockIdx() * loop_.elements() : 0; }

    DataCopyParams halves(bool to_gm) const {
        const auto blocks = static_cast<uint16_t>(loop_.tile / 16);
        const auto gap = static_cast<uint16_t>(loop_.strided ? blocks : 0);
        return {2, blocks, to_gm ? uint16_t{0} : gap, to_gm ? gap : uint16_t{0}};
    }

    void load(const LocalTensor<float>& in) const {
        const bool looks_back = is(Twist::reads_earlier_result) && step_ > loop_.reach;
        GlobalTensor<float> source = looks_back ? z_[offset(step_ - 1 - loop_.reach)] : x_[offset(step_) + own_copy()];
        source.SetGlobalBuffer(const_cast<float*>(source.GetPhyAddr()), now(Twist::short_tensor) ? 8 : loop_.pitch());
        loop_.strided ? DataCopy(in, source, halves(false)) : DataCopy(in, source, loop_.tile);
    }

    void compute(const LocalTensor<float>& out, const LocalTensor<float>& in) {
        const LocalTensor<float> other =
            now(Twist::reads_unwritten) ? unwritten_.Get<float>() : spare_.Get<float>()[now(Twist::misaligned) ? 1 : 0];
        Add(out, in, other, static_cast<int32_t>(loop_.tile));
        PipeBarrier<PIPE_V>();
        if (loop_.masked) Abs(out, out, uint64_t{9}, 1, {1, 1, 8, 8});
        if (now(Twist::looks_at_result)) spare_.Get<float>().SetValue(loop_.tile, out.GetValue(0));
    }

    void store(const LocalTensor<float>& out) const {
        const GlobalTensor<float> target = z_[offset(now(Twist::stores_twice) ? std::max(step_ - 1, 0) : step_)];
        loop_.strided ? DataCopy(target, out, halves(true)) : DataCopy(target, out, loop_.tile);
    }

    void step_with_queues() {
        LocalTensor<float> in = inputs_.AllocTensor<float>();
        load(in);
        if (!now(Twist::no_wait_for_load) && !is(Twist::never_waits_for_load)) {
            inputs_.EnQue(in);
            in = inputs_.DeQue<float>();
        }
        LocalTensor<float> out = outputs_.AllocTensor<float>();
        if (now(Twist::uses_freed)) inputs_.FreeTensor(in);
        compute(out, in);
        if (!now(Twist::uses_freed)) inputs_.FreeTensor(in);
        if (!now(Twist::no_wait_for_result)) {
            outputs_.EnQue(out);
            out = outputs_.DeQue<float>();
        }
        store(out);
        outputs_.FreeTensor(out);
    }

    void step_with_events() {
        const int buffer = step_ % loop_.buffers;
        WaitFlag<HardEvent::V_MTE2>(buffer);
        load(fixed(buffer));
        if (!now(Twist::no_wait_for_load) && !is(Twist::never_waits_for_load)) sync<HardEvent::MTE2_V>();
        if (!now(Twist::no_wait_for_buffer)) WaitFlag<HardEvent::MTE3_V>(buffer);
        compute(fixed(4 + buffer), fixed(buffer));
        if (now(Twist::no_wait_for_buffer)) WaitFlag<HardEvent::MTE3_V>(buffer);
        SetFlag<HardEvent::V_MTE2>(buffer);
        if (!now(Twist::no_wait_for_result)) sync<HardEvent::V_MTE3>();
        store(fixed(4 + buffer));
        SetFlag<HardEvent::MTE3_V>(buffer);
    }

    const Loop& loop_;
    GlobalTensor<float> x_;
    GlobalTensor<float> z_;
    TPipe pipe_;
    TBuf<TPosition::VECCALC> spare_;
    TBuf<TPosition::VECCALC> unwritten_;
    TQue<TPosition::VECIN, 1> inputs_;
    TQue<TPosition::VECOUT, 1> outputs_;
    int step_ = 0;
};

// A second launch reads the result, so that what the first has written must be known to the byte.
Outcome run(const Loop& loop, check::CheckerSettings settings) {
    Rig rig(loop.on_950 ? ascend_950() : ascend_910b(),
            {.observe = true, .auto_sync = loop.auto_sync, .checker = settings});
    // The second copy differs in one step's first element.
    std::vector<float> values = ramp<float>(loop.elements());
    values.resize(2 * loop.elements());
    std::copy_n(values.begin(), loop.elements(), values.begin() + std::ssize(values) / 2);
    values[loop.elements() + uint64_t{loop.pitch()} * loop.twisted_step] = -1;
    auto* x = rig.upload(values);
    auto* z = rig.allocate<float>(loop.elements());
    rig.run(loop.blocks, [&] { Kernel(loop, x, z).run(); });
    return rig.run([&] {
        const auto tile = local<float>(0, loop.pitch());
        for (uint64_t first = 0; first < loop.elements() && !loop.in_place; first += uint64_t{5} * loop.pitch()) {
            DataCopy(tile, global(z)[first], loop.pitch());
            PipeBarrier<PIPE_ALL>();
            DataCopy(global(x)[first], tile, loop.pitch());
            PipeBarrier<PIPE_ALL>();
        }
    });
}

TEST(Loops, TheFastPathFindsExactlyWhatThePlainOneDoes) {
    const char* wanted = std::getenv("ASCRIG_LOOPS");
    const unsigned count = wanted != nullptr ? std::strtoul(wanted, nullptr, 10) : 600;
    unsigned skipping = 0;
    unsigned skipping_and_faulty = 0;
    for (unsigned seed = 0; seed < count; ++seed) {
        const Loop loop(seed);
        std::atomic<uint64_t> skipped{0};
        std::array<Outcome, 2> outcomes;
        for (const bool skips : {false, true}) outcomes[skips] = run(loop, {skips, &skipped});
        ASSERT_EQ(outcomes[true].text(), outcomes[false].text()) << "seed " << seed;
        skipping += skipped != 0;
        skipping_and_faulty += skipped != 0 && !outcomes[true].findings.empty();
    }
    EXPECT_GT(skipping, count / 3);
    EXPECT_GT(skipping_and_faulty, count / 5);
}

TEST(Loops, MostOfALongOneIsSkipped) {
    Loop loop(0);
    loop.steps = 1000;
    loop.in_place = loop.strided = false;
    std::atomic<uint64_t> skipped{0};
    EXPECT_EQ(run(loop, {true, &skipped}).rules(), "");
    EXPECT_GT(skipped, 3 * 950 * loop.blocks * loop.passes);
}

}  // namespace
}  // namespace ascrig::test
