#include "timing/trace_writer.h"

#include <algorithm>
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
    const Position issued = std::exchange(resumed_, std::nullopt).value_or(now_);
    Clock& awaited = awaited_[pipe];
    const Clock& wanted = wanted_[pipe];
    unsigned others[kPipes];
    unsigned count = 0;
    for (unsigned other = 0; other < kPipes; ++other) {
        if (wanted[other] > awaited[other]) others[count++] = other;
    }
    // Those that one record has no room for go into others before it.
    for (unsigned done = 0;;) {
        const bool is_last = count - done <= std::size(record.after);
        Record& added = trace_.append(is_last ? record : Record{.pipe = record.pipe, .flags = Record::kInstant});
        for (unsigned place = 0; place < std::size(added.after) && done < count; ++place, ++done) {
            added.after[place] = distance_to(others[done], wanted[others[done]]);
        }
        added.after_scalar = issued.last_wait == 0 ? 0 : distance_to(kScalarPipe, issued.last_wait);
        added.scalar_cycles = static_cast<float>(issued.cycles - written_.cycles);
        added.scalar_accesses = static_cast<float>(issued.accesses - written_.accesses);
        written_ = issued;
        ++count_;
        if (is_last) break;
    }
    awaited = wanted;
    latest_[pipe] = count_;
    if (pipe == kScalarPipe) now_.last_wait = count_;
    return count_;
}

void TraceWriter::add_instant(unsigned pipe) { add({.pipe = static_cast<uint8_t>(pipe), .flags = Record::kInstant}); }

// The scalar program has no next record that could wait in its stead.
void TraceWriter::settle_scalar() {
    if (wanted_[kScalarPipe] != awaited_[kScalarPipe]) add_instant(kScalarPipe);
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
    slot.newest = signal.ticket % slot.tickets.size();
    slot.tickets[slot.newest] = signal.ticket;
    // The pipe's last record stands for all that it has waited for.
    Clock clock;
    for (unsigned other = 0; other < kPipes; ++other) {
        clock[other] = wanted_[pipe][other] == awaited_[pipe][other] ? 0 : wanted_[pipe][other];
    }
    slot.clocks[slot.newest] = clock;
    slot.clocks[slot.newest][pipe] = latest_[pipe];
}

void TraceWriter::await(unsigned pipe, machine::Signal signal) {
    resumed_.reset();
    const uint16_t place = slot_places_[signal.slot];
    if (place == 0) return;
    const Slot& slot = slots_[place - 1];
    const unsigned own = signal.ticket % slot.tickets.size();
    const Clock clock = slot.clocks[slot.tickets[own] == signal.ticket ? own : slot.newest];
    for (unsigned other = 0; other < kPipes; ++other) {
        wanted_[pipe][other] = std::max(wanted_[pipe][other], clock[other]);
    }
    if (pipe == kScalarPipe) settle_scalar();
}

void TraceWriter::follow(unsigned pipe, unsigned other, uint32_t number) {
    resumed_.reset();
    wanted_[pipe][other] = std::max(wanted_[pipe][other], number);
    if (pipe == kScalarPipe) settle_scalar();
}

void TraceWriter::barrier(unsigned pipe) { follow(pipe, pipe, pipe == kScalarPipe ? 0 : latest_[pipe]); }

void TraceWriter::barrier_on_all() {
    Clock& wanted = wanted_[kScalarPipe];
    for (unsigned other = 1; other < kPipes; ++other) wanted[other] = latest_[other];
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
