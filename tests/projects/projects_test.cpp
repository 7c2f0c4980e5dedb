// The parts of operator projects that need no compiler.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "aclnn_kernels/contiguous.h"
#include "ascendc/host_api/tiling/template_argument.h"
#include "driver/process.h"
#include "jobs/project/arguments.h"
#include "jobs/project/traps.h"
#include "project/plan.h"
#include "support/error.h"
#include "support/files.h"

namespace ascrig {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Extents = std::vector<int64_t>;

TEST(Names, FollowTheVendorsExamples) {
    EXPECT_EQ(project::snake_case("Abc"), "abc");
    EXPECT_EQ(project::snake_case("AbcDef"), "abc_def");
    EXPECT_EQ(project::snake_case("AbcAAc"), "abc_a_ac");
    EXPECT_EQ(project::snake_case("Conv2DV2"), "conv2_dv2");
}

TEST(Names, OfBuiltInsAreWarnedOf) {
    for (const char* type : {"Abs", "AllGatherMatmul", "Relu"})
        EXPECT_THAT(jobs::shadow_warning(type), HasSubstr("built-in"));
    for (const char* type : {"AddCustom", "Ab", "GatherMatmul"}) EXPECT_EQ(jobs::shadow_warning(type), "");
}

ASCENDC_TPL_ARGS_DECL(Sample, ASCENDC_TPL_DTYPE_DECL(kType, 10, 20),
                      ASCENDC_TPL_UINT_DECL(kTiles, 4, ASCENDC_TPL_UI_MIX, 2, 0, 2, 3, 5, 10, 12, 13, 9, 8),
                      ASCENDC_TPL_KERNEL_TYPE_DECL(kKind, ASCENDC_TPL_AIC_ONLY, ASCENDC_TPL_MIX_AIC_1_1))
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DTYPE_SEL(kType, 20),
                                     ASCENDC_TPL_UINT_SEL(kTiles, ASCENDC_TPL_UI_RANGE, 1, 0, 13),
                                     ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(kKind, ASCENDC_TPL_MIX_AIC_1_1),
                                     ASCENDC_TPL_TILING_STRUCT_SEL(Unused)))

TEST(TemplateKey, HoldsANumbersPlaceInItsList) {
    uint64_t place = 0;
    for (const uint64_t tiles : {0, 1, 2, 3, 4, 5, 10, 12, 13, 9, 8}) {
        const uint64_t value = GET_TPL_TILING_KEY(20, tiles, ASCENDC_TPL_MIX_AIC_1_1);
        EXPECT_EQ(value, 20 | place++ << 8 | ASCENDC_TPL_MIX_AIC_1_1 << 12);
        EXPECT_EQ(key::argument(kAscrigDeclared, value, 1), tiles);
        EXPECT_EQ(key::kernel_type(kAscrigDeclared, kAscrigSelected, value, 99), 4U);  // KERNEL_TYPE_MIX_AIC_1_1
        EXPECT_EQ(key::selection_of(kAscrigDeclared, kAscrigSelected, value | 1 << 20), nullptr);
    }
    EXPECT_EQ(GET_TPL_TILING_KEY(10, 0, ASCENDC_TPL_MIX_AIC_1_1), INVALID_TILING_KEY);
    EXPECT_EQ(GET_TPL_TILING_KEY(20, 0), INVALID_TILING_KEY);
}

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF_ARR(uint16_t, 3, steps);
END_TILING_DATA_DEF

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint8_t, small);
TILING_DATA_FIELD_DEF(int32_t, middle);
TILING_DATA_FIELD_DEF(uint8_t, odd);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF_STRUCT(optiling::TCubeTiling, cube);
TILING_DATA_FIELD_DEF(float, last);
END_TILING_DATA_DEF

