// What the driver reads in a source, and in a compiler's messages. tests/cli compiles and runs the results.
#include "driver/rewrite.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "driver/build_error.h"
#include "driver/diagnosis.h"
#include "driver/vendor_command.h"

namespace ascrig::driver {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string rewritten(const std::string& source) {
    const Tokens tokens(source);
    return rewrite(tokens, outline_of(tokens), {2201, true, ""});
}

std::string refusal(const std::string& source) try {
    return "accepted: " + rewritten(source);
} catch (const NotModelled& gap) {
    return gap.findings().at(0).message;
} catch (const CompileError& error) {
    return error.what();
}

TEST(Comments, EndAtAnyLineEnd) {
    const Tokens tokens("a // one\rb // two\r\nc // three\nd // four");
    EXPECT_EQ(tokens.size(), 4U);
    EXPECT_EQ(tokens[1], "b");
}

TEST(Launches, FindTheWholeCallee) {
    const std::pair<std::string, std::string> kCases[] = {
        {"", "k"},
        {"return ", "ns::inner::k"},
        {"if (a < b) ", "::k<T, (1 > 2), V<int>>"},
        {"else ", "k<1 << 3>"},
        {"case 1: ", "Outer<T>::template k<8>"},
        {"if (ready) ", "(*pointer)"},
        {"x = 1, ", "this->table[i + 1]"},
    };
    for (const auto& [before, callee] : kCases) {
        const std::string text = rewritten(join({"{ ", before, callee, "<<<n >> 1, 0, s>>>(a); }"}, ""));
        EXPECT_THAT(text, testing::StartsWith("{ " + before + " ::ascrig::syntax::launch(")) << callee;
        EXPECT_THAT(text, HasSubstr("{ " + callee + "(ascrig_arguments...); },n >> 1, 0, s  )(a);"));
    }
}

TEST(Launches, CopyALiteralOfSeveralLinesOntoOne) {
    EXPECT_THAT(rewritten("named(R\"x(a\nb)x\")<<<1>>>();"),
                HasSubstr(R"y(ascrig_probe(named(R"x(a)x" "\n" R"x(b)x")))y"));
    EXPECT_THAT(rewritten("named(\"a\\\nb\")<<<1>>>();"), HasSubstr(R"(ascrig_probe(named("ab")))"));
}

TEST(Launches, LeaveLookalikesAlone) {
    for (const std::string source :
         {R"(auto s = "k<<<1>>>(a) __global__ \" <<<";)", "auto r = R\"x(k<<<1>>>(a) )\" <<< )x\";",
          "friend O& operator<<<>(O&, const V<V<V<int>>>&);", "int n = 1'000 << 2; char c = '\"'; char d = '<';",
          "#pragma note k<<<1>>>(a)\n", "/* k<<<1>>>(a) */ // k<<<1>>>(a)", "int y = table[aicore] + 1;"}) {
        EXPECT_EQ(rewritten(source), source);
    }
}

TEST(Launches, SpellNullPointersAgain) {
    EXPECT_THAT(rewritten("k<<<1>>>(f<1, 0, 2>(), __null, 0);"), HasSubstr("k(ascrig_argument0, __null, 0);"));
}

TEST(Launches, AreRefusedAtTheirOwnLine) {
    EXPECT_THAT(refusal("# 7 \"my \\\"k\\\".asc\"\n\n{ k<<<1, 0>>(a); }"), HasSubstr("my \"k\".asc:8: error"));
    EXPECT_THAT(refusal("; <<<1>>>(a);"), HasSubstr("expected a kernel's name"));
}

TEST(Kernels, GetTheirKind) {
    const std::pair<std::string, std::string> kCases[] = {
        {"__global__ void k() {}", "KernelKind::vector"},
        {"extern \"C\" __cube__ __global__ [aicore] void k() {}", "KernelKind::cube"},
        {"template <int n = S{}> __mix__(1, 2) __global__ void k() {}", "mixed_kind<1, 2>()"},
        {"__global__ __cube__ void k(); __global__ void k() {}", "KernelKind::cube"},
        {"__global__ void k() { f(); __ascrig_task_type(AIC); }", "task_kind<AIC>()"},
        {"void f() { __ascrig_task_type(AIC); } __global__ void k() {}", "task_kind<AIC>()"},
        {"__global__ void j() { __ascrig_task_type(AIC); } __global__ void k() {}",
         "\"k\", ::ascrig::KernelKind::vector"},
        {"__global__ void k() { __ascrig_keyed_task_type(3, MIX); }", "is(3) ? ::ascrig::syntax::task_kind<MIX>() : "},
    };
    for (const auto& [source, kind] : kCases) {
        EXPECT_THAT(rewritten(source), HasSubstr(kind)) << source;
        EXPECT_THAT(rewritten(source), Not(testing::ContainsRegex("__|aicore"))) << source;
    }
}

