// Any text is refused with an Error, or gives a graph that compiles, and that its own statements give again.
#include <algorithm>

#include "fuse/compiler.h"
#include "fuse/evaluator.h"
#include "fuse/parser.h"
#include "support/error.h"
#include "target.h"

namespace ascrig::fuzz {
namespace {

// Planning takes a thousand times as long as parsing, so only small graphs go on.
constexpr size_t kMostPlannedNodes = 40;
constexpr int64_t kMostEvaluated = 4096;
const fuse::Numbers kSymbols{3};

fuse::Parsed parse_with_inputs(std::string_view source) {
    fuse::Builder builder;
    builder.input("x", ElementType::float32, {4, 6});
    builder.input("b", ElementType::float16, {6});
    builder.input("i", ElementType::int32, {4, 1});
    builder.input("u", ElementType::uint8, {2, 1, 6});
    builder.input("e", ElementType::int64, {0, 6});
    builder.input("s", ElementType::bfloat16, {builder.symbol("S"), 6});
    return fuse::parse(builder, source, "expression");
}

bool is_small(const fuse::Node& node) {
    double count = 1;
    for (const int64_t size : fuse::evaluate(node.shape, kSymbols)) count *= std::max<int64_t>(size, 1);
    return count <= kMostEvaluated;
}

// The inputs have exactly their sizes, so a sanitizer sees a view that leaves one.
void evaluate_on_zeros(const fuse::Graph& graph) {
    std::vector<std::vector<char>> zeros;
    std::vector<const void*> inputs;
    for (const fuse::Tensor& input : graph.inputs) {
        const int64_t bytes = fuse::product_of(input.shape).evaluate(kSymbols) * bits_of(input.type) / 8;
        inputs.push_back(zeros.emplace_back(bytes).data());
    }
    require(fuse::evaluate_outputs(graph, kSymbols, inputs).size() == graph.outputs.size(), "each output has values");
}

void compile_and_emit(const fuse::Parsed& parsed, size_t choice) {
    const fuse::Target target(choice % 2 == 0 ? chip::ascend_910b() : chip::ascend_950());
    const fuse::Compiled compiled = fuse::compile(parsed.graph, target, {.fuses = choice / 2 % 4 != 0});
    for (const auto& [path, text] : fuse::emit_kernel(compiled, {"fused", "Fused"}, parsed.statements)) {
        require(std::ranges::count(text, '{') == std::ranges::count(text, '}'), "emitted braces match", text);
    }
}

bool run_expression(std::string_view source) {
    fuse::Parsed parsed;
    try {
        parsed = parse_with_inputs(source);
    } catch (const Error& error) {
        require(error.verdict() == Verdict::invalid || error.verdict() == Verdict::unsupported,
                "a refusal blames the input or names a gap", error.what());
        return false;
    }
    const std::string plain = fuse::join(parsed.statements, "\n");
    require(parse_with_inputs(plain).graph.nodes == parsed.graph.nodes, "the statements give the same graph", plain);
    if (parsed.graph.nodes.size() > kMostPlannedNodes) return true;
    try {
        if (std::ranges::all_of(parsed.graph.nodes, is_small)) evaluate_on_zeros(parsed.graph);
        compile_and_emit(parsed, source.size());
    } catch (const Error& error) {
        require(error.verdict() != Verdict::failed, "the compiler has no fault of its own", error.what());
        return false;
    }
    return true;
}

const Target kExpression(
    "expression", run_expression,
    {"z = np.tanh(x + b) * 0.5e-1  # c", "m = max(x, axis=-1, keepdims=True); z = exp(x - m)",
     "z = x.T[1:5:2, ::-1].reshape(-1, 2)", "z = where(x > 0, i << 0x2, ~u // 3) ** 2",
     "p, q = b[None, ...], e\nz = concatenate([p, q], \\\n 0).astype('f16')", "z = take_along_axis(x, i, 1)",
     "z = s.sum(0) / s.shape[0]", "z = broadcast_to(b, (3, 6)).transpose(1, 0)", "z = take(b, i).var()"},
    "np. axis= keepdims= dtype= None True ... ** // % & softmax( mean( prod( any( std( clip( stack( squeeze( "
    "expand_dims( swapaxes( split( flip( round( power( .shape .size .ndim .T inf nan pi int8 bool S -1 "
    "9223372036854775807 4294967296 1e308");

}  // namespace
}  // namespace ascrig::fuzz
