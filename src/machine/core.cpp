#include "machine/core.h"

#include <cstdlib>

namespace ascrig::machine {

void Core::flag(report::Rule rule, report::Severity severity, std::string message, std::string hint) {
    if (!checked_) return;
    Draft draft(rule, std::move(message), std::move(hint), {{site(), "here"}});
    draft.severity = severity;
    add(std::move(draft));
}

void Core::stop(report::Rule rule, std::string message, std::string hint) {
    stop(Draft(rule, std::move(message), std::move(hint), {{site(), "here"}}));
}

void Core::stop(Draft draft) {
    abandon(std::move(draft));
    std::abort();
}

}  // namespace ascrig::machine