TEST(Kernels, GiveTheirNamesAndParameters) {
    const std::string source =
        "namespace a::b { namespace { extern \"C\" { struct S { int f() { return 0; } };"
        "template <class T, int n> __global__ __attribute__((noinline)) void k(T* __restrict x, const Pair<T, 2> p,"
        " unsigned, const ns::Tiling, float v[4], long n = f(1, 2)) {} } } } __global__ void none(void);";
    const Tokens tokens(source);
    const Outline outline = outline_of(tokens);
    ASSERT_EQ(outline.kernels.size(), 2U);
    Words names;
    for (const KernelParameter& parameter : outline.kernels[0].parameters) names.push_back(parameter.name);
    EXPECT_THAT(names, ElementsAre("x", "p", "", "", "v", "n"));
    EXPECT_EQ(outline.kernels[0].qualified_name, "a::b::k");
    EXPECT_EQ(outline.kernels[0].template_parameters.size(), 2U);
    EXPECT_EQ(outline.kernels[1].qualified_name, "none");
    EXPECT_TRUE(outline.kernels[1].parameters.empty());
}

TEST(Kernels, TakeNoNameFromAnEarlierDeclaration) {
    EXPECT_TRUE(outline_of(Tokens("earlier < {} __global__ void > () {}")).kernels.empty());
}

TEST(Extensions, TilingStructIsTheKernelsOwn) {
    const std::string text = rewritten(
        "void f() { __ascrig_default_tiling a; } __global__ void j() { __ascrig_register_tiling(ns::J); }"
        "__global__ void k() { __ascrig_default_tiling b; __ascrig_register_tiling(K); }");
    EXPECT_THAT(text, HasSubstr("ns::J a;"));
    EXPECT_THAT(text, HasSubstr("K b;"));
    EXPECT_THAT(refusal("__ascrig_default_tiling a;"), HasSubstr("REGISTER_TILING_DEFAULT"));
}

TEST(Extensions, ArraysInCoreMemoriesAreNamed) {
    EXPECT_THAT(refusal("{ __ubuf__ Box<half> a[8]; }"), HasSubstr("does not model arrays declared __ubuf__"));
    EXPECT_THAT(refusal("void f(const __ubuf__ int a[]) { __ubuf__ int* p[2]; }"), HasSubstr("accepted"));
}

TEST(Extensions, CoreTypeIsTestedAtRunTime) {
    EXPECT_EQ(rewritten("if constexpr (g_coreType == AIV) {} if constexpr (n) {}"),
              "if           (g_coreType == AIV) {} if constexpr (n) {}");
}

TEST(Rewriting, KeepsEveryLineOfAnyText) {
    const Words pieces = {"k",
                          "<<<",
                          ">>>(",
                          "<<<1>>>(0)",
                          "<",
                          ">",
                          "(",
                          ")",
                          "{",
                          "}",
                          "[",
                          "]",
                          ";",
                          ",",
                          "::",
                          "\n",
                          "\"",
                          "'",
                          "R\"(",
                          "=",
                          "__global__ void k(",
                          "__mix__",
                          "__ubuf__",
                          "template",
                          "aicore",
                          "namespace",
                          "__ascrig_task_type(",
                          "__ascrig_keyed_task_type(",
                          "\n# 3 \"a\"\n"};
    std::mt19937 random(1);
    int accepted = 0;
    for (int trial = 0; trial < 20000; ++trial) {
        std::string source;
        for (unsigned count = random() % 14; count > 0; --count) source += pieces[random() % pieces.size()] + " ";
        const std::string text = refusal(source);
        if (!text.starts_with("accepted")) continue;
        ASSERT_EQ(std::ranges::count(text, '\n'), std::ranges::count(source, '\n')) << source;
        ++accepted;
    }
    EXPECT_GT(accepted, 10000);
}