TEST(TilingData, HasTheLayoutOfAPlainStructEvenWhenCopied) {
    struct Plain {
        uint8_t small;
        int32_t middle;
        uint8_t odd;
        alignas(8) uint16_t steps[3];
        alignas(8) AscendC::tiling::TCubeTiling cube;
        float last;
    } plain{};
    Outer first;
    const uint16_t steps[] = {7, 8, 9};
    first.set_middle(-2);
    first.inner.set_steps(steps);
    first.cube.set_baseK(64);
    Outer copy = first;
    first.set_middle(0);
    copy.set_last(1.5F);
    ASSERT_EQ(copy.GetDataSize(), sizeof plain);
    copy.SaveToBuffer(&plain, sizeof plain);
    EXPECT_EQ(std::tuple(plain.middle, plain.steps[2], plain.cube.baseK, plain.last), std::tuple(-2, 9, 64, 1.5F));
}

TEST(Attributes, ListsOfEachKindReachTheContext) {
    using Kind = project::Attribute::Kind;
    project::Definition definition;
    definition.attributes = {{"pads", Kind::integer_lists}, {"scales", Kind::reals}, {"flags", Kind::booleans}};
    const gert::RuntimeAttrs attributes{jobs::attribute_values(
        definition, {{"flags", "false,1"}, {"pads", "[[1, -2], [], [3]]"}, {"scales", "[0.5,1e3]"}})};
    const gert::ContinuousVectorVector* pads = attributes.GetListListInt(0);
    ASSERT_EQ(pads->GetSize(), 3U);
    EXPECT_EQ(static_cast<const int64_t*>(pads->Get(0)->GetData())[1], -2);
    EXPECT_EQ(pads->Get(1)->GetSize(), 0U);
    EXPECT_EQ(*static_cast<const int64_t*>(pads->Get(2)->GetData()), 3);
    EXPECT_EQ(attributes.GetListFloat(1)->GetData()[1], 1000);
    EXPECT_TRUE(attributes.GetAttrPointer<gert::TypedContinuousVector<bool>>(2)->GetData()[1]);
    EXPECT_EQ(attributes.GetInt(3), nullptr);
    EXPECT_THROW(jobs::attribute_values(definition, {{"pads", "[1,2]"}, {"scales", ""}, {"flags", ""}}), Error);
}

TEST(Definitions, ThatContradictThemselvesAreRefused) {
    const auto refusal = [](ops::OpDef::Parts (*make)(const char*)) -> std::string {
        project::Registry registry;
        registry.entries["Bad"] = {{"bad.cpp"}, make, {}, {}};
        try {
            return registry.define("Bad", &chip::ascend_910b()).type;
        } catch (const Error& error) {
            return error.what();
        }
    };
    EXPECT_THAT(refusal([](const char* type) {
                    ops::OpDef op(type);
                    op.Input("x").DataType({ge::DT_FLOAT, ge::DT_INT8});
                    op.Output("y").DataType({ge::DT_FLOAT});
                    return op.parts;
                }),
                HasSubstr("lists 2 types for x and 1 for y"));
    EXPECT_THAT(refusal([](const char* type) {
                    ops::OpDef op(type);
                    op.Attr("group").Int();
                    op.MC2().HcclGroup({"group"});
                    return op.parts;
                }),
                HasSubstr("no String attribute"));
}

TEST(Inference, SeesAbsentOutputsInTheirPlaces) {
    project::Definition definition;
    definition.outputs = {{"first", ops::OPTIONAL}, {"second"}};
    definition.functions.infer_shape = [](gert::InferShapeContext* context) {
        *context->GetOutputShape(0) = {1};
        *context->GetOutputShape(1) = {2, 3};
        return ge::GRAPH_SUCCESS;
    };
    project::Call call;
    call.outputs.add({});
    call.outputs.add({gert::Tensor()});
    ASSERT_TRUE(project::infer_shapes(definition, call));
    ASSERT_EQ(call.outputs.present.size(), 1U);
    EXPECT_EQ(call.outputs.present[0].GetShapeSize(), 6);
}

