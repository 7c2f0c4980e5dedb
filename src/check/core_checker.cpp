#include "check/core_checker.h"

#include "check/collective_rules.h"
#include "check/gm_trails.h"
#include "check/loop_shortcut.h"
#include "check/peer_races.h"
#include "check/pipe_races.h"
#include "check/polling.h"
#include "check/register_accesses.h"
#include "check/scalar_cache.h"
#include "check/tensor_rules.h"
#include "check/unit_order.h"
#include "check/unwritten.h"
#include "isa/matrix.h"
#include "machine/stand_in.h"

namespace ascrig::check {
namespace {

using machine::Round;
using machine::Signal;

AccessKind kind_of(const Operand& operand) {
    if (operand.role == Role::update && operand.tensor.memory == Memory::gm) return AccessKind::atomic;
    return operand.writes() ? AccessKind::write : AccessKind::read;
}

// What goes with a parcel.
struct ParcelNote {
    PeerRaces::Write write;
    Unwritten::Gaps gaps;
};

class CoreChecker final : public machine::CoreObserver, PlainRules {
public:
    CoreChecker(machine::ObservedCore& core, SharedState& shared) : core_(core), shared_(shared) {
        if (has_rank()) order_.accept(Pipe::s, shared.rank_order.at_start_of(core.launch()));
    }

    void executing(const Instruction& instruction) override {
        if (!shortcut_.skips(instruction)) check(instruction, std::nullopt);
    }

    void executed(const Instruction& /*instruction*/) override { unwritten_.executed(); }

    machine::RegisterWatcher* watch_registers(SiteId function) override {
        shortcut_.interrupt();
        if (!registers_)
            registers_.emplace(core_, placements_,
                               RegisterAccesses::Rules{tensor_rules_, pipe_races_, peer_races_, unwritten_});
        registers_->begin_function(function);
        return &*registers_;
    }

    void ended_function(const machine::RegisterUnit& /*unit*/) override {
        if (registers_) registers_->end_function();
    }

    void polled(const Instruction& instruction, const Operand& source, std::byte* received) override {
        if (shortcut_.is_skipping()) {
            if (passes_read(instruction, source)) return;
            shortcut_.interrupt();
            collect_accesses(instruction);
        }
        for (const Access& access : accesses_) {
            if (access.operand == &source && access.allocation != nullptr) {
                polling_.read(instruction, access, received, is_cached(instruction) && was_cached_);
            }
        }
    }

    void signalled(Pipe pipe, Signal signal, const void* caller) override {
        sync({SyncEvent::Kind::signal, pipe, signal, caller});
    }
    void awaited(Pipe pipe, Signal signal) override { sync({SyncEvent::Kind::await, pipe, signal}); }
    void passed_barrier(Pipe pipe) override { sync({SyncEvent::Kind::barrier, pipe}); }

    void awaited_units(Pipe pipe, const machine::Units& units) override {
        begin_other_sync(pipe);
        unit_order_.await(pipe, units);
    }

    void handed_over_units(Pipe pipe, const machine::Units& units) override {
        begin_other_sync(pipe);
        unit_order_.hand_over(pipe, units);
    }

    std::any sent(const Instruction& instruction, const machine::Parcel& parcel) override {
        shortcut_.interrupt();
        const Pipe pipe = instruction.pipe;
        return ParcelNote{
            {order_.core(), instruction.site, instruction.op, pipe, order_.last_tick(pipe), order_.share(pipe, 0)},
            unwritten_.gaps_in(parcel)};
    }

    void delivered(const machine::Parcel& parcel, const std::any& note) override {
        shortcut_.interrupt();
        const auto& [write, gaps] = std::any_cast<const ParcelNote&>(note);
        peer_races_.arrive(parcel, write);
        unwritten_.take_in(parcel, gaps, write.site);
    }

    std::any told() override {
        begin_other_sync(Pipe::s);
        gm_trails_.publish();
        return order_.share(Pipe::s, order_.last_tick(Pipe::s));
    }

    void heard(const std::any& news) override {
        shortcut_.interrupt();
        order_.accept(Pipe::s, std::any_cast<const Horizon&>(news));
    }

