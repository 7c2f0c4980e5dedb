#include "mutation/kernels.h"

#include <algorithm>

#include "mutation/writer.h"

namespace ascrig::mutation {
namespace {

using enum Pipe;

uint32_t declare_scratch(Program& program, uint32_t elements) {
    return program.declare(Home::scratch, round_up(elements, program.block_elements()));
}

// Buffers that take turns: separate tensors, or parts of one.
std::vector<Operand> declare_slots(Program& program, Dice& dice, uint32_t slots, uint32_t elements) {
    std::vector<Operand> operands(slots);
    if (dice.one_in(2)) {
        for (Operand& operand : operands) operand = {declare_scratch(program, elements)};
    } else {
        const uint32_t whole = declare_scratch(program, slots * elements);
        for (uint32_t i = 0; i < slots; ++i) operands[i] = {whole, i * elements};
    }
    return operands;
}

uint32_t declare_queue(Program& program, Pipe producer, Pipe consumer, uint32_t buffers, uint32_t elements) {
    program.queues.push_back({producer, consumer, buffers, elements});
    return static_cast<uint32_t>(program.queues.size() - 1);
}

struct Tile {
    uint32_t offset;
    uint32_t count;
};

// A vector cut into a share for each core, and each share into tiles. The last of either may be short.
struct Tiling {
    Tiling(const Program& program, Dice& dice, uint32_t most_blocks)
        : tile(dice.between(1, most_blocks) * program.block_elements()), cores(program.cores.size()) {
        uint32_t share = tile * dice.between(2, 5);
        if (dice.one_in(2)) share -= dice.below(tile);
        total = share * static_cast<uint32_t>(cores.size());
        if (dice.one_in(2)) total -= dice.below(tile);
        for (uint32_t core = 0; core < cores.size(); ++core) {
            const uint32_t end = std::min(total, (core + 1) * share);
            for (uint32_t at = core * share; at < end; at += tile)
                cores[core].push_back({at, std::min(tile, end - at)});
        }
    }

