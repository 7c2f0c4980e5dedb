#include "check/access.h"

namespace ascrig::check {

const char* noun_of(AccessKind kind) {
    constexpr const char* kNouns[] = {"read", "write", "atomic write", "write", "write", "free"};
    return kNouns[static_cast<unsigned>(kind)];
}

const char* verb_of(AccessKind kind) {
    constexpr const char* kVerbs[] = {"reads", "writes", "updates", "writes", "writes", "frees"};
    return kVerbs[static_cast<unsigned>(kind)];
}

}  // namespace ascrig::check
