#include "ascrig/api/global_stores.h"

#include <algorithm>

#include "api/contracts.h"
#include "ascrig/launch.h"
#include "isa/footprints.h"

namespace ascrig::api {
namespace {

machine::CopyRegisters& set_type(const char* api_name, ElementType type) {
    Core& core = current_core();
    require_type(core, api_name, type, isa::describe(Op::atomic_copy).types[core.architecture().index]);
    core.registers.copy.atomic_type = type;
    return core.registers.copy;
}

}  // namespace

void set_atomic_add(ElementType type) { set_type("SetAtomicAdd", type).atomic = AtomicOp::add; }
void set_atomic_max(ElementType type) { set_type("SetAtomicMax", type).atomic = AtomicOp::max; }
void set_atomic_min(ElementType type) { set_type("SetAtomicMin", type).atomic = AtomicOp::min; }
void set_atomic_type(ElementType type) { set_type("SetAtomicType", type); }
void disable_atomics() { current_core().registers.copy.atomic = AtomicOp::none; }

void set_store_atomic_type(uint16_t type) { current_core().registers.copy.store_atomic_type = type; }
uint16_t store_atomic_type() { return current_core().registers.copy.store_atomic_type; }

void fill_global(const char* api_name, const TensorRef& destination, ElementType type, uint64_t count, uint64_t value) {
    Core& core = current_core();
    require_type(core, api_name, type, isa::describe(Op::fill_global).types[core.architecture().index]);
    require_memory(core, api_name, "gmWorkspaceAddr", destination, Memory::gm);
    if (core.registers.copy.atomic != AtomicOp::none) not_modelled("a fill of GM while the atomic mode is on");
    Instruction instruction(Op::fill_global, Pipe::mte3);
    instruction.add("gmWorkspaceAddr", destination, type, Role::write,
                    std::min<uint64_t>(count, isa::kFarthest) * (bits_of(type) / 8));
    instruction.scalar = value;
    core.issue(instruction);
}

}  // namespace ascrig::api
