// What an instruction costs within its core. Copies to and from GM also depend on other cores: see cost/copies.h.
#pragma once

#include <cstdint>
#include <span>

#include "ascrig/instruction.h"
#include "chip/rates.h"
#include "isa/register_step.h"

namespace ascrig::cost {

struct Cost {
    double cycles = 0;           // for which it holds its pipe
    double conflict_cycles = 0;  // the part of those that bank conflicts add
    double wide_divisions = 0;   // each adds FittedRates::wide_division
    double operations = 0;       // arithmetic, for the roofline
    double peak_cycles = 0;      // what those take at the unit's peak
    bool is_guessed = false;     // nothing is published about it
};

// From the end of that until its result can be used.
double latency_of(Pipe pipe, const chip::Rates& rates);

Cost vector_cost(const Instruction& instruction, const chip::Rates& rates);
// The same for a plan: `elements` of contiguous operands that lie in the same banks, as equal buffers do.
Cost vector_cost(Op op, ElementType type, double elements, unsigned sources, const chip::Rates& rates);
// A function of the high-level library, by its name.
Cost library_cost(std::string_view api_name, ElementType type, double elements, const chip::Rates& rates);

// The cycles that one repeat takes in UB's banks. Without conflicts, that is one.
double bank_cycles(const Instruction& instruction, const chip::VectorRates& rates);

// A register function of `steps` operations, the first of which are in `log`.
Cost function_cost(std::span<const isa::RegisterStep> log, uint64_t steps, const chip::Rates& rates);
// The cycles for which an operation holds one of the two ports.
double port_cycles(reg::Operation operation, ElementType type);

// An Mmad, a Fixpipe, or a move between a core's memories.
Cost cube_cost(const Instruction& instruction, const chip::Rates& rates);

// The bytes of all runs, however often they repeat.
double bytes_of(const Footprint& footprint, const Lanes& lanes);

}  // namespace ascrig::cost
