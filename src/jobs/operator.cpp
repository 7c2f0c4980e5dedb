#include "jobs/operator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "jobs/broadcast_operator.h"
#include "jobs/operator_summary.h"
#include "jobs/tensor_store.h"
#include "runtime/session.h"
#include "support/shortage.h"
#include "tensor/input.h"
#include "tensor/output.h"

namespace ascrig::jobs {
namespace {

using Names = std::vector<std::string_view>;

void check_names(const char* option, const std::vector<tensor::Spec>& specs, const Names& known) {
    for (const tensor::Spec& spec : specs) {
        if (std::ranges::count(known, spec.name) == 0) {
            throw Error(fmt::format("{} {}: the operator has no such tensor, only {}", option, spec.name,
                                    fmt::join(known, " and ")));
        }
        if (std::ranges::count(specs, spec.name, &tensor::Spec::name) > 1) {
            throw Error(fmt::format("{} {} is given twice", option, spec.name));
        }
    }
}

tensor::Input open_input(const OperatorRequest& request, std::string_view name) {
    const auto spec = std::ranges::find(request.inputs, name, &tensor::Spec::name);
    if (spec == request.inputs.end()) throw Error(fmt::format("the input {0} is missing: give --in {0}={0}.npy", name));
    return tensor::Input(*spec);
}

void run(const OperatorRequest& request) {
    BroadcastOperator op(request.name, request.path);
    check_names("--in", request.inputs, {"x", "y"});
    check_names("--out", request.outputs, {"z"});
    tensor::Input x = open_input(request, "x");
    tensor::Input y = open_input(request, "y");
    tensor::Output z{{}, op.plan(x.type(), y.type()), nullptr};
    for (const tensor::Spec& spec : request.outputs) {
        spec.require_agreement(z.type);
        z.path = spec.path_for(0);
    }
    tensor::check_outputs({&z, 1});
    if (request.explain) std::fputs(op.explain().c_str(), stderr);
    check_room(runtime::session_chip(), {x.type(), y.type(), z.type});

    void* const x_address = load_into_gm(x);
    void* const y_address = load_into_gm(y);
    void* const z_address = FileTensors().output("z", z.type, 0);
    op.run(x_address, y_address, z_address);
    if (runtime::session_machine().report().verdict != Verdict::clean) return;
    z.data = z_address;
    tensor::write_outputs({&z, 1});
    if (z.path.empty()) std::fputs(summarise("z", z.type, z.data).c_str(), stdout);
}

}  // namespace

void run_operator(const OperatorRequest& request) {
    setenv("ASCRIG_OPTIONS", runtime::to_environment(request.options).c_str(), 1);
    try {
        run(request);
    } catch (const Error& error) {
        runtime::end_session(error);
    } catch (const std::exception& refusal) {
        runtime::end_session(Error(message_of(refusal)));
    }
    std::exit(EXIT_SUCCESS);
}

}  // namespace ascrig::jobs
