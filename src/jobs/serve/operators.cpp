// Python's calls of built-in operators and operator projects, and the groups that they communicate in.
#include <fmt/core.h>

#include <numeric>

#include "driver/installation.h"
#include "jobs/broadcast_operator.h"
#include "jobs/fused.h"
#include "jobs/project/groups.h"
#include "jobs/project/loading.h"
#include "jobs/project/rank.h"
#include "jobs/serve/call.h"
#include "project/refusal.h"
#include "runtime/interruptions.h"
#include "runtime/session.h"

namespace ascrig::jobs {
namespace {

using Operator = std::shared_ptr<const project::Operator>;

OperatorRequest operator_of(const Call& call) {
    OperatorRequest request;
    request.name = call.request.text("name");
    request.project = call.request.text("project");
    request.build = call.build_options();
    request.options = call.options;
    request.is_built_in = request.project.empty();
    if (request.is_built_in && is_fused_operator(request.name))
        request.project = driver::operators_folder() / request.name;
    return request;
}

const Operator& loaded(const OperatorRequest& request) {
    static auto* const kOperators = new std::map<Words, Operator>;
    Words key = request.build.compiler_flags;
    driver::append(key, {request.project, request.name});
    Operator& op = (*kOperators)[key];
    if (!op) {
        const runtime::UntimedWork building;
        const driver::BuildRequest wanted = build_request({}, request.build, request.options);
        op = load_operator(request, build_project(request, runtime::session_chip(), wanted));
    }
    return op;
}

// As on a device, communicators and their windows outlast a call.
const std::vector<Words>& groups_of(size_t count, unsigned ranks) {
    static auto* const kGroups = new std::map<std::pair<size_t, unsigned>, std::vector<Words>>;
    std::vector<Words>& names = (*kGroups)[{count, ranks}];
    std::vector<int32_t> devices(ranks);
    std::iota(devices.begin(), devices.end(), 0);
    if (names.empty()) names = make_groups(count, devices, ranks);
    return names;
}

std::vector<NamedText> named_texts(const Call& call, const std::string& key) {
    std::vector<NamedText> found;
    for (const std::string& text : call.request.all(key)) found.push_back(parse_named_text(key.c_str(), text));
    return found;
}

void call_broadcast(Call& call, const std::string& name) {
    BroadcastOperator op(name, call.request.text("path", "auto"));
    const std::vector<tensor::Spec> inputs = call.specs("in");
    if (inputs.size() != 2) throw Error(name + " takes two tensors, x and y");
    const PlacedTensor x = call.tensors.input(inputs[0], 0);
    const PlacedTensor y = call.tensors.input(inputs[1], 0);
    const tensor::TensorType type = op.plan(x.type, y.type);
    for (const tensor::Spec& spec : call.specs("out")) spec.require_agreement(type);
    void* const z = call.tensors.output("z", type, 0);
    call.give_output("z", {type, z});
    if (!call.only_plans()) call.has_stopped = !op.run(x.address, y.address, z);
}

// Every rank is planned before any is launched, so that a refusal leaves none waiting for another.
void call_project(Call& call, OperatorRequest common) {
    const Operator& op = loaded(common);
    common.attributes = named_texts(call, "attribute");
    common.formats = named_texts(call, "format");
    const auto count = static_cast<unsigned>(call.request.number("ranks", 1));
    const std::vector<Words>& groups = groups_of(call.request.has("joined") ? 0 : op->definition.groups.size(), count);
    std::deque<OperatorRequest> requests(count, common);
    std::deque<Rank> ranks;
    for (unsigned rank = 0; rank < count; ++rank) {
        requests[rank].inputs = call.specs("in", rank);
        requests[rank].outputs = call.specs("out", rank);
        requests[rank].values = named_texts(call, fmt::format("value{}", rank));
        use_device(rank);
        ranks.emplace_back(requests[rank], op, rank, groups[rank], call.tensors);
    }
    if (!call.only_plans()) {
        for (unsigned rank = 0; rank < count; ++rank) {
            use_device(rank);
            ranks[rank].launch();
        }
        for (Rank& rank : ranks) call.has_stopped |= !rank.finish();
    }
    for (unsigned rank = 0; rank < count; ++rank) {
        for (size_t at = 0; at < ranks[rank].outputs().size(); ++at) {
            const tensor::Output& output = ranks[rank].outputs()[at];
            call.give_output(ranks[rank].output_names()[at], {output.type, const_cast<void*>(output.data)}, rank);
        }
    }
}

const char* name_of(ops::Option presence) {
    return presence == ops::DYNAMIC ? "list" : presence == ops::OPTIONAL ? "optional" : "required";
}

}  // namespace

void describe_operator(Call& call) {
    const OperatorRequest request = operator_of(call);
    if (request.project.empty()) {
        const BroadcastOperator known(request.name, call.request.text("path"));
        if (call.request.number("ranks") > 1) throw Error(request.name + " runs on one rank");
        call.reply.add("input", "x required");
        call.reply.add("input", "y required");
        return call.reply.add("result", "z required");
    }
    if (call.request.text("path") != "auto") throw Error("path= is for the built-in operators that broadcast");
    constexpr const char* kKinds[] = {"bool", "int", "float", "str", "bool[]", "int[]", "float[]", "int[][]"};
    const project::Definition& definition = loaded(request)->definition;
    for (const project::Parameter& input : definition.inputs)
        call.reply.add("input", fmt::format("{} {}", input.name, name_of(input.presence)));
    for (const project::Parameter& output : definition.outputs)
        call.reply.add("result", fmt::format("{} {}", output.name, name_of(output.presence)));
    for (const project::Attribute& attribute : definition.attributes) {
        const bool is_group = std::ranges::count(definition.groups, attribute.name) != 0;
        const bool is_required = attribute.is_required && attribute.default_value.empty() && !is_group;
        call.reply.add("attribute", fmt::format("{} {} {}", attribute.name, is_required ? "required" : "optional",
                                                is_group ? "group" : kKinds[static_cast<size_t>(attribute.kind)]));
    }
}

void call_operator(Call& call) {
    const OperatorRequest request = operator_of(call);
    try {
        request.project.empty() ? call_broadcast(call, request.name) : call_project(call, request);
    } catch (const project::Refusal& refusal) {
        // A built-in operator refuses nothing but bad input.
        if (request.is_built_in) throw Error(refusal.what());
        throw;
    } catch (const broadcast::Refusal& refusal) {
        throw Error(refusal.what());
    }
}

void make_root(Call& call) {
    use_device(0);
    call.reply.add("root", to_hexadecimal(make_root_info()));
}

void join_root(Call& call) {
    const Message& request = call.request;
    use_device(0);
    call.reply.add("group",
                   join_group(from_hexadecimal(request.text("root")), request.number("ranks"), request.number("rank")));
}

}  // namespace ascrig::jobs
