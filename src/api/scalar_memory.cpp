// The scalar pipe's accesses that go round its data cache, and the control of that cache.
#include <fmt/core.h>

#include <cstring>

#include "api/contracts.h"
#include "ascrig/api/sync.h"

namespace ascrig::api {

void access_uncached(Op op, const volatile void* address, ElementType type, void* value, uint64_t expected) {
    Core& core = current_core();
    require_type(core, op, type);
    auto* byte = static_cast<std::byte*>(const_cast<void*>(address));
    const Role role = op == Op::uncached_load ? Role::read : op == Op::uncached_store ? Role::write : Role::update;
    const unsigned bytes = bits_of(type) / 8;
    if (role == Role::update && reinterpret_cast<uintptr_t>(byte) % bytes != 0) {
        core.stop(Rule::misaligned,
                  fmt::format("{}: address is not a multiple of {} bytes", isa::describe(op).api_name, bytes));
    }
    Instruction instruction(op, Pipe::s);
    instruction.scalar = expected;
    if (role == Role::write) std::memcpy(&instruction.scalar, value, bytes);
    instruction.add("addr", {byte, byte, TensorRef::kUnsized, 0, 0, Memory::gm, 0}, type, role, bytes);
    core.access_scalar(instruction, static_cast<std::byte*>(value));
}

void flush_data_cache(const TensorRef& tensor, bool entire) {
    Instruction instruction(entire ? Op::flush_cache : Op::flush_cache_line, Pipe::s);
    instruction.add("dst", tensor, ElementType::opaque, Role::control, 0).alignment = 1;
    current_core().access_scalar(instruction, nullptr);
}

void wait_for_scalar_accesses() { current_core().barrier(Pipe::s); }

}  // namespace ascrig::api
