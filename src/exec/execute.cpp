#include "exec/execute.h"

#include "isa/operations.h"

namespace ascrig::exec {

void resolve(Instruction& instruction, OffsetLists& lists) {
    switch (isa::describe(instruction.op).family) {
        case isa::Family::conversion: return resolve_conversion(instruction, lists);
        case isa::Family::elementwise: return resolve_elementwise(instruction, lists);
        case isa::Family::load: return resolve_load(instruction, lists);
        case isa::Family::reduction: return resolve_reduction(instruction, lists);
        default: return resolve_shuffle(instruction, lists);
    }
}

void execute(const Instruction& instruction) {
    switch (isa::describe(instruction.op).family) {
        case isa::Family::conversion: return execute_conversion(instruction);
        case isa::Family::copy: return execute_copy(instruction);
        case isa::Family::elementwise: return execute_elementwise(instruction);
        case isa::Family::load: return execute_load(instruction);
        case isa::Family::fixpipe: return execute_fixpipe(instruction);
        case isa::Family::matrix: return execute_matrix(instruction);
        case isa::Family::reduction: return execute_reduction(instruction);
        case isa::Family::shuffle: return execute_shuffle(instruction);
        case isa::Family::library: return isa::describe(instruction.op).body(instruction);
        case isa::Family::collective:      // the server itself moves the bytes
        case isa::Family::scalar: return;  // and the scalar program the value
    }
}

}  // namespace ascrig::exec
