#include <cstring>

#include "exec/execute.h"

namespace ascrig::exec {

void execute_copy(const Instruction& instruction) {
    const Footprint& destination = instruction.operands[0].footprint;
    std::memmove(destination.base, instruction.operands[1].footprint.base, destination.run);
}

}  // namespace ascrig::exec