TEST(CMakeText, IsReadWithoutBeingRun) {
    const driver::ScratchFolder folder;
    write_file(folder.file("CMakeLists.txt"),
               "#[[ gone(1)\n]] SET(A \"x y\" CACHE STRING z) # gone(2)\nlist(APPEND A w)\nif((a) AND b)\n"
               "Use (${A} \"q)\\\"\" ${UNKNOWN}/u pre${A}");
    const std::vector<jobs::CMakeCommand> commands = jobs::read_cmake(folder.file("CMakeLists.txt"));
    ASSERT_EQ(commands.size(), 4U);
    EXPECT_EQ(std::pair(commands[3].name, commands[3].line), std::pair(std::string("use"), 5U));
    EXPECT_THAT(commands[3].arguments, ElementsAre("x y", "w", "q)\"", "prex y", "w"));
}

TEST(CMakeText, OfAnyBytesIsReadToItsEnd) {
    const driver::ScratchFolder folder;
    std::mt19937 random(5);
    const char* const kPieces[] = {"set(", "A", " ", "${", "}",  "${A}", "\\$", "\"",  "\\",
                                   "(",    ")", "#", "[[", "]]", "\n",   ";",   "{A}", "\xff"};
    for (int round = 0; round < 300; ++round) {
        std::string text;
        for (int piece = 0; piece < 60; ++piece) text += kPieces[random() % std::size(kPieces)];
        write_file(folder.file("list"), text);
        EXPECT_LE(jobs::read_cmake(folder.file("list")).size(), static_cast<size_t>(std::ranges::count(text, '(')));
    }
}

TEST(Packing, RefusesWhatIsCutShort) {
    const project::KernelSource source{"a:1.cpp", {"-DA=1", ""}, false, {{"/b", std::string("\0\xff", 2)}}};
    const std::string bytes = project::pack(source);
    const project::KernelSource copy = project::unpack_source(bytes);
    EXPECT_EQ(std::tie(copy.file, copy.flags, copy.auto_sync, copy.snapshot),
              std::tie(source.file, source.flags, source.auto_sync, source.snapshot));
    for (size_t size = 0; size < bytes.size(); ++size)
        EXPECT_THROW(project::unpack_source(bytes.substr(0, size)), Error);
}

TEST(Types, ArePromotedAsInPyTorch) {
    using namespace ge;
    const DataType rows[][3] = {{DT_UINT8, DT_INT8, DT_INT16},
                                {DT_FLOAT16, DT_BF16, DT_FLOAT},
                                {DT_INT64, DT_FLOAT16, DT_FLOAT16},
                                {DT_BOOL, DT_UINT8, DT_UINT8},
                                {DT_COMPLEX64, DT_DOUBLE, DT_COMPLEX128},
                                {DT_COMPLEX32, DT_INT64, DT_COMPLEX32},
                                {DT_UINT32, DT_INT32, DT_UNDEFINED}};
    for (const auto& [first, second, result] : rows) {
        EXPECT_EQ(op::PromoteType(first, second), result);
        EXPECT_EQ(op::PromoteType(second, first), result);
    }
    EXPECT_TRUE(op::CanCast(DT_INT64, DT_FLOAT16));
    EXPECT_FALSE(op::CanCast(DT_FLOAT, DT_INT64));
}