    uint32_t tile;
    uint32_t total;
    std::vector<std::vector<Tile>> cores;
};

// z = x + y + c, perhaps loading some tiles ahead.
void write_queued(Program& program, Dice& dice) {
    const Tiling tiling(program, dice, 12);
    const uint32_t buffers = dice.between(1, 3);
    const uint32_t ahead = dice.below(buffers);
    const uint32_t inputs[] = {program.declare(Home::input, tiling.total), program.declare(Home::input, tiling.total)};
    const uint32_t z = program.declare(Home::output, tiling.total);
    const uint32_t in_queues[] = {declare_queue(program, mte2, v, buffers, tiling.tile),
                                  declare_queue(program, mte2, v, buffers, tiling.tile)};
    const uint32_t out_queue = declare_queue(program, v, mte3, dice.between(1, 2), tiling.tile);
    const Operand sum{declare_scratch(program, tiling.tile)};

    for (size_t core = 0; core < program.cores.size(); ++core) {
        Writer out(program, core, dice);
        const std::vector<Tile>& tiles = tiling.cores[core];
        std::vector<std::array<uint32_t, 2>> loaded(tiles.size());
        for (size_t turn = 0; turn < tiles.size() + ahead; ++turn) {
            for (size_t i = 0; i < 2 && turn < tiles.size(); ++i) {
                loaded[turn][i] = out.alloc(in_queues[i]);
                out.load({loaded[turn][i]}, {inputs[i], tiles[turn].offset}, tiles[turn].count);
                out.pass(Kind::enqueue, loaded[turn][i]);
            }
            if (turn < ahead) continue;
            const Tile& tile = tiles[turn - ahead];
            const std::array<uint32_t, 2>& sources = loaded[turn - ahead];
            for (const uint32_t source : sources) out.pass(Kind::dequeue, source);
            const uint32_t result = out.alloc(out_queue);
            out.order(v, v);
            out.compute(Kind::add, {sum, {sources[0]}, {sources[1]}}, tile.count);
            for (const uint32_t source : sources) out.pass(Kind::free, source);
            out.order(v, v);
            out.compute(Kind::adds, {{{result}, sum}}, tile.count);
            out.pass(Kind::enqueue, result);
            out.pass(Kind::dequeue, result);
            out.store({z, tile.offset}, {result}, tile.count);
            out.pass(Kind::free, result);
        }
    }
}

// z = x + c on static tensors, with an event for each buffer in each direction.
void write_events(Program& program, Dice& dice) {
    const Tiling tiling(program, dice, 20);
    const uint32_t slots = dice.between(1, 3);
    const uint32_t x = program.declare(Home::input, tiling.total);
    const uint32_t z = program.declare(Home::output, tiling.total);
    const std::vector<Operand> sources = declare_slots(program, dice, slots, tiling.tile);
    const std::vector<Operand> results = declare_slots(program, dice, slots, tiling.tile);

    for (size_t core = 0; core < program.cores.size(); ++core) {
        Writer out(program, core, dice);
        for (uint32_t slot = 0; slot < slots; ++slot) {
            out.set(v, mte2, slot);
            out.set(mte3, v, slot);
        }
        for (uint32_t turn = 0; const Tile& tile : tiling.cores[core]) {
            const uint32_t slot = turn++ % slots;
            out.wait(v, mte2, slot);
            out.load(sources[slot], {x, tile.offset}, tile.count);
            out.set(mte2, v, slot);
            out.wait(mte2, v, slot);
            out.wait(mte3, v, slot);
            out.compute(Kind::adds, {results[slot], sources[slot]}, tile.count);
            out.set(v, mte2, slot);
            out.set(v, mte3, slot);
            out.wait(v, mte3, slot);
            out.store({z, tile.offset}, results[slot], tile.count);
            out.set(mte3, v, slot);
        }
        for (uint32_t slot = 0; slot < slots; ++slot) {
            out.wait(v, mte2, slot);
            out.wait(mte3, v, slot);
        }
    }
}

// The same, with a mutex for each buffer.
void write_mutexes(Program& program, Dice& dice) {
    program.is_950 = true;
    const Tiling tiling(program, dice, 20);
    const uint32_t slots = dice.between(1, 3);
    const uint32_t x = program.declare(Home::input, tiling.total);
    const uint32_t z = program.declare(Home::output, tiling.total);
    const std::vector<Operand> buffers = declare_slots(program, dice, 2 * slots, tiling.tile);

    for (size_t core = 0; core < program.cores.size(); ++core) {
        Writer out(program, core, dice);
        for (uint32_t turn = 0; const Tile& tile : tiling.cores[core]) {
            const uint32_t source = turn++ % slots;
            const uint32_t result = source + slots;
            out.sync(Kind::lock, mte2, source);
            out.load(buffers[source], {x, tile.offset}, tile.count);
            out.sync(Kind::unlock, mte2, source);
            for (const uint32_t id : {source, result}) out.sync(Kind::lock, v, id);
            out.compute(Kind::adds, {buffers[result], buffers[source]}, tile.count);
            for (const uint32_t id : {source, result}) out.sync(Kind::unlock, v, id);
            out.sync(Kind::lock, mte3, result);
            out.store({z, tile.offset}, buffers[result], tile.count);
            out.sync(Kind::unlock, mte3, result);
        }
    }
}

// x += c in one buffer; then a queue between the two copy pipes relays the new x to z.
void write_in_place(Program& program, Dice& dice) {
    const Tiling tiling(program, dice, 12);
    const uint32_t slots = dice.between(1, 2);
    const uint32_t x = program.declare(Home::input, tiling.total);
    const uint32_t z = program.declare(Home::output, tiling.total);
    const std::vector<Operand> buffers = declare_slots(program, dice, slots, tiling.tile);
    const uint32_t relay = declare_queue(program, mte2, mte3, dice.between(1, 2), tiling.tile);

    for (size_t core = 0; core < program.cores.size(); ++core) {
        Writer out(program, core, dice);
        const std::vector<Tile>& tiles = tiling.cores[core];
        for (uint32_t turn = 0; turn < tiles.size(); ++turn) {
            const uint32_t slot = turn % slots;
            if (turn >= slots) out.wait(mte3, mte2, slot);
            out.load(buffers[slot], {x, tiles[turn].offset}, tiles[turn].count);
            out.order(mte2, v);
            out.compute(Kind::adds, {buffers[slot], buffers[slot]}, tiles[turn].count);
            out.order(v, mte3);
            out.store({x, tiles[turn].offset}, buffers[slot], tiles[turn].count);
            if (turn + slots < tiles.size()) out.set(mte3, mte2, slot);
        }
        out.order(mte3, mte2);
        for (const Tile& tile : tiles) {
            const uint32_t tensor = out.alloc(relay);
            out.load({tensor}, {x, tile.offset}, tile.count);
            out.pass(Kind::enqueue, tensor);
            out.pass(Kind::dequeue, tensor);
            out.store({z, tile.offset}, {tensor}, tile.count);
            out.pass(Kind::free, tensor);
        }
    }
}

// Puts every core's stores before the `next` pipe's later work on every core.
void meet(Writer& out, const Program& program, bool by_flags, Pipe next, uint32_t id) {
    if (!by_flags) return out.put({Kind::sync_all});
    out.sync(Kind::cross_set, mte3, id);
    out.sync(Kind::cross_wait, program.is_950 ? next : s, id);
}

// Adds a core's tiles up, lane by lane.
void accumulate(Writer& out, const Tiling& tiling, size_t core, uint32_t x, const Operand& buffer,
                const Operand& total) {
    out.compute(Kind::duplicate, {total}, tiling.tile);
    for (const Tile& tile : tiling.cores[core]) {
        out.load(buffer, {x, tile.offset}, tile.count);
        out.order(mte2, v);
        out.order(v, v);
        out.compute(Kind::add, {total, total, buffer}, tile.count);
        out.order(v, mte2);
    }
}

// Each core leaves its sum in a workspace, and then some cores add those up.
void write_two_stages(Program& program, Dice& dice) {
    const Tiling tiling(program, dice, kBlocksPerRepeat);
    const auto cores = static_cast<uint32_t>(program.cores.size());
    const uint32_t pitch = dice.pick({1U, program.block_elements()});
    const uint32_t readers = dice.pick({1U, cores});
    const bool by_flags = !dice.one_in(3);
    const uint32_t x = program.declare(Home::input, tiling.total);
    const uint32_t workspace = program.declare(Home::output, cores * pitch);
    const uint32_t z = program.declare(Home::output, readers);
    const Operand buffer{declare_scratch(program, tiling.tile)};
    const Operand total{declare_scratch(program, tiling.tile)};
    const Operand sum{declare_scratch(program, pitch)};
    const Operand sums{declare_scratch(program, cores * pitch)};
    const Operand result{declare_scratch(program, 1)};

    for (uint32_t core = 0; core < cores; ++core) {
        Writer out(program, core, dice);
        out.compute(Kind::duplicate, {sum}, pitch);
        accumulate(out, tiling, core, x, buffer, total);
        out.order(v, v);
        out.sum(sum, total, tiling.tile);
        out.order(v, mte3);
        out.store({workspace, core * pitch}, sum, pitch);
        meet(out, program, by_flags, mte2, 0);
        if (core >= readers) continue;
        out.load(sums, {workspace}, cores * pitch);
        out.order(mte2, v);
        out.sum(result, sums, cores * pitch);
        out.order(v, mte3);
        out.store({z, core}, result, 1);
    }
}

// Core 0 fills a workspace, all add to it atomically, and the last core copies it out.
void write_atomics(Program& program, Dice& dice) {
    const Tiling tiling(program, dice, 10);
    const bool by_flags = !dice.one_in(3);
    const uint32_t x = program.declare(Home::input, tiling.total);
    const uint32_t workspace = program.declare(Home::output, tiling.tile);
    const uint32_t z = program.declare(Home::output, tiling.tile);
    const Operand first{declare_scratch(program, tiling.tile)};
    const Operand last{declare_scratch(program, tiling.tile)};
    const uint32_t relay = declare_queue(program, mte2, mte3, 2, tiling.tile);

    for (size_t core = 0; core < program.cores.size(); ++core) {
        Writer out(program, core, dice);
        if (core == 0) {
            out.compute(Kind::duplicate, {first}, tiling.tile);
            out.order(v, mte3);
            out.store({workspace}, first, tiling.tile);
        }
        meet(out, program, by_flags, mte3, 0);
        for (const Tile& tile : tiling.cores[core]) {
            const uint32_t tensor = out.alloc(relay);
            out.load({tensor}, {x, tile.offset}, tile.count);
            out.pass(Kind::enqueue, tensor);
            out.pass(Kind::dequeue, tensor);
            out.store({workspace}, {tensor}, tile.count, true);
            out.pass(Kind::free, tensor);
        }
        meet(out, program, by_flags, mte2, 1);
        if (core + 1 < program.cores.size()) continue;
        out.load(last, {workspace}, tiling.tile);
        out.order(mte2, mte3);
        out.store({z}, last, tiling.tile);
    }
}

// Strips of a matrix's columns go to the cores in turn, and each row of a strip has its own sum added to it.
void write_columns(Program& program, Dice& dice) {
    const uint32_t block = program.block_elements();
    const uint32_t unit = dice.pick({1U, block});
    const uint32_t rows = dice.between(2, 10);
    const uint32_t width = dice.between(1, 3 * block / unit) * unit;
    const uint32_t strips = static_cast<uint32_t>(program.cores.size()) * dice.between(1, 2);
    const uint32_t columns = strips * width - dice.below(width / unit) * unit;
    const uint32_t pitch = round_up(width, block) / block + dice.below(2);
    const uint32_t broadcasts = round_up(rows, kBlocksPerRepeat) / kBlocksPerRepeat;
    const uint32_t x = program.declare(Home::input, rows * columns);
    const uint32_t z = dice.one_in(2) ? x : program.declare(Home::output, rows * columns);
    const uint32_t strip = declare_scratch(program, rows * pitch * block);
    const uint32_t sums = declare_scratch(program, broadcasts * kBlocksPerRepeat);
    const uint32_t spread = declare_scratch(program, broadcasts * program.repeat_elements());

    for (uint32_t i = 0; i < strips; ++i) {
        Writer out(program, i % program.cores.size(), dice);
        const uint32_t count = std::min(width, columns - i * width);
        const Operand local{strip, 0, pitch - round_up(count, block) / block, 1, pitch};
        const uint32_t gap = (columns - count) / unit;
        if (i >= program.cores.size()) out.order(mte3, mte2);
        out.put({unit == 1 ? Kind::pad_in : Kind::copy_in, {{local, {x, i * width, gap}}}, count / unit, rows});
        out.order(mte2, v);
        out.put({Kind::sum_repeats, {{{.tensor = sums, .repeat_stride = 1}, local}}, count, rows});
        out.order(v, v);
        out.put({Kind::brcb, {{{spread}, {sums}}}, 0, broadcasts});
        out.order(v, v);
        out.put({Kind::add, {{local, local, {.tensor = spread, .block_stride = 0, .repeat_stride = 1}}}, count, rows});
        out.order(v, mte3);
        out.put({unit == 1 ? Kind::pad_out : Kind::copy_out, {{{z, i * width, gap}, local}}, count / unit, rows});
    }
}

// Short rows are padded to whole blocks. With a pad value the padding is summed too; without, it is only computed on.
void write_padded(Program& program, Dice& dice) {
    const uint32_t width = dice.between(1, program.repeat_elements() / 2);
    const uint32_t padded = round_up(width, program.block_elements());
    const uint32_t rows = dice.between(2, 4);
    const bool has_pad_value = dice.one_in(2);
    const uint32_t all_rows = rows * static_cast<uint32_t>(program.cores.size());
    const uint32_t x = program.declare(Home::input, all_rows * width);
    const uint32_t z = program.declare(Home::output, all_rows * width);
    const uint32_t row_sums = program.declare(Home::output, all_rows);
    const uint32_t in_queue = declare_queue(program, mte2, v, dice.between(1, 2), padded);
    const uint32_t out_queue = declare_queue(program, v, mte3, dice.between(1, 2), padded);
    const uint32_t sums = declare_scratch(program, rows);

    for (uint32_t core = 0; core < program.cores.size(); ++core) {
        Writer out(program, core, dice);
        for (uint32_t row = 0; row < rows; ++row) {
            const uint32_t offset = (core * rows + row) * width;
            const uint32_t source = out.alloc(in_queue);
            out.put({Kind::pad_in, {{{source}, {x, offset}}}, width, 1, padded - width, has_pad_value});
            out.pass(Kind::enqueue, source);
            out.pass(Kind::dequeue, source);
            const uint32_t result = out.alloc(out_queue);
            out.compute(Kind::adds, {{{result}, {source}}}, padded);
            out.sum({sums, row}, {source}, has_pad_value ? padded : width);
            out.pass(Kind::free, source);
            out.pass(Kind::enqueue, result);
            out.pass(Kind::dequeue, result);
            out.store({z, offset}, {result}, width);
            out.pass(Kind::free, result);
        }
        out.order(v, mte3);
        out.store({row_sums, core * rows}, {sums}, rows);
    }
}

// The scalar program patches each tile, reads its sum, and collects a value for each tile in UB.
void write_scalars(Program& program, Dice& dice) {
    const Tiling tiling(program, dice, kBlocksPerRepeat);
    const auto most_tiles = static_cast<uint32_t>(tiling.cores[0].size());
    const uint32_t x = program.declare(Home::input, tiling.total);
    const uint32_t z = program.declare(Home::output, most_tiles * static_cast<uint32_t>(program.cores.size()));
    const uint32_t buffer = declare_scratch(program, tiling.tile);
    const Operand sum{declare_scratch(program, 1)};
    const uint32_t values = declare_scratch(program, most_tiles);

    for (uint32_t core = 0; core < program.cores.size(); ++core) {
        Writer out(program, core, dice);
        uint32_t turn = 0;
        for (const Tile& tile : tiling.cores[core]) {
            out.load({buffer}, {x, tile.offset}, tile.count);
            out.order(mte2, s);
            out.put({Kind::get_value, {{{buffer, dice.below(tile.count)}}}});
            if (dice.one_in(2)) out.put({Kind::set_value, {{{buffer, dice.below(tile.count)}}}});
            out.order(s, v);
            out.sum(sum, {buffer}, tile.count);
            out.order(v, s);
            out.put({Kind::get_value, {sum}});
            out.put({Kind::set_value, {{{values, turn++}}}});
            out.order(s, mte2);
        }
        out.order(s, mte3);
        out.store({z, core * most_tiles}, {values}, turn);
    }
}

constexpr Family kFamilies[] = {
    {"queues", write_queued},         {"events", write_events},      {"mutexes", write_mutexes},
    {"in place", write_in_place},     {"atomics", write_atomics},    {"two stages", write_two_stages},
    {"column strips", write_columns}, {"padded rows", write_padded}, {"scalar steps", write_scalars},
};

}  // namespace

std::span<const Family> families() { return kFamilies; }

Program generate(const Family& family, Dice& dice) {
    Program program;
    program.is_950 = dice.one_in(2);
    program.auto_sync = dice.one_in(2);
    program.element_bytes = dice.pick({2U, 4U});
    program.cores.resize(dice.pick({1, 2, 2, 3, 4, 6}));
    family.write(program, dice);
    return program;
}

}  // namespace ascrig::mutation
