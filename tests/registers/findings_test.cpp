// What the machine and the checker make of register functions. Each fault has a mended twin that must be clean.
#include "basic_api/registers.h"
#include "field_bugs/twins.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using Reg::MemType;
using report::Rule;
using report::Severity;
using Floats = Reg::RegTensor<float>;

constexpr uint32_t kCount = 128;
constexpr uint32_t kTileBytes = kCount * sizeof(float);

// `x` holds a ramp and `spare` nothing. All of `z` goes to GM, and nothing lies after it.
struct Buffers {
    float* x;
    float* spare;
    float* z;
    bool mended;
};

void expect_function(void (*function)(Buffers), const std::vector<Expected>& expected) {
    const Twins twins = [&](Rig& rig, bool mended) {
        float* in = rig.upload(ramp<float>(kCount));
        float* out = rig.allocate<float>(kCount);
        return rig.run([=] {
            const auto x = local<float>(0, kCount);               // @x
            const auto spare = local<float>(kTileBytes, kCount);  // @spare
            const auto z = local<float>(2 * kTileBytes, kCount);  // @z
            DataCopy(x, global(in), kCount);
            Duplicate(z, 0.0F, kCount);
            sync<HardEvent::MTE2_V>();
            const auto pointer = [](const LocalTensor<float>& tensor) {
                return reinterpret_cast<float*>(tensor.GetPhyAddr());
            };
            __VEC_SCOPE__ { function({pointer(x), pointer(spare), pointer(z), mended}); }
            sync<HardEvent::V_MTE3>();
            DataCopy(global(out), z, kCount);  // @result
        });
    };
    expect_twins({ascend_950()}, twins, expected);
}

Reg::MaskReg first(uint32_t count) { return Reg::UpdateMask<float>(count); }

TEST(RegisterFindings, ALoadAfterAStoreNeedsABarrier) {
    expect_function(
        [](Buffers ub) {
            Floats value, again;
            LoadAlign(value, ub.x);
            StoreAlign(ub.spare, value, first(64));  // @store
            if (ub.mended) Reg::LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
            LoadAlign(again, ub.spare);  // @load
            Muls(again, again, 2, first(64));
            StoreAlign(ub.z, again, first(64));
        },
        {{Rule::pipe_race, {"store", "load", "result"}, {"LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>"}}});
}

TEST(RegisterFindings, ABarrierTheWrongWayRoundIsAWarning) {
    expect_function(
        [](Buffers ub) {
            Floats value, again;
            LoadAlign(value, ub.x);
            StoreAlign(ub.spare, value, first(64));  // @store
            if (ub.mended) Reg::LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
            Reg::LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>();
            LoadAlign(again, ub.spare);  // @load
            StoreAlign(ub.z, again, first(64));
        },
        {{Rule::pipe_race, {"store", "load", "result"}, {"names other pipes"}, Severity::warning}});
}

TEST(RegisterFindings, OneRegisterOrdersItsOwnAccessesAndUnusedElementsDoNotRace) {
    expect_function(
        [](Buffers ub) {
            Floats value, other;
            LoadAlign(value, ub.x);
            StoreAlign(ub.x + 32, value, first(64));  // @store
            LoadAlign(value, ub.x + 32);
            StoreAlign(ub.z, value, first(64));
            LoadAlign(other, ub.x);  // @load
            StoreAlign(ub.z + 64, other, first(ub.mended ? 32 : 33));
        },
        {{Rule::pipe_race, {"store", "load", "result"}, {"UB offset 128"}}});
}

TEST(RegisterFindings, AStoreThatDoesNotDependOnAnEarlierAccessIsAWarning) {
    expect_function(
        [](Buffers ub) {
            Floats value, result, zeros;
            Duplicate(zeros, 0);
            LoadAlign(value, ub.z);
            Exp(result, value, first(64));
            StoreAlign(ub.z, result, first(64));
            StoreAlign(ub.x + 64, result, first(64));  // @first store
            LoadAlign(value, ub.x);                    // @load
            if (ub.mended) Reg::LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
            StoreAlign(ub.x, zeros, first(64));      // @clear
            StoreAlign(ub.x + 64, zeros, first(1));  // @second store
        },
        {{Rule::pipe_race, {"load", "clear"}, {"VEC_LOAD, MemType::VEC_STORE"}, Severity::warning},
         {Rule::pipe_race, {"first store", "second store"}, {"VEC_STORE, MemType::VEC_STORE"}, Severity::warning}});
}

