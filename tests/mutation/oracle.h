// A slow judge of Programs, byte by byte. It knows the documented semantics, and nothing of the machine or the checker.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "mutation/program.h"

namespace ascrig::mutation {

enum class Fault : uint8_t {
    pipe_race,
    core_race,
    unwritten,
    tensor_overrun,
    out_of_bounds,
    misaligned,
    use_after_free,
    queue_misuse,
    flag_misuse,
    unmatched_flag,
    deadlock,
};
// As the checker's rules are named.
inline constexpr std::string_view kFaultNames[] = {
    "pipe-race",      "core-race",    "unwritten",   "tensor-overrun", "out-of-bounds", "misaligned",
    "use-after-free", "queue-misuse", "flag-misuse", "unmatched-flag", "deadlock",
};

struct Judgement {
    std::map<Fault, std::string> faults;  // where each first occurs
    // The documents leave the outcome open: a destination overlaps a source other than exactly, two pipes compete
    // for one cross-core flag, a matrix's rows overlap, or a unit flag is used on part of a fractal.
    bool is_undecided = false;

    bool is_faulty() const { return !faults.empty(); }
    bool is_clean() const { return faults.empty() && !is_undecided; }
};

Judgement judge(const Program& program);

}  // namespace ascrig::mutation
