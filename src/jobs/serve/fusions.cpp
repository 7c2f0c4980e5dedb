// Python's calls of fused expressions.
#include <fmt/core.h>

#include "fuse/parser.h"
#include "jobs/fuse/kernel.h"
#include "jobs/serve/call.h"
#include "runtime/chip_file.h"
#include "runtime/interruptions.h"
#include "runtime/session.h"

namespace ascrig::jobs {
namespace {

// An expression, compiled for some types and shapes.
struct Fused {
    fuse::Parsed parsed;
    std::unique_ptr<fuse::Compiled> compiled;
    std::optional<FusedKernel> kernel;
};

// For each input, what stands for each axis: a named size, or else the extent.
std::vector<Words> axes_of(const Call& call, const std::vector<tensor::Spec>& inputs) {
    const Words patterns = call.request.all("axes");
    std::vector<Words> all;
    for (size_t input = 0; input < inputs.size(); ++input) {
        const std::vector<std::string_view> axes = driver::split_at(patterns.at(input), ",");
        all.emplace_back(axes.begin(), axes.end());
    }
    return all;
}

bool is_named(const std::string& axis) { return !driver::is_digit(axis[0]); }

Fused compile(const Call& call, const std::vector<tensor::Spec>& inputs, const std::vector<Words>& axes) {
    fuse::Builder builder;
    for (size_t input = 0; input < inputs.size(); ++input) {
        fuse::Shape shape;
        for (const std::string& axis : axes[input])
            shape.push_back(is_named(axis) ? builder.symbol(axis) : static_cast<int64_t>(number_in(axis)));
        builder.input(inputs[input].name, inputs[input].declared_type().element, shape);
    }
    const fuse::Target target =
        fusion_target(runtime::session_chip(), runtime::read_chip_file(call.options.chip_path), "mechanism");
    Fused fused;
    fused.parsed = fuse::parse(builder, call.request.text("expression"), "expression", call.request.all("wanted"));
    fused.compiled = std::make_unique<fuse::Compiled>(fuse::compile(fused.parsed.graph, target, {}));
    return fused;
}

Fused& fused_for(const Call& call, const std::vector<tensor::Spec>& inputs, const std::vector<Words>& axes) {
    static auto* const kFused = new std::map<Words, Fused>;
    Words key = call.request.all("wanted");
    key.push_back(call.request.text("expression"));
    for (size_t input = 0; input < inputs.size(); ++input) {
        key.push_back(fmt::format("{} {} {}", inputs[input].name, name_of(inputs[input].declared_type().element),
                                  driver::join(axes[input], ",")));
    }
    if (const auto found = kFused->find(key); found != kFused->end()) return found->second;
    const runtime::UntimedWork planning;
    return kFused->emplace(key, compile(call, inputs, axes)).first->second;
}

const FusedKernel& kernel_of(Fused& fused, const runtime::Options& options) {
    if (fused.kernel) return *fused.kernel;
    const runtime::UntimedWork building;
    const fuse::OperatorName name = unnamed_operator();
    FusedLibrary library;
    library.add(*fused.compiled, name, fused.parsed.statements);
    return fused.kernel.emplace(library.build(build_request({}, {}, options)), *fused.compiled, name.snake);
}

}  // namespace

void call_fusion(Call& call) {
    const std::vector<tensor::Spec> inputs = call.specs("in");
    const std::vector<Words> axes = axes_of(call, inputs);
    Fused& fused = fused_for(call, inputs, axes);
    const fuse::Graph& graph = fused.parsed.graph;

    fuse::Numbers symbols(graph.symbols.size());
    std::vector<void*> tensors;
    for (size_t input = 0; input < inputs.size(); ++input) {
        const auto [type, address] = call.tensors.input(inputs[input], 0);
        tensors.push_back(address);
        for (size_t axis = 0; axis < type.shape.size(); ++axis) {
            const size_t symbol = std::ranges::find(graph.symbols, axes[input].at(axis)) - graph.symbols.begin();
            if (symbol < symbols.size()) symbols[symbol] = static_cast<int64_t>(type.shape[axis]);
        }
    }
    for (const fuse::Tensor& output : graph.outputs) {
        const fuse::Numbers shape = fuse::evaluate(output.shape, symbols);
        const tensor::TensorType type{output.type, {shape.begin(), shape.end()}};
        tensors.push_back(call.tensors.output(output.name, type, 0));
        call.give_output(output.name, {type, tensors.back()});
    }
    if (call.only_plans()) return;
    const FusedKernel& kernel = kernel_of(fused, call.options);
    call.has_stopped = !kernel.run(runtime::session_machine(), tensors, kernel.tile(symbols));
}

}  // namespace ascrig::jobs
