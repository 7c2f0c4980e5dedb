#include "support/rig.h"

#include "exec/simd_target.h"
#include "support/error.h"

namespace ascrig::test {

std::string Outcome::rules() const {
    std::string names;
    for (const report::Finding& finding : findings) {
        names.append(names.empty() ? "" : ",").append(report::describe(finding.rule).name);
    }
    return names;
}

std::string Outcome::text() const {
    std::string all;
    for (const report::Finding& finding : findings) all += report::to_text(finding);
    return all;
}

Rig::Rig(const chip::Chip& chip, RigOptions options) {
    if (!exec::simd_variable_problem().empty()) throw Error(exec::simd_variable_problem());
    machine::Settings settings;
    settings.threads = options.threads;
    settings.check = options.check;
    if (options.observe) settings.observers.push_back(check::make_checker(options.checker));
    settings.auto_sync = options.auto_sync;
    settings.print = [this](std::string_view text) { output_ += text; };
    machine_ = std::make_unique<machine::Machine>(chip, std::move(settings));
    stream_ = machine_->create_stream(0);
}

void Rig::launch(machine::Stream& stream, uint32_t blocks, const std::function<void()>& kernel, KernelKind kind) {
    machine::LaunchRequest request;
    request.kernel = bind_kernel(kernel);
    request.blocks = blocks;
    request.fallback.kind = kind;
    machine_->launch(stream, request);
}

Outcome Rig::run(uint32_t blocks, const std::function<void()>& kernel, KernelKind kind) {
    launch(*stream_, blocks, kernel, kind);
    machine_->synchronize(*stream_);
    return outcome();
}

Outcome Rig::outcome() const { return {machine_->report().findings, output_}; }

}  // namespace ascrig::test
