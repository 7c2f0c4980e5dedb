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
// The cube's programs are of floats. A fractal has 16 rows: of 8 in L1, L0A and L0B, and of 16 in L0C.
inline constexpr uint32_t kFractalRows = 16;
inline constexpr uint32_t kFractalDepth = 8;
inline constexpr uint32_t kFractalElements = kFractalRows * kFractalDepth;

constexpr uint32_t round_up(uint32_t count, uint32_t unit) { return (count + unit - 1) / unit * unit; }

enum class Pipe : uint8_t { s, v, mte2, mte3, mte1, m, fix, all };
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
    nd_to_nz,
    load_fractals,
    mmad,
    fixpipe,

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

inline bool is_cube_work(Kind kind) { return kind >= Kind::nd_to_nz && kind <= Kind::fixpipe; }

struct Operand {
    uint32_t tensor = 0;
    int64_t offset = 0;  // in elements
    uint32_t gap = 0;    // between a copy's bursts: in blocks, but in elements on the GM side of a DataCopyPad
    uint32_t block_stride = 1;
    uint32_t repeat_stride = kBlocksPerRepeat;
    // Of a matrix: in GM, the elements of a row; in fractals, the rows of a column of them. For LoadData, in fractals.
    uint32_t pitch = 0;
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
    uint8_t mode = 0;        // of a cross-core flag

    // A matrix has `repeats` rows of `length`.
    uint32_t depth = 0;  // Mmad's k
    bool accumulates = false;
    uint8_t unit_flag = 0;

    // Below this the documents ask for a barrier between Mmads into one place.
    bool is_large_mmad() const {
        return kind == Kind::mmad && (repeats / kFractalRows) * (length / kFractalRows) >= 10;
    }
};

enum class Home : uint8_t {
    input,    // GM that the host has written
    output,   // GM that it has not
    scratch,  // UB: a TBuf in a kernel with queues, else a static tensor
    queue,    // a variable that AllocTensor or DeQue assigns
    l1,
    l0a,
    l0b,
    l0c,
};

inline constexpr size_t kCubeMemories = 4;

struct Tensor {
    Home home{};
    uint32_t elements = 0;
    uint32_t queue = 0;

    bool is_global() const { return home == Home::input || home == Home::output; }
    bool is_cubes() const { return home >= Home::l1; }
    // Among its core's memories.
    size_t memory() const { return is_cubes() ? static_cast<size_t>(home) - static_cast<size_t>(Home::l1) : 0; }
};

struct Queue {
    Pipe producer{};
    Pipe consumer{};
    uint32_t buffers = 0;
    uint32_t elements = 0;
};

// UB holds the queues' buffers and then the scratch tensors, end to end from address 0. So do the cube's memories.
struct Program {
    bool is_950 = false;
    bool auto_sync = false;
    uint32_t element_bytes = 4;  // float, or half
    std::vector<Queue> queues;
    std::vector<Tensor> tensors;
    std::vector<std::vector<Step>> cores;
    // With a cube, each block is a cube core followed by this many vector cores.
    bool has_cube = false;
    uint32_t vectors_per_cube = 0;

    size_t block_of(size_t core) const { return core / (1 + vectors_per_cube); }
    size_t place_in_block(size_t core) const { return core % (1 + vectors_per_cube); }
    bool is_cube(size_t core) const { return has_cube && place_in_block(core) == 0; }
    uint32_t declare(Home home, uint32_t elements) {
        tensors.push_back({home, elements});
        return static_cast<uint32_t>(tensors.size() - 1);
    }
    uint32_t block_elements() const { return kBlockBytes / element_bytes; }
    uint32_t repeat_elements() const { return block_elements() * kBlocksPerRepeat; }
};

std::string to_string(const Program& program);

}  // namespace ascrig::mutation
