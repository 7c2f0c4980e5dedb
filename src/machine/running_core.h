// A core: a fiber that runs the kernel's scalar program, its memories, and the pipes that the program feeds.
// Its methods are in running_core.cpp (its life), core_execution.cpp, core_bounds.cpp, core_pipes.cpp,
// core_functions.cpp, core_parcels.cpp and core_ranks.cpp.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "exec/execute.h"
#include "isa/footprints.h"
#include "machine/fiber.h"
#include "machine/launch.h"
#include "machine/lazy_values.h"
#include "machine/local_memories.h"
#include "machine/rank_core.h"
#include "machine/register_unit.h"
#include "machine/sites.h"
#include "machine/spin_detector.h"

namespace ascrig::machine {

class Scheduler;

class RunningCore final : public RankCore {
public:
    // Why the fiber last gave its thread back, or that it has it.
    enum class State : uint8_t { running, parked, polling, finished, stopped };

    explicit RunningCore(Scheduler& scheduler);

    // For the scheduler.
    void start(Launch& launch, uint32_t index);
    void start_as_server(Launch& launch, uint32_t number, std::function<void()> serve);
    State resume();
    void retire();  // tells the observers; the core may then start again
    void hand_over_results();
    bool can_go_on() const;  // a parked core: whether a round that it waits for is complete
    Draft explain_wait() const;
    Draft::Place describe_wait() const;  // in a few words
    bool is_idle_server() const { return is_parked && identity_.kind == CoreKind::server; }
    Launch& owner() const { return *launch_; }
    bool take_idleness() { return spin_.take_idleness(); }
    // Under the scheduler's lock.
    bool is_parked = false;
    bool polls_idly = false;

    // For the kernel's entry points and signal handlers. Null unless this thread is inside a kernel.
    static RunningCore* on_this_thread();
    void declare(const KernelInfo* kernel);  // null: the request's fallback
    std::string describe_address(const void* address) const;
    std::string take_output() { return std::exchange(output_, {}); }

    // For register functions. `begin_function` holds the scalar program until V is free; false: leave the body out.
    bool is_vector_pipe_stalled();
    void defer_function(std::function<void()> body);
    bool begin_function();
    void end_function();

    void issue(Instruction& instruction) override;
    void access_scalar(Instruction& instruction, std::byte* bytes) override;
    std::byte* refer_to_scalar(Instruction& instruction) override;
    void signal(Pipe pipe, SignalSlot slot, const void* caller) override;
    void await(Pipe pipe, SignalSlot slot) override;
    void discard(SignalSlot slot) override { ++slots_[slot].awaits_issued; }
    void barrier(Pipe pipe) override;
    void await_units(Pipe pipe, const Units& units) override;
    void hand_over_units(Pipe pipe, const Units& units) override;
    void post(Pipe pipe, const Channel& channel) override;
    void receive(Pipe pipe, const ChannelChoice& channels) override;
    void post_message(const Channel& mailbox, std::unique_ptr<Message> message) override;
    std::unique_ptr<Message> receive_message(const ChannelChoice& mailboxes) override;
    void note(LibraryStep step) override;
    void place(const TensorRef& tensor) override;
    void reserve_for_flags(const TensorRef& tensor, uint64_t bytes, const char* api_name) override;
    void finish(Pipe pipe) override;
    const std::byte* peek(const TensorRef& tensor, uint64_t bytes, const char* api_name) override;
    uint64_t allocation_bytes(const TensorRef& tensor) override;
    void expose_memories() override;
    TensorRef memory(Memory memory) override;
    void print(std::string_view text) override;
    void add(Draft draft) override;
    SiteId site() override { return lent_site != 0 ? lent_site : sites_.capture(fiber_.stack_top()); }
    const KernelInfo& kernel() const override { return launch_->info.kernel; }
    const LaunchInfo& launch() const override { return launch_->info; }
    CoreName name() const override;
    const Allocation* allocation_of(const TensorRef& tensor) override;
    DraftList& drafts() override { return drafts_; }
    void*& hccl_context(unsigned index) override { return hccl_contexts_[index]; }
    Peers* peers_of(const void* context) override;
    LaunchAttachment& launch_attachment(std::unique_ptr<LaunchAttachment> (*make)()) override;
    void start_server(std::function<void()> serve) override;
    void show(Instruction& instruction) override;
    void with_access(const TensorRef& tensor, const std::function<void()>& move) override;
    bool try_receive(const Channel& channel) override;
    void pause(std::string waits_for) override;
    void note_progress() override { spin_.note_progress(); }
    News tell() override;
    void hear(const News& news) override;

private:
    struct SignalStep {
        Signal signal;
        const void* caller;
    };
    struct AwaitStep {
        Signal signal;
    };
    struct BarrierStep {};
    struct UnitStep {
        Units units;
        bool waits;
    };
    struct FunctionStep {
        std::function<void()> body;
        RegisterModes modes;
    };
    // What waits in a stalled pipe's queue.
    struct Step {
        std::variant<std::unique_ptr<Instruction>, SignalStep, AwaitStep, BarrierStep, UnitStep, Channel, ChannelChoice,
                     Round, std::unique_ptr<FunctionStep>>
            what;
        SiteId site;
    };
    struct SlotCounts {
        uint32_t signals_issued;
        uint32_t signals_done;
        uint32_t awaits_issued;
    };
    // An element that the kernel holds a reference to.
    struct Reference {
        Instruction access;
        uint64_t value;
    };
    // The live allocation that a recent access lay in.
    struct CachedRegion {
        const std::byte* origin = nullptr;  // of the tensor
        uintptr_t begin = 0;
        uint64_t bytes = 0;
        const Allocation* allocation = nullptr;

