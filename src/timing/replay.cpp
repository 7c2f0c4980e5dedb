#include "timing/replay.h"

#include <algorithm>
#include <bit>
#include <map>

#include "cost/instruction.h"
#include "timing/agenda.h"
#include "timing/core_replay.h"
#include "timing/memory_system.h"
#include "timing/overlap.h"
#include "timing/timeline.h"

namespace ascrig::timing {
namespace {

constexpr uint32_t kMostServers = Agenda::kMostPlaces / kPipes / 2;

using Kind = Record::Kind;
using Turn = CoreReplay::Turn;

struct Core {
    Core(const chip::Rates& rates, CoreKind its_kind, uint32_t its_index)
        : replay(rates), kind(its_kind), index(its_index) {}

    CoreReplay replay;
    CoreKind kind;
    uint32_t index;
    std::vector<const Trace*> blocks;
    size_t next_block = 0;
    uint32_t held_pipes = 0;  // a bit for each whose next record is in the agenda, or waits for another core
    std::array<Turn, kPipes> turns{};
    double begun = 0;
    double ended = -1;
    report::PipeTimes busy{};
    std::array<SliceList, kPipes> slices;
};

struct Gathering {
    std::vector<double> arrivals;
    uint32_t departures = 0;
    std::vector<uint32_t> waiting;
};

class Replay {
public:
    Replay(const LaunchTrace& launch, const chip::Chip& chip, const chip::Rates& rates, bool wants_timeline)
        : launch_(launch),
          chip_(chip),
          rates_(rates),
          memory_(rates, launch.region_bytes),
          line_cycles_(launch.lines.size()) {
        for (unsigned pipe = 0; pipe < kPipeCount; ++pipe)
            latencies_[pipe] = cost::latency_of(static_cast<Pipe>(pipe), rates);
        place_blocks();
        agenda_ = Agenda(cores_.size() * kPipes);
        if (wants_timeline) slice_limit_ = report::kMostSlices / count_tracks();
        measures_overlap_ = std::ranges::find(launch.lines, kLinkPipe, &LineKey::pipe) != launch.lines.end();
    }

    Times run() {
        const double first_start = rates_.launch.fixed_us / 2 * rates_.cycles_per_us;
        for (uint32_t number = 0; number < cores_.size(); ++number) {
            Core& core = cores_[number];
            const uint32_t block = core.kind == CoreKind::vector && has_cubes_ ? core.index / 2 : core.index;
            core.begun = first_start + block * rates_.launch.us_per_block * rates_.cycles_per_us;
            core.replay.begin(*core.blocks[core.next_block++], core.begun);
            advance(number, 0);
        }
        do {
            while (!agenda_.empty()) keep(agenda_.first_place(), agenda_.first_time());
        } while (skip_a_wait());
        return summarise();
    }

private:
    uint32_t cores_on_chip(CoreKind kind) const {
        if (kind == CoreKind::server) return chip_.architecture.ai_cpu_cores;
        return kind == CoreKind::cube ? chip_.cube_cores : chip_.vector_cores;
    }

    // Blocks go round the cores in turn.
    void place_blocks() {
        std::map<std::pair<CoreKind, uint32_t>, size_t> places;
        for (const auto& [name, trace] : launch_.traces) {
            const uint32_t index =
                name.kind == CoreKind::server ? name.index % kMostServers : name.index % cores_on_chip(name.kind);
            const auto [place, is_new] = places.try_emplace({name.kind, index}, cores_.size());
            if (is_new) cores_.emplace_back(rates_, name.kind, index);
            cores_[place->second].blocks.push_back(&trace);
            has_cubes_ |= name.kind == CoreKind::cube;
        }
    }

    size_t count_tracks() const {
        size_t tracks = 0;
        for (const Core& core : cores_) {
            uint32_t pipes = 0;
            for (const LineKey& line : launch_.lines) pipes |= line.kind == core.kind ? 1U << line.pipe : 0;
            tracks += std::popcount(pipes & ~(1U << kScalarPipe));
        }
        return std::max<size_t>(tracks, 1);
    }

