#include "harness.h"

#include "check/checker.h"
#include "driver/text.h"
#include "tensor/random.h"

// A loaded kernel would otherwise tie the whole process to its chip.
void ascrig::declare_architecture(uint32_t /*architecture*/) {}

namespace ascrig::test {

fuse::Parsed parse_expression(const std::string& source, const fuse::Names& inputs) {
    fuse::Builder builder;
    for (const std::string& input : inputs) {
        const size_t equals = input.find('=');
        const size_t open = input.find('[');
        const std::string extents = input.substr(open + 1, input.size() - open - 2);
        fuse::Shape shape;
        for (const std::string_view extent : driver::split_at(extents, ","))
            shape.push_back(extent[0] > '9' ? builder.symbol(std::string(extent)) : std::stol(std::string(extent)));
        const auto type = tensor::find_element_type(input.substr(equals + 1, open - equals - 1));
        builder.input(input.substr(0, equals), type.value_or(ElementType::opaque), shape);
    }
    return fuse::parse(builder, source, "expression");
}

const FusedCase& FusedBatch::add(const std::string& source, const fuse::Names& inputs, const fuse::Settings& settings) {
    const fuse::Parsed parsed = parse_expression(source, inputs);
    const std::string number = std::to_string(cases_.size());
    const std::string text = "ascrig fuse '" + source + "' --in '" + fuse::join(inputs, "' --in '") + "' --chip " +
                             std::string(chip_.architecture.family);
    cases_.push_back({text, parsed.graph, fuse::compile(parsed.graph, fuse::Target(chip_), settings), "case" + number});
    sources_.add(cases_.back().compiled, {"case" + number, "Case" + number}, parsed.statements);
    library_.clear();
    return cases_.back();
}

FusedOutcome FusedBatch::run(const FusedCase& one, const fuse::Numbers& symbols, const std::vector<fusion::Plan>& plans,
                             const std::shared_ptr<machine::Observer>& observer) {
    if (library_.empty()) {
        driver::BuildRequest request;
        request.compile.architecture = &chip_.architecture;
        request.compile.flags = {"-O0"};
        library_ = sources_.build(request);
    }
    machine::Settings settings;
    settings.threads = 1;
    settings.print = [](std::string_view) {};
    settings.observers = {check::make_checker()};
    if (observer) settings.observers.push_back(observer);
    machine::Machine machine(chip_, settings);

    std::vector<void*> tensors;
    for (size_t index = 0; index < one.compiled.program.parameter_count(); ++index) {
        const fuse::Tensor& tensor = one.compiled.program.tensors[index];
        const fuse::Numbers shape = fuse::evaluate(tensor.shape, symbols);
        const tensor::TensorType type{tensor.type, {shape.begin(), shape.end()}};
        tensors.push_back(jobs::allocate_in_gm(machine, type.bytes(), tensor.name));
        if (index >= one.graph.inputs.size()) continue;
        tensor::fill_random(type, tensor::seed_of(tensor.name, 0), tensors.back());
        machine.note_host_write(tensors.back(), type.bytes());
    }
    const jobs::FusedKernel kernel(library_, one.compiled, one.name);
    jobs::FusedKernel::Tiling tiling = kernel.tile(symbols);
    for (size_t nest = 0; nest < plans.size(); ++nest) tiling.plan(nest) = plans[nest];
    FusedOutcome outcome;
    const auto outputs = tensors.begin() + std::ssize(one.graph.inputs);
    if (kernel.run(machine, tensors, tiling))
        outcome.comparison =
            fuse::compare_with_evaluator(one.graph, symbols, {tensors.begin(), outputs}, {outputs, tensors.end()});
    for (const report::Finding& finding : machine.report().findings) outcome.findings += report::to_text(finding, {});
    return outcome;
}

}  // namespace ascrig::test
