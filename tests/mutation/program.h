// Kernels as data: the interpreter runs them on the machine, and the oracle judges them without it.
//
// A new operation takes a Kind and its row in program.cpp, a case in the interpreter, and one in footprints.cpp.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ascrig::mutation {

inline constexpr uint32_t kBlockBytes = 32;
inline constexpr uint32_t kBlocksPerRepeat = 8;

enum class Pipe : uint8_t { s, v, mte2, mte3, all };
inline constexpr size_t kPipeCount = static_cast<size_t>(Pipe::all);

enum class Kind : uint8_t {
    copy_in,
    copy_out,
    pad_in,
    pad_out,
    duplicate,
    adds,
    add,
    sum_repeats,
    brcb,
    get_value,
    set_value,

    set_flag,
    wait_flag,
    barrier,
    alloc,
    enqueue,
    dequeue,
    free,
    lock,
    unlock,
    sync_all,
    cross_set,
    cross_wait,
};

struct KindInfo {
    std::string_view name;
    size_t operands = 0;  // none for a sync
    Pipe pipe = Pipe::all;
};
const KindInfo& describe(Kind kind);
inline bool is_sync(Kind kind) { return describe(kind).operands == 0; }

struct Operand {
    uint32_t tensor = 0;
    int64_t offset = 0;  // in elements
    uint32_t gap = 0;    // between a copy's bursts: in blocks, but in elements on the GM side of a DataCopyPad
    uint32_t block_stride = 1;
    uint32_t repeat_stride = kBlocksPerRepeat;
};

struct Step {
    Kind kind{};

    std::array<Operand, 3> operands{};  // the destination first
    // Without repeats, a count of elements. With them, a mask or a burst: in blocks for DataCopy, else in elements.
    uint32_t length = 0;
    uint32_t repeats = 0;
    uint32_t right_padding = 0;
    bool has_pad_value = false;
    bool atomic = false;

    Pipe pipe = Pipe::s;     // a sync's own, or an event's source
    Pipe waiting = Pipe::s;  // an event's destination
    uint32_t id = 0;         // of a flag or mutex; for a queue's step, its tensor
};

enum class Home : uint8_t {
    input,    // GM that the host has written
    output,   // GM that it has not
    scratch,  // UB: a TBuf in a kernel with queues, else a static tensor
    queue,    // a variable that AllocTensor or DeQue assigns
};

struct Tensor {
    Home home{};
    uint32_t elements = 0;
    uint32_t queue = 0;

    bool is_global() const { return home == Home::input || home == Home::output; }
};

struct Queue {
    Pipe producer{};
    Pipe consumer{};
    uint32_t buffers = 0;
    uint32_t elements = 0;
};

// UB holds the queues' buffers and then the scratch tensors, end to end from address 0.
struct Program {
    bool is_950 = false;
    bool auto_sync = false;
    uint32_t element_bytes = 4;  // float, or half
    std::vector<Queue> queues;
    std::vector<Tensor> tensors;
    std::vector<std::vector<Step>> cores;

    uint32_t block_elements() const { return kBlockBytes / element_bytes; }
    uint32_t repeat_elements() const { return block_elements() * kBlocksPerRepeat; }
};

std::string to_string(const Program& program);

}  // namespace ascrig::mutation
