// The language, the passes and the plans. Nothing here compiles a kernel.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "fuse/passes/passes.h"
#include "harness.h"
#include "support/error.h"

namespace ascrig::test {
namespace {

using fuse::Names;
using testing::HasSubstr;

fuse::Compiled compile(const std::string& source, const Names& inputs, const chip::Chip& chip = chip::ascend_950()) {
    return fuse::compile(parse_expression(source, inputs).graph, fuse::Target(chip));
}

std::string nests_of(const std::string& source, const Names& inputs) {
    const fuse::Program program = compile(source, inputs).program;
    std::string text;
    for (const fuse::Nest& nest : program.nests) text += program.text_of(nest);
    return text;
}

std::string chosen(const std::string& source, const Names& inputs, const chip::Chip& chip,
                   const fuse::Numbers& symbols = {}) {
    const fuse::Compiled compiled = compile(source, inputs, chip);
    return fuse::describe(compiled.nests.at(0), fuse::choice_for(compiled.nests[0], symbols).plan);
}

// The exit code, and the message.
std::string refusal(const std::string& source) {
    try {
        compile(source, {"x=f32[4,6]", "i=i8[S]"});
    } catch (const Error& error) {
        return std::to_string(static_cast<int>(error.verdict())) + " " + error.what();
    }
    return "none";
}

TEST(Language, TheBuilderGivesTheParsersGraph) {
    fuse::Builder builder;
    const fuse::Value x = builder.input("x", ElementType::float16, {builder.symbol("S"), 8});
    const fuse::Value b = builder.input("b", ElementType::int8, {8});
    builder.output("z", builder.reduce("max", builder.call("tanh", {x + b}) * 0.5, fuse::Numbers{-1}, false));
    const std::string text = builder.finish().text();
    EXPECT_EQ(text, parse_expression("z = (np.tanh(x + b) * (1 / 2)).max(-1)", {"x=f16[S,8]", "b=i8[8]"}).graph.text());
    EXPECT_THAT(text, HasSubstr("f16[S, 1] = maximum.reduce("));
}

TEST(Language, HowAFileIsSavedChangesNothing) {
    const auto graph_of = [](const std::string& source) { return parse_expression(source, {"x=f32[4]"}).graph.text(); };
    const std::string clean = "y = -x  # first\nz = x + \\\n    1\n";
    std::string wide = "\xFF\xFE";
    for (const char letter : clean) wide += {letter, '\0'};
    for (const std::string& saved :
         {std::string("y = -x  # first\rz = x + \\\r    1\r"),
          std::string("\xEF\xBB\xBFy = -x  # first\r\nz = x + \\\r\n    1"),
          std::string("\xEF\xBB\xBFy = -x  # \xB5\xDA\xD2\xBB\nz = x + 1"),
          std::string("y = -x  # \xB5\xDA\xD2\xBB\nz = x + 1"), std::string("y\u00A0= -x\u3000\nz = x + 1"), wide}) {
        EXPECT_EQ(graph_of(saved), graph_of(clean)) << saved;
    }
}

TEST(Language, AnErrorPointsAtItsColumn) {
    EXPECT_EQ(refusal("a = x\r\nz = a + a.T  # no"),
              "2 expression:2:7: the shapes [4, 6] and [6, 4] do not broadcast\n    z = a + a.T  # no\n          ^");
    const std::pair<const char*, const char*> cases[] = {
        {"z = tanh(y)", "2 expression:1:10: y is not defined"},
        {"z = (x + 1", "2 expression:1:11: ')' is needed"},
        {"z = tanh（x）", "2 expression:1:9: '（' is not ASCII"},
        {"z = x * 0,5", "2 the output z is not a tensor: give each item a name, and write a decimal comma"},
        {"z = foo(x)", "2 expression:1:5: there is no function foo"},
        {"z = x.sum(2)", "2 expression:1:7: there is no axis 2"},
        {"z = 0 < x < 1", "2 expression:1:11: comparisons of tensors do not chain"},
        {"z = i + 300", "2 expression:1:7: 300 is out of the range of i8"},
        {"z = x[4]", "2 expression:1:6: the index 4 is out of range"},
        {"z = x.reshape(5, -1)", "2 expression:1:7: the shape [4, 6] cannot be reshaped to [5, -1]"},
        {"z = x & x", "2 expression:1:7: bitwise_and does not take f32"},
        {"z = x[:0].max()", "2 expression:1:11: an empty axis has no max"},
        {"z = broadcast_to(x, (2 ** 62, 4, 6))", "2 expression:1:5: a size or an integer overflows"},
        {"x + 1", "2 expression:1:3: '=' is needed"},
        {"x = x + 1", "2 x is an input"},
        {"z = x @ x.T", "4 expression:1:7: a matrix product is not supported"},
        {"z = i[1:]", "4 expression:1:6: taking part of an axis whose size is named"},
        {"z = x.astype(float64)", "4 expression:1:7: float64"}};
    for (const auto& [source, start] : cases) EXPECT_THAT(refusal(source), testing::StartsWith(start));
}

TEST(Language, TheLimitsAreRefused) {
    EXPECT_THAT(refusal("z = " + std::string(100000, '(')), HasSubstr("nested more than 100 deep"));
    std::string chain = "z = x";
    for (size_t node = 0; node < fuse::kMaxNodes; ++node) chain += " + x";
    EXPECT_THAT(refusal(chain), HasSubstr("more than 4000 nodes"));
}

TEST(Passes, ViewsFoldIntoLoadsAndAxesMerge) {
    EXPECT_EQ(nests_of("z = x.reshape(6, 4, 5)[1::2].transpose(1, 2, 0)", {"x=f32[120]"}),
              "[20, 3]\n  t0: f32 = load x at 20 by [1, 40]\n  store t0 to z at 0 by [3, 1]\n");
}

TEST(Passes, EqualNodesAreSharedAndBroadcastsComeLast) {
    EXPECT_EQ(
        compile("z = exp(broadcast_to(x, (5, 3))) * exp(broadcast_to(x, (5, 3)))", {"x=f32[1,3]"}).program.graph.text(),
        "  t0: f32[1, 3] = x\n  t1: f32[1, 3] = exp(t0)\n  t2: f32[1, 3] = multiply(t1, t1)\n"
        "  t3: f32[5, 3] = broadcast(t2)\n  z = t3\n");
}

TEST(Passes, AGatherEndsUpReadingItsInput) {
    const fuse::Graph graph =
        parse_expression("z = take_along_axis(broadcast_to(exp(broadcast_to(abs(x), (2, 1, 9))), (2, 3, 9)), i, 2)",
                         {"x=f32[9]", "i=i32[2,3,4]"})
            .graph;
    EXPECT_EQ(fuse::share_common_subexpressions(fuse::rewrite_indirect_loads(graph)).text(),
              "  t0: f32[9] = x\n  t1: i32[2, 3, 4] = i\n  t2: f32[2, 3, 4] = gather(t0, t1) from 9 along 2\n"
              "  t3: f32[2, 3, 4] = absolute(t2)\n  t4: f32[2, 3, 4] = exp(t3)\n  z = t4\n");
}

TEST(Passes, WhatOneNestCannotHoldBecomesSeveral) {
    const fuse::Program crossed = compile("z = x - x.max(0) - x.max(1, keepdims=True)", {"x=f16[30,40]"}).program;
    ASSERT_EQ(crossed.nests.size(), 2U);
    EXPECT_EQ(crossed.nests[1].level, 1);
    EXPECT_EQ(crossed.tensors.back().type, ElementType::float32);
    EXPECT_EQ(compile("m = x.max(1, keepdims=True); z = x - m; w = m + 1", {"x=f16[30,40]"}).nests.size(), 1U);
    EXPECT_EQ(compile("z = concatenate([-x[:, 20:], x[:, :20]], 1) + x", {"x=f16[30,40]"}).nests.size(), 1U);
}

TEST(Passes, AChainNeedsNoMoreBuffersAsItGrows) {
    const auto buffers = [](int links) {
        std::string source = "z = x";
        for (int link = 0; link < links; ++link) source += "; z = tanh(z) * z + 1";
        return compile(source, {"x=f16[4096]"}).nests[0].schedules[0].buffers.size();
    };
    EXPECT_EQ(buffers(100), buffers(3));
}

TEST(Plans, TheScheduleFollowsTheShapeAndTheChip) {
    const chip::Chip& old = chip::ascend_910b();
    EXPECT_THAT(chosen("z = x * s", {"x=f32[687440]", "s=f32[]"}, old), HasSubstr("OneDim"));
    EXPECT_THAT(chosen("z = x.T", {"x=f16[2048,4096]"}, old), HasSubstr("rearranged in UB"));
    EXPECT_THAT(chosen("z = x[i]", {"x=f16[50000,512]", "i=i32[4096]"}, old), HasSubstr("rows gathered"));
    EXPECT_THAT(chosen("z = sum(x, 0)", {"x=f32[100000,96]"}, old), HasSubstr("RA reduced across cores"));
    EXPECT_THAT(chosen("z = softmax(x, 1)", {"x=f32[4096,S]"}, old, {1000}), HasSubstr("AR reduced whole"));
    EXPECT_THAT(chosen("z = softmax(x, 1)", {"x=f32[4096,S]"}, old, {100000}), HasSubstr("AR reduced in tiles"));
}

TEST(Plans, ATransposedInputIsCutAtSectors) {
    for (const chip::Chip* chip : {&chip::ascend_910b(), &chip::ascend_950()}) {
        const fuse::Compiled compiled = compile("z = relu(x).T", {"x=f16[2048,4096]"}, *chip);
        EXPECT_EQ(fuse::choice_for(compiled.nests.at(0), {}).plan.tile[0] * 2 % 128, 0U);
    }
}

TEST(Plans, AnUnfusedOperatorIsPlannedAsIfItStoodAlone) {
    const fuse::Target target(chip::ascend_950());
    const Names inputs{"x=f16[2048,4096]"};
    const fuse::Compiled steps = fuse::compile(parse_expression("z = relu(x).T", inputs).graph, target, {false});
    EXPECT_EQ(fuse::describe(steps.nests.at(1), fuse::choice_for(steps.nests[1], {}).plan),
              chosen("z = x.T", inputs, chip::ascend_950()));
}

TEST(Evaluator, SeesAWrongElementAndAllowsForRounding) {
    const fuse::Graph graph = parse_expression("z = exp(x) + 1; n = floor(x * 3).astype(int32)", {"x=f32[3]"}).graph;
    const float x[] = {0, 1, -0.5F};
    float z[] = {2, 3.7182820F, 1.6065305F};
    int32_t n[] = {0, 3, -2};
    const auto compare = [&] { return fuse::compare_with_evaluator(graph, {}, {x}, {z, n}); };
    EXPECT_EQ(compare().mismatch, "");
    EXPECT_EQ(compare().compared, 6U);
    n[2] = -1;
    EXPECT_EQ(compare().mismatch, "element 2 of n is -1, and should be -2");
    z[1] = 3.7183F;
    EXPECT_THAT(compare().mismatch, HasSubstr("element 1 of z"));
}

}  // namespace
}  // namespace ascrig::test
