// The one form that every Ascend C call is lowered to. The machine executes it; observers only read it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

#include "ascrig/element_type.h"
#include "ascrig/footprint.h"
#include "ascrig/hardware.h"
#include "ascrig/op.h"
#include "ascrig/tensor_ref.h"

namespace ascrig {

// An interned chain of return addresses; 0 stands for none.
using SiteId = uint32_t;

enum class Role : uint8_t {
    read,
    write,
    update,   // read, then written: an accumulator, or the target of an atomic
    control,  // read, and steers the operation instead of flowing into the result: indices, selection bits
    scratch,  // written, with values that the documents leave undefined
};

struct Operand {
    // The union keeps a new instruction from filling in tensors that it will not use.
    union {
        TensorRef tensor;
    };
    Footprint footprint;
    const char* name;    // the parameter, as in the API's documents: "dst", "src0"
    uint16_t alignment;  // bytes to which the device needs `footprint.base` aligned
    ElementType type;
    Role role;
    bool late;  // the footprint depends on data, so exec::resolve gives it just before execution

    Operand() {}

    bool reads() const { return role != Role::write && role != Role::scratch; }
    bool writes() const { return role != Role::read && role != Role::control; }
};

enum class AtomicOp : uint8_t { none, add, max, min };

// Another core of the block.
enum class Peer : uint8_t { none, cube, first_vector, second_vector };

// A self-contained value: masks and modes are captured when it is issued, since it may wait in its pipe's queue.
// It touches no byte outside its operands' footprints. Destinations come first.
class Instruction {
public:
    static constexpr unsigned kMaxOperands = 10;
    static constexpr size_t kDetailBytes = 160;

    Instruction(Op operation, Pipe on_pipe) : op(operation), pipe(on_pipe) {}

    Op op;
    Pipe pipe;
    uint8_t operand_count = 0;
    AtomicOp atomic = AtomicOp::none;  // how a write to GM combines with what is there
    Peer peer = Peer::none;            // whose UB or L1 the destinations are in, if not this core's
    SiteId site = 0;                   // filled in by the machine when something needs it
    uint64_t scalar = 0;               // the bits of an immediate operand or a fill value
    Lanes lanes;                       // vector instructions only
    Operand operands[kMaxOperands];

    // Appends an operand that covers `bytes` from the start of `tensor`.
    Operand& add(const char* name, const TensorRef& tensor, ElementType type, Role role, uint64_t bytes) {
        Operand& operand = operands[operand_count++];
        operand.tensor = tensor;
        operand.footprint.base = tensor.address;
        operand.footprint.run = bytes;
        operand.footprint.layout = Layout::contiguous;
        operand.footprint.lane_bits = 0;
        operand.name = name;
        operand.alignment = tensor.memory >= Memory::results ? 1 : kBlockBytes;
        operand.type = type;
        operand.role = role;
        operand.late = false;
        return operand;
    }

    const Operand* begin() const { return operands; }
    const Operand* end() const { return operands + operand_count; }

    // Parameters that only one family of operations has. They hold no addresses.
    template <class Details>
    Details& set_details(const Details& details) {
        static_assert(std::is_trivially_copyable_v<Details> && sizeof(Details) <= kDetailBytes);
        return *new (details_) Details(details);
    }
    template <class Details>
    const Details& details() const {
        return *std::launder(reinterpret_cast<const Details*>(details_));
    }

private:
    alignas(8) std::byte details_[kDetailBytes];
};

}  // namespace ascrig
