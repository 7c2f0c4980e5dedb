#include "jobs/project/rank.h"

#include <fmt/format.h>

#include "machine/workspace_label.h"
#include "project/graph_types.h"
#include "runtime/session.h"

namespace ascrig::jobs {
namespace {

using project::Parameter;

gert::Shape graph_shape(const tensor::Shape& extents, const std::string& name) {
    if (extents.size() > gert::Shape::kMaxDimNum) {
        throw Error(fmt::format("{} has {} axes, and an operator takes at most {}", name, extents.size(),
                                gert::Shape::kMaxDimNum));
    }
    gert::Shape shape;
    for (const uint64_t extent : extents) shape.AppendDim(extent);
    return shape;
}

bool is_known(const gert::Shape& shape) {
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        if (shape.GetDim(axis) < 0) return false;
    }
    return true;
}

tensor::Shape extents_of(const gert::Shape& shape) {
    tensor::Shape extents;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) extents.push_back(shape[axis]);
    return extents;
}

void set_shape(gert::Tensor& tensor, const gert::Shape& shape) {
    tensor.MutableOriginShape() = tensor.MutableStorageShape() = shape;
}

template <class Named>
std::vector<Named> all_named(const std::vector<Named>& all, const std::string& name) {
    std::vector<Named> found;
    std::ranges::copy_if(all, std::back_inserter(found), [&](const Named& one) { return one.name == name; });
    return found;
}

template <class Named>
void check_names(const char* option, const std::vector<Named>& given, const std::vector<Parameter>& parameters) {
    for (const Named& one : given) {
        if (project::find_parameter(parameters, one.name) != nullptr) continue;
        driver::Words names;
        for (const Parameter& parameter : parameters) names.push_back(parameter.name);
        throw Error(
            fmt::format("{} {}: the operator has no such tensor, only {}", option, one.name, fmt::join(names, ", ")));
    }
}

void check_count(const Parameter& parameter, size_t count) {
    if (count > 1 && parameter.presence != ops::DYNAMIC)
        throw Error(fmt::format("{} is given twice, and is no list", parameter.name));
}

// The type that a literal takes if its input allows: that which To() names, or else that of the first input.
ge::DataType type_for_literal(const Parameter& parameter, const project::Definition& definition,
                              const project::Call& so_far) {
    if (parameter.scalar_type != ge::DT_UNDEFINED) return parameter.scalar_type;
    const Parameter* leader = project::find_parameter(definition.inputs, parameter.scalar_type_of);
    if (leader == nullptr && std::ranges::count(parameter.types.values, ge::DT_INT64) != 0 && parameter.is_read_by_host)
        return ge::DT_INT64;
    const gert::Tensor* model = so_far.inputs.at(leader == nullptr ? 0 : leader - definition.inputs.data(), 0);
    return model == nullptr ? ge::DT_INT64 : model->GetDataType();
}

// Most tiling data has long runs of zeros.
std::string spell_words(const std::vector<uint32_t>& words) {
    constexpr ptrdiff_t kShortestRun = 4;
    std::string text;
    for (auto word = words.begin(); word != words.end();) {
        const ptrdiff_t run = std::find_if(word, words.end(), [&](uint32_t next) { return next != *word; }) - word;
        text += run < kShortestRun ? fmt::format(" {}", *word) : fmt::format(" ({} times {})", run, *word);
        word += run < kShortestRun ? 1 : run;
    }
    return text;
}

}  // namespace

Rank::Rank(const OperatorRequest& request, const std::shared_ptr<const project::Operator>& op, unsigned rank,
           const std::vector<std::string>& groups, TensorStore& tensors)
    : request_(request), definition_(op->definition), rank_(rank), tensors_(tensors) {
    std::vector<Parameter> all = definition_.inputs;
    all.insert(all.end(), definition_.outputs.begin(), definition_.outputs.end());
    check_names("--in", request.inputs, definition_.inputs);
    check_names("--value", request.values, definition_.inputs);
    check_names("--out", request.outputs, all);
    check_names("--format", request.formats, all);

    project::Call call;
    call.type = definition_.type;
    call.attributes.values = attribute_values(definition_, request.attributes);
    for (size_t at = 0; at < groups.size(); ++at) {
        const std::string& name = definition_.groups[at];
        const std::vector<NamedText> given = all_named(request.attributes, name);
        if (given.empty()) {
            call.attributes.values[definition_.slot_of(name)] = project::attribute_value(groups[at].c_str());
        } else if (at == 0 || !given[0].text.empty()) {
            throw Error(fmt::format("--attr {}: leave it out, since this command makes and names the group{}", name,
                                    at == 0 ? "" : "; or give it empty, to leave the group unused"));
        }
    }
    for (const Parameter& input : definition_.inputs) call.inputs.add(open_input(input, call));
    for (const Parameter& output : definition_.outputs) call.outputs.add(declare_output(output, call));
    complete_outputs(call);
    plan_ = project::make_plan(op, std::move(call));
    place_outputs();
    if (request.explain && rank == 0) std::fputs(explain().c_str(), stderr);
    project::load_kernel(plan_);
    if (plan_.workspace_bytes > 0)
        workspace_ = allocate_in_gm(runtime::session_machine(), plan_.workspace_bytes, machine::kWorkspaceLabel, rank);
}

