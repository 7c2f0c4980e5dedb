// What the timing model keeps of one instruction or wait. Syncs within a core leave no record: they become distances.
#pragma once

#include <cstdint>

#include "cost/copies.h"
#include "report/profile.h"

namespace ascrig::timing {

// As report::kPipeNames.
inline constexpr unsigned kPipes = report::kPipeNames.size();
using report::kLinkPipe;
using report::kScalarPipe;

// A core looks this far past its oldest unfinished record, as the device's queues let it.
inline constexpr uint32_t kWindow = 256;

// The GM of a copy, in one allocation. Further axes are folded into the second.
struct Span {
    uint64_t offset;
    uint32_t region;
    uint32_t run;
    uint32_t counts[2];
    int32_t strides[2];

    double rows() const { return static_cast<double>(counts[0]) * counts[1]; }
};

// A round of a channel, or the first `number` writes to a polled word.
struct Meeting {
    uint64_t key;
    uint64_t number;
    uint32_t senders;
    uint32_t receivers;
};

struct Record {
    enum class Kind : uint8_t { work, copy, post, receive, flag_write, flag_read };

    static constexpr uint8_t kStreams = 1;   // by unit flags, it may start with what it follows, and only ends after it
    static constexpr uint8_t kUncached = 2;  // a copy that bypasses L2
    static constexpr uint8_t kComplete = 4;  // `cycles` includes a copy's latency
    static constexpr uint8_t kMessage = 8;   // a round that goes through GM
    static constexpr uint8_t kInstant = 16;  // it only gathers dependences
    static constexpr uint8_t kToPeer = 32;   // a copy over a link; Span::region is then the peer's rank

    Kind kind;
    uint8_t pipe;
    uint8_t flags;
    cost::Path path;
    // How many records back those are whose ends it waits for; 0 for none. kWindow + p: one of pipe p, further back.
    uint16_t after[3];
    uint16_t after_scalar;  // the same for the scalar program's last wait before it was issued
    uint32_t line;
    // The scalar program's work from the issue of the last record to that of this one. A pipe that was stalled goes
    // back.
    float scalar_cycles;
    float scalar_accesses;
    float cycles;
    float extra;  // cost::Traffic::extra_lines for a copy, and otherwise cost::Cost::wide_divisions
    union {
        Span span;
        Meeting meeting;
    };
};
static_assert(sizeof(Record) == 64);

}  // namespace ascrig::timing
