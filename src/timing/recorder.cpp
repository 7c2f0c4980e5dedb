#include "timing/recorder.h"

#include <algorithm>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "isa/footprints.h"
#include "isa/operations.h"
#include "machine/lazy_values.h"
#include "machine/register_unit.h"
#include "machine/spin_detector.h"
#include "timing/poll_filter.h"
#include "timing/pricer.h"
#include "timing/trace_writer.h"

namespace ascrig::timing {
namespace {

using machine::LibraryStep;
using machine::Signal;

constexpr uint64_t kLargestFlag = 512;
constexpr size_t kMostFlags = 1024;  // of one core
constexpr size_t kLoggedSteps = 32768;
constexpr uintptr_t kScalarLineBytes = 64;
constexpr float kLongestPollingStep = 100;  // cycles of V

constexpr unsigned index_of(Pipe pipe) { return static_cast<unsigned>(pipe); }

// A register function never gives up its thread.
std::span<isa::RegisterStep> own_log() {
    thread_local std::vector<isa::RegisterStep> log(kLoggedSteps);
    return log;
}

class Recorder final : public machine::CoreObserver {
public:
    Recorder(machine::ObservedCore& core, LaunchTrace& launch, const chip::Rates& rates, const chip::NddmaRates& nddma)
        : core_(core), launch_(launch), rates_(rates), pricer_(core, launch, rates, nddma), writer_(launch.store) {
        const BlockShape shape = shape_of(core.kernel().kind);
        const uint32_t blocks = core.launch().blocks;
        const bool all_resident = blocks <= (shape.cube_cores != 0 ? core.chip().cube_cores : core.chip().vector_cores);
        may_poll_ = all_resident && (blocks * shape.cores() > 1 || core.launch().rank != machine::CoreName::kNoRank);
    }

    void executing(const Instruction& instruction) override {
        if (instruction.pipe == Pipe::s && isa::describe(instruction.op).family == isa::Family::collective) {
            return gather_piece(instruction);
        }
        if (instruction.operand_count == 0 && instruction.pipe == Pipe::v) {
            function_site_ = instruction.site;
            return;
        }
        const Operand* in_gm =
            std::ranges::find(instruction, Memory::gm, [](const Operand& operand) { return operand.tensor.memory; });
        if (in_gm == instruction.end()) in_gm = nullptr;
        Event& event = pricer_.price(instruction, in_gm);
        if (streams_ != 0) mark_streaming(event.record);
        if (in_gm == nullptr) {
            const bool is_light = instruction.pipe == Pipe::s ||
                                  (instruction.pipe == Pipe::v && event.record.cycles < kLongestPollingStep);
            return is_light ? pass_on(event) : release_and_apply(event);
        }
        if (may_poll_ && !in_gm->writes() && event.tally.gm_bytes <= machine::SpinDetector::kLargestPoll &&
            in_gm->footprint.run <= machine::SpinDetector::kLargestPoll && !writer_.is_resumed()) {
            if (polls_.is_full()) release();
            return polls_.hold(event);
        }
        release_and_apply(event);
        if (may_poll_ && in_gm->writes() && in_gm->footprint.run <= kLargestFlag) write_flag(instruction, *in_gm);
    }

    void polled(const Instruction& instruction, const Operand& source, std::byte* received) override {
        const Footprint& footprint = source.footprint;
        if (!polls_.is_holding() || footprint.run == 0) return;
        // Rows may arrive apart, and a long one only when it is used.
        const bool has_arrived =
            footprint.layout == Layout::contiguous && footprint.run < machine::LazyValues::kLeastBytes;
        uint64_t digest = 0;
        isa::for_each_run(footprint, instruction.lanes, [&](int64_t offset, uint64_t bytes) {
            const auto* first = reinterpret_cast<const char*>(has_arrived ? received : footprint.base + offset);
            digest = 31 * digest + std::hash<std::string_view>()({first, bytes});
        });
        polls_.note_read(instruction.site, footprint.base, digest);
        const isa::Extent extent = isa::extent_of(footprint, instruction.lanes);
        for (const Meeting& word :
             launch_.read_flags(footprint.base + extent.begin, footprint.base + extent.end, core_.name())) {
            polls_.hold_before_last(
                {Event::Kind::flag, meeting_record(Record::Kind::flag_read, instruction.pipe, word)});
        }
    }

    std::span<isa::RegisterStep> log_registers() override { return own_log(); }
    void ended_function(const machine::RegisterUnit& unit) override {
        const Event& event = pricer_.price_function(function_site_, {own_log().data(), unit.log}, unit.steps);
        event.record.cycles < kLongestPollingStep ? pass_on(event) : release_and_apply(event);
    }

