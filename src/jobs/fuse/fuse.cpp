#include "jobs/fuse/fuse.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "fuse/evaluator.h"
#include "fuse/parser.h"
#include "jobs/fuse/kernel.h"
#include "jobs/fuse/measure.h"
#include "jobs/operator_summary.h"
#include "jobs/scaffold/new.h"
#include "project/platform.h"
#include "runtime/chip_file.h"
#include "runtime/session.h"
#include "support/files.h"
#include "support/parsing.h"
#include "tensor/input.h"
#include "tensor/output.h"

namespace ascrig::jobs {
namespace {

using fuse::Numbers;

constexpr int64_t kUnknown = -1;
constexpr int64_t kLargestSize = int64_t{1} << 40;
constexpr int64_t kExplainedSize = 1024;

fuse::CopyPath parse_path(const std::string& name) {
    const Words names{"auto", "onedim", "nddma", "datacopypad", "ub"};
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        throw Error(fmt::format("--path: there is no path \"{}\": use one of {}", name, driver::join(names, ", ")));
    return static_cast<fuse::CopyPath>(found - names.begin());
}

bool is_name(std::string_view text) {
    const auto is_letter = [](char letter) {
        return letter == '_' || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
    };
    return !text.empty() && is_letter(text[0]) && std::ranges::all_of(text, [&](char letter) {
        return is_letter(letter) || (letter >= '0' && letter <= '9');
    });
}

// An --in or an --out, whose shape may have names.
struct Operand {
    tensor::Spec spec;
    Words names;  // for each axis; empty where it has a number

    explicit Operand(std::string text) {
        const size_t open = text.rfind('[');
        if (open != std::string::npos && text.ends_with(']')) {
            std::string numbers;
            for (size_t start = open + 1, end = 0; start < text.size(); start = end + 1) {
                end = std::min(text.find(',', start), text.size() - 1);
                std::string extent = text.substr(start, end - start);
                std::erase(extent, ' ');
                names.push_back(is_name(extent) ? extent : "");
                numbers += (is_name(extent) ? "1" : text.substr(start, end - start)) + text[end];
            }
            text = text.substr(0, open + 1) + numbers;
        }
        spec = tensor::parse_spec(text);
    }

    bool is_named(size_t axis) const { return axis < names.size() && !names[axis].empty(); }
};

class Fusion {
public:
    explicit Fusion(const FuseRequest& request) : request_(request) {
        const runtime::ChipFile file = runtime::read_chip_file(request.options.chip_path);
        const chip::Chip* chip = chip::find_chip(request.options.chip);
        if (chip == nullptr) chip = file.chip != nullptr ? file.chip : &chip::ascend_910b();
        const fuse::Target target = fusion_target(*chip, file, request.model);
        const fuse::Settings settings{!request.unfused, parse_path(request.path), request.grid > 0};
        for (const std::string& text : request.inputs) declare(Operand(text));
        for (const std::string& text : request.sizes) give_size(text);
        Words wanted;
        for (const std::string& text : request.outputs) {
            const std::string& name = outputs_.emplace_back(text).spec.name;
            if (std::ranges::count(wanted, name) != 0) throw Error(fmt::format("--out {} is given twice", name));
            wanted.push_back(name);
        }
        const std::string& expression = request.expression;
        const bool is_file = exists(expression) || expression.find_first_of("= (+*") == std::string::npos;
        const std::string source =
            is_file ? read_file(expression, {fuse::kMaxSourceBytes >> 20, "an expression"}) : expression;
        planning_seconds_ = seconds_of([&] {
            parsed_ = fuse::parse(builder_, source, is_file ? expression : "expression", wanted);
            compiled_ = std::make_unique<fuse::Compiled>(fuse::compile(parsed_.graph, target, settings));
        });
    }

    const chip::Chip& chip() const { return *compiled_->target.chip; }

    // False if there is nothing to run.
    bool prepare() {
        const auto unknown = std::ranges::find(symbols_, kUnknown);
        const bool can_run = unknown == symbols_.end();
        const bool only_looks =
            (!request_.emit.empty() || request_.explain) && outputs_.empty() && request_.grid + request_.bench == 0;
        if (!can_run && !only_looks) {
            throw Error(fmt::format("the size {0} has no value: give --size {0}=N, or only --emit",
                                    parsed_.graph.symbols[unknown - symbols_.begin()]));
        }
        if (can_run) describe_outputs();
        if (request_.explain) {
            Numbers sizes = symbols_;
            std::ranges::replace(sizes, kUnknown, kExplainedSize);
            for (size_t symbol = 0; symbol < sizes.size(); ++symbol)
                fmt::print(stderr, "for {} = {}\n", parsed_.graph.symbols[symbol], sizes[symbol]);
            std::fputs(fuse::explain(*compiled_, sizes).c_str(), stderr);
        }
        if (!request_.emit.empty()) emit();
        if (!can_run) return false;
        FusedLibrary library;
        library.add(*compiled_, name_, parsed_.statements);
        driver::BuildRequest build = build_request({}, {}, request_.options);
        library_ = library.build(std::move(build));
        return true;
    }

