// The vendor's spellings: clients and their cube core, batches, callbacks, and each check.
#include <gmock/gmock.h>

#include <functional>
#include <vector>

#include "lib/matmul_intf.h"
#include "matrices.h"
#include "support/rig.h"

// A kernel's own preset hides the library's inside AscendC, and only there.
namespace AscendC {
constexpr MatmulConfig CFG_IBSHARE_NORM = GetMDLConfig();
static_assert(CFG_IBSHARE_NORM.doMultiDataLoad && !::CFG_IBSHARE_NORM.doMultiDataLoad);
}  // namespace AscendC

namespace ascrig::test {
namespace {

using namespace AscendC;

constexpr int kSide = 32;  // of every matrix: two base blocks each way
constexpr int kBase = 16;
constexpr int kSize = kSide * kSide;
constexpr int kMatrices = 4;

using InGm = MatmulType<TPosition::GM, CubeFormat::ND, float>;
using Client = Matmul<InGm, InGm, InGm>;

class MatmulObjects : public testing::Test {
protected:
    MatmulObjects() {
        tiling.M = tiling.N = tiling.Ka = tiling.Kb = kSide;
        tiling.singleCoreM = tiling.singleCoreN = tiling.singleCoreK = kSide;
        tiling.baseM = tiling.baseN = tiling.baseK = kBase;
        tiling.depthA1 = tiling.depthB1 = tiling.dbL0A = tiling.dbL0B = tiling.dbL0C = 2;
        tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = 1;
        std::vector<float> values;
        for (int index = 0; index < kMatrices; ++index) {
            const Matrix& matrix = inputs.emplace_back(random_matrix(kSide, kSide, ElementType::int8, index));
            values.insert(values.end(), matrix.values.begin(), matrix.values.end());
        }
        in.SetGlobalBuffer(rig.upload(values));
        out.SetGlobalBuffer(rig.upload(std::vector<float>(values.size())));
    }

    // Runs `body` on both clients, with input `self` as A and input 2 as B.
    template <class Object = Client, class Body>
    Outcome on_clients(const Body& body) {
        const auto kernel = [&] {
            TPipe pipe;
            Object mm;
            REGIST_MATMUL_OBJ(&pipe, workspace, mm, &tiling);
            const int self = static_cast<int>(GetSubBlockIdx());
            mm.SetTensorA(in[self * kSize]);
            mm.SetTensorB(in[2 * kSize]);
            body(mm, self);
        };
        return rig.run(1, kernel, KernelKind::mix_1_2);
    }

    void expect_product(int result, int left, int right, double times = 1, const Placement& place = by_rows(kSide)) {
        Matrix exact = product(inputs[left], inputs[right]);
        for (double& value : exact.values) value *= times;
        const Matrix actual = decode(out.GetPhyAddr(result * kSize), kSide, kSide, ElementType::float32, place);
        EXPECT_EQ(difference(actual, exact, ElementType::float32, 0), "") << "result " << result;
    }

