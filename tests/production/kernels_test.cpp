// What production kernels use besides the documented vector API: intrinsics, tensor lists and group barriers.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "kernel_operator_list_tensor_intf.h"
#include "op_common/op_kernel/math_util.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;
using AscendC::TPosition;
using testing::HasSubstr;

constexpr uint32_t kCount = 128;  // two repeats of floats

template <class T>
T* in_ub(uint32_t offset) {
    return reinterpret_cast<T*>(get_imm(offset));
}

std::vector<float> ramp(uint32_t count, float first) {
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), first);
    return values;
}

// Loads 1, 2, ... to `a` and 300, 301, ... to `b`, and gives back what `compute` leaves in `d`, which starts as zeros.
std::vector<float> computed(void (*compute)(float* d, float* a, float* b)) {
    Rig rig(ascend_910b(), {.observe = true, .auto_sync = false});
    float* first = rig.upload(ramp(kCount, 1));
    float* second = rig.upload(ramp(kCount, 300));
    auto* result = rig.allocate<float>(kCount);
    const Outcome outcome = rig.run([&] {
        auto* d = reinterpret_cast<float*>(LocalTensor<float>(TPosition::VECCALC, 2048, kCount).GetPhyAddr());
        copy_gm_to_ubuf(in_ub<float>(0), first, 0, 1, kCount / 8, 0, 0);
        copy_gm_to_ubuf_align_b32(in_ub<float>(1024), second, 0, 1, kCount * 4, 0, 0, 0, 0);
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
        vector_dup(d, 0, 2, 1, 1, 8, 8);
        pipe_barrier(PIPE_V);
        compute(d, in_ub<float>(0), in_ub<float>(1024));
        set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
        wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
        copy_ubuf_to_gm(result, d, 0, 1, kCount / 8, 0, 0);
    });
    EXPECT_EQ(outcome.rules(), "") << outcome.text();
    return {result, result + kCount};
}

TEST(Intrinsics, ComputeWhatALoopDoes) {
    using F = float*;
    const struct {
        const char* name;
        void (*compute)(F d, F a, F b);
        double (*expected)(int index);
    } cases[] = {
        {"vadd", [](F d, F a, F b) { vadd(d, a, b, 2, 1, 1, 1, 8, 8, 8); }, [](int i) { return 301.0 + 2 * i; }},
        {"vsub of one block", [](F d, F a, F b) { vsub(d, a, b, 2, 1, 1, 0, 8, 8, 1); },
         [](int i) { return 1.0 + i - (300 + (i >> 6) * 8 + i % 8); }},
        {"vmul of one repeat", [](F d, F a, F b) { vmul(d, a, b, 2, 1, 1, 1, 8, 0, 8); },
         [](int i) { return (1.0 + i % 64) * (300 + i); }},
        {"vdiv", [](F d, F a, F b) { vdiv(d, a, b, 2, 1, 1, 1, 8, 8, 8); },
         [](int i) { return (1.0 + i) / (300 + i); }},
        {"vmax", [](F d, F a, F b) { vmax(d, a, b, 2, 1, 1, 1, 8, 8, 8); }, [](int i) { return 300.0 + i; }},
        {"vmins", [](F d, F a, F) { vmins(d, a, 70, 2, 1, 1, 8, 8); }, [](int i) { return std::min(1.0 + i, 70.0); }},
        {"vsqrt of every other block", [](F d, F a, F) { vsqrt(d, a, 1, 1, 2, 8, 8); },
         [](int i) { return i < 64 ? std::sqrt(1 + i + (i & ~7)) : 0; }},
        {"vln under a mask",
         [](F d, F a, F) {
             set_vector_mask(0, 0b101);
             vln(d, a, 2, 1, 1, 8, 8);
         },
         [](int i) { return i % 64 == 0 || i % 64 == 2 ? std::log(1 + i) : 0; }},
        {"vbrcb", [](F d, F a, F) { vbrcb((uint32_t*)d, (uint32_t*)a, 1, 8, 2); },
         [](int i) { return 1 + std::floor(i / 8.0); }},
        {"vcadd", [](F d, F a, F) { vcadd(d, a, 2, 1, 1, 8); }, [](int i) { return i < 2 ? 2080.0 + 4096 * i : 0; }},
        {"vcgmin", [](F d, F a, F) { vcgmin(d, a, 2, 1, 1, 8); }, [](int i) { return i < 16 ? 1.0 + 8 * i : 0; }},
        {"vcgmax of a count",
         [](F d, F a, F) {
             AscendC::AscendCUtils::SetMaskCount<float>();
             set_vector_mask(0, 80);
             AscendC::BlockReduceMaxIntrinsicsImpl(d, a, 1, 1, 1, 8);
             AscendC::AscendCUtils::SetMaskNorm<float>();
         },
         [](int i) { return i < 10 ? 8.0 + 8 * i : 0; }},
        {"DuplicateIntrinsicsImpl", [](F d, F, F) { AscendC::DuplicateIntrinsicsImpl(d + 8, 3, 1, 1, 8); },
         [](int i) { return i >= 8 && i < 72 ? 3.0 : 0; }},
        {"vcmax", [](F d, F a, F) { vcmax(d, a, 2, 1, 1, 8, ONLY_VALUE); },
         [](int i) { return i < 2 ? 64.0 * (i + 1) : 0; }},
        {"vconv",
         [](F d, F a, F b) {
             vmuls(a, a, 0.3F, 2, 1, 1, 8, 8);
             pipe_barrier(PIPE_V);
             vconv_f322s32f((int32_t*)b, a, 2, 1, 1, 8, 8);
             pipe_barrier(PIPE_V);
             vconv_s322f32(d, (int32_t*)b, 2, 1, 1, 8, 8);
         },
         [](int i) -> double { return std::floor(0.3F * (1 + i)); }},
    };
    for (const auto& each : cases) {
        const std::vector<float> result = computed(each.compute);
        for (int index = 0; index < static_cast<int>(kCount); ++index) {
            ASSERT_FLOAT_EQ(result[index], each.expected(index)) << each.name << " at " << index;
        }
    }
}

