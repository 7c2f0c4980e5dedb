#include "machine/core.h"

#include <cstdlib>

namespace ascrig::machine {

void Core::stop(report::Rule rule, std::string message, std::string hint) {
    abandon(rule, std::move(message), std::move(hint));
    std::abort();
}

}  // namespace ascrig::machine