    Rig rig{ascend_910b(), {.observe = true, .threads = 2}};
    uint8_t* workspace = rig.allocate<uint8_t>(RESERVED_WORKSPACE);
    TCubeTiling tiling;
    std::vector<Matrix> inputs;
    GlobalTensor<float> in;
    GlobalTensor<float> out;
};

TEST_F(MatmulObjects, OnlyThe910bNeedsTheWorkspaceForAResultInUb) {
    for (const chip::Chip* chip : {&ascend_910b(), &ascend_950()}) {
        Rig own(*chip, {.observe = true});
        uint8_t* const system = own.allocate<uint8_t>(RESERVED_WORKSPACE);
        in.SetGlobalBuffer(own.upload(std::vector<float>(kSize, 1)));
        const std::function<void()> kernel = [&] {
            TPipe pipe;
            Matmul<InGm, InGm, MatmulType<TPosition::VECIN, CubeFormat::ND, float>> mm;
            REGIST_MATMUL_OBJ(&pipe, system, mm, &tiling);
            mm.SetTensorA(in);
            mm.SetTensorB(in);
            mm.IterateAll(LocalTensor<float>(TPosition::VECIN, 0, kSize));
        };
        own.launch(own.stream(), 1, kernel, KernelKind::mix_1_2);
        own.machine().release(system);
        const Outcome outcome = own.run([] {});
        ASSERT_THAT(outcome.rules(), testing::StartsWith("use-after-free"));
        for (const report::Finding& finding : outcome.findings) {
            EXPECT_EQ(finding.severity, chip == &ascend_950() ? report::Severity::warning : report::Severity::error);
        }
    }
}

TEST_F(MatmulObjects, ClientsMaySyncBetweenTheirRequests) {
    const Outcome outcome = on_clients([&](Client& mm, int self) {
        if (self == 0) SyncAll();
        while (mm.Iterate()) mm.GetTensorC(out[self * kSize]);
        mm.IterateAll(out[self * kSize], 1);
        if (self == 1) SyncAll();
    });
    EXPECT_EQ(outcome.text(), "");
    expect_product(0, 0, 2, 2);
    expect_product(1, 1, 2, 2);
}

TEST_F(MatmulObjects, On910bARequestFollowsTheClientsCopiesToGm) {
    const Outcome outcome = on_clients([&](Client& mm, int self) {
        const LocalTensor<float> staged(TPosition::VECOUT, 0, kSize);
        DataCopy(staged, in[3 * kSize], kSize);
        PipeBarrier<PIPE_ALL>();
        DataCopy(in[self * kSize], staged, kSize);
        mm.IterateAll(out[self * kSize]);
    });
    EXPECT_EQ(outcome.text(), "");
    expect_product(1, 3, 2);
}

TEST_F(MatmulObjects, AddsPartialSums) {
    tiling.baseM = tiling.baseN = kSide;
    const Outcome outcome = on_clients([&](Client& mm, int self) {
        for (int pass = 0; pass < 3; ++pass) {
            mm.SetTensorB(in[2 * kSize]);
            mm.Iterate(pass != 0);
            SyncAll();
        }
        mm.GetTensorC(out[self * kSize]);
    });
    EXPECT_EQ(outcome.text(), "");
    expect_product(1, 1, 2, 3);
}

TEST_F(MatmulObjects, AsynchronousBlocksComeThroughTheWorkspace) {
    using ToUb = Matmul<InGm, InGm, MatmulType<TPosition::VECIN, CubeFormat::ND, float>>;
    const Outcome outcome = on_clients<ToUb>([&](ToUb& mm, int self) {
        mm.SetWorkspace(out[(2 + self) * kSize]);
        mm.Iterate<false>();
        const LocalTensor<float> blocks(TPosition::VECIN, 0, kSize);
        for (int block = 0; block < 4; ++block) mm.GetTensorC<false>(blocks[block * kBase * kBase]);
        PipeBarrier<PIPE_ALL>();
        DataCopy(out[self * kSize], blocks, kSize);
    });
    EXPECT_EQ(outcome.text(), "");
    expect_product(1, 1, 2, 1, by_strips(kSide, kBase));
}

TEST_F(MatmulObjects, SharedInputsAreMultipliedOnceAndHalved) {
    using Shared = MatmulType<TPosition::GM, CubeFormat::ND, float, false, LayoutMode::NONE, true>;
    using Joint = Matmul<Shared, Shared, InGm>;
    tiling.baseM = kSide;
    const Outcome outcome = on_clients<Joint>([&](Joint& mm, int self) {
        mm.IterateAll(out, 1);
        const LocalTensor<float> half_of_c(TPosition::VECIN, 0, kSize / 2);
        mm.IterateAll(half_of_c);
        DataCopy(out[kSize + self * kSize / 2], half_of_c, kSize / 2);
    });
    EXPECT_EQ(outcome.text(), "");
    expect_product(0, 0, 2);
    expect_product(1, 0, 2);
}

TEST_F(MatmulObjects, BatchesBroadcast) {
    using Stacked = MatmulType<TPosition::GM, CubeFormat::ND, float, false, LayoutMode::NORMAL>;
    using Batched = Matmul<Stacked, Stacked, Stacked>;
    const Outcome outcome = on_clients<Batched>([&](Batched& mm, int self) {
        mm.IterateBatch<false, true>(out[2 * self * kSize], 2, 1, false);
        mm.WaitIterateBatch();
    });
    EXPECT_EQ(outcome.text(), "");
    expect_product(1, 1, 2);
    expect_product(3, 2, 2);
}

// Takes A from the matrix that SetSelfDefineData names.
void load_other(const LocalTensor<int8_t>& l1, const void* gm, int row, int column, int rows, int columns,
                uint64_t /*info*/, uint64_t matrix) {
    GlobalTensor<float> a;
    a.SetGlobalBuffer(static_cast<float*>(const_cast<void*>(gm)));
    DataCopy(l1.ReinterpretCast<float>(), a[matrix * kSize + (row * kSide + column) * kBase],
             Nd2NzParams(1, rows, columns, 0, kSide, rows, 1, 0));
}

constexpr MatmulApiStaticTiling kConstant = GetMatmulApiTiling<InGm, InGm, InGm, InGm>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{kSide, kSide, kSide, kBase, kBase, kBase}));