TEST(RegisterFindings, UnwrittenBytesAreFollowedThroughRegisters) {
    expect_function(
        [](Buffers ub) {
            Floats value;
            Duplicate(value, 1);
            StoreAlign(ub.spare, value, first(10));
            LoadAlign(value, ub.spare);  // @load
            Reduce(value, value, first(ub.mended ? 10 : 11));
            StoreAlign(ub.z, value, first(64));
        },
        {{Rule::unwritten, {"result", "load", "spare"}, {"stores 4 unwritten bytes", "nothing wrote UB offset 552"}}});
}

TEST(RegisterFindings, BitwiseOperationsKeepAnUnwrittenByteFromItsNeighbour) {
    expect_function(
        [](Buffers ub) {
            Reg::RegTensor<uint8_t> bytes;
            Reg::RegTensor<uint16_t> pairs;
            uint32_t one = 1;
            const Reg::MaskReg one_byte = Reg::UpdateMask<uint8_t>(one);
            Duplicate(bytes, 3);
            StoreAlign(reinterpret_cast<uint8_t*>(ub.spare), bytes, one_byte);
            Reg::LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
            LoadAlign(pairs, reinterpret_cast<uint16_t*>(ub.spare));  // @load
            Or(pairs, pairs, pairs, one_byte);
            ShiftRights(pairs, pairs, static_cast<int16_t>(ub.mended ? 1 : 8), one_byte);
            StoreAlign(reinterpret_cast<uint8_t*>(ub.z), reinterpret_cast<Reg::RegTensor<uint8_t>&>(pairs), one_byte);
        },
        {{Rule::unwritten, {"result", "load", "spare"}, {"stores 1 unwritten bytes"}}});
}

TEST(RegisterFindings, ARegisterStartsUnwritten) {
    expect_function(
        [](Buffers ub) {
            Floats sum, value;
            if (ub.mended) Duplicate(sum, 0);
            LoadAlign(value, ub.x);
            Add(sum, sum, value, first(64));  // @add
            StoreAlign(ub.z, sum, first(64));
        },
        {{Rule::unwritten, {"result", "add"}, {"register that was given no value"}}});
}

TEST(RegisterFindings, UnwrittenIndicesSteerAScatter) {
    expect_function(
        [](Buffers ub) {
            Floats value;
            Reg::RegTensor<uint32_t> indices;
            LoadAlign(value, ub.x);
            LoadAlign(indices, ub.mended ? ub.z : ub.spare);
            Mins(indices, indices, 5, first(64));
            Scatter(ub.z, value, indices, first(1));  // @scatter
        },
        {{Rule::unwritten, {"scatter", "spare"}, {"Scatter is steered by unwritten indices"}}});
}

TEST(RegisterFindings, ALoadMayPassItsBufferIfThoseElementsAreNotUsed) {
    expect_function(
        [](Buffers ub) {
            Floats value;
            Duplicate(value, 1);
            StoreAlign(ub.spare + 64, value, first(64));
            LoadAlign(value, ub.spare + 96);  // @load
            StoreAlign(ub.x, value, first(64));
            Reg::LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
            LoadAlign(value, ub.x);
            StoreAlign(ub.z, value, first(ub.mended ? 32 : 40));
        },
        {{Rule::tensor_overrun, {"load", "spare", "result"}, {"past the end of a buffer of 512 bytes"}}});
}

TEST(RegisterFindings, AStorePastItsBufferIsAnErrorWhereAnotherLies) {
    expect_function(
        [](Buffers ub) {
            Floats value;
            Duplicate(value, 1);
            StoreAlign(ub.x + 96, value, first(ub.mended ? 32 : 64));  // @into a buffer
            StoreAlign(ub.z + 96, value, first(ub.mended ? 32 : 64));  // @into nothing
        },
        {{Rule::tensor_overrun, {"into a buffer", "x"}, {"128 bytes past the end"}},
         {Rule::tensor_overrun, {"into nothing", "z"}, {"UpdateMask"}, Severity::warning}});
}

TEST(RegisterFindings, AddressesAreBoundedAndAligned) {
    expect_function(
        [](Buffers ub) {
            Floats value;
            Reg::RegTensor<uint32_t> indices;
            LoadAlign(value, ub.x + (ub.mended ? 8 : 4));  // @load
            Duplicate(indices, 1 << 20, first(2));
            Gather(value, ub.x, indices, first(ub.mended ? 0 : 1));  // @gather
        },
        {{Rule::out_of_bounds, {"gather"}, {"bytes 4194304 to 4194308"}},
         {Rule::misaligned, {"load"}, {"UB offset 16"}}});
    expect_function(
        [](Buffers ub) {
            alignas(32) static float host[64];
            Floats value;
            LoadAlign(value, ub.mended ? ub.x : host);  // @host
        },
        {{Rule::wrong_memory, {"host"}, {"not in UB"}}});
}

