// Any text is rewritten line for line, or refused with one of the driver's two errors.
#include <algorithm>

#include "driver/build_error.h"
#include "driver/rewrite.h"
#include "target.h"

namespace ascrig::fuzz {
namespace {

using namespace driver;

void check_tokens(const Tokens& tokens) {
    size_t end = 0;
    for (size_t at = 0; at < tokens.size(); ++at) {
        require(!tokens[at].empty() && tokens.offset(at) >= end, "tokens follow one another");
        end = tokens.offset(at) + tokens[at].size();
        const size_t partner = tokens.partner(at);
        require(partner == Tokens::kNone || tokens.partner(partner) == at, "a bracket is its partner's partner");
    }
}

void check_outline(const Tokens& tokens, const Outline& outline) {
    const auto check = [&](TokenRange range) {
        require(range.begin <= range.end && range.end <= tokens.size(), "a range lies in the source");
    };
    std::ranges::for_each(outline.declarations, check);
    for (const Kernel& kernel : outline.kernels) {
        for (const TokenRange range : {kernel.head, kernel.specialization, kernel.body}) check(range);
        std::ranges::for_each(kernel.template_parameters, check);
    }
}

void check_rewritten(std::string_view source, const std::string& text) {
    require(std::ranges::count(text, '\n') == std::ranges::count(source, '\n'), "lines are kept", text);
    const auto is_in_source = [&](std::string_view mark) { return source.find(mark) != source.npos; };
    const bool is_plain = std::ranges::none_of(
        std::initializer_list<std::string_view>{"__", "<<", "aicore", "core_type", "g_coreType", "0x0"}, is_in_source);
    require(!is_plain || text == source, "plain C++ is left alone", text);
}

bool run_rewriter(std::string_view source) {
    const Tokens tokens(source);
    check_tokens(tokens);
    const Outline outline = outline_of(tokens);
    check_outline(tokens, outline);
    const KindFinder cube_side(tokens, outline, "/own");
    const RewriteSettings each_side[] = {{2201, true, "", "/own"},
                                         {3510, false, "Tiling", "", Side::cube, 7},
                                         {3510, true, "", "/own", Side::vector, 7, &cube_side, 1}};
    bool is_taken = false;
    for (const RewriteSettings& settings : each_side) {
        try {
            check_rewritten(source, rewrite(tokens, outline, settings));
            is_taken = true;
        } catch (const NotModelled& gap) {
            require(!gap.features().empty(), "a gap is named");
        } catch (const CompileError& error) {
            require(std::string_view(error.what()).find("error: ") != source.npos || source.find('\0') != source.npos ||
                        source.find('\\') != source.npos,
                    "an error is shaped like the compiler's", error.what());
        }
    }
    return is_taken;
}

constexpr const char* kPlainLaunch = R"(# 1 "a\303.asc" 1
extern "C" { __global__ __vector__ void k(__kfc_workspace__ uint8_t* x, int n[2] = {}, T* w) {} }
int main() { k<<<8, nullptr, s>>>(x, 0, a...); })";

constexpr const char* kTemplatesAndTiling = R"(
namespace a::b { template <class T, int N = 1, class... R> __global__ __mix__(1, 2) void k(T, R... r) {
__ascrig_keyed_task_type(1, AIV); __ascrig_register_tiling(ns::T); __ascrig_default_tiling t; } }
void f() { a::b::template k<V<int>, (1 > 2)><<<n >> 1>>>(p); (*t[i])<<<1>>>(); })";

constexpr const char* kKindFromCallers = R"(
template <class T> __global__ void k(T* x) { T::run(); } struct M { void run() { Mmad(); SyncAll(); } };
template <class T> void g() { k<T><<<1>>>(0); } void h() { g<M>(); } [host, aicore] void f();)";

constexpr const char* kQualifiersAndLiterals = R"y(
void asc_vf_call(); __simd_vf__ void f(__ubuf__ float* p) { __ubuf__ V<int> a[8][2]; }
__BLOCK_LOCAL__ __inline__ int* q; // c
/* d */ auto s = R"x(<<<
)x"; char c = '\'';)y";

constexpr const char* kGraphTypesAndSides = R"(
namespace ge { enum class D { 0x0000000000000000001 = 1'0 }; } using namespace ge;
__global__ void k(void) { __ascrig_task_type(X); if constexpr (AscendC::g_coreType == 1) {} })";

const Target kRewriter(
    "rewriter", run_rewriter,
    {kPlainLaunch, kTemplatesAndTiling, kKindFromCallers, kQualifiersAndLiterals, kGraphTypesAndSides},
    "<<< >>> :: ... -> __global__ __cube__ __cbuf__ __ubuf__ __mix__( __attribute__(( decltype( template< namespace "
    "inline operator enum final R\"( )\" /* */ TBuf< ::selects_kernel_type, __aicpu__ __null [aicore]");

// Changing letters seldom makes a new order of tokens, so here each byte is a whole token or phrase.
constexpr std::string_view kPhrases[] = {
    // clang-format off
    "(", ")", "[", "]", "{", "}", "<", ">", ";", ",", "::", "=", ":", ".", "~", "*", "...", "0", "<<<", ">>>", "\n",
    "k", "T", "void", "int", "const", "template", "class", "namespace", "inline", "extern", "using", "enum", "if",
    "constexpr", "decltype", "__attribute__", "main", "ge", "aicore", "host", "Mmad", "TBuf", "g_coreType",
    "asc_vf_call", "0x0000000000000000001", "__global__", "__mix__", "__cube__", "__ubuf__", "__simd_vf__",
    "__BLOCK_LOCAL__", "__kfc_workspace__", "__ascrig_task_type", "__ascrig_keyed_task_type",
    "__ascrig_register_tiling", "__ascrig_default_tiling", "::selects_kernel_type,", "template <class T>",
    "__global__ void k", "(T x)", "{}", "<T>", "<<<1>>>()",
    // clang-format on
};

bool run_phrases(std::string_view choices) {
    std::string source;
    for (const unsigned char choice : choices) source.append(kPhrases[choice % std::size(kPhrases)]).append(" ");
    return run_rewriter(source);
}

std::string choices_of(std::initializer_list<std::string_view> phrases) {
    std::string choices;
    for (const std::string_view phrase : phrases) {
        choices += static_cast<char>(std::ranges::find(kPhrases, phrase) - kPhrases);
    }
    return choices;
}

const Target kPhrasesTarget("phrases", run_phrases,
                            {choices_of({"template <class T>", "__global__ void k", "(T x)", "{}", "int", "main", "(",
                                         ")", "{", "k", "<T>", "<<<1>>>()", ";", "}"}),
                             choices_of({"namespace",   "ge", "{",        "__global__", "__mix__", "(",     "0",
                                         ",",           "0",  ")",        "void",       "k",       "(T x)", "{",
                                         "asc_vf_call", ";",  "__ubuf__", "int",        "T",       "[",     "0",
                                         "]",           ";",  "}",        "}"})},
                            "");

}  // namespace
}  // namespace ascrig::fuzz
