// Runs a Program through the Ascend C API, with the checker on.
#pragma once

#include "mutation/program.h"
#include "support/rig.h"

namespace ascrig::mutation {

test::Outcome run(const Program& program, unsigned threads = 1);

}  // namespace ascrig::mutation
