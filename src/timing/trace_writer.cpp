#include "timing/trace_writer.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace ascrig::timing {

void TraceWriter::resume(unsigned pipe) {
    std::vector<Position>& queue = queued_[pipe];
    resumed_ = queue[taken_[pipe]++];
    --queued_count_;
    if (taken_[pipe] == queue.size() || taken_[pipe] == kChunkRecords) {
        queue.erase(queue.begin(), queue.begin() + std::exchange(taken_[pipe], 0));
    }
}

uint16_t TraceWriter::distance_to(unsigned pipe, uint32_t number) const {
    const uint32_t distance = count_ + 1 - number;
    return distance < kWindow ? distance : kWindow + pipe;
}

uint32_t TraceWriter::add(const Record& record) {
    const unsigned pipe = record.pipe;
    const Position& issued = resumed_ ? *resumed_ : now_;
    // Those that one record has no room for go into others before it.
    for (uint32_t others = std::exchange(unmet_[pipe], 0);;) {
        uint32_t later = others;
        for (size_t place = 0; place < std::size(record.after); ++place) later &= later - 1;
        Record& added = trace_.append(record);
        if (later != 0) added = {.pipe = record.pipe, .flags = Record::kInstant};
        for (unsigned place = 0; others != later; ++place, others &= others - 1) {
            const unsigned other = std::countr_zero(others);
            added.after[place] = distance_to(other, wanted_[pipe][other]);
        }
        added.after_scalar = issued.last_wait == 0 ? 0 : distance_to(kScalarPipe, issued.last_wait);
        added.scalar_cycles = static_cast<float>(issued.cycles - std::exchange(written_.cycles, issued.cycles));
        added.scalar_accesses = static_cast<float>(issued.accesses - std::exchange(written_.accesses, issued.accesses));
        ++count_;
        if (later == 0) break;
    }
    resumed_.reset();
    latest_[pipe] = count_;
    if (pipe == kScalarPipe) now_.last_wait = count_;
    return count_;
}

void TraceWriter::add_instant(unsigned pipe) { add({.pipe = static_cast<uint8_t>(pipe), .flags = Record::kInstant}); }

void TraceWriter::want(unsigned pipe, unsigned other, uint32_t number) {
    if (number <= wanted_[pipe][other]) return;
    wanted_[pipe][other] = number;
    unmet_[pipe] |= 1U << other;
}

// The scalar program has no next record that could wait in its stead.
void TraceWriter::settle_scalar() {
    if (unmet_[kScalarPipe] != 0) add_instant(kScalarPipe);
}

void TraceWriter::signal(unsigned pipe, machine::Signal signal) {
    // What is issued later follows the scalar program anyway.
    if (pipe == kScalarPipe && queued_count_ != 0) add_instant(pipe);
    resumed_.reset();
    uint16_t& place = slot_places_[signal.slot];
    if (place == 0) {
        slots_.emplace_back();
        place = slots_.size();
    }
    Slot& slot = slots_[place - 1];
    slot.newest = signal.ticket % slot.sent.size();
    Sent& sent = slot.sent[slot.newest];
    sent.ticket = signal.ticket;
    // The pipe's last record stands for all that it has waited for.
    sent.pipes = unmet_[pipe] | 1U << pipe;
    for (uint32_t others = unmet_[pipe]; others != 0; others &= others - 1) {
        sent.clock[std::countr_zero(others)] = wanted_[pipe][std::countr_zero(others)];
    }
    sent.clock[pipe] = latest_[pipe];
}

void TraceWriter::await(unsigned pipe, machine::Signal signal) {
    resumed_.reset();
    const uint16_t place = slot_places_[signal.slot];
    if (place == 0) return;
    const Slot& slot = slots_[place - 1];
    const Sent& own = slot.sent[signal.ticket % slot.sent.size()];
    const Sent& sent = own.ticket == signal.ticket ? own : slot.sent[slot.newest];
    for (uint32_t others = sent.pipes; others != 0; others &= others - 1) {
        want(pipe, std::countr_zero(others), sent.clock[std::countr_zero(others)]);
    }
    if (pipe == kScalarPipe) settle_scalar();
}

void TraceWriter::follow(unsigned pipe, unsigned other, uint32_t number) {
    resumed_.reset();
    want(pipe, other, number);
    if (pipe == kScalarPipe) settle_scalar();
}

void TraceWriter::barrier(unsigned pipe) { follow(pipe, pipe, pipe == kScalarPipe ? 0 : latest_[pipe]); }

void TraceWriter::barrier_on_all() {
    for (unsigned other = 1; other < kPipes; ++other) want(kScalarPipe, other, latest_[other]);
    resumed_.reset();
    settle_scalar();
}

Trace TraceWriter::finish() {
    barrier_on_all();
    add_instant(kScalarPipe);
    trace_.close();
    return std::move(trace_);
}

}  // namespace ascrig::timing