    void posted(Pipe pipe, const Round& round, SiteId site) override {
        begin_other_sync(pipe);
        gm_trails_.publish();
        cross_flags_.post(pipe, round, site);
    }

    void received(Pipe pipe, const Round& round, SiteId site) override {
        begin_other_sync(pipe);
        cross_flags_.receive(pipe, round, site);
    }

    void deferred(Pipe pipe, const Instruction* instruction) override {
        shortcut_.interrupt();
        polling_.settle_raw_poll(nullptr);
        order_.defer(pipe);
        if (instruction == nullptr) return;
        for (const Operand& operand : *instruction) tensor_rules_.check_lease(*instruction, operand);
    }

    void resumed(Pipe /*pipe*/) override {
        shortcut_.interrupt();
        resumed_ = true;
        order_.expect_resumed();
    }

    void placed(const TensorRef& tensor, SiteId site) override { placements_.add(tensor, site); }

    void reserved_for_flags(const TensorRef& tensor, uint64_t bytes) override {
        const Address begin = address_of(tensor.address);
        if (AllocationLog* log = log_of(tensor)) log->flags.mark_flag({begin, begin + static_cast<int64_t>(bytes)});
    }

    void core_ended() override {
        shortcut_.interrupt();
        if (auto* skipped = shared_.settings.skipped_instructions) *skipped += shortcut_.skipped_instructions();
        scalar_cache_.flush_all(order_.next_tick(Pipe::s) + 1);
        gm_trails_.publish();
        shared_.add_unless_racy(order_.core().launch, unwritten_.gm_findings.take());
        if (!has_rank()) return;
        order_.barrier(Pipe::all);
        shared_.rank_order.core_ended(core_.launch(), order_.known(Pipe::s).others);
    }

private:
    bool has_rank() const { return core_.launch().rank != machine::CoreName::kNoRank; }

    // A replay brings the fingerprint of its stores. Its tensors were judged when it was skipped.
    [[gnu::noinline]] void check(const Instruction& instruction, std::optional<uint64_t> replayed) {
        const bool was_deferred = std::exchange(resumed_, false);
        if (instruction.op == Op::flush_cache_line || instruction.op == Op::flush_cache) return flush(instruction);
        polling_.settle_raw_poll(&instruction);
        order_.begin_step(instruction.pipe);
        // The cube itself orders a long product with its neighbours.
        const bool is_long_product = isa::describe(instruction.op).family == isa::Family::matrix &&
                                     isa::is_long_product(instruction.details<isa::MatrixDetails>());
        if (is_long_product) order_.barrier(Pipe::m);
        collect_accesses(instruction);
        if (!replayed) {
            shortcut_.note(instruction, accesses_);
            for (const Access& access : accesses_) {
                if (!was_deferred) tensor_rules_.check_lease(instruction, *access.operand);
                tensor_rules_.check_extent(instruction, access);
                peer_races_.check(instruction, access);
            }
        }
        unwritten_.executing(instruction, accesses_);
        const Tick tick = pipe_races_.check_and_record(instruction, accesses_);
        for (const Access& access : accesses_) {
            if (access.allocation != nullptr) access_gm(instruction, access, tick, replayed);
        }
        if (is_long_product) order_.barrier(Pipe::m);
        if (instruction.op == Op::scalar_load && instruction.operands[0].tensor.memory != Memory::gm) {
            polling_.note_scalar_use();
        }
    }

    [[gnu::always_inline]] void sync(const SyncEvent& event) {
        if (!shortcut_.skips(event)) study_and_follow(event.kind, event.pipe, event.signal, event.caller);
    }

    // By its parts, so that the fast path need not put the event in memory.
    [[gnu::noinline]] void study_and_follow(SyncEvent::Kind kind, Pipe pipe, Signal signal, const void* caller) {
        const SyncEvent event{kind, pipe, signal, caller};
        shortcut_.note(event);
        follow(event);
    }

