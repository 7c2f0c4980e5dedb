#include "jobs/project/run.h"

#include <fmt/format.h>

#include <cstdlib>
#include <numeric>

#include "acl/acl.h"
#include "driver/installation.h"
#include "jobs/operator_summary.h"
#include "jobs/project/groups.h"
#include "jobs/project/loading.h"
#include "jobs/project/rank.h"
#include "jobs/supervise.h"
#include "project/refusal.h"
#include "runtime/ending.h"
#include "runtime/hccl/launcher.h"
#include "runtime/interruptions.h"
#include "runtime/session.h"
#include "support/shortage.h"

namespace ascrig::jobs {
namespace {

// The ranks that this process runs, each on the device of its number: all of them, or under mpirun its own.
std::vector<int32_t> ranks_here(unsigned ranks) {
    const auto place = ranks > 1 ? runtime::hccl::launcher_place() : std::nullopt;
    if (place && place->ranks != ranks) {
        throw Error(
            fmt::format("--ranks is {}, and mpirun has started {} processes; --transport shm runs all ranks in each",
                        ranks, place->ranks));
    }
    std::vector<int32_t> here(place ? 1 : ranks);
    std::iota(here.begin(), here.end(), place ? place->rank : 0);
    return here;
}

void check_output_paths(const OperatorRequest& request) {
    for (const tensor::Spec& spec : request.outputs) {
        if (request.ranks == 1 || spec.path.empty() || spec.path_for(0) != spec.path_for(1)) continue;
        throw Error(fmt::format("--out {0}: each rank needs a file of its own, as in {0}={0}{{rank}}.npy", spec.name));
    }
}

// One summary serves all ranks, unless their tensors differ in shape or some are in other processes.
std::string summary_of(size_t output, const std::deque<Rank>& ranks, const std::vector<int32_t>& here, bool is_alone) {
    const std::string& name = ranks[0].output_names()[output];
    const tensor::TensorType& type = ranks[0].outputs()[output].type;
    std::vector<const void*> alike;
    for (const Rank& rank : ranks) {
        if (rank.outputs()[output].type == type) alike.push_back(rank.outputs()[output].data);
    }
    if (is_alone) return summarise(name, type, alike);
    if (ranks.size() > 1 && alike.size() == ranks.size())
        return summarise(fmt::format("{} of ranks 0-{}", name, here.back()), type, alike);
    std::string text;
    for (size_t index = 0; index < ranks.size(); ++index) {
        const tensor::Output& own = ranks[index].outputs()[output];
        text += summarise(fmt::format("{} of rank {}", name, here[index]), own.type, own.data);
    }
    return text;
}

void hand_over(const std::deque<Rank>& ranks, const std::vector<int32_t>& here, bool is_alone) {
    std::vector<tensor::Output> outputs;
    for (const Rank& rank : ranks) outputs.insert(outputs.end(), rank.outputs().begin(), rank.outputs().end());
    tensor::write_outputs(outputs);
    for (size_t at = 0; at < ranks[0].outputs().size(); ++at) {
        if (outputs[at].path.empty()) std::fputs(summary_of(at, ranks, here, is_alone).c_str(), stdout);
    }
}

// Every rank is planned before any is launched, so that a refusal leaves none waiting for another.
void run(const OperatorRequest& request, const BuiltProject& built) {
    const std::shared_ptr<const project::Operator> op = load_operator(request, built);
    aclInit(nullptr);
    const std::vector<int32_t> here = ranks_here(request.ranks);
    const std::vector<Words> groups = make_groups(op->definition.groups.size(), here, request.ranks);
    if (here.size() > 1 && !request.options.stop_on_error) runtime::hold_findings();
    FileTensors files;
    std::deque<Rank> ranks;
    for (const int32_t rank : here) {
        use_device(rank);
        ranks.emplace_back(request, op, rank, groups[rank], files);
    }
    for (size_t index = 0; index < here.size(); ++index) {
        use_device(here[index]);
        ranks[index].launch();
    }
    bool finished = true;
    for (Rank& rank : ranks) finished &= rank.finish();
    if (finished) hand_over(ranks, here, request.ranks == 1);
}

[[noreturn]] void run_here(const OperatorRequest& request, const BuiltProject& built, const chip::Chip& chip) {
    runtime::Options options = request.options;
    options.chip = chip.soc_name;
    setenv(runtime::kOptionsVariable, runtime::to_environment(options).c_str(), 1);
    if (request.explain) setenv("MC2_EXPLAIN", "1", 1);  // read by the tiling in ops/mc2
    runtime::end_crashes_with_verdict();
    static bool has_run = false;
    runtime::session_chip();  // the session's own exit handler must come first, so as to run last
    std::atexit([] {
        if (!has_run) runtime::end_session(Error("the operator's code called exit", Verdict::failed));
    });
    try {
        run(request, built);
    } catch (const project::Refusal& refusal) {
        // A built-in operator refuses nothing but bad input.
        runtime::end_session(request.is_built_in ? Error(refusal.what()) : Error(refusal));
    } catch (const Error& error) {
        runtime::end_session(error);
    } catch (const std::exception& problem) {
        if (is_out_of_memory(problem) && !note_on_caps().empty()) runtime::end_session(Error(message_of(problem)));
        runtime::end_session(
            Error(fmt::format("the operator's host code threw an exception: {}", problem.what()), Verdict::failed));
    }
    has_run = true;
    std::exit(EXIT_SUCCESS);
}

}  // namespace

void run_project(const OperatorRequest& request) {
    BuiltProject built;
    const chip::Chip* chip = chip::find_chip(request.options.chip);
    try {
        check_output_paths(request);
        const driver::BuildRequest wanted = build_request({}, request.build, request.options);
        if (chip == nullptr) chip = chip::default_chip(wanted.compile.architecture->number);
        built = build_project(request, *chip, wanted);
    } catch (...) {
        std::exit(conclude([]() -> report::Report { throw; }, request.options));
    }
    if (!request.build.gdb || std::getenv(kUnderDebugger) != nullptr) run_here(request, built, *chip);
    driver::Command command{.arguments = request.own_command, .environment = {std::string(kUnderDebugger) + "=1"}};
    command.arguments.at(0) = driver::installation().executable;
    std::exit(conclude([&] { return debug(command, request.options); }));
}

}  // namespace ascrig::jobs
