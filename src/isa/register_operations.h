// The table of operations on registers, read from the rows in include/ascrig/register_operations.def.
#pragma once

#include <cstdint>
#include <iterator>

#include "ascrig/op.h"
#include "ascrig/registers.h"
#include "isa/type_set.h"

namespace ascrig::isa {

enum class RegisterKind : uint8_t {
    load,
    store,
    arithmetic,  // element i of the result depends on element i of each source
    conversion,  // the same, with a change of type or a rounding
    reduction,
    shuffle,  // fills a register, or moves elements unchanged
    mask,     // gives a mask, and is no comparison
    control,
};

struct RegisterOperation {
    const char* api_name;
    RegisterKind kind;
    TypeSet types;
};

inline constexpr RegisterOperation kRegisterOperations[] = {
#define ASCRIG_REGISTER_OP(identifier, api_name, kind, types) {api_name, RegisterKind::kind, types},
#include "ascrig/register_operations.def"
#undef ASCRIG_REGISTER_OP
};
static_assert(std::size(kRegisterOperations) == reg::kOperationCount);

constexpr const RegisterOperation& describe(reg::Operation operation) {
    return kRegisterOperations[static_cast<unsigned>(operation)];
}

// The instructions that stand for a whole register function, and for the bytes that one of its calls loads or stores.
Op register_function_op();
Op op_of(reg::Operation load_or_store);
bool is_register_access(Op op);

}  // namespace ascrig::isa