TEST(RegisterFindings, UnalignedAccessesNeedTheirFirstAndLastSteps) {
    expect_function(
        [](Buffers ub) {
            Floats value;
            Reg::UnalignReg in, out;
            if (ub.mended) LoadUnAlignPre(in, ub.x + 1);
            LoadUnAlign(value, in, ub.x + 1);  // @load
            float* to = ub.z;
            StoreUnAlign(to, value, out, 3);
            if (ub.mended) StoreUnAlignPost(to, out, 0);
            to += 16;
            StoreUnAlign(to, value, out, 3);  // @jump
            if (ub.mended) StoreUnAlignPost(to, out, 0);
            StoreUnAlign(to, value, out, 3);  // @last
            if (ub.mended) StoreUnAlignPost(to, out, 0);
        },
        {{Rule::unwritten, {"load"}, {"LoadUnAlignPre"}},
         {Rule::unwritten, {"jump"}, {"does not go on"}},
         {Rule::unwritten, {"last"}, {"StoreUnAlignPost"}}});
}

TEST(RegisterFindings, TypesAndChipsAreChecked) {
    expect_function(
        [](Buffers ub) {
            Reg::RegTensor<bfloat16_t> value;
            Duplicate(value, 1);
            if (!ub.mended) Exp(value, value, first(64));  // @exp
        },
        {{Rule::chip_lacks_type, {"exp"}, {"Exp does not take bfloat16_t"}}});
    EXPECT_EQ(Rig()
                  .run([] {
                      __VEC_SCOPE__ { ADD_FAILURE(); }
                  })
                  .rules(),
              "chip-lacks-api");
    const Outcome outside = Rig(ascend_950()).run([] {
        Floats value;
        LoadAlign(value, reinterpret_cast<float*>(local<float>(0, 64).GetPhyAddr()));
    });
    EXPECT_THAT(outside.text(), testing::HasSubstr("outside a register function"));
}

void add_to(uint64_t z, uint64_t x, uint32_t count, float addend) {
    Floats value;
    for (uint32_t done = 0; count != 0; done += 64) {
        const Reg::MaskReg mask = Reg::UpdateMask<float>(count);
        LoadAlign(value, reinterpret_cast<float*>(x) + done);  // @function's load
        Adds(value, value, addend, mask);
        StoreAlign(reinterpret_cast<float*>(z) + done, value, mask);  // @function's store
    }
}

// The tile is no whole number of registers, and its neighbour in the same buffer is being filled meanwhile.
TEST(RegisterFindings, AFunctionRacesOtherPipesLikeAnyVectorInstruction) {
    const Twins twins = [](Rig& rig, bool mended) {
        float* in = rig.upload(ramp<float>(kCount));
        float* out = rig.allocate<float>(kCount);
        return rig.run([=] {
            const auto x = local<float>(0, 2 * kCount);           // @x
            const auto z = local<float>(2 * kTileBytes, kCount);  // @z
            DataCopy(x, global(in), 72);                          // @copy in
            if (mended) sync<HardEvent::MTE2_V>();
            DataCopy(x[72], global(in), 72);
            asc_vf_call<add_to>(z.GetPhyAddr(), x.GetPhyAddr(), 72, 1);
            if (mended) sync<HardEvent::V_MTE3>();
            DataCopy(global(out), z, 72);  // @copy out
        });
    };
    expect_twins({ascend_950()}, twins,
                 {{Rule::pipe_race, {"copy in", "function's load", "x"}, {"MTE2_V"}},
                  {Rule::pipe_race, {"function's store", "copy out", "z"}, {"V_MTE3"}}});
}

