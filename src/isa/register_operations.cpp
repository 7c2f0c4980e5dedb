#include "isa/register_operations.h"

#include "isa/operations.h"

namespace ascrig::isa {
namespace {

// Such an instruction is shown to observers, and never executed.
Op define(const char* api_name) { return define_library_function(api_name, Flow::none, kNoType, kAnyType, nullptr); }

}  // namespace

Op register_function_op() {
    static const Op kOp = define("a register function");
    return kOp;
}

Op op_of(reg::Operation load_or_store) {
    static const auto kOps = [] {
        std::array<Op, reg::kOperationCount> ops{};
        for (unsigned row = 0; row < ops.size(); ++row) {
            if (kRegisterOperations[row].kind <= RegisterKind::store)
                ops[row] = define(kRegisterOperations[row].api_name);
        }
        return ops;
    }();
    return kOps[static_cast<unsigned>(load_or_store)];
}

bool is_register_access(Op op) {
    for (unsigned row = 0; kRegisterOperations[row].kind <= RegisterKind::store; ++row) {
        if (op_of(static_cast<reg::Operation>(row)) == op) return true;
    }
    return false;
}

}  // namespace ascrig::isa