TEST_F(MatmulObjects, CallsBackWithAConstantTiling) {
    const auto kernel = [&] {
        TPipe pipe;
        MatmulImpl<InGm, InGm, InGm, InGm, kConstant, MatmulCallBackFunc<nullptr, load_other>> mm;
        mm.Init(nullptr, &pipe);
        mm.SetSelfDefineData(3);
        mm.SetTensorA(in);
        mm.SetTensorB(in);
        mm.IterateAll(out);
        mm.End();
    };
    EXPECT_EQ(rig.run(1, kernel, KernelKind::cube).text(), "");
    expect_product(0, 3, 0);
}

TEST_F(MatmulObjects, FindingsOfTheCubeCoreNameTheClientsLine) {
    const int line = __LINE__ + 1;
    const Outcome outcome = on_clients([&](Client& mm, int /*self*/) { mm.IterateAll(out[kMatrices * kSize - 1]); });
    EXPECT_EQ(outcome.rules(), "out-of-bounds");
    EXPECT_THAT(outcome.text(), testing::HasSubstr("objects_test.cpp:" + std::to_string(line)));
}

struct Misuse {
    const char* rule;
    void (*commit)(Client& mm, const GlobalTensor<float>& c, TCubeTiling tiling);
};

using Out = const GlobalTensor<float>&;

const Misuse kMisuses[] = {
    {"matmul-misuse", [](Client& mm, Out c, TCubeTiling) { mm.GetTensorC(c); }},
    {"matmul-misuse", [](Client& mm, Out c, TCubeTiling) { mm.Iterate(), mm.GetTensorC(c), mm.GetTensorC(c); }},
    {"matmul-misuse", [](Client& mm, Out c, TCubeTiling tiling) { mm.Init(&tiling), mm.IterateAll(c); }},
    {"matmul-misuse", [](Client&, Out c, TCubeTiling) { Client().IterateAll(c); }},
    {"matmul-misuse", [](Client& mm, Out c, TCubeTiling) { mm.SetTensorA(c, true); }},
    {"matmul-misuse", [](Client& mm, Out c, TCubeTiling) { mm.SetBias(c); }},
    {"deadlock", [](Client& mm, Out c, TCubeTiling) { mm.IterateAll<false>(c), mm.WaitIterateAll(); }},
    {"parameter-range", [](Client& mm, Out c, TCubeTiling) { mm.SetTail(-5), mm.IterateAll(c); }},
    {"parameter-range", [](Client& mm, Out, TCubeTiling) { mm.Init(nullptr); }},
    {"capacity", [](Client& mm, Out, TCubeTiling tiling) { tiling.depthA1 = 1024, mm.Init(&tiling); }},
    {"flag-misuse", [](Client&, Out, TCubeTiling) { CrossCoreSetFlag<1, PIPE_MTE3>(1), CrossCoreWaitFlag(1); }},
    {"core-race",
     [](Client& mm, Out c, TCubeTiling) {
         mm.IterateAll<false>(c);
         DataCopy(LocalTensor<float>(TPosition::VECIN, 0, kSide), c, kSide);
     }},
};

class MatmulMisuses : public MatmulObjects, public testing::WithParamInterface<Misuse> {};

TEST_P(MatmulMisuses, GiveTheirRule) {
    const Outcome outcome = on_clients([&](Client& mm, int self) { GetParam().commit(mm, out[self * kSize], tiling); });
    EXPECT_EQ(outcome.rules(), GetParam().rule) << outcome.text();
}

INSTANTIATE_TEST_SUITE_P(Matmul, MatmulMisuses, testing::ValuesIn(kMisuses));

TEST_F(MatmulObjects, ATranspositionThatItsTypeLacksIsOnlyAWarning) {
    const Outcome outcome = on_clients([&](Client& mm, int /*self*/) { mm.SetTensorB(in, true); });
    ASSERT_EQ(outcome.rules(), "matmul-misuse");
    EXPECT_EQ(outcome.findings[0].severity, report::Severity::warning);
}

TEST_F(MatmulObjects, NeedsASystemWorkspace) {
    workspace = nullptr;
    EXPECT_EQ(on_clients([](Client& /*mm*/, int /*self*/) {}).rules(), "matmul-misuse");
}

}  // namespace
}  // namespace ascrig::test
