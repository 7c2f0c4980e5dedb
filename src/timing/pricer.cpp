#include "timing/pricer.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_map>

#include "isa/footprints.h"
#include "isa/operations.h"
#include "isa/register_operations.h"
#include "machine/stand_in.h"
#include "timing/spans.h"

namespace ascrig::timing {
namespace {

constexpr Tally kOneCall{.calls = 1};

void charge(Event& event, const cost::Cost& cost) {
    event.record.cycles = static_cast<float>(cost.cycles);
    event.record.extra = static_cast<float>(cost.wide_divisions);
    const auto whole = [](double value) { return static_cast<uint64_t>(static_cast<int64_t>(value)); };
    event.tally.conflict_cycles = whole(cost.conflict_cycles);
    event.tally.operations = whole(cost.operations);
    event.tally.peak_quarter_cycles = whole(4 * cost.peak_cycles);
    event.tally.is_guessed = cost.is_guessed;
}

// Registers count by their distance from the first, which is the same in every run.
uint64_t digest_of(std::span<const isa::RegisterStep> log, uint64_t steps) {
    uint64_t digest = steps;
    uint32_t origin = 0;
    for (const isa::RegisterStep& step : log) {
        if (origin == 0) origin = step.result;
        const auto place = [&](uint32_t name) { return uint64_t{name == 0 ? 1 : name - origin}; };
        const uint64_t form =
            static_cast<uint64_t>(step.operation) << 16 | static_cast<uint64_t>(step.type) << 8 | step.passes;
        const uint64_t value =
            (form << 40) + (place(step.result) << 26) + (place(step.first) << 13) + place(step.second);
        digest = (std::rotl(digest, 29) ^ value) * 0x9E3779B97F4A7C15;
    }
    return digest;
}

}  // namespace

Event& Pricer::event_at(SiteId site, Op op, unsigned pipe) {
    const LineKey key{site, op, static_cast<uint8_t>(pipe), core_.identity().kind};
    KnownLine& known = lines_[(site + 61 * static_cast<uint32_t>(op) + 37 * pipe) % lines_.size()];
    if (known.line == UINT32_MAX || known.key != key) known = {key, launch_.line_of(key)};
    // Part by part, since clearing all at once takes the host's slow string instruction.
    event_.kind = Event::Kind::instruction;
    std::memset(&event_.record, 0, sizeof event_.record);
    event_.record.pipe = key.pipe;
    event_.record.line = known.line;
    event_.tally = kOneCall;
    event_.begin = event_.end = nullptr;
    return event_;
}

uint32_t Pricer::region_of(const machine::Allocation& allocation) {
    KnownRegion& known = regions_[allocation.serial % regions_.size()];
    if (known.allocation != &allocation) known = {&allocation, launch_.region_of(allocation.serial, allocation.bytes)};
    return known.region;
}

void Pricer::price_copy(const Instruction& instruction, const Operand& in_gm, Event& event) {
    Record& record = event.record;
    if (instruction.pipe == Pipe::fix) charge(event, cost::cube_cost(instruction, rates_));
    const machine::Allocation* allocation = core_.allocation_of(in_gm.tensor);
    const bool is_cube = core_.identity().kind == CoreKind::cube;
    if (allocation == nullptr || in_gm.tensor.position == machine::kStandInPosition) {
        const double bytes = cost::bytes_of(in_gm.footprint, instruction.lanes);
        record.cycles = std::max(record.cycles, static_cast<float>(bytes / rates_.path.cube_store_bytes_per_cycle));
        return;
    }
    record.kind = Record::Kind::copy;
    record.path = in_gm.writes() ? (is_cube ? cost::Path::cube_store : cost::Path::ub_store)
                                 : (is_cube ? cost::Path::cube_load : cost::Path::ub_load);
    const uint64_t offset = in_gm.footprint.base - allocation->base;
    if (in_gm.footprint.layout == Layout::contiguous) {
        record.span = {offset, 0, static_cast<uint32_t>(in_gm.footprint.run), {1, 1}, {0, 0}};
    } else {
        record.span = span_of(in_gm.footprint, offset);
    }
    record.span.region = region_of(*allocation);
    if (in_gm.tensor.position == TensorRef::kUncached) record.flags |= Record::kUncached;
    if (allocation->window && static_cast<int>(allocation->window->rank) != core_.name().rank) {
        record.flags |= Record::kToPeer;
        record.span.region = allocation->window->rank;
    }
    const double unaligned = count_unaligned_rows(record.span, rates_.path.line_bytes);
    record.extra = static_cast<float>(unaligned);
    if (instruction.op == Op::copy_nddma) {
        const BlockShape shape = shape_of(core_.kernel().kind);
        const uint32_t cores = std::min(core_.identity().blocks * shape.vector_cores, core_.chip().vector_cores);
        record.cycles = static_cast<float>(cost::nddma_cycles(instruction, cores, nddma_));
        record.flags |= Record::kComplete;
    }
    event.tally.rows = uint64_t{record.span.counts[0]} * record.span.counts[1];
    event.tally.gm_bytes = event.tally.rows * record.span.run;
    event.tally.unaligned_rows = static_cast<int64_t>(unaligned);
}

Event& Pricer::price(const Instruction& instruction, const Operand* in_gm) {
    Event& event = event_at(instruction.site, instruction.op, static_cast<unsigned>(instruction.pipe));
    if (instruction.pipe == Pipe::s) {
        event.kind = Event::Kind::scalar_access;
        event.is_in_gm = in_gm != nullptr;
    } else if (in_gm != nullptr) {
        price_copy(instruction, *in_gm, event);
    } else {
        charge(event, instruction.pipe == Pipe::v ? cost::vector_cost(instruction, rates_)
                                                  : cost::cube_cost(instruction, rates_));
    }
    const Operand& first = instruction.operands[0];
    if (instruction.operand_count != 0 && (instruction.pipe == Pipe::s || first.tensor.memory == Memory::ub)) {
        const isa::Extent extent = isa::extent_of(first.footprint, instruction.lanes);
        event.begin = first.footprint.base + extent.begin;
        event.end = first.footprint.base + extent.end;
    }
    return event;
}

Event& Pricer::price_function(SiteId site, std::span<const isa::RegisterStep> log, uint64_t steps) {
    // Only chips with registers come here, and their fixed rates are alike.
    constexpr size_t kMostKnown = 4096;
    thread_local std::unordered_map<uint64_t, cost::Cost> known;
    if (known.size() == kMostKnown) known.clear();
    const auto [place, is_new] = known.try_emplace(digest_of(log, steps));
    if (is_new) place->second = cost::function_cost(log, steps, rates_);

    Event& event = event_at(site, isa::register_function_op(), static_cast<unsigned>(Pipe::v));
    charge(event, place->second);
    const TensorRef ub = core_.memory(Memory::ub);
    event.begin = ub.address;
    event.end = ub.address + ub.bytes;
    return event;
}

}  // namespace ascrig::timing