    void finish(Core& core, unsigned pipe, const Turn& turn, double end, double done) {
        done = std::max(done, turn.least_done);
        const Record& record = *turn.record;
        const double busy = core.replay.finish(pipe, turn.start, end, done);
        if ((record.flags & Record::kInstant) != 0) return;
        core.busy[pipe] += busy;
        line_cycles_[record.line] += busy;
        if (slice_limit_ != 0 || measures_overlap_) note_slice(core, pipe, record.line, done - busy, busy);
    }

    [[gnu::noinline]] void note_slice(Core& core, unsigned pipe, uint32_t line, double start, double cycles) {
        const double start_us = start / rates_.cycles_per_us;
        const double length_us = cycles / rates_.cycles_per_us;
        if (slice_limit_ != 0) {
            const auto length = static_cast<float>(length_us);
            core.slices[pipe].add({start_us, length, length, line}, slice_limit_);
        }
        if (!measures_overlap_) return;
        if (pipe == kLinkPipe) overlap_.add_communication(start_us, start_us + length_us);
        if (pipe == static_cast<unsigned>(Pipe::v) || pipe == static_cast<unsigned>(Pipe::m)) {
            overlap_.add_computation(start_us, start_us + length_us);
        }
    }

    // Gives their times to all records that need nothing from outside the core.
    void advance(uint32_t number, double now) {
        Core& core = cores_[number];
        for (bool has_moved = true; has_moved;) {
            has_moved = false;
            for (uint32_t pipes = core.replay.load(now) & ~core.held_pipes; pipes != 0; pipes &= pipes - 1) {
                const unsigned pipe = std::countr_zero(pipes);
                for (Turn& turn = core.turns[pipe]; core.replay.next_turn(pipe, turn); has_moved = true) {
                    const Record& record = *turn.record;
                    if (record.kind == Kind::work) {
                        const double end = turn.start + record.cycles + record.extra * rates_.fitted.wide_division;
                        finish(core, pipe, turn, end,
                               (record.flags & Record::kInstant) != 0 ? end : end + latencies_[pipe]);
                    } else if (record.kind == Kind::flag_write && !launch_.is_polled[record.meeting.key]) {
                        finish(core, pipe, turn, 0, turn.start);
                    } else {
                        core.held_pipes |= 1U << pipe;
                        agenda_.set(number * kPipes + pipe, turn.start);
                        break;
                    }
                }
            }
            if (!has_moved && core.replay.has_ended()) has_moved = next_block(core);
        }
    }

    bool next_block(Core& core) {
        core.busy[kScalarPipe] += core.replay.scalar_work();
        const double end = core.replay.done(kScalarPipe);
        if (core.next_block == core.blocks.size()) {
            core.ended = end;
            return false;
        }
        core.replay.begin(*core.blocks[core.next_block++], end + rates_.launch.us_per_block * rates_.cycles_per_us);
        return true;
    }

    void keep(uint32_t who, double now) {
        const uint32_t number = who / kPipes;
        const unsigned pipe = who % kPipes;
        Core& core = cores_[number];
        const Turn& turn = core.turns[pipe];
        const Record& record = *turn.record;
        if (record.kind == Kind::copy) {
            const MemorySystem::Service service = memory_.serve(record, turn.start, number);
            finish(core, pipe, turn, service.end, service.done);
        } else if (record.kind == Kind::post || record.kind == Kind::flag_write) {
            arrive(record, turn.start);
            finish(core, pipe, turn, 0, turn.start);
        } else if (const std::optional<double> time = depart(record, who)) {
            const double end = std::max(turn.start, *time);
            finish(core, pipe, turn, end, end);
        } else {
            return agenda_.clear(who);
        }
        core.held_pipes &= ~(1U << pipe);
        advance(number, now);
        if ((core.held_pipes >> pipe & 1) == 0) agenda_.clear(who);
    }

    static bool is_flag(const Record& record) {
        return record.kind == Kind::flag_write || record.kind == Kind::flag_read;
    }

    // Rounds count from 1, so 0 is free for a word.
    static std::pair<uint64_t, uint64_t> name_of(const Record& record) {
        return {record.meeting.key, is_flag(record) ? 0 : record.meeting.number};
    }

    void arrive(const Record& record, double time) {
        Gathering& gathering = gatherings_[name_of(record)];
        gathering.arrivals.push_back(time);
        if (!is_flag(record) && gathering.arrivals.size() < record.meeting.senders) return;
        for (const uint32_t who : std::exchange(gathering.waiting, {})) agenda_.set(who, time);
    }

