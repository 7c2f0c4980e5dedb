// From an aclnn function's arguments to a planned launch in its executor.
#include <span>

#include "ascrig/launch.h"
#include "project/aclnn/status.h"
#include "project/aclnn/work.h"
#include "project/packages.h"
#include "runtime/session.h"

namespace ascrig::aclnn {
namespace {

using project::Attribute;
using project::attribute_value;
using project::Definition;
using project::Parameter;
using Kind = Argument::Kind;
using Views = std::vector<const aclTensor*>;

struct Given {
    std::span<const Argument> inputs;
    std::span<const Argument> attributes;
    std::span<const Argument> outputs;
};

template <class T>
const T& as(const Argument& argument) {
    return *static_cast<const T*>(argument.pointer);
}

template <class T>
std::vector<T> numbers_of(const Argument& argument, const std::string& name) {
    const auto all = [](const auto& array) { return std::vector<T>(array.begin(), array.end()); };
    std::vector<T> numbers;
    switch (argument.kind) {
        case Kind::integers: return all(as<aclIntArray>(argument));
        case Kind::reals: return all(as<aclFloatArray>(argument));
        case Kind::booleans: return all(as<aclBoolArray>(argument));
        case Kind::number: return {static_cast<T>(argument.number)};
        case Kind::scalar: return {static_cast<T>(as<aclScalar>(argument).value())};
        case Kind::scalars:
            for (const aclScalar* scalar : as<aclScalarList>(argument))
                numbers.push_back(static_cast<T>(non_null(scalar, name).value()));
            return numbers;
        default: throw Refusal(ACLNN_ERR_PARAM_INVALID, name + " is given as something other than numbers");
    }
}

template <class T>
project::AttributeValue single(const Argument& argument, const std::string& name) {
    const std::vector<T> numbers = numbers_of<T>(argument, name);
    require(numbers.size() == 1, "{} is one number, and {} are given", name, numbers.size());
    return attribute_value(static_cast<T>(numbers[0]));
}

project::AttributeValue value_of(const Attribute& attribute, const Argument& argument) {
    const std::string& name = attribute.name;
    if (argument.kind == Kind::absent) {
        if (!attribute.default_value.empty()) return attribute.default_value;
        if (attribute.is_required) throw Refusal(ACLNN_ERR_PARAM_NULLPTR, name + " is null");
        return {0};
    }
    switch (attribute.kind) {
        case Attribute::Kind::boolean: return single<bool>(argument, name);
        case Attribute::Kind::integer: return single<int64_t>(argument, name);
        case Attribute::Kind::real: return single<float>(argument, name);
        case Attribute::Kind::booleans: return attribute_value(numbers_of<bool>(argument, name));
        case Attribute::Kind::integers: return attribute_value(numbers_of<int64_t>(argument, name));
        case Attribute::Kind::reals: return attribute_value(numbers_of<float>(argument, name));
        case Attribute::Kind::integer_lists:
            return attribute_value(std::vector<std::vector<int64_t>>{numbers_of<int64_t>(argument, name)});
        case Attribute::Kind::text: break;
    }
    require(argument.kind == Kind::text, "{} is a string, and is given as something else", name);
    return attribute_value(&as<char>(argument));
}

gert::Tensor graph_tensor(const aclTensor& tensor) {
    gert::Tensor result({}, {tensor.original_format, tensor.storage_format}, tensor.GetPlacement(), tensor.type,
                        tensor.GetData());
    const bool is_private = op::IsPrivateFormat(tensor.storage_format);
    result.MutableOriginShape() = is_private ? tensor.original_shape : tensor.view_shape;
    result.MutableStorageShape() = is_private ? tensor.storage_shape : tensor.view_shape;
    return result;
}

class Binding {
public:
    Binding(const char* type, const void* caller, aclOpExecutor& executor, const Given& given)
        : op_(project::find_operator(type, caller)), definition_(op_->definition), executor_(executor) {
        require(given.inputs.size() <= definition_.inputs.size() &&
                    given.attributes.size() <= definition_.attributes.size() &&
                    given.outputs.size() <= definition_.outputs.size(),
                "{} is given more arguments than its definition has", type);
        const auto at = [](std::span<const Argument> all, size_t index) {
            return index < all.size() ? all[index] : Argument{};
        };
        for (const Parameter& input : definition_.inputs)
            inputs_.push_back(views_of(input, at(given.inputs, inputs_.size()), given));
        for (const Parameter& output : definition_.outputs)
            outputs_.push_back(views_of(output, at(given.outputs, outputs_.size()), given));
        for (const Attribute& one : definition_.attributes)
            attributes_.push_back(value_of(one, at(given.attributes, attributes_.size())));
    }

