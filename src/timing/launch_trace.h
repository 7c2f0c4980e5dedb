// All that the cores of one launch record. Each method may be called from any of their threads.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

#include "machine/findings.h"
#include "timing/trace.h"

namespace ascrig::timing {

// One call in the source.
struct LineKey {
    SiteId site;
    Op op;
    uint8_t pipe;
    CoreKind kind;

    auto operator<=>(const LineKey&) const = default;
};

// Whole numbers, so that the order in which cores end changes no sum.
struct Tally {
    uint64_t calls = 0;
    uint64_t gm_bytes = 0;
    uint64_t rows = 0;
    uint64_t unaligned_rows = 0;
    uint64_t conflict_cycles = 0;
    uint64_t operations = 0;
    uint64_t peak_quarter_cycles = 0;
    uint64_t scalar_cycles = 0;  // beside FittedRates::scalar_access for each call
    bool is_guessed = false;

    void operator+=(const Tally& other) {
        calls += other.calls;
        gm_bytes += other.gm_bytes;
        rows += other.rows;
        unaligned_rows += other.unaligned_rows;
        conflict_cycles += other.conflict_cycles;
        operations += other.operations;
        peak_quarter_cycles += other.peak_quarter_cycles;
        scalar_cycles += other.scalar_cycles;
        is_guessed |= other.is_guessed;
    }
};

// Some bytes of GM that were written by a store small enough to be a flag.
struct FlagWord {
    const std::byte* end;
    uint32_t id;
    uint64_t writes;
    machine::CoreName first_writer;
    bool has_many_writers;
};

class LaunchTrace {
public:
    explicit LaunchTrace(uint64_t memory_bytes) : store(memory_bytes) {}

    uint32_t line_of(const LineKey& key);
    uint32_t region_of(uint64_t allocation_serial, uint64_t bytes);
    void add(machine::CoreName core, Trace trace, const std::vector<Tally>& core_tallies);

    // Gives the word's id.
    uint32_t write_flag(const std::byte* begin, const std::byte* end, machine::CoreName writer);
    // The words among these bytes that another core has written, each with its writes so far.
    std::vector<Meeting> read_flags(const std::byte* begin, const std::byte* end, machine::CoreName reader);

    TraceStore store;
    // To be read once all cores have ended. The order of lines and regions depends on the threads.
    std::map<machine::CoreName, Trace> traces;
    std::vector<LineKey> lines;
    std::vector<Tally> tallies;
    std::vector<uint64_t> region_bytes;
    std::vector<bool> is_polled;  // by a word's id

private:
    std::mutex mutex_;
    std::map<LineKey, uint32_t> line_places_;
    std::map<uint64_t, uint32_t> region_places_;
    std::map<const std::byte*, FlagWord> words_;
    std::atomic<bool> has_words_ = false;
};

}  // namespace ascrig::timing