TEST(Rewrite, GivesBlockLocalsTheirType) {
    EXPECT_THAT(rewritten("__BLOCK_LOCAL__ __inline__ a::B *p;"),
                HasSubstr("__inline__ ::ascrig::BlockLocal<a::B *> p;"));
    for (const char* rest : {" uint32_t n = 1;", " inline Context c;", " int a[2];", ""})
        EXPECT_THAT(refusal(std::string("__BLOCK_LOCAL__") + rest), HasSubstr("a __BLOCK_LOCAL__ variable that"));
}

TEST(Diagnosis, NamesOnlyWhatIsTheVendorsAndMissing) {
    const std::pair<std::string, std::string> kCases[] = {
        {"k.asc:3:14: error: 'Gemm' is not a member of 'AscendC'; did you mean 'Get'?", "Gemm (parts of the cube API)"},
        {"k.asc:3:14: error: 'AscendC::Te' has not been declared", "Te (the Tensor API)"},
        {"k.asc:3:1: error: 'Dim3' in namespace 'AscendC' does not name a type", "Dim3 (SIMT)"},
        {"k.asc:3:1: error: 'threadIdx' was not declared in this scope", "threadIdx (SIMT)"},
        {"k.asc:3:1: error: no template named 'Matmul' in namespace 'AscendC'", ""},
        {"k.asc:3:1: error: use of undeclared identifier 'asc_add'", "asc_add (the C API)"},
        {"k.asc:3:9: fatal error: lib/matmul/tiling.h: No such file or directory",
         "the header lib/matmul/tiling.h (parts of the Matmul API)"},
        {"k.asc:3:9: fatal error: 'simt_api/asc_simt.h' file not found", "the header simt_api/asc_simt.h (SIMT)"},
        {"k.asc:3: undefined reference to `aclmdlExecute'", "aclmdlExecute (ACL)"},
        {"k.asc:3:1: error: 'Gemmm' is not a member of 'AscendC'; did you mean 'Gemm'?", ""},
        {"k.asc:3:1: error: 'class Mine' has no member named 'Sort'", ""},
        {"k.asc:3:1: error: 'Sort' is not a member of 'mine'", ""},
        {"k.asc:3:1: error: 'Conv2D' was not declared in this scope", ""},
        {"k.asc:3:9: fatal error: data_utils.h: No such file or directory", ""},
        {"k.asc:3: undefined reference to `Sort(int)'", ""},
    };
    for (const auto& [message, feature] : kCases) {
        const auto uses = missing_features(message, [](std::string_view name) { return name == "Conv2D"; });
        EXPECT_EQ(uses.empty() ? "" : uses[0].feature, feature) << message;
        if (uses.empty() || contains(message, "undefined")) continue;
        EXPECT_EQ(uses[0].line, (report::SourceLine{"k.asc", 3, ""}));
    }
}

TEST(VendorCommand, KeepsTheHostsFlagsOnly) {
    const VendorCommand command = parse_vendor_command(
        {"--npu-soc=Ascend910B3", "--npu-arch=dav-3510", "-dc", "-DA=1", "-Xaicore-start", "-mllvm", "-cce-x", "-O3",
         "-Xaicore-end", "--cce-auto-sync=off", "--cce-res-usage", "-MD", "-MF", "k.d", "-ok.o", "-x", "asc", "k.cpp"});
    EXPECT_EQ(command.compile.architecture->number, 3510U);
    EXPECT_FALSE(command.compile.auto_sync);
    EXPECT_THAT(command.compile.flags, ElementsAre("-DA=1", "-O3"));
    EXPECT_THAT(command.dependency_flags, ElementsAre("-MD", "-MF", "k.d"));
    EXPECT_EQ(command.stage + command.output, "-ck.o");
    EXPECT_EQ(command.items.at(0).kind, InputKind::ascend_c);
    EXPECT_THROW(parse_vendor_command({"--npu-arch=dav-2002"}), NotModelled);
    EXPECT_THROW(parse_vendor_command({"-o"}), Error);
}

}  // namespace
}  // namespace ascrig::driver