    std::optional<double> depart(const Record& record, uint32_t who) {
        const auto place = gatherings_.try_emplace(name_of(record)).first;
        Gathering& gathering = place->second;
        const uint64_t needed = is_flag(record) ? record.meeting.number : record.meeting.senders;
        if (gathering.arrivals.size() < needed) {
            if (std::exchange(skipped_, std::nullopt) == who) return 0;
            gathering.waiting.push_back(who);
            return std::nullopt;
        }
        const double time = *std::max_element(gathering.arrivals.begin() + (is_flag(record) ? needed - 1 : 0),
                                              gathering.arrivals.begin() + needed);
        if (is_flag(record)) return time;
        if (++gathering.departures == record.meeting.receivers) gatherings_.erase(place);
        return time + ((record.flags & Record::kMessage) != 0 ? rates_.sync.message : rates_.sync.between_cores);
    }

    // A device may place blocks otherwise, so that they can meet.
    bool skip_a_wait() {
        std::vector<uint32_t>* first = nullptr;
        for (auto& [name, gathering] : gatherings_) {
            std::ranges::sort(gathering.waiting, std::greater());
            if (!gathering.waiting.empty() && (first == nullptr || gathering.waiting.back() < first->back()))
                first = &gathering.waiting;
        }
        if (first == nullptr) return false;
        skipped_ = first->back();
        first->pop_back();
        agenda_.set(*skipped_, 0);
        return has_skipped_wait_ = true;
    }

    Times summarise() {
        const double per_us = rates_.cycles_per_us;
        Times times;
        double end = 0;
        for (Core& core : cores_) {
            if (times.kinds.empty() || times.kinds.back() != core.kind) {
                constexpr const char* kNames[] = {"AIC", "AIV", "server"};
                times.kinds.push_back(core.kind);
                times.cores.push_back({kNames[static_cast<unsigned>(core.kind)], 0, cores_on_chip(core.kind)});
            }
            report::CoreUse& use = times.cores.back();
            ++use.used;
            use.mean_us += (core.ended - core.begun) / per_us;
            use.longest_us = std::max(use.longest_us, (core.ended - core.begun) / per_us);
            end = std::max(end, core.ended);
            for (uint8_t pipe = 0; pipe < kPipes; ++pipe) {
                use.busy_us[pipe] += core.busy[pipe] / per_us;
                std::vector<report::Slice> slices = core.slices[pipe].take();
                if (slices.empty()) continue;
                times.timeline.push_back({static_cast<uint8_t>(times.cores.size() - 1),
                                          static_cast<uint16_t>(core.index), pipe, std::move(slices)});
            }
        }
        for (report::CoreUse& use : times.cores) {
            use.mean_us /= use.used;
            for (double& busy : use.busy_us) busy /= use.used;
        }
        times.task_us = end / per_us + rates_.launch.fixed_us / 2;
        for (const double cycles : line_cycles_) times.line_us.push_back(cycles / per_us);
        times.hbm_bytes = memory_.hbm_bytes();
        times.communication_us = overlap_.communication_us();
        times.hidden_us = overlap_.hidden_us();
        times.has_skipped_wait = has_skipped_wait_;
        return times;
    }

    const LaunchTrace& launch_;
    const chip::Chip& chip_;
    const chip::Rates& rates_;
    std::array<double, kPipes> latencies_{};
    MemorySystem memory_;
    std::vector<Core> cores_;
    bool has_cubes_ = false;
    Agenda agenda_{1};  // each core has kPipes places
    std::map<std::pair<uint64_t, uint64_t>, Gathering> gatherings_;
    std::optional<uint32_t> skipped_;
    bool has_skipped_wait_ = false;

    std::vector<double> line_cycles_;
    size_t slice_limit_ = 0;
    bool measures_overlap_ = false;
    Overlap overlap_;
};

}  // namespace

Times replay(const LaunchTrace& launch, const chip::Chip& chip, const chip::Rates& rates, bool wants_timeline) {
    return Replay(launch, chip, rates, wants_timeline).run();
}

}  // namespace ascrig::timing