    void run() {
        machine::Machine& machine = runtime::session_machine();
        const FusedKernel kernel(library_, *compiled_, name_.snake);
        const FusedKernel::Tiling tiling = kernel.tile(symbols_);
        for (size_t index = 0; index < inputs_.size(); ++index) load(machine, index);
        for (size_t index = 0; index < results_.size(); ++index) {
            tensors_.push_back(
                allocate_in_gm(machine, results_[index].type.bytes(), "output " + parsed_.graph.outputs[index].name));
            results_[index].data = tensors_.back();
        }
        if (!kernel.run(machine, tensors_, tiling) || machine.report().verdict != Verdict::clean) return;
        // Unfused, halves are rounded between the operators.
        if (request_.options.check && !request_.unfused) {
            const auto outputs = tensors_.begin() + std::ssize(inputs_);
            const std::string mismatch =
                fuse::compare_with_evaluator(parsed_.graph, symbols_, {tensors_.begin(), outputs},
                                             {outputs, tensors_.end()})
                    .mismatch;
            if (!mismatch.empty())
                throw Error("the generated kernel is wrong, by a fault of ascrig's: " + mismatch, Verdict::failed);
        }
        tensor::write_outputs(results_);
        for (size_t index = 0; index < results_.size() && request_.grid + request_.bench == 0; ++index) {
            const tensor::Output& result = results_[index];
            if (result.path.empty())
                std::fputs(summarise(parsed_.graph.outputs[index].name, result.type, result.data).c_str(), stdout);
        }
        const FusedRun done{*compiled_, kernel, symbols_, tensors_};
        if (request_.grid > 0) print_grid(done, request_.grid, request_.options.threads);
        if (request_.bench > 0) print_host_times(done, request_.bench, planning_seconds_);
    }

private:
    static bool exists(const std::string& path) {
        std::error_code ignored;
        return std::filesystem::exists(path, ignored);
    }

    void bind(const std::string& name, int64_t value) {
        const size_t symbol = std::ranges::find(builder_.graph().symbols, name) - builder_.graph().symbols.begin();
        if (symbol == symbols_.size())
            throw Error(fmt::format("no input has the size {0}, as x=f16[{0},8] would", name));
        if (symbols_[symbol] != kUnknown && symbols_[symbol] != value)
            throw Error(fmt::format("{} cannot be both {} and {}", name, symbols_[symbol], value));
        symbols_[symbol] = value;
    }

    void give_size(const std::string& text) {
        const size_t equals = text.find('=');
        const int64_t value = as_number<int64_t>(text.substr(equals + 1)).value_or(kUnknown);
        if (equals == text.npos || value < 0 || value > kLargestSize)
            throw Error(fmt::format("--size: '{}' is not a name and a number up to 2^40, as in S=7", text));
        bind(text.substr(0, equals), value);
    }

    // A .npy file knows its shape, and so gives the named sizes their values.
    void declare(const Operand& operand) {
        tensor::Spec spec = operand.spec;
        if (!is_name(spec.name)) throw Error(fmt::format("--in {}: a name cannot start with a digit", spec.name));
        const bool has_names = std::ranges::any_of(operand.names, is_name);
        std::optional<tensor::Input>& input = opened_.emplace_back();
        if (has_names && spec.path.ends_with(".npy")) spec.shape.reset();
        if (!has_names || !spec.shape) input.emplace(spec);
        const tensor::TensorType type = input ? input->type() : spec.declared_type();
        fuse::Shape shape;
        for (size_t axis = 0; axis < type.shape.size(); ++axis) {
            if (type.shape[axis] > kLargestSize)
                throw Error(fmt::format("--in {}: an axis has at most 2^40 elements", spec.name));
            shape.push_back(operand.is_named(axis) ? builder_.symbol(operand.names[axis])
                                                   : static_cast<int64_t>(type.shape[axis]));
            symbols_.resize(builder_.graph().symbols.size(), kUnknown);
            if (operand.is_named(axis) && input) bind(operand.names[axis], static_cast<int64_t>(type.shape[axis]));
        }
        if (input) require_agreement(operand, type);
        builder_.input(spec.name, type.element, shape);
        inputs_.push_back(operand);
    }