        bool holds(const TensorRef& tensor, const std::byte* address, uint64_t size) const {
            const uint64_t offset = reinterpret_cast<uintptr_t>(address) - begin;
            return tensor.origin == origin && offset < bytes && size <= bytes - offset;
        }
    };

    static void run_kernel(void* core);
    void take_identity(uint32_t index);
    void suspend(State state);
    void abandon(Draft draft) override;

    // Tells the observers of an event, after any access through a reference that came before it.
    template <class Event>
    [[gnu::always_inline]] void observe(const Event& event) {
        if (!is_observed_) return;
        if (sole_observer_ != nullptr && !reference_) return event(*sole_observer_);
        observe_all(event);
    }
    template <class Event>
    [[gnu::noinline]] void observe_all(Event event) {
        if (reference_) settle(*reference_);
        for (const auto& observer : observers_) event(*observer);
    }
    void settle(Reference& reference);

    void execute(Instruction& instruction);
    bool defer_if_stalled(Instruction& instruction);
    void resolve(Instruction& instruction);
    // Before whatever may let another core, or a raw pointer, at the GM that this core has used.
    void settle_gm() {
        lazy_values_.carry_out_all();
        if (std::exchange(has_large_stores_, false)) exec::fence_streamed_stores();
    }
    void yield(const void* polled_address, SiteId at);
    void after_small_read(const Instruction& instruction, const Operand& operand, std::byte* received);
    const Window* window_of(const TensorRef& tensor);
    void execute_on_window(const Instruction& instruction, const Operand& operand);
    void send_parcel(const Instruction& instruction);
    void collect_parcels();
    void await_queued_uses(const Operand& operand);

    void use_own_unit(bool uses);
    void enter_function(const RegisterModes& modes, SiteId at);
    void run_deferred(FunctionStep& function, SiteId at);

    void bound(const Instruction& instruction, const Operand& operand);
    void require_whole_elements(const Instruction& instruction);
    void bound_any(const Instruction& instruction, const Operand& operand);
    CachedRegion& recent_region(const TensorRef& tensor) {
        return recent_regions_[reinterpret_cast<uintptr_t>(tensor.origin) * 0x9E3779B97F4A7C15 >> 58];
    }
    void bound_slowly(const char* api_name, const Operand& operand, isa::Extent extent, SiteId at);
    const Region* region_of(const TensorRef& tensor);

    bool is_stalled(Pipe pipe) const { return ((stalled_pipes_ >> static_cast<unsigned>(pipe)) & 1) != 0; }
    bool has_arrived(Signal signal) const {
        return static_cast<int32_t>(slots_[signal.slot].signals_done - signal.ticket) >= 0;
    }
    bool is_ready(Pipe pipe, const UnitStep& step) const {
        return !step.waits || (step.units & (pipe == Pipe::m ? full_units_ : ~full_units_)).none();
    }
    void flag_full_units();
    void take_unit_step(Pipe pipe, const UnitStep& step);
    void defer(Pipe pipe, Step step);
    void send(Pipe pipe, const Channel& channel, SiteId at);
    void signal_among_stalls(Pipe pipe, Signal signal, const void* caller);
    void await_slowly(Pipe pipe, Signal signal);
    bool has_turn(Pipe pipe, const ChannelChoice& choice) const;
    bool take_cross_wait();
    bool try_step(Pipe pipe, Step& step);
    void drain();
    template <class Condition>
    void block_until(const Condition& condition);
    void finish_all();
    const Step* first_cross_core_wait() const;
    Draft explain_stalled_pipes() const;

    Scheduler& scheduler_;
    Fiber fiber_;
    LocalMemories memories_;
    SiteCache sites_;
    exec::OffsetLists offset_lists_;

    Launch* launch_ = nullptr;
    State state_ = State::finished;
    bool declared_ = false;
    std::vector<std::unique_ptr<CoreObserver>> observers_;
    CoreObserver* sole_observer_ = nullptr;  // the usual case
    DraftList drafts_;
    std::string output_;

    std::array<std::deque<Step>, kPipeCount> queues_;
    // The cross-core waits in those queues, in program order: that is how two on one flag are served.
    std::vector<std::pair<uint64_t, Pipe>> cross_waits_;
    bool is_draining_ = false;
    std::array<SlotCounts, kSignalSlots> slots_{};
    Units full_units_;  // those whose turn FIX has
    SiteId filled_units_at_ = 0;

    std::array<CachedRegion, 64> recent_regions_;
    std::deque<Region> late_regions_;  // allocated after the launch was submitted
    RegisterUnit unit_;
    LazyValues lazy_values_;
    bool loads_lazily_ = false;
    bool has_large_stores_ = false;
    SpinDetector spin_;
    const void* polled_address_ = nullptr;
    SiteId polling_site_ = 0;
    std::optional<Reference> reference_;

    bool has_peers_ = false;
    std::array<void*, kDomainsPerKernel> hccl_contexts_{};
    std::function<void()> serve_;  // what a server runs in place of the kernel
    std::string paused_for_;
};

}  // namespace ascrig::machine