    void signalled(Pipe pipe, Signal signal, const void* /*caller*/) override {
        if (polls_.is_holding()) return hold_sync(Event::Kind::signal, pipe, signal);
        spend_on(signal);
        writer_.signal(index_of(pipe), signal);
    }
    void awaited(Pipe pipe, Signal signal) override {
        if (polls_.is_holding()) return hold_sync(Event::Kind::await, pipe, signal);
        spend_on(signal);
        writer_.await(index_of(pipe), signal);
    }
    void passed_barrier(Pipe pipe) override {
        polls_.is_holding() ? hold_sync(Event::Kind::barrier, pipe, {}) : apply_barrier(pipe);
    }

    void awaited_units(Pipe pipe, const machine::Units& units) override {
        release();
        const Pipe other = pipe == Pipe::m ? Pipe::fix : Pipe::m;
        uint32_t number = 0;
        for (const Handover& handover : handovers_) {
            if (handover.pipe == other && (handover.units & units).any()) number = std::max(number, handover.number);
        }
        writer_.follow(index_of(pipe), index_of(other), number);
        streams_ |= 1U << index_of(pipe);
    }
    void handed_over_units(Pipe pipe, const machine::Units& units) override {
        constexpr size_t kMostHandovers = 32;
        release();
        writer_.follow(index_of(pipe), index_of(pipe), 0);
        if (handovers_.size() == kMostHandovers) handovers_.erase(handovers_.begin());
        handovers_.push_back({pipe, units, writer_.latest(index_of(pipe))});
    }

    void posted(Pipe pipe, const machine::Round& round, SiteId /*site*/) override {
        release();
        send_pieces();
        add_round(Record::Kind::post, pipe, round);
    }
    void received(Pipe pipe, const machine::Round& round, SiteId /*site*/) override {
        release();
        add_round(Record::Kind::receive, pipe, round);
    }

    void deferred(Pipe pipe, const Instruction* instruction) override {
        release();
        writer_.spend(instruction != nullptr ? rates_.scalar.call : rates_.scalar.sync);
        writer_.defer(index_of(pipe));
    }
    void resumed(Pipe pipe) override {
        release();
        writer_.resume(index_of(pipe));
    }

    void noted(LibraryStep step) override {
        release();
        const chip::ScalarRates& scalar = rates_.scalar;
        if (step == LibraryStep::unit_flags) {
            streams_ |= 1U << index_of(Pipe::fix) | 1U << index_of(Pipe::m);
        } else {
            writer_.spend(step == LibraryStep::product ? scalar.matmul_product
                          : step == LibraryStep::block ? scalar.matmul_block
                                                       : scalar.matmul_static_block);
        }
    }

    void core_ended() override {
        release();
        send_pieces();
        launch_.add(core_.name(), writer_.finish(), tallies_);
    }

private:
    struct Handover {
        Pipe pipe;
        machine::Units units;
        uint32_t number;
    };
    struct Write {
        const std::byte* begin;
        const std::byte* end;
        uint32_t number;
        uint8_t pipe;
    };
    // Of the collective that the core is showing.
    struct Pieces {
        Op op;
        SiteId site;
        double ranks;
        double largest = 0;
    };

    static Record meeting_record(Record::Kind kind, Pipe pipe, const Meeting& meeting) {
        Record record{.kind = kind, .pipe = static_cast<uint8_t>(pipe), .flags = Record::kInstant};
        record.meeting = meeting;
        return record;
    }

    void mark_streaming(Record& record) {
        if ((streams_ >> record.pipe & 1) != 0) record.flags |= Record::kStreams;
        streams_ &= ~(1U << record.pipe);
    }

    void hold_sync(Event::Kind kind, Pipe pipe, Signal signal) {
        pass_on({kind, {.pipe = static_cast<uint8_t>(pipe)}, {}, signal});
    }
    void pass_on(const Event& event) {
        if (polls_.is_full()) release();
        polls_.is_holding() ? polls_.hold(event) : apply(event);
    }
    void release() {
        if (polls_.is_holding()) polls_.release([this](const Event& event) { apply(event); });
    }
    void release_and_apply(const Event& event) {
        release();
        apply(event);
    }

    void spend_on(Signal signal) {
        if (signal.slot >= machine::kFirstLibrarySlot) return;
        writer_.spend(signal.slot >= machine::kFirstBufferSlot ? rates_.scalar.queue_step : rates_.scalar.sync);
    }

    Tally& tally_of(const Event& event) {
        if (event.record.line >= tallies_.size()) tallies_.resize(event.record.line + 1);
        return tallies_[event.record.line];
    }

    void apply(const Event& event) {
        const auto pipe = static_cast<Pipe>(event.record.pipe);
        switch (event.kind) {
            case Event::Kind::instruction: return apply_instruction(event);
            case Event::Kind::scalar_access: return apply_scalar_access(event);
            case Event::Kind::signal: spend_on(event.signal); return writer_.signal(event.record.pipe, event.signal);
            case Event::Kind::await: spend_on(event.signal); return writer_.await(event.record.pipe, event.signal);
            case Event::Kind::barrier: return apply_barrier(pipe);
            case Event::Kind::flag: writer_.add(event.record);
        }
    }

