#include <cstdlib>

#include "exec/execute.h"

namespace ascrig::exec {

// The family has no rows, so no instruction can arrive here.
void execute_shuffle(const Instruction& /*instruction*/) { std::abort(); }
void resolve(Instruction& /*instruction*/, OffsetLists& /*lists*/) { std::abort(); }

}  // namespace ascrig::exec