template <class T>
struct OnDevice {
    explicit OnDevice(std::vector<T> initial) : values(std::move(initial)) {
        aclrtSetDevice(0);
        aclrtMalloc(&address, bytes(), ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(address, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE);
    }
    ~OnDevice() {
        aclDestroyTensor(tensor);
        aclrtFree(address);
    }
    OnDevice(const OnDevice&) = delete;
    OnDevice& operator=(const OnDevice&) = delete;

    size_t bytes() const { return values.size() * sizeof(T); }
    const aclTensor* view(aclDataType type, const Extents& shape, const Extents& strides, int64_t offset) {
        return tensor = aclCreateTensor(shape.data(), shape.size(), type, strides.data(), offset, ACL_FORMAT_ND,
                                        nullptr, 0, address);
    }
    const std::vector<T>& read() {
        aclrtSynchronizeStream(nullptr);
        aclrtMemcpy(values.data(), bytes(), address, bytes(), ACL_MEMCPY_DEVICE_TO_HOST);
        return values;
    }

    std::vector<T> values;
    void* address = nullptr;
    aclTensor* tensor = nullptr;
};

TEST(L0op, SlicesTransposesCastsAndCopiesAsLoopsDo) {
    std::mt19937 random(3);
    const auto pick = [&](int64_t least, int64_t most) {
        return least + static_cast<int64_t>(random() % (most - least + 1));
    };
    for (int round = 0; round < 60; ++round) {
        const int64_t rows = pick(2, 5);
        const int64_t columns = pick(1, 5);
        const Extents strides{pick(0, 9), pick(0, 9)};
        const int64_t step = pick(1, 2);
        const Extents out_strides =
            round % 2 == 0 ? Extents{(rows - 1) * step + pick(0, 1), step} : Extents{step, columns * step};
        std::vector<int16_t> source(100);
        std::iota(source.begin(), source.end(), -50);
        OnDevice x(source);
        OnDevice y(std::vector<float>(100, 0.5F));
        std::vector<float> expected = y.values;
        for (int64_t row = 1; row < rows; ++row) {
            for (int64_t column = 0; column < columns; ++column) {
                expected[2 + column * out_strides[0] + (row - 1) * out_strides[1]] =
                    source[3 + row * strides[0] + column * strides[1]];
            }
        }
        UniqueExecutor made("test");
        aclOpExecutor* executor = made.get();
        const auto array = [&](const Extents& items) { return executor->AllocIntArray(items.data(), items.size()); };
        const aclTensor* value =
            l0op::Slice(x.view(ACL_INT16, {rows, columns}, strides, 3), array({1, 0}), array({-1, columns}), executor);
        value = l0op::Reshape(l0op::Transpose(value, array({-1, 0}), executor), array({-1}), executor);
        ASSERT_NE(l0op::ViewCopy(l0op::Cast(value, ge::DT_FLOAT, executor),
                                 y.view(ACL_FLOAT, {columns, rows - 1}, out_strides, 2), executor),
                  nullptr);
        made.ReleaseTo(&executor);
        ASSERT_EQ(CommonOpExecutorRun(nullptr, 0, executor, nullptr), ACLNN_SUCCESS);
        ASSERT_EQ(y.read(), expected) << "round " << round;
    }
}

TEST(L0op, RefusesViewsThatLeaveTheirMemory) {
    OnDevice x(std::vector<float>(8));
    const aclTensor* view = x.view(ACL_FLOAT, {4}, {3}, 0);
    UniqueExecutor made("test");
    aclOpExecutor* executor = made.get();
    EXPECT_FALSE(op::Validate(view));
    EXPECT_TRUE(op::Validate(executor->CreateView(view, {4}, 0)));
    EXPECT_EQ(l0op::Reshape(view, op::Shape{3}, executor), nullptr);
    EXPECT_NE(l0op::Contiguous(view, executor), nullptr);
    made.ReleaseTo(&executor);
    EXPECT_EQ(CommonOpExecutorRun(nullptr, 0, executor, nullptr), ACLNN_ERR_PARAM_INVALID);
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("does not lie within one allocation"));
}

TEST(AclObjects, DescribeThemselvesAndRefuseNonsense) {
    const int64_t dims[] = {2, 3, -1};
    EXPECT_EQ(aclCreateTensor(dims, 3, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr), nullptr);
    EXPECT_EQ(aclCreateIntArray(nullptr, 1), nullptr);
    aclFloat16 two = aclFloatToFloat16(2);
    const aclScalar* scalar = aclCreateScalar(&two, ACL_FLOAT16);
    EXPECT_EQ(scalar->ToInt64(), 2);
    EXPECT_EQ(aclDestroyScalar(scalar), ACLNN_SUCCESS);
    EXPECT_EQ(aclDestroyScalar(scalar), ACLNN_ERR_PARAM_INVALID);

    const aclTensorDesc* description = aclCreateTensorDesc(ACL_BF16, 2, dims, ACL_FORMAT_ND);
    int64_t extent = 0;
    EXPECT_EQ(aclGetTensorDescSize(description), 12U);
    EXPECT_NE(aclGetTensorDescDimV2(description, 2, &extent), ACL_SUCCESS);
    aclDestroyTensorDesc(description);
}

}  // namespace
}  // namespace ascrig