    void apply_instruction(const Event& event) {
        tally_of(event) += event.tally;
        writer_.spend(rates_.scalar.call);
        const uint32_t number = writer_.add(event.record);
        if (event.begin != nullptr)
            writes_[next_write_++ % writes_.size()] = {event.begin, event.end, number, event.record.pipe};
    }

    void apply_barrier(Pipe pipe) {
        writer_.spend(rates_.scalar.sync);
        pipe == Pipe::all ? writer_.barrier_on_all() : writer_.barrier(index_of(pipe));
    }

    void apply_scalar_access(const Event& event) {
        Tally& tally = tally_of(event);
        ++tally.calls;
        double cycles = 0;
        if (!event.is_in_gm) {
            // As auto-sync has it; without that, the kernel's own sync has come first.
            for (const Write& write : writes_) {
                if (write.begin < event.end && event.begin < write.end)
                    writer_.follow(kScalarPipe, write.pipe, write.number);
            }
        } else if (event.begin == event.end) {
            cached_lines_ = {};
        } else {
            const uintptr_t line = reinterpret_cast<uintptr_t>(event.begin) / kScalarLineBytes;
            if (std::ranges::find(cached_lines_, line) == cached_lines_.end()) {
                cached_lines_[next_line_++ % cached_lines_.size()] = line;
                cycles = rates_.scalar.line_miss;
            }
        }
        tally.scalar_cycles += static_cast<int64_t>(cycles);
        writer_.spend(cycles, 1);
    }

    void add_round(Record::Kind kind, Pipe pipe, const machine::Round& round) {
        const machine::Channel& channel = round.channel;
        Record record = meeting_record(kind, pipe, {channel.key, round.number, channel.senders, channel.receivers});
        if (channel.kind == machine::Channel::Kind::mailbox || channel.kind == machine::Channel::Kind::collective) {
            record.flags |= Record::kMessage;
        }
        writer_.spend(rates_.scalar.sync);
        writer_.add(record);
    }

    void write_flag(const Instruction& instruction, const Operand& word) {
        const Footprint& footprint = word.footprint;
        if (footprint.run == 0 || cost::bytes_of(footprint, instruction.lanes) > kLargestFlag) return;
        if (flags_.size() == kMostFlags && !flags_.contains(footprint.base)) return;
        flags_.insert(footprint.base);
        const uint32_t id = launch_.write_flag(footprint.base, footprint.base + footprint.run, core_.name());
        writer_.add(meeting_record(Record::Kind::flag_write, instruction.pipe, {id, 0, 1, 1}));
    }

    void gather_piece(const Instruction& instruction) {
        if (instruction.op == Op::hccl_wait || instruction.op == Op::hccl_finalize) return;
        if (!pieces_) pieces_ = {instruction.op, instruction.site, 2};
        pieces_->ranks = std::max(pieces_->ranks, static_cast<double>(instruction.scalar));
        const auto bytes = static_cast<double>(instruction.operands[0].footprint.run);
        // The items of a BatchWrite go one after another.
        pieces_->largest =
            instruction.op == Op::batch_write ? pieces_->largest + bytes : std::max(pieces_->largest, bytes);
    }

    void send_pieces() {
        if (!pieces_) return;
        const Pieces pieces = *pieces_;
        pieces_.reset();
        const double time_us = pieces.op == Op::all_reduce
                                   ? 2 * cost::link_us(pieces.largest / pieces.ranks, pieces.ranks - 1, rates_.link)
                                   : cost::link_us(pieces.largest, pieces.ranks - 1, rates_.link);
        Event& event = pricer_.event_at(pieces.site, pieces.op, kLinkPipe);
        event.record.cycles = static_cast<float>(time_us * rates_.cycles_per_us);
        apply_instruction(event);
        writer_.follow(kScalarPipe, kLinkPipe, writer_.latest(kLinkPipe));
    }

    machine::ObservedCore& core_;
    LaunchTrace& launch_;
    const chip::Rates& rates_;
    Pricer pricer_;
    TraceWriter writer_;
    std::vector<Tally> tallies_;

    bool may_poll_;
    PollFilter polls_;
    std::unordered_set<const std::byte*> flags_;

    std::array<Write, 16> writes_{};  // the latest in UB
    uint32_t next_write_ = 0;
    std::array<uintptr_t, 16> cached_lines_{};
    uint32_t next_line_ = 0;

    SiteId function_site_ = 0;
    uint32_t streams_ = 0;  // a bit for each pipe whose next instruction does
    std::vector<Handover> handovers_;
    std::optional<Pieces> pieces_;
};

}  // namespace

std::unique_ptr<machine::CoreObserver> make_recorder(machine::ObservedCore& core, LaunchTrace& launch,
                                                     const chip::Rates& rates, const chip::NddmaRates& nddma) {
    return std::make_unique<Recorder>(core, launch, rates, nddma);
}

}  // namespace ascrig::timing
