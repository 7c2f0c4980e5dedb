// The table of operations, read from the rows in include/ascrig/ops.
#pragma once

#include <cstdint>

#include "ascrig/instruction.h"
#include "chip/chip.h"
#include "isa/type_set.h"

namespace ascrig::isa {

// Which file of src/exec executes an operation: the .def file that holds its row. A function of the
// high-level library has no row, and brings its own body.
enum class Family : uint8_t {
    collective,
    conversion,
    copy,
    elementwise,
    fixpipe,
    load,
    matrix,
    reduction,
    scalar,
    shuffle,
    library
};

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

using Body = void (*)(const Instruction&);

struct Operation {
    const char* api_name;
    Family family;
    Flow flow;
    TypeSet types[chip::kArchitectureCount];  // empty where the chip lacks the operation
    Body body = nullptr;                      // Family::library only
};

extern Operation operations[];

inline const Operation& describe(Op op) { return operations[static_cast<unsigned>(op)]; }

// Adds an operation to the table, for good: call it once, to initialise a static constant. The body finds all that it
// needs in the instruction, and touches nothing outside the operands' footprints.
Op define_library_function(const char* api_name, Flow flow, TypeSet types_2201, TypeSet types_3510, Body body);

}  // namespace ascrig::isa