TEST(Intrinsics, AreCheckedLikeTheApi) {
    Rig rig(ascend_910b(), {.observe = true, .auto_sync = false});
    float* values = rig.upload(ramp(kCount, 1));
    const Outcome outcome = rig.run([&] {
        copy_gm_to_ubuf(in_ub<float>(0), values, 0, 1, kCount / 8, 0, 0);
        vabs(in_ub<float>(1024), in_ub<float>(0), 2, 1, 1, 8, 8);
        pipe_barrier(PIPE_ALL);
        copy_ubuf_to_gm_align_b8(values, in_ub<float>(0), 0, 1, kCount * 4 + 1, 0, 0, 0, 0);
    });
    EXPECT_THAT(outcome.rules(), testing::AllOf(HasSubstr("pipe-race"), HasSubstr("out-of-bounds")));
}

TEST(Intrinsics, FlagsOrderCores) {
    for (const bool waits : {true, false}) {
        Rig rig(ascend_910b(), {.observe = true});
        float* values = rig.upload(ramp(16, 0));
        const auto kernel = [&] {
            vector_dup(in_ub<float>(0), 7, 1, 1, 1, 8, 8);
            pipe_barrier(PIPE_ALL);
            copy_ubuf_to_gm(values + 8 * get_block_idx(), in_ub<float>(0), 0, 1, 1, 0, 0);
            if (waits) {
                ffts_cross_core_sync(PIPE_MTE3, 1 | 0 << 4 | 5 << 8);
                wait_flag_dev(5);
            }
            copy_gm_to_ubuf(in_ub<float>(512), values + 8 * (1 - get_block_idx()), 0, 1, 1, 0, 0);
        };
        EXPECT_EQ(rig.run(2, kernel, KernelKind::mix_0_1).rules().empty(), waits);
    }
}

TEST(Intrinsics, SetCtrlChangesOnlyWhatIsModelled) {
    const Outcome outcome = Rig(ascend_950()).run([] {
        set_ctrl(sbitset1(get_ctrl(), 48));
        EXPECT_EQ((AscendC::GetCtrlSpr<48, 48>()), 1);
        set_ctrl(sbitset0(get_ctrl(), 48));
        EXPECT_EQ((AscendC::GetCtrlSpr<48, 48>()), 0);
        set_ctrl(sbitset1(get_ctrl(), 30));
    });
    EXPECT_THAT(outcome.text(), HasSubstr("set_ctrl of bit 30 is not modelled"));
}