Rank::~Rank() {
    if (workspace_ == nullptr) return;
    if (stream_) runtime::session_machine().synchronize(*stream_);
    runtime::session_machine().release(workspace_);
}

std::vector<gert::Tensor> Rank::open_input(const Parameter& parameter, const project::Call& so_far) {
    std::vector<gert::Tensor> tensors;
    for (tensor::Spec spec : all_named(request_.inputs, parameter.name)) {
        // The name seeds random values, which should differ along a list.
        if (!tensors.empty()) spec.name += fmt::format("[{}]", tensors.size());
        const auto [type, address] = tensors_.input(spec, rank_);
        tensors.emplace_back(gert::StorageShape{}, gert::StorageFormat{project::kAnyFormat, project::kAnyFormat},
                             gert::kOnDeviceHbm, project::graph_type_of(type.element), address);
        set_shape(tensors.back(), graph_shape(type.shape, spec.name));
    }
    for (const NamedText& value : all_named(request_.values, parameter.name)) {
        tensors.push_back(literal_tensor(value, parameter, type_for_literal(parameter, definition_, so_far),
                                         literals_.emplace_back()));
    }
    check_count(parameter, tensors.size());
    if (tensors.empty() && parameter.presence == ops::REQUIRED) {
        throw Error(fmt::format("the input {0} is missing: give --in {0}={0}.npy", parameter.name));
    }
    for (const NamedText& format : all_named(request_.formats, parameter.name)) {
        if (tensors.empty()) throw Error(fmt::format("--format {0}: there is no --in {0}", parameter.name));
        for (gert::Tensor& tensor : tensors) apply_format(format, tensor);
    }
    return tensors;
}

std::vector<gert::Tensor> Rank::declare_output(const Parameter& parameter, const project::Call& so_far) {
    std::vector<tensor::Spec> specs = all_named(request_.outputs, parameter.name);
    check_count(parameter, specs.size());
    // An output that has an input's name updates that input.
    const Parameter* twin = project::find_parameter(definition_.inputs, parameter.name);
    const size_t twin_index = twin == nullptr ? SIZE_MAX : twin - definition_.inputs.data();
    const size_t least = twin != nullptr                       ? so_far.inputs.anchors[twin_index].GetInstanceNum()
                         : parameter.presence == ops::OPTIONAL ? 0
                                                               : 1;
    if (specs.size() < least) specs.resize(least, {parameter.name, {}, {}, {}});

    std::vector<gert::Tensor> tensors;
    for (const tensor::Spec& spec : specs) {
        const gert::Tensor* updated = so_far.inputs.at(twin_index, tensors.size());
        gert::Tensor& tensor = tensors.emplace_back(
            gert::StorageShape{}, gert::StorageFormat{project::kAnyFormat, project::kAnyFormat}, ge::DT_UNDEFINED);
        output_specs_.push_back(spec);
        if (updated != nullptr) {
            tensor = *updated;
            const tensor::TensorType type{project::element_of(tensor.GetDataType()),
                                          extents_of(tensor.GetStorageShape())};
            spec.require_agreement(type);
            output_specs_.back().shape = type.shape;
            continue;
        }
        if (spec.element) tensor.SetDataType(project::graph_type_of(*spec.element));
        if (spec.shape) set_shape(tensor, graph_shape(*spec.shape, spec.name));
        for (const NamedText& format : all_named(request_.formats, parameter.name)) {
            apply_format(format, tensor);
            // Inference gives only the origin shape.
            if (!spec.shape && !project::is_plain(tensor.GetStorageFormat()))
                throw Error(fmt::format("--format {0}: give --out {0} its type and shape too", spec.name));
        }
    }
    if (tensors.empty() && !all_named(request_.formats, parameter.name).empty())
        throw Error(fmt::format("--format {0}: there is no --out {0}", parameter.name));
    return tensors;
}