    void infer_shapes() const {
        project::Call call = as_call();
        if (!project::infer_shapes(definition_, call))
            throw Refusal(ACLNN_ERR_INNER_INFERSHAPE_ERROR, definition_.type + " has no InferShape");
        const gert::Tensor* next = call.outputs.present.data();
        for (const Views& views : outputs_) {
            for (const aclTensor* view : views) {
                const op::Shape& shape = next++->GetOriginShape();
                const_cast<aclTensor*>(view)->SetViewShape(shape);
                view->storage_shape = view->original_shape = shape;
            }
        }
    }

    // Strided tensors go through contiguous ones if the definition asks for that.
    void add_launch_with_copies() {
        std::vector<std::pair<const aclTensor*, const aclTensor*>> results;
        std::map<const aclTensor*, const aclTensor*> stand_ins;
        const auto replace = [&](const Parameter& parameter, const aclTensor*& view, bool is_output) {
            const aclTensor* original = view;
            if (stand_ins.contains(original)) {
                view = stand_ins[original];
            } else if (op::IsContiguous(view) || parameter.strides == Parameter::Strides::ignored) {
                return;
            } else if (parameter.strides == Parameter::Strides::made_contiguous) {
                view = stand_ins[original] =
                    is_output ? executor_.AllocTensor(view->view_shape, view->type, view->view_format)
                              : made_contiguous(view, executor_);
            } else {
                return runtime::session_machine().flag(
                    report::Rule::acl_error,
                    fmt::format("{} of {} is not contiguous, and its kernel is not told so", parameter.name,
                                definition_.type),
                    "add AutoContiguous() to its definition, or IgnoreContiguous() if the kernel expects this");
            }
            if (is_output) results.emplace_back(view, original);
        };
        for (size_t at = 0; at < inputs_.size(); ++at) {
            for (const aclTensor*& view : inputs_[at]) replace(definition_.inputs[at], view, false);
        }
        for (size_t at = 0; at < outputs_.size(); ++at) {
            for (const aclTensor*& view : outputs_[at]) replace(definition_.outputs[at], view, true);
        }
        add_launch();
        for (const auto& [from, to] : results) add_copy(*from, *to, *executor_.work);
    }

    void add_launch() {
        project::Plan plan = project::make_plan(op_, as_call());
        project::load_kernel(plan);
        Work& work = *executor_.work;
        work.workspace_bytes = std::max(work.workspace_bytes, plan.workspace_bytes);
        std::vector<aclTensor> copies;
        Views results;
        for (const std::vector<Views>* side : {&inputs_, &outputs_}) {
            for (const Views& views : *side) {
                for (const aclTensor* view : views) copies.push_back(work.use(*view));
                if (side == &outputs_) results.insert(results.end(), views.begin(), views.end());
            }
        }
        work.steps.emplace_back(
            [plan = std::move(plan), copies, results](Run& run) { launch(plan, copies, results, run); });
    }

private:
    static void launch(project::Plan plan, const std::vector<aclTensor>& tensors, const Views& results, Run& run) {
        if (!plan.launches) return;
        const aclTensor* next = tensors.data();
        for (project::Tensors* side : {&plan.call.inputs, &plan.call.outputs}) {
            for (gert::Tensor& tensor : side->present) {
                tensor.SetAddr(run.address_of(*next++));
                tensor.SetPlacement(gert::kOnDeviceHbm);
            }
        }
        for (const size_t index : run.work().disabled_inputs) {
            if (const gert::Tensor* tensor = plan.call.inputs.at(index, 0))
                const_cast<gert::Tensor*>(tensor)->SetAddr(nullptr);
        }
        if (run.work().server_type) plan.server_type = run.work().server_type;
        project::launch(plan, run.workspace(), run.queue(), [results](size_t output, const gert::Shape& shape) {
            Living<aclTensor>& living = Living<aclTensor>::all();
            const std::scoped_lock lock(living.mutex);
            if (living.objects.contains(results[output])) const_cast<aclTensor*>(results[output])->SetViewShape(shape);
        });
    }

