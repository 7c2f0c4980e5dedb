// One way to run a nest: an order of its axes, and the instructions for a tile. Tile sizes and cores are not part of
// it.
#pragma once

#include "ascrig/op.h"
#include "chip/chip.h"
#include "fuse/nest.h"

namespace ascrig::fuse {

enum class Action : uint8_t {
    load,
    load_nddma,
    load_staged,
    vector,  // one call of the API
    scalar,  // a loop of the scalar unit
    spread,
    offsets,
    rearrange,
    gather_rows,
    gather_staged,
    reduce,
    total,  // names what the tiles of a reduction add up to
    accumulate,
    store,
};

// ElementType::boolean is a comparison's bits; a tensor of bools is uint8.
struct Instruction {
    Action action = Action::vector;
    ElementType type = ElementType::float32;
    Axes axes = 0;  // along which its result is stored
    // The call, with $d for the result, $0 to $2 for the operands, $n and $c for the count and the capacity, $a and $f
    // for the axes of the result and of the first operand, $r for the reduced ones, $g and $v for the tensor and view.
    std::string text{};
    std::vector<int> operands{};
    Op op = Op::add;
    std::string_view library{};  // in place of `op`
    int access = -1;             // among the schedule's
    bool works_in_place = false;
    Axes depends = 0;  // it need not run again while the tile stays where it is on these
    int buffer = -1;
    bool only_widens = false;  // a cast whose operand has the same values

    bool loads() const { return action <= Action::load_staged; }
};

// One turn of the pipeline: loads, then computation in order, then stores.
struct Section {
    bool is_inner = false;  // it runs for each tile of the reduced axes
    std::vector<Instruction> instructions{};
    bool is_serial = false;  // the scalar unit waits for the vector unit, and so issues the next loads late
};

struct Buffer {
    enum class Role : uint8_t { input, staging, output, temporary, kept, total };

    Role role;
    ElementType type;
    Axes axes;
    int access = -1;

    bool has_slots() const { return role <= Role::output; }
};

enum class Folding : uint8_t { whole, tiled, across_cores };

struct Schedule {
    Nest nest;  // with the axes in their order in UB
    Folding folding = Folding::whole;
    bool is_packed = false;  // rows are not padded to whole blocks
    bool prefers_nddma = false;

    uint32_t alignment = 1;
    std::vector<Step> accesses{};
    std::vector<Section> sections{};
    std::vector<Buffer> buffers{};

    Axes last_axis() const { return 1U << (nest.sizes.size() - 1); }
    Axes accumulated() const { return folding == Folding::whole ? 0 : nest.reduced; }
    // Whether some tiles can do without it.
    bool is_guarded(const Section& section, const Instruction& instruction) const;
    bool has(Action action) const;
    std::string name() const;  // "NDDMA, RA reduced across cores"
};

// All that the chip can run. There is always one: an innermost axis of size 1 gives each element a block of its own.
std::vector<Schedule> make_schedules(const Nest& nest, const Names& symbols, const chip::Architecture& chip);

// Fills in the accesses, the sections and the alignment. False if the chip lacks something for it.
bool select_instructions(Schedule& schedule, const Names& symbols, const chip::Architecture& chip, bool keeps_values);

// Puts the instructions in order, and gives each a buffer, which a later one takes over after its last use.
void reuse_buffers(Schedule& schedule);

// As the emitted code spells them. A user's own name for a size could be a macro's, or the API's.
std::string kernel_type(ElementType type);
Names field_names(const Graph& graph, const std::string& prefix = {});

}  // namespace ascrig::fuse