static_assert(clz(5) == 61 && bcnt1(5) == 2 && bcnt0(5) == 62 && sff0(5) == 1 && sff1(4) == 2);
static_assert(Ops::Base::CeilDiv<uint8_t>(255, 2) == 128 && Ops::Base::CeilAlign(33, 32) == 64 &&
              Ops::Base::FloorAlign(33, 32) == 32);

// The two examples of the vendor's page on Crd2Idx.
using AscendC::MakeShape;
static_assert(AscendC::MakeLayout(MakeShape(3, 4, 5), AscendC::MakeStride(20, 5, 1))(AscendC::MakeCoord(1, 2, 3)) ==
              33);
static_assert(AscendC::Crd2Idx(MakeShape(11, 12), MakeShape(MakeShape(2, 4), MakeShape(3, 5)),
                               MakeShape(MakeShape(3, 6), MakeShape(1, 24))) == 129);

// Two cores store, and three others load what both stored.
std::string rules_of_group(uint32_t arrivals, int32_t first_word = 0) {
    Rig rig(ascend_910b(), {.observe = true});
    std::vector<int32_t> messages(3 * 128);
    messages[0] = first_word;
    auto* workspace = reinterpret_cast<uint8_t*>(rig.upload(messages));
    float* values = rig.upload(ramp(16, 0));
    const auto kernel = [&] {
        AscendC::GroupBarrier<AscendC::PipeMode::MTE3_MODE> barrier(workspace, arrivals, 3);
        EXPECT_EQ(barrier.GetWorkspaceLen(), 3 * 512);
        const auto core = static_cast<uint32_t>(get_block_idx());
        if (core < 2) {
            vector_dup(in_ub<float>(0), 7, 1, 1, 1, 8, 8);
            pipe_barrier(PIPE_ALL);
            copy_ubuf_to_gm(values + 8 * core, in_ub<float>(0), 0, 1, 1, 0, 0);
            if (core < arrivals) barrier.Arrive(core);
        } else {
            barrier.Wait(core - 2);
            copy_gm_to_ubuf(in_ub<float>(0), values, 0, 1, 2, 0, 0);
        }
    };
    return rig.run(5, kernel).rules();
}

TEST(GroupBarrier, OrdersThoseThatArriveAndNoOthers) {
    EXPECT_EQ(rules_of_group(2), "");
    EXPECT_THAT(rules_of_group(1), HasSubstr("race"));
    EXPECT_EQ(rules_of_group(3), "deadlock");
    EXPECT_THAT(rules_of_group(2, 1), HasSubstr("flag-misuse"));
}

TEST(TensorLists, GiveShapesAndPointers) {
    Rig rig;
    float* data = rig.upload(ramp(12, 0));
    const auto address = [&](int offset) { return reinterpret_cast<uint64_t>(data + offset); };
    uint64_t* words = rig.upload<uint64_t>(
        {8 * 8, 2, 2, 3, 1ULL << 32, 0xffffffff, 1 | 2ULL << 32, 5, address(0), address(6), address(7)});
    const Outcome outcome = rig.run([&] {
        const AscendC::ListTensorDesc list(words, 11 * 8, 3);
        uint64_t shape[2];
        AscendC::TensorDesc<float> tensor;
        tensor.SetShapeAddr(shape);
        list.GetDesc(tensor, 0);
        EXPECT_THAT(shape, testing::ElementsAre(2, 3));
        list.GetDesc(tensor, 1);
        EXPECT_EQ(tensor.GetDim(), 0);
        list.GetDesc(tensor, 2);
        EXPECT_EQ(tensor.GetIndex(), 2);
        EXPECT_EQ(tensor.GetDataObj().GetSize(), 5);
        EXPECT_EQ(tensor.GetDataObj().GetValue(4), 11);
        list.GetDesc(tensor, 3);
    });
    EXPECT_THAT(outcome.text() + outcome.output, HasSubstr("the list has no tensor 3"));
}

class SpacedPool {
    EXTERN_IMPL_BUFPOOL(SpacedPool, TPosition::VECCALC, 4)