    project::Call as_call() const {
        project::Call call;
        call.type = definition_.type;
        call.attributes.values = attributes_;
        for (const auto& [side, tensors] : {std::pair{&inputs_, &call.inputs}, std::pair{&outputs_, &call.outputs}}) {
            for (const Views& views : *side) {
                std::vector<gert::Tensor> described;
                for (const aclTensor* view : views) described.push_back(graph_tensor(*view));
                tensors->add(described);
            }
        }
        return call;
    }

    // Numbers keep their own type, if the definition allows it and names no other.
    ge::DataType type_for_numbers(const Parameter& parameter, const Argument& argument, const Given& given) const {
        if (parameter.scalar_type != ge::DT_UNDEFINED) return parameter.scalar_type;
        if (const Parameter* leader = project::find_parameter(definition_.inputs, parameter.scalar_type_of)) {
            const size_t index = leader - definition_.inputs.data();
            const Argument model = index < given.inputs.size() ? given.inputs[index] : Argument{};
            if (model.kind == Kind::tensor) return as<aclTensor>(model).type;
            if (model.kind == Kind::tensors && as<aclTensorList>(model).Size() > 0)
                return non_null(as<aclTensorList>(model)[0], leader->name).type;
        }
        ge::DataType type = argument.kind == Kind::reals      ? ge::DT_FLOAT
                            : argument.kind == Kind::booleans ? ge::DT_BOOL
                                                              : ge::DT_INT64;
        if (argument.kind == Kind::scalar) type = as<aclScalar>(argument).type;
        if (argument.kind == Kind::scalars && as<aclScalarList>(argument).Size() > 0)
            type = non_null(as<aclScalarList>(argument)[0], parameter.name).type;
        const std::vector<ge::DataType>& allowed = parameter.types.values;
        return allowed.empty() || std::ranges::count(allowed, type) != 0 ? type : allowed.front();
    }

    Views views_of(const Parameter& parameter, const Argument& argument, const Given& given) {
        Views views;
        if (argument.kind == Kind::absent) {
            if (parameter.presence == ops::REQUIRED)
                throw Refusal(ACLNN_ERR_PARAM_NULLPTR, parameter.name + " is null");
        } else if (argument.kind == Kind::tensor) {
            views = {&as<aclTensor>(argument)};
        } else if (argument.kind == Kind::tensors) {
            for (const aclTensor* member : as<aclTensorList>(argument))
                views.push_back(&non_null(member, "a tensor of " + parameter.name));
        } else {
            views = {executor_.AllocHostTensor(numbers_of<long double>(argument, parameter.name),
                                               type_for_numbers(parameter, argument, given))};
        }
        return views;
    }

    std::shared_ptr<const project::Operator> op_;
    const Definition& definition_;
    aclOpExecutor& executor_;
    std::vector<Views> inputs_;  // for each of the definition's
    std::vector<Views> outputs_;
    std::vector<project::AttributeValue> attributes_;
};

Given given_in(const std::vector<Group>& groups) {
    Given given;
    for (const Group& group : groups) {
        if (group.part == Part::inputs) given.inputs = group.arguments;
        if (group.part == Part::attributes) given.attributes = group.arguments;
        if (group.part == Part::outputs) given.outputs = group.arguments;
        if (group.part == Part::shapes_from_kernel) not_modelled("OP_OUTSHAPE");
    }
    return given;
}

}  // namespace

int32_t prepare(const char* function, const char* type, Arguments inputs, Arguments attributes, Arguments outputs,
                uint64_t* workspace_bytes, aclOpExecutor** executor) {
    return guarded(function, [&] {
        non_null(workspace_bytes, "workspaceSize");
        non_null(executor, "executor");
        UniqueExecutor made(function);
        Binding(type, type, *made.get(), {inputs, attributes, outputs}).add_launch_with_copies();
        *workspace_bytes = made->GetWorkspaceSize();
        made.ReleaseTo(executor);
    });
}

aclnnStatus infer_shape(const char* type, const void* caller, aclOpExecutor* executor,
                        const std::vector<Group>& groups) {
    return guarded("INFER_SHAPE",
                   [&] { Binding(type, caller, non_null(executor, "executor"), given_in(groups)).infer_shapes(); });
}

aclnnStatus add_launch(const char* type, const void* caller, aclOpExecutor* executor,
                       const std::vector<Group>& groups) {
    return guarded("ADD_TO_LAUNCHER_LIST_AICORE",
                   [&] { Binding(type, caller, non_null(executor, "executor"), given_in(groups)).add_launch(); });
}

}  // namespace ascrig::aclnn
