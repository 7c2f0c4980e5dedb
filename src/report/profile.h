// Modelled times, as plain data. src/timing fills them in.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "report/source_line.h"

namespace ascrig::report {

// A core's pipes in the order of ascrig::Pipe, and then the links to other ranks, which only a server has.
inline constexpr std::array<std::string_view, 8> kPipeNames = {"scalar", "vec",  "mac",     "mte1",
                                                               "mte2",   "mte3", "fixpipe", "link"};
inline constexpr unsigned kScalarPipe = 0;
inline constexpr unsigned kLinkPipe = 7;
using PipeTimes = std::array<double, kPipeNames.size()>;

// The cores of one kind that a launch used. Times are means over them.
struct CoreUse {
    std::string kind;  // "AIC", "AIV" or "server"
    uint32_t used = 0;
    uint32_t on_chip = 0;
    double mean_us = 0;  // from the start of the cores to the end of one
    double longest_us = 0;
    PipeTimes busy_us{};  // with an instruction under way
};

// What one call in the source asked of one pipe, summed over all cores.
struct LineCost {
    std::vector<SourceLine> stack;  // as a Location's
    std::string api;                // "DataCopyPad"
    uint8_t cores = 0;              // its place in KernelProfile::cores
    uint8_t pipe = 0;
    uint64_t calls = 0;
    double busy_us = 0;
    double conflict_us = 0;  // the part of that which UB's bank conflicts add
    // Of copies to and from GM.
    uint64_t gm_bytes = 0;
    uint64_t rows = 0;            // contiguous runs
    uint64_t unaligned_rows = 0;  // those that touch more of the chip's lines than their length needs
};

// One instruction, or several that follow one another and are shown as one.
struct Slice {
    double start_us = 0;  // from the launch's start
    float duration_us = 0;
    float busy_us = 0;
    uint32_t line = 0;  // its place in KernelProfile::lines; of several, the longest
    uint32_t instructions = 1;
};

struct Track {
    uint8_t cores = 0;          // its place in KernelProfile::cores
    uint16_t core = 0;          // the chip's core of that kind, which may run many blocks
    uint8_t pipe = 0;           // never the scalar one, whose work is spread between the others' instructions
    std::vector<Slice> slices;  // in order, and apart
};

// What a launch did, beside what the whole chip can do at most.
struct Roofline {
    double requested_bytes = 0;  // by the cores, to and from GM
    double hbm_bytes = 0;        // what L2 did not absorb
    double cube_operations = 0;  // a multiply and an add are two
    double vector_operations = 0;
    double hbm_bytes_per_us = 0;
    double l2_bytes_per_us = 0;
    double cube_operations_per_us = 0;  // for the types that the kernel used; for half if it used none
    double vector_operations_per_us = 0;
    uint32_t line_bytes = 0;  // to which copies are best aligned
};

// The launches of one kernel with one block count on one rank. All but the first three figures are the slowest's.
struct KernelProfile {
    std::string kernel;
    uint32_t rank = 0;
    uint32_t blocks = 0;
    uint64_t launches = 0;
    double total_us = 0;

    double task_us = 0;
    std::vector<CoreUse> cores;
    std::vector<LineCost> lines;
    Roofline roofline;
    // Collectives on the links, and the part of that during which a cube or vector pipe of this rank was at work.
    double communication_us = 0;
    double hidden_us = 0;
    std::vector<std::string> caveats;  // what the model did not see, or had to guess
    std::vector<Track> timeline;       // only if it was asked for; at most kMostSlices
    // Only if asked for: the microseconds by which task_us grows with each fitted constant, were that to double. Each
    // such constant is a cost, so these add up to nearly all of task_us.
    std::map<std::string, double> shares_us;
};

inline constexpr size_t kMostSlices = 40000;
inline constexpr size_t kMostTimelines = 16;
inline constexpr size_t kMostProfiledKernels = 1000;

struct Profile {
    std::string chip;                         // "Ascend910B1"
    std::map<std::string, double> constants;  // the fitted ones, as used
    std::vector<KernelProfile> kernels;       // by rank, and then as first launched
    uint64_t launches_omitted = 0;            // of kernels past kMostProfiledKernels
};

}  // namespace ascrig::report
