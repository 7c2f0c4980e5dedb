// The two steps of every load and store: finding its bytes in UB, and moving them in sight of the checker.
#pragma once

#include <numeric>

#include "registers/values.h"

namespace ascrig::reg {

// How many of a register's blocks, this many blocks apart, share one of UB's eight groups of banks.
constexpr uint8_t blocks_in_one_group(uint32_t block_stride) {
    return block_stride == 0 ? 1 : std::gcd(block_stride, kBlocksPerRepeat);
}

// One call of a load or a store.
class Mover {
public:
    // `passes` is as in isa::RegisterStep.
    Mover(Operation operation, const void* variable, const void* caller, uint8_t passes = 1)
        : operation_(operation), variable_(variable), caller_(caller) {
        count(operation, writes() ? nullptr : variable, writes() ? variable : nullptr, nullptr, ElementType::opaque,
              passes);
    }

    // The host's address for one of the kernel's. It flags one that is not a multiple of `alignment`.
    std::byte* start(const void* address, unsigned alignment) const;

    // To or from the first `bytes` of a register. Both stop the core where UB ends.
    void read(Register& dst, std::byte* address, unsigned bytes) const;
    void write(std::byte* address, const Register& src, const Bits& bytes) const;

    // The same for an element or a block, which lies `offset` bytes into the register. A read adds to `lineage`.
    void read_piece(Register& dst, unsigned offset, std::byte* address, unsigned bytes, Lineage& lineage) const;
    void write_piece(std::byte* address, const Register& src, unsigned offset, unsigned bytes, uint32_t written) const;

    void flag_unwritten(const char* message, const char* hint) const;
    machine::RegisterAccess access(std::byte* address, unsigned bytes) const {
        return {operation_, bytes, address, variable_, caller_};
    }

private:
    void bound(const std::byte* address, unsigned bytes) const {
        const uint64_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(unit().ub);
        if (offset >= unit().ub_bytes || offset + bytes > unit().ub_bytes) stop_outside(address, bytes);
    }
    [[noreturn]] void stop_outside(const std::byte* address, unsigned bytes) const;
    const char* api_name() const { return isa::describe(operation_).api_name; }
    bool writes() const { return isa::describe(operation_).kind == isa::RegisterKind::store; }

    Operation operation_;
    const void* variable_;
    const void* caller_;
};

// A register with a mask's bits as its first bytes, and back. A byte is unwritten if one of its bits is.
void mask_to_bytes(Register& dst, const Bits& bits, const Lineage& lineage);
Lineage bytes_to_mask(Bits& bits, const Register& src, unsigned bytes);

}  // namespace ascrig::reg