    [[gnu::always_inline]] void follow(const SyncEvent& event) {
        begin_sync(event.pipe == Pipe::all ? Pipe::s : event.pipe);
        switch (event.kind) {
            case SyncEvent::Kind::signal: return order_.signal(event.pipe, event.signal, event.caller);
            case SyncEvent::Kind::await: return order_.await(event.pipe, event.signal);
            case SyncEvent::Kind::barrier: return order_.barrier(event.pipe);
        }
    }

    bool passes_read(const Instruction& instruction, const Operand& source) {
        if (source.footprint.layout == Layout::contiguous)
            return polling_.passes_read(*log_of(source.tensor), address_of(source.footprint.base));
        collect_accesses(instruction);
        const Access& access = accesses_[&source - instruction.operands];
        return !Polling::has_few_runs(access) || polling_.passes_read(*access.allocation, access.hull.begin);
    }

    uint64_t irregularities() const override { return core_.drafts().count() + unwritten_.followed_instructions(); }

    bool is_clear(const Instruction& instruction, unsigned operand, Range ahead, const Ticks& start) override {
        return !peer_races_.has_arrivals() && !scalar_cache_.may_hold(ahead) &&
               !polling_.has_offered(instruction.site, ahead) &&
               pipe_races_.follows_rivals(instruction, operand, start);
    }

    void replay(const Instruction& instruction, uint64_t fingerprint) override { check(instruction, fingerprint); }
    void replay(const SyncEvent& event) override { follow(event); }

    Records records_of(const Instruction& instruction, unsigned operand) override {
        collect_accesses(instruction);
        const Access& access = accesses_[operand];
        return {
            {access.strips.begin(), access.strips.end()},
            {&pipe_races_.accesses_of(instruction, operand), &gm_trails_.accesses_of(source_of(instruction, access))}};
    }

    void begin_other_sync(Pipe pipe) {
        shortcut_.interrupt();
        begin_sync(pipe);
    }

    [[gnu::always_inline]] void begin_sync(Pipe pipe) {
        resumed_ = false;
        polling_.settle_raw_poll(nullptr);
        order_.begin_step(pipe);
    }

    AllocationLog* log_of(const TensorRef& tensor) {
        const Address origin = address_of(tensor.origin);
        for (AllocationLog* log : logs_) {
            if (origin >= log->range().begin && origin < log->range().end) return log;
        }
        return find_log(tensor);
    }

    [[gnu::noinline]] AllocationLog* find_log(const TensorRef& tensor) {
        const machine::Allocation* allocation = core_.allocation_of(tensor);
        if (allocation == nullptr) return nullptr;
        AllocationLog* log = shared_.log_of(*allocation, order_.core().launch).get();
        if (std::ranges::find(logs_, log) == logs_.end()) logs_.push_back(log);
        return log;
    }

    [[gnu::always_inline]] void collect_accesses(const Instruction& instruction) {
        Access* access = access_storage_.data();
        for (uint8_t index = 0; index < instruction.operand_count; ++index) {
            const Operand& operand = instruction.operands[index];
            const Footprint& footprint = operand.footprint;
            if (footprint.layout == Layout::contiguous && footprint.run != 0) {
                Strip& strip = single_strips_[index];
                strip.begin = address_of(footprint.base);
                strip.run = static_cast<int64_t>(footprint.run);
                access->strips = {&strip, 1};
                access->hull = {strip.begin, strip.begin + strip.run};
            } else if (!collect_strips(instruction, index, *access)) {
                continue;
            }
            access->operand = &operand;
            access->kind = kind_of(operand);
            access->index = index;
            access->allocation = operand.tensor.memory == Memory::gm ? log_of(operand.tensor) : nullptr;
            ++access;
        }
        accesses_ = {access_storage_.data(), access};
    }

    // False if the operand has no bytes.
    [[gnu::noinline]] bool collect_strips(const Instruction& instruction, uint8_t index, Access& access) {
        std::vector<Strip>& strips = strips_[index];
        strips.clear();
        append_strips(instruction.operands[index], instruction.lanes, strips);
        if (strips.empty()) tensor_rules_.check_empty(instruction, instruction.operands[index]);
        access.strips = strips;
        access.hull = {};
        for (const Strip& strip : strips) access.hull.include(strip.hull());
        return !strips.empty();
    }

