#include "driver/kinds.h"

#include <gtest/gtest.h>

#include "driver/sides.h"

namespace ascrig::driver {
namespace {

// Of the source's last kernel.
std::string kind_of(const std::string& source) {
    const Tokens tokens(source);
    const Outline outline = outline_of(tokens);
    const std::string kind = KindFinder(tokens, outline, "/own").kind_of(outline.kernels.back());
    return kind.substr(kind.rfind(':') + 1);
}

TEST(Kinds, AKernelThatStatesNoneGetsTheCoresThatItsCodeNeeds) {
    const std::string classes = R"(
        template <class T> class Cube { void Process(); };
        template <class T> void Cube<T>::Process() { AscendC::Mmad(c, a, b, p); }
        class Vector final { Vector() : n{1} {} TQue<TPosition::VECIN, 2> in; void Process() { LoadData(); } };
        using Alias = Cube<half>;
        namespace ns { inline __attribute__((always_inline)) void both() { Alias c; Vector v; } }
    )";
    const std::pair<std::string, std::string> kCases[] = {
        {"__global__ void k() { Vector op; op.Process(); }", "vector"},
        {"__global__ void k() { Cube<float> op; op.Process(); }", "cube"},
        {"__global__ void k() { ns::both(); }", "mix_1_2"},
        {"__global__ void k() { TBuf<> ub; Fixpipe(a, b, p); }", "mix_1_2"},
        {"__global__ void k() { TBuf<TPosition::A1> l1; Fixpipe(a, b, p); }", "cube"},
        {"__global__ __vector__ void k() { ns::both(); }", "vector"},
        {"__global__ void k() { Vector op; SyncAll(); }", "mix_0_1"},
        {"__global__ void k() { Alias op; CrossCoreSetFlag<0, PIPE_FIX>(1); }", "mix_1_0"},
        {"__global__ __vector__ void k() { SyncAll(); }", "vector"},
        {"__global__ void other() { Mmad(); } __global__ void k() { int other; }", "vector"},
        {"template <class Op> __global__ void k() { Op op; } int main() { k<Alias><<<1>>>(); }", "cube"},
        {"template <class Op> __global__ void k() { Op op; } template <class T> struct D { void f() { k<T><<<1>>>(); } "
         "};"
         "int main() { using Local = Alias; D<Local>().f(); }",
         "cube"},
        {"template <class T> __global__ void k() { TQue<VECIN> q; } int main() { Alias a; k<int><<<1>>>(); }",
         "vector"},
        {"\n# 1 \"/own/a.h\"\nvoid Api() { Mmad(); }\n# 1 \"k.asc\"\n__global__ void k() { Api(); }", "vector"},
    };
    for (const auto& [kernel, kind] : kCases) EXPECT_EQ(kind_of(classes + kernel), kind) << kernel;
}

TEST(Kinds, AHalfTypedDeclarationDoesNotHideTheOthers) {
    for (const std::string word : {"decltype", "alignas", "__attribute__", "__mix__"}) {
        const std::string source = "namespace a { " + word + " } void f() { Mmad(); } __global__ void k() { f(); }";
        EXPECT_EQ(kind_of(source), "cube") << word;
    }
}

TEST(Sides, OnlyACoreTypeOutsideAPlainIfNeedsASecondCompilation) {
    EXPECT_FALSE(depends_on_side(Tokens("void f() { if (n && g_coreType == AIC) return; }"), ""));
    EXPECT_TRUE(depends_on_side(Tokens("void f() { if constexpr (g_coreType == AIC) return; }"), ""));
    EXPECT_TRUE(depends_on_side(Tokens("using T = Op<g_coreType>;"), ""));
}

}  // namespace
}  // namespace ascrig::driver