void Rank::complete_outputs(project::Call& call) {
    // Inference expects types that the operator supports, and formats that are settled.
    project::Call inferred = call;
    project::match_column(definition_, inferred);
    project::Call typed = call;
    typed.inputs = inferred.inputs;
    project::infer_types(definition_, typed);
    call.outputs = typed.outputs;
    if (std::ranges::all_of(output_specs_, [](const tensor::Spec& spec) { return spec.shape.has_value(); })) return;

    const bool has_shapes = project::infer_shapes(definition_, inferred);
    for (size_t at = 0; at < output_specs_.size(); ++at) {
        const tensor::Spec& spec = output_specs_[at];
        if (spec.shape) continue;
        const gert::Shape& shape = inferred.outputs.present[at].GetOriginShape();
        if (!has_shapes || !is_known(shape)) {
            throw Error(fmt::format(
                "{}: give the output one, as in --out '{}={}:{}[4,8]'",
                has_shapes
                    ? fmt::format("InferShape leaves the shape of {} as {}", spec.name, project::to_string(shape))
                    : fmt::format("{} has no InferShape to tell the shape of {}", definition_.type, spec.name),
                spec.name, spec.path.empty() ? spec.name + ".npy" : spec.path,
                project::to_string(inferred.outputs.present[at].GetDataType())));
        }
        set_shape(call.outputs.present[at], shape);
    }
}

void Rank::place_outputs() {
    for (size_t at = 0; at < output_specs_.size(); ++at) {
        gert::Tensor& tensor = plan_.call.outputs.present[at];
        const tensor::Spec& spec = output_specs_[at];
        const tensor::TensorType type{project::element_of(tensor.GetDataType()), extents_of(tensor.GetStorageShape())};
        if (type.element == ElementType::opaque) {
            throw Error(
                fmt::format("the type {} of {} is not modelled", project::to_string(tensor.GetDataType()), spec.name),
                Verdict::unsupported);
        }
        if (tensor.GetAddr() == nullptr) tensor.SetAddr(tensors_.output(spec.name, type, rank_));
        outputs_.push_back({spec.path_for(rank_), type, tensor.GetAddr()});
        output_names_.push_back(spec.name);
    }
    add_inputs_asked_for();
    tensor::check_outputs(outputs_);
}

// Some operators write to an input, and declare no output for it.
void Rank::add_inputs_asked_for() {
    for (size_t at = 0; at < definition_.inputs.size(); ++at) {
        const std::string& name = definition_.inputs[at].name;
        if (project::find_parameter(definition_.outputs, name) != nullptr) continue;
        size_t member = 0;
        for (const tensor::Spec& spec : all_named(request_.outputs, name)) {
            const gert::Tensor* input = plan_.call.inputs.at(at, member++);
            if (input == nullptr || input->GetPlacement() != gert::kOnDeviceHbm)
                throw Error(fmt::format("--out {0}: {0} is an input, so each --out of it needs an --in", name));
            const tensor::TensorType type{project::element_of(input->GetDataType()),
                                          extents_of(input->GetStorageShape())};
            spec.require_agreement(type);
            outputs_.push_back({spec.path_for(rank_), type, const_cast<void*>(input->GetAddr())});
            output_names_.push_back(name);
        }
    }
}

std::string Rank::explain() const {
    if (!plan_.launches) return "every output is empty, so nothing is launched\n";
    if (request_.is_built_in) return {};  // its tiling has explained itself
    std::vector<uint32_t> words((plan_.tiling_data.size() + 3) / 4);
    if (!words.empty()) std::memcpy(words.data(), plan_.tiling_data.data(), plan_.tiling_data.size());
    std::vector<std::string> types = project::macros_of(definition_, plan_.column);
    std::erase_if(types, [](const std::string& macro) { return !macro.starts_with("-DDTYPE_"); });
    return fmt::format(
        "kernel: {} in {}\ncolumn: {} ({})\ntiling key: {}\nblocks: {}\nworkspace: {} bytes\n"
        "tiling data: {} bytes; as 32-bit words:{}\n",
        definition_.kernel_name, plan_.op->kernel.file, plan_.column.index, fmt::join(types, " "), plan_.tiling_key,
        plan_.blocks, plan_.workspace_bytes, plan_.tiling_data.size(), spell_words(words));
}

void Rank::launch() {
    stream_ = runtime::session_machine().create_stream(rank_);
    project::Queue queue(*stream_, rank_);
    project::launch(plan_, workspace_, queue,
                    [this](size_t output, const gert::Shape& shape) { shapes_from_kernel_[output] = shape; });
}

bool Rank::finish() {
    if (runtime::session_machine().synchronize(*stream_) != machine::StreamStatus::done) return false;
    for (const auto& [at, shape] : shapes_from_kernel_) {
        tensor::TensorType& type = outputs_[at].type;
        if (!is_known(shape) || static_cast<uint64_t>(shape.GetShapeSize()) > type.count()) {
            throw Error(fmt::format("the kernel gives {} the shape {}, and it has room for {}", output_names_[at],
                                    project::to_string(shape), tensor::to_string(type.shape)),
                        Verdict::failed);
        }
        type.shape = extents_of(shape);
    }
    return true;
}

}  // namespace ascrig::jobs