    void require_agreement(Operand operand, const tensor::TensorType& actual) {
        for (size_t axis = 0; operand.spec.shape && axis < std::min(operand.spec.shape->size(), actual.shape.size());
             ++axis) {
            if (!operand.is_named(axis)) continue;
            (*operand.spec.shape)[axis] = actual.shape[axis];
            bind(operand.names[axis], static_cast<int64_t>(actual.shape[axis]));
        }
        operand.spec.require_agreement(actual);
    }

    tensor::TensorType type_of(const fuse::Tensor& tensor) const {
        const Numbers shape = fuse::evaluate(tensor.shape, symbols_);
        return {tensor.type, {shape.begin(), shape.end()}};
    }

    void describe_outputs() {
        for (const fuse::Tensor& output : parsed_.graph.outputs) {
            tensor::Output& result = results_.emplace_back(tensor::Output{{}, type_of(output), nullptr});
            for (const Operand& operand : outputs_) {
                if (operand.spec.name != output.name) continue;
                require_agreement(operand, result.type);
                result.path = operand.spec.path_for(0);
            }
        }
        tensor::check_outputs(results_);
        std::vector<tensor::TensorType> all;
        for (const fuse::Tensor& tensor : compiled_->program.tensors) all.push_back(type_of(tensor));
        check_room(chip(), all);
    }

    void emit() {
        const std::string unit = project::compute_unit_of(chip());
        Words parameters;
        for (size_t index = 0; index < compiled_->program.parameter_count(); ++index)
            parameters.push_back(compiled_->program.tensors[index].name);
        write_generated_project(request_.emit, parameters, unit,
                                [&](const std::string& snake, const std::string& camel) {
                                    name_ = {snake, camel};
                                    fuse::Files files = fuse::emit_project(*compiled_, name_, parsed_.statements, unit);
                                    files.merge(fusion_headers());
                                    return files;
                                });
    }

    void load(machine::Machine& machine, size_t index) {
        const tensor::TensorType type = type_of(parsed_.graph.inputs[index]);
        tensor::Spec spec = inputs_[index].spec;
        spec.shape = type.shape;
        std::optional<tensor::Input>& opened = opened_[index];
        tensor::Input& input = opened ? *opened : opened.emplace(spec);
        auto* const data =
            static_cast<char*>(tensors_.emplace_back(allocate_in_gm(machine, type.bytes(), "input " + spec.name)));
        input.read(data);
        // Random indices are kept in range.
        const int64_t length =
            fuse::indexed_length(parsed_.graph, static_cast<int>(index)).value_or(0).evaluate(symbols_);
        const size_t size = bits_of(type.element) / 8;
        for (uint64_t offset = 0; spec.path.empty() && length > 0 && offset < type.bytes(); offset += size) {
            int64_t value = 0;
            std::memcpy(&value, data + offset, size);
            value = fuse::wrap(value, type.element) % length;
            std::memcpy(data + offset, &value, size);
        }
        machine.note_host_write(data, type.bytes());
    }

    const FuseRequest& request_;
    fuse::Builder builder_;
    std::vector<Operand> inputs_;
    std::vector<std::optional<tensor::Input>> opened_;
    std::vector<Operand> outputs_;
    Numbers symbols_;
    fuse::Parsed parsed_;
    std::unique_ptr<fuse::Compiled> compiled_;
    fuse::OperatorName name_ = unnamed_operator();
    std::string library_;
    std::vector<tensor::Output> results_;
    std::vector<void*> tensors_;
    double planning_seconds_ = 0;
};

}  // namespace

void run_fuse(const FuseRequest& request) {
    std::unique_ptr<Fusion> fusion;
    try {
        fusion = std::make_unique<Fusion>(request);
        if (!fusion->prepare()) std::exit(conclude([] { return report::Report{}; }, request.options));
    } catch (...) {
        std::exit(conclude([]() -> report::Report { throw; }, request.options));
    }
    runtime::Options options = request.options;
    options.chip = fusion->chip().soc_name;
    setenv(runtime::kOptionsVariable, runtime::to_environment(options).c_str(), 1);
    try {
        fusion->run();
    } catch (const Error& error) {
        runtime::end_session(error);
    }
    std::exit(EXIT_SUCCESS);
}

}  // namespace ascrig::jobs