    // Leaves as much between buffers as each takes.
    template <class Queue>
    void InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
        for (uint8_t index = 0; index < count; ++index) {
            queue.InitBufHandle(this, index, GetBufHandle(index), GetCurAddr(), bytes);
            SetCurAddr(GetCurAddr() + 2 * bytes);
        }
    }
};

TEST(CustomPools, PlaceBuffersWhereTheyChoose) {
    const Outcome outcome = Rig().run([] {
        AscendC::TPipe pipe;
        AscendC::TBuf<TPosition::VECCALC> before;
        AscendC::TQue<TPosition::VECIN, 2> queue;
        SpacedPool pool;
        pipe.InitBuffer(before, 96);
        pipe.InitBufPool(pool, 256);
        const uint64_t start = before.Get<float>().GetPhyAddr();
        for (int round = 0; round < 100; ++round) {
            pool.Reset();
            pool.InitBuffer(queue, 2, 64);
            const auto first = queue.AllocTensor<float>();
            const auto second = queue.AllocTensor<float>();
            EXPECT_EQ(first.GetPhyAddr() - start, 96);
            EXPECT_EQ(second.GetPhyAddr() - start, 96 + 128);
            queue.FreeTensor(first);
            queue.FreeTensor(second);
        }
        pool.InitBuffer(before, 1, 32);
    });
    EXPECT_EQ(outcome.rules(), "capacity");
    EXPECT_THAT(outcome.text(), HasSubstr("bytes 352 to 384 are not within the pool's, 96 to 352"));
}

TEST(AtomicCopies, OfOneResultOnlyWarnOfTheRestOfItsBlock) {
    Rig rig(ascend_910b(), {.observe = true});
    float* sums = rig.upload(ramp(8, 0));
    const Outcome outcome = rig.run([&] {
        const LocalTensor<float> result(TPosition::VECOUT, 0, 8);
        GlobalTensor<float> total;
        total.SetGlobalBuffer(sums);
        result.SetValue(0, 5);
        AscendC::SetAtomicAdd<float>();
        DataCopy(total, result, 8);
        set_atomic_none();
    });
    EXPECT_EQ(outcome.rules(), "unwritten");
    EXPECT_EQ(outcome.findings[0].severity, report::Severity::warning);
}

TEST(Tensors, AnAddressCarriesOverToAnotherType) {
    const Outcome outcome = Rig().run([] {
        const LocalTensor<float> floats(TPosition::VECCALC, 64, 16);
        floats.SetValue(8, 1);
        const AscendC::TBuffAddr address = floats[8].address_;
        LocalTensor<uint16_t> halves;
        halves.SetAddr(address);
        EXPECT_EQ(halves.GetSize(), 16);
        EXPECT_EQ(halves.GetValue(1), 0x3f80);
    });
    EXPECT_EQ(outcome.rules(), "");
}

TEST(BlockLocals, EachCoreHasItsOwn) {
    static BlockLocal<int64_t> counter;
    static BlockLocal<int64_t*> pointer;
    Rig rig;
    auto* results = rig.allocate<int64_t>(4);
    const auto kernel = [&] {
        PRELOAD(4);
        pointer = results + AscendC::GetBlockIdx();
        counter += 10 * AscendC::GetBlockIdx() + AscendC::GetSubBlockIdxImpl();
        AscendC::SyncAll();
        pointer[0] = ++counter;
    };
    for (int launch = 0; launch < 2; ++launch) {
        EXPECT_EQ(rig.run(4, kernel, KernelKind::mix_0_1).rules(), "");
        EXPECT_THAT(std::vector(results, results + 4), testing::ElementsAre(1, 11, 21, 31));
    }
}

TEST(Workspaces, TheUsersPartIsSkippedToOnce) {
    Rig rig;
    auto* whole = rig.allocate<uint8_t>(AscendC::RESERVED_WORKSPACE + 32);
    rig.run([&] {
        uint8_t* users = api::split_workspace(whole);
        AscendC::SetSysWorkspace(users);
        EXPECT_EQ(GetSysWorkSpacePtr(), whole);
        EXPECT_EQ(users, whole + (16 << 20));
        EXPECT_EQ(AscendC::GetUserWorkspace(users), users);
        EXPECT_EQ(AscendC::GetUserWorkspace(whole), users);
    });
}

}  // namespace
}  // namespace ascrig::test
