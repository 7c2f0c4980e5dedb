#include <cstdlib>

#include "exec/execute.h"

namespace ascrig::exec {

// The family has no rows, so no instruction can arrive here.
void execute_elementwise(const Instruction& /*instruction*/) { std::abort(); }

}  // namespace ascrig::exec
