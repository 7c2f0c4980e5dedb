#include "machine/running_core.h"

#include <fmt/core.h>

#include <cstdio>
#include <cstdlib>

#include "machine/scheduler.h"

namespace ascrig::machine {
namespace {

// A core that prints without end gives up the order of cores rather than the host's memory.
constexpr size_t kMostBufferedOutput = size_t{1} << 20;

[[gnu::tls_model("initial-exec")]] thread_local RunningCore* running_core = nullptr;
// The same once the core knows its kernel, so that the hot path has one test.
[[gnu::tls_model("initial-exec")]] thread_local RunningCore* declared_core = nullptr;

void (*host_stop_handler)(report::Rule, std::string) = nullptr;

[[noreturn]] void stop_host(report::Rule rule, const std::string& message) {
    if (host_stop_handler != nullptr) host_stop_handler(rule, message);
    std::fprintf(stderr, "ascrig: error: %s\n", message.c_str());
    std::abort();
}

[[gnu::noinline]] Core& undeclared_core() {
    RunningCore* core = running_core;
    if (core == nullptr) stop_host(report::Rule::bad_launch, "host code has called the kernel API, outside any launch");
    core->declare(nullptr);
    return *core;
}

}  // namespace

void set_host_stop_handler(void (*handler)(report::Rule, std::string)) { host_stop_handler = handler; }

// Not inlined: a caller must not keep the thread's variable across a switch of fibers.
[[gnu::noinline]] Core& current_core() {
    RunningCore* core = declared_core;
    return core != nullptr ? *core : undeclared_core();
}

[[gnu::noinline]] RunningCore* RunningCore::on_this_thread() { return running_core; }

RunningCore::RunningCore(Scheduler& scheduler) : scheduler_(scheduler), memories_(scheduler.chip().architecture) {
    chip_ = &scheduler.chip();
    architecture_ = &chip_->architecture;
    checked_ = scheduler.settings().check;
}

void RunningCore::start(Launch& launch, uint32_t index) {
    launch_ = &launch;
    declared_ = index != 0;
    has_peers_ = !launch.peers.empty();
    hccl_contexts_ = launch.request.hccl_contexts;
    take_identity(index);
    fiber_.prepare(run_kernel, this);
}

void RunningCore::take_identity(uint32_t index) {
    const BlockShape shape = shape_of(kernel().kind);
    const uint32_t member = index % shape.cores();
    const bool is_cube = member < shape.cube_cores;
    identity_ = {is_cube ? CoreKind::cube : CoreKind::vector,
                 index / shape.cores(),
                 launch_->info.blocks,
                 is_cube ? 0 : member - shape.cube_cores,
                 is_cube ? 1 : shape.vector_cores,
                 launch_->request.tiling_key,
                 launch_->request.dynamic_ub_bytes};
}

CoreName RunningCore::name() const {
    return {identity_.kind, identity_.block * identity_.sub_blocks + identity_.sub_block, launch_->info.rank};
}

void RunningCore::declare(const KernelInfo* kernel) {
    if (declared_core == this) return;
    if (!declared_) {
        scheduler_.declare(*launch_, kernel != nullptr ? *kernel : launch_->request.fallback);
        take_identity(0);
        declared_ = true;
    }
    declared_core = this;
    // The cores of a group can write one another's memories.
    loads_lazily_ = shape_of(this->kernel().kind).cores() == 1;
    const uint32_t compiled_for = this->kernel().architecture;
    if (compiled_for != 0 && compiled_for != architecture().number) {
        stop(report::Rule::bad_launch,
             fmt::format("the kernel was compiled for dav-{}, and the chip is {}", compiled_for, chip().soc_name));
    }
    for (const auto& observer : scheduler_.settings().observers) observers_.push_back(observer->core_started(*this));
    is_observed_ = !observers_.empty();
    sole_observer_ = observers_.size() == 1 ? observers_[0].get() : nullptr;
}

void RunningCore::run_kernel(void* core) {
    auto& self = *static_cast<RunningCore*>(core);
    self.registers = {};
    self.lent_site = 0;
    self.unit_ = {};
    self.memories_.reset();
    self.slots_ = {};
    self.full_units_.reset();
    self.recent_regions_ = {};
    self.spin_ = {};
    if (self.attachment) self.attachment->reset();
    declared_core = nullptr;
    if (self.declared_) self.declare(nullptr);

    const BoundKernel& kernel = self.launch_->request.kernel;
    self.serve_ ? self.serve_() : kernel.run(kernel.closure);

    current_core();
    self.finish_all();
    self.collect_parcels();
    if (self.full_units_.any()) self.flag_full_units();
    if (self.reference_) self.settle(*self.reference_);
    if (self.attachment) self.attachment->kernel_returned();
    self.suspend(State::finished);
}

RunningCore::State RunningCore::resume() {
    state_ = State::running;
    running_core = this;
    declared_core = declared_ ? this : nullptr;
    use_own_unit(true);
    fiber_.resume();
    use_own_unit(false);
    running_core = declared_core = nullptr;
    return state_;
}

void RunningCore::suspend(State state) {
    if (std::exchange(has_large_stores_, false)) exec::fence_streamed_stores();
    state_ = state;
    fiber_.suspend();
}

void RunningCore::retire() {
    if (state_ != State::finished) fiber_.abandon();
    for (const auto& observer : observers_) observer->core_ended();
    observers_.clear();
    is_observed_ = false;
    lazy_values_.clear();
    if (stalled_pipes_ != 0) {
        for (std::deque<Step>& queue : queues_) queue.clear();
    }
    stalled_pipes_ = 0;
    cross_waits_.clear();
    is_draining_ = false;
    reference_.reset();
    late_regions_.clear();
    serve_ = nullptr;
}

void RunningCore::hand_over_results() {
    for (Occurrence& occurrence : drafts_.take()) launch_->found.push_back(std::move(occurrence));
    if (!output_.empty()) launch_->output[name()] = take_output();
}

void RunningCore::add(Draft draft) {
    if (!checked_) return;
    if (const Occurrence* added = drafts_.add(std::move(draft), name())) {
        scheduler_.findings().notify(*added, kernel().name);
    }
}

void RunningCore::abandon(Draft draft) {
    {
        // What lives on this stack at the last switch is never destroyed.
        Occurrence occurrence{std::move(draft), {name()}, 1, true};
        scheduler_.findings().notify(occurrence, kernel().name);
        scheduler_.add_to_launch(*launch_, std::move(occurrence));
    }
    suspend(State::stopped);
}

void RunningCore::print(std::string_view text) {
    output_ += text;
    if (output_.size() > kMostBufferedOutput) scheduler_.print(take_output());
}

TensorRef RunningCore::memory(Memory memory) {
    std::byte* base = memories_.base(memory);
    return {base, base, memories_.size(memory), 0, 0, memory, 0};
}

void RunningCore::note(LibraryStep step) {
    observe([&](CoreObserver& observer) { observer.noted(step); });
}

void RunningCore::place(const TensorRef& tensor) {
    // Raw pointers may reach any of it, and must find it poisoned before they write, not after.
    const int64_t offset = tensor.address - memories_.base(tensor.memory);
    memories_.reach(tensor.memory, 0, std::min<int64_t>(offset + tensor.bytes, memories_.size(tensor.memory)));
    observe([&](CoreObserver& observer) { observer.placed(tensor, site()); });
}

void RunningCore::reserve_for_flags(const TensorRef& tensor, uint64_t bytes, const char* api_name) {
    peek(tensor, bytes, api_name);
    observe([&](CoreObserver& observer) { observer.reserved_for_flags(tensor, bytes); });
}

}  // namespace ascrig::machine

namespace ascrig {

void enter_kernel(const KernelInfo& kernel) {
    machine::RunningCore* core = machine::RunningCore::on_this_thread();
    if (core == nullptr) {
        machine::stop_host(
            report::Rule::bad_launch,
            fmt::format("host code has called the kernel {} like a function: launch it with <<<>>>", kernel.name));
    }
    core->declare(&kernel);
}

void not_modelled(const char* feature) {
    std::string message = fmt::format("{} is not modelled", feature);
    if (!api::on_core()) machine::stop_host(report::Rule::not_modelled, message);
    machine::current_core().stop(report::Rule::not_modelled, std::move(message));
}

bool api::on_core() { return machine::RunningCore::on_this_thread() != nullptr; }

}  // namespace ascrig