    static GmTrails::Source source_of(const Instruction& instruction, const Access& access) {
        const Pipe pipe = instruction.pipe;
        const bool ends_at_once = pipe == Pipe::s && access.kind == AccessKind::read;
        const auto track = static_cast<uint8_t>(ends_at_once ? kProgressTrack : track_of(pipe));
        return {instruction.site, instruction.op, pipe, access.kind, track, access.allocation, access.operand->type};
    }

    void access_gm(const Instruction& instruction, const Access& access, Tick tick, std::optional<uint64_t> replayed) {
        const Pipe pipe = instruction.pipe;
        if (is_cached(instruction)) {
            was_cached_ = scalar_cache_.access(instruction, access, tick);
        } else {
            scalar_cache_.bypass(instruction, access);
        }
        if (access.operand->tensor.position == machine::kStandInPosition) access.allocation->stands_in = true;
        const GmTrails::Source source = source_of(instruction, access);
        const Strip* stored = accesses_.size() > 1 ? accesses_[1].strips.data() : nullptr;
        const uint64_t fingerprint = access.kind != AccessKind::write ? 0
                                     : replayed                       ? *replayed
                                                : fingerprint_of(accesses_[0].hull, stored, instruction.scalar);
        gm_trails_.record(source, access.strips, source.track == kProgressTrack ? order_.step_progress(pipe) : tick,
                          fingerprint);
        if (access.kind != AccessKind::read) {
            polling_.write(instruction, accesses_, tick);
        } else if (pipe == Pipe::s && isa::describe(instruction.op).family == isa::Family::collective) {
            check_collective_read(core_, order_, instruction, access);
        }
    }

    [[gnu::noinline]] void flush(const Instruction& instruction) {
        shortcut_.interrupt();
        const TensorRef& tensor = instruction.operands[0].tensor;
        const Range line = line_of(address_of(tensor.address));
        const Tick tick = order_.next_tick(Pipe::s);
        accesses_ = {};
        polling_.note_flush();
        bool is_through_api = scalar_cache_.flush(line, tick);
        if (instruction.op == Op::flush_cache) is_through_api |= scalar_cache_.flush_all(tick);
        AllocationLog* log = tensor.memory == Memory::gm && !is_through_api ? log_of(tensor) : nullptr;
        if (log != nullptr && log->range().overlaps(line)) polling_.flush_raw_line(*log, line);
    }

    machine::ObservedCore& core_;
    SharedState& shared_;
    PipeOrder order_{{core_.launch().order.serial, core_.name(), core_.launch().order.stream}};
    Placements placements_;
    TensorRules tensor_rules_{core_, placements_};
    PipeRaces pipe_races_{core_, order_, placements_};
    PeerRaces peer_races_{core_, order_, pipe_races_};
    UnitOrder unit_order_{order_};
    GmTrails gm_trails_{core_.launch(), order_};
    CrossFlags cross_flags_{core_, order_, shared_.rounds};
    Polling polling_{core_, order_, gm_trails_, pipe_races_};
    ScalarCache scalar_cache_{core_, order_, gm_trails_};
    Unwritten unwritten_{core_, gm_trails_, placements_};
    LoopShortcut shortcut_{*this, tensor_rules_, order_, shared_.settings.skips_loops};
    std::optional<RegisterAccesses> registers_;
    std::vector<AllocationLog*> logs_;

    // Of the instruction in hand.
    std::array<Strip, Instruction::kMaxOperands> single_strips_{};
    std::array<std::vector<Strip>, Instruction::kMaxOperands> strips_;
    std::array<Access, Instruction::kMaxOperands> access_storage_{};
    std::span<const Access> accesses_;
    bool resumed_ = false;
    bool was_cached_ = false;
};

}  // namespace

std::unique_ptr<machine::CoreObserver> make_core_checker(machine::ObservedCore& core, SharedState& shared) {
    return std::make_unique<CoreChecker>(core, shared);
}

}  // namespace ascrig::check
