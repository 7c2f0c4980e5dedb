// The table of operations, read from the rows in include/ascrig/ops.
#pragma once

#include <cstdint>

#include "ascrig/op.h"
#include "chip/chip.h"
#include "isa/type_set.h"

namespace ascrig::isa {

// Which file of src/exec executes an operation: the .def file that holds its row.
enum class Family : uint8_t { conversion, copy, elementwise, fixpipe, load, matrix, reduction, scalar, shuffle };

// How what an operation reads reaches what it writes. The checker follows unwritten bytes by it.
enum class Flow : uint8_t {
    none,      // the result depends on no operand
    lanes,     // lane i of each result depends on lane i of each source; a source of one element feeds every lane
    moves,     // each result bit is a source bit or a bit of `scalar`, so executing it on shadow bits tracks it
    groups,    // the k-th run of operand 0 depends on the k-th group of lanes that has an active one (GroupDetails)
    product,   // row i and column j of the result depend on row i of one factor and column j of the other
    elements,  // each element of the result depends on its place in the source matrix (FixpipeDetails)
    all,       // every result may depend on every source
};

// The details of a Flow::groups operation start with this.
struct GroupDetails {
    uint64_t lanes_per_group;
};

struct Operation {
    const char* api_name;
    Family family;
    Flow flow;
    TypeSet types[chip::kArchitectureCount];  // empty where the chip lacks the operation
};

extern const Operation kOperations[];

inline const Operation& describe(Op op) { return kOperations[static_cast<unsigned>(op)]; }

}  // namespace ascrig::isa