// Runs of whole registers take a shorter way through the checker, which must miss nothing in their middle.
TEST(RegisterFindings, AFaultIsFoundInTheMiddleOfALongRun) {
    constexpr uint32_t kLong = 40 * 64;
    enum Fault : uint8_t { none, unset_value, early_load, early_store, second_store, overrun };
    const auto rules_of = [](Fault fault) {
        Rig rig(ascend_950(), {.observe = true});
        float* out = rig.allocate<float>(kLong);
        const Outcome outcome = rig.run([=] {
            const auto x = local<float>(0, kLong), z = local<float>(kLong * sizeof(float), kLong);
            Duplicate(x, 1.0F, kLong);
            Duplicate(z, 1.0F, kLong);
            auto *from = reinterpret_cast<float*>(x.GetPhyAddr()), *to = reinterpret_cast<float*>(z.GetPhyAddr());
            __VEC_SCOPE__ {
                Floats value, other;
                for (uint32_t at = 0; at < kLong; at += 64) {
                    if (at == 10 * 64 && fault != none && fault != overrun) {
                        if (fault != unset_value) Duplicate(other, 2);
                        if (fault != early_store)
                            StoreAlign((fault == second_store ? to : from) + 12 * 64, other, first(64));
                        if (fault == unset_value) Reg::LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>();
                    }
                    if (at == 0 || fault != second_store) LoadAlign(value, from + at + (fault == overrun ? 64 : 0));
                    if (at == 10 * 64 && fault == early_store) LoadAlign(other, to + at);
                    StoreAlign(to + at, value, first(64));
                }
            }
            sync<HardEvent::V_MTE3>();
            DataCopy(global(out), z, kLong);
        });
        return outcome.rules();
    };
    EXPECT_EQ(rules_of(none), "");
    EXPECT_EQ(rules_of(unset_value), "unwritten");
    for (const Fault fault : {early_load, early_store, second_store}) EXPECT_EQ(rules_of(fault), "pipe-race") << +fault;
    EXPECT_EQ(rules_of(overrun), "tensor-overrun");
}

// The wait comes before its signal, so the function has to queue while the scalar program goes on.
Outcome run_behind_wait(bool is_scope, bool signals, std::vector<float>& result) {
    Rig rig(ascend_950(), {.observe = true});
    float* in = rig.upload(ramp<float>(kCount));
    float* out = rig.allocate<float>(kCount);
    Outcome outcome = rig.run([=] {
        const auto x = local<float>(0, kCount);
        WaitFlag<HardEvent::MTE2_V>(0);
        float addend = 1;
        if (is_scope) {
            __VEC_SCOPE__ { add_to(x.GetPhyAddr(), x.GetPhyAddr(), kCount, addend); }
        } else {
            asc_vf_call<add_to>(x.GetPhyAddr(), x.GetPhyAddr(), kCount, addend);
        }
        addend = 2;
        Muls(x, x, addend, kCount);
        DataCopy(x, global(in), kCount);
        if (signals) SetFlag<HardEvent::MTE2_V>(0);
        sync<HardEvent::V_MTE3>();
        DataCopy(global(out), x, kCount);
    });
    result.assign(out, out + kCount);
    return outcome;
}

TEST(RegisterFunctions, QueueBehindAStalledVectorPipe) {
    std::vector<float> result;
    EXPECT_EQ(run_behind_wait(false, true, result).text(), "");
    for (uint32_t index = 0; index < kCount; ++index) EXPECT_EQ(result[index], 2 * (index + 1));
    EXPECT_EQ(run_behind_wait(true, true, result).rules(), "not-modelled");
    EXPECT_EQ(run_behind_wait(true, false, result).rules(), "deadlock");
    EXPECT_EQ(run_behind_wait(false, false, result).rules(), "deadlock");
}

TEST(RegisterFunctions, WaitForAnotherCoreAndAreSkippedByCubeCores) {
    Rig rig(ascend_950(), {.observe = true});
    float* out = rig.allocate<float>(2 * kCount);
    const Outcome outcome = rig.run(
        1,
        [=] {
            if (g_coreType == AIC) {
                __VEC_SCOPE__ { ADD_FAILURE(); }
                return CrossCoreSetFlag<2, PIPE_FIX>(1);
            }
            const auto x = local<float>(0, kCount);
            Duplicate(x, 1.0F, kCount);
            CrossCoreWaitFlag<2, PIPE_V>(1);
            asc_vf_call<add_to>(x.GetPhyAddr(), x.GetPhyAddr(), kCount, 1);
            Muls(x, x, 3.0F, kCount);
            __VEC_SCOPE__ { add_to(x.GetPhyAddr(), x.GetPhyAddr(), kCount, 1); }
            sync<HardEvent::V_MTE3>();
            DataCopy(global(out)[GetSubBlockIdx() * kCount], x, kCount);
        },
        KernelKind::mix_1_2);
    EXPECT_EQ(outcome.text(), "");
    EXPECT_THAT(std::vector(out, out + 2 * kCount), testing::Each(7));
}

}  // namespace
}  // namespace ascrig::test
