// Cube kernels on static tensors, alone and with vector cores before or after them.
#include <functional>

#include "mutation/kernels.h"
#include "mutation/writer.h"

namespace ascrig::mutation {
namespace {

using enum Pipe;

// One or two buffers that a producing and a consuming pipe pass back and forth by events.
class Ring {
public:
    Ring(Writer& out, Pipe producer, Pipe consumer, uint32_t slots)
        : out_(out), producer_(producer), consumer_(consumer), slots_(slots) {
        for (uint32_t slot = 0; slot < slots_; ++slot) out_.set(consumer_, producer_, slot);
    }

    void begin_filling() { out_.wait(consumer_, producer_, slot()); }
    void hand_over() {
        out_.set(producer_, consumer_, slot());
        out_.wait(producer_, consumer_, slot());
    }
    void release() {
        out_.set(consumer_, producer_, slot());
        ++turn_;
    }
    void close() {
        for (uint32_t slot = 0; slot < slots_; ++slot) out_.wait(consumer_, producer_, slot);
    }
    uint32_t slot() const { return turn_ % slots_; }

private:
    Writer& out_;
    Pipe producer_, consumer_;
    uint32_t slots_;
    uint32_t turn_ = 0;
};

// Each tile of C, m by n, is the product of its own rows of A, k long, and of one B, which is stored transposed.
struct Product {
    Product(Program& program, Dice& dice, uint32_t vectors)
        : has_unit_flags(dice.one_in(3)),
          blocks(dice.between(1, 2)),
          tiles(dice.between(2, 3)),
          steps(dice.between(1, 2)) {
        program.has_cube = true;
        program.vectors_per_cube = vectors;
        program.element_bytes = sizeof(float);
        program.cores.assign(size_t{blocks} * (1 + vectors), {});
        const bool is_large = dice.one_in(12);
        const bool has_tails = !has_unit_flags && !is_large && dice.one_in(2);
        m = (is_large ? 5 : dice.between(1, 2)) * kFractalRows - (has_tails ? 2 * dice.below(6) : 0);
        n = (is_large ? 2 : dice.pick({1, 1, 2})) * kFractalRows - (has_tails ? dice.below(12) : 0);
        depth = (is_large ? 1 : dice.pick({1, 1, 2})) * kFractalDepth;
        k = steps * depth - (has_tails ? dice.below(kFractalDepth) : 0);
        rows = round_up(m, kFractalRows);
        columns = round_up(n, kFractalRows);
        b = program.declare(Home::input, n * k);
        const auto declare = [&](Home home, uint32_t slots, uint32_t elements) {
            std::vector<uint32_t> tensors(slots);
            for (uint32_t& tensor : tensors) tensor = program.declare(home, elements);
            return tensors;
        };
        const uint32_t l1_slots = dice.between(1, 2);
        const uint32_t l0_slots = dice.between(1, 2);
        a1 = declare(Home::l1, l1_slots, rows * depth);
        b1 = declare(Home::l1, l1_slots, columns * depth);
        a2 = declare(Home::l0a, l0_slots, rows * depth);
        b2 = declare(Home::l0b, l0_slots, columns * depth);
        c1 = declare(Home::l0c, dice.between(1, 2), rows * columns);
    }

    bool has_unit_flags;
    uint32_t blocks, tiles, steps;
    uint32_t m, n, k, depth, rows, columns;
    uint32_t b;
    std::vector<uint32_t> a1, b1, a2, b2, c1;
};

class CubeWriter {
public:
    CubeWriter(Program& program, size_t core, const Product& product, Dice& dice)
        : out(program, core, dice),
          p_(product),
          is_950_(program.is_950),
          l1_(out, mte2, mte1, p_.a1.size()),
          l0_(out, mte1, Pipe::m, p_.a2.size()),
          l0c_(out, Pipe::m, fix, p_.has_unit_flags ? 0 : p_.c1.size()) {}

    void multiply(const Operand& a) {
        if (!p_.has_unit_flags) l0c_.begin_filling();
        for (uint32_t step = 0; step < p_.steps; ++step) {
            const uint32_t first = step * p_.depth;
            const uint32_t depth = std::min(p_.depth, p_.k - first);
            l1_.begin_filling();
            out.put({Kind::nd_to_nz,
                     {{{.tensor = p_.a1[l1_.slot()], .pitch = p_.rows},
                       {.tensor = a.tensor, .offset = a.offset + first, .pitch = p_.k}}},
                     depth,
                     p_.m});
            out.put({Kind::nd_to_nz,
                     {{{.tensor = p_.b1[l1_.slot()], .pitch = p_.columns},
                       {.tensor = p_.b, .offset = first, .pitch = p_.k}}},
                     depth,
                     p_.n});
            l1_.hand_over();
            l0_.begin_filling();
            load_fractals();
            l1_.release();
            l0_.hand_over();
            Step mmad{Kind::mmad, {{{accumulator()}, {p_.a2[l0_.slot()]}, {p_.b2[l0_.slot()]}}}, p_.n, p_.m};
            mmad.depth = depth;
            mmad.accumulates = step > 0;
            mmad.unit_flag = !p_.has_unit_flags ? 0 : step + 1 < p_.steps ? 2 : 3;
            if (mmad.accumulates && !mmad.is_large_mmad()) out.sync(Kind::barrier, Pipe::m);
            out.put(mmad);
            l0_.release();
        }
    }

    void store(Operand c) {
        c.pitch = p_.n;
        Step step{Kind::fixpipe, {{c, {.tensor = accumulator(), .pitch = p_.rows}}}, p_.n, p_.m};
        step.unit_flag = p_.has_unit_flags ? 3 : 0;
        if (!p_.has_unit_flags) l0c_.hand_over();
        out.put(step);
        if (!p_.has_unit_flags) l0c_.release();
        ++tile_;
    }

    void close() {
        for (Ring* ring : {&l1_, &l0_, &l0c_}) ring->close();
    }

    Writer out;

private:
    uint32_t accumulator() const { return p_.c1[tile_ % p_.c1.size()]; }

    void load_fractals() {
        const auto load = [&](const Operand& dst, Operand src, uint32_t count, uint32_t pitch) {
            src.pitch = pitch;
            out.put({Kind::load_fractals, {dst, src}, 0, count});
        };
        const uint32_t down = p_.rows / kFractalRows;
        const uint32_t along = p_.depth / kFractalDepth;
        const uint32_t a1 = p_.a1[l1_.slot()];
        const uint32_t a2 = p_.a2[l0_.slot()];
        if (is_950_) load({a2}, {a1}, down * along, 1);
        for (int64_t row = 0; !is_950_ && row < down; ++row) {
            load({a2, row * along * kFractalElements}, {a1, row * kFractalElements}, along, down);
        }
        load({p_.b2[l0_.slot()]}, {p_.b1[l1_.slot()]}, p_.columns / kFractalRows * along, 1);
    }

    const Product& p_;
    bool is_950_;
    Ring l1_, l0_, l0c_;
    uint32_t tile_ = 0;
};

// Flags between a cube core and its vector cores: to and from both at once, or on the 950 perhaps each by itself.
class Handshake {
public:
    static constexpr uint32_t kReady = 0;
    static constexpr uint32_t kFree = 1;

    Handshake(const Program& program, Dice& dice)
        : mode_(program.is_950 && program.vectors_per_cube == 2 && dice.one_in(2) ? 4 : 2) {}

    void on_vector(Writer& out, Kind kind, Pipe pipe, uint32_t id) const {
        out.put({.kind = kind, .pipe = pipe, .id = id, .mode = mode_});
    }
    void on_cube(Writer& out, Kind kind, Pipe pipe, uint32_t id) const {
        constexpr uint32_t kSecondVector = 16;
        on_vector(out, kind, pipe, id);
        if (mode_ == 4) on_vector(out, kind, pipe, id + kSecondVector);
    }

private:
    uint8_t mode_;
};

void write_cube(Program& program, Dice& dice) {
    const Product p(program, dice, 0);
    const uint32_t a = program.declare(Home::input, p.blocks * p.tiles * p.m * p.k);
    const uint32_t c = program.declare(Home::output, p.blocks * p.tiles * p.m * p.n);
    for (uint32_t block = 0; block < p.blocks; ++block) {
        CubeWriter cube(program, block, p, dice);
        for (int64_t tile = int64_t{block} * p.tiles; tile < int64_t{block + 1} * p.tiles; ++tile) {
            cube.multiply({a, tile * p.m * p.k});
            cube.store({c, tile * p.m * p.n});
        }
        cube.close();
    }
}

// Tiles pass through a workspace of one or two slots: from the cube core to its vector cores, or the other way.
void write_mixed(Program& program, Dice& dice, bool cube_first) {
    const uint32_t vectors = dice.pick({1, 2, 2});
    const Product p(program, dice, vectors);
    const Handshake flags(program, dice);
    const uint32_t slots = dice.between(1, 2);
    const uint32_t passed = p.m * (cube_first ? p.n : p.k);
    const uint32_t share = passed / vectors;
    const uint32_t a = program.declare(Home::input, p.blocks * p.tiles * p.m * p.k);
    const uint32_t c = program.declare(Home::output, p.blocks * p.tiles * p.m * p.n);
    const uint32_t workspace = program.declare(Home::output, p.blocks * slots * passed);
    const Operand ub{program.declare(Home::scratch, round_up(share, program.block_elements()))};

    for (uint32_t core = 0; core < program.cores.size(); ++core) {
        const auto block = static_cast<int64_t>(program.block_of(core));
        const bool is_cube = program.is_cube(core);
        const bool produces = is_cube == cube_first;
        const Pipe pipe = !produces ? mte2 : is_cube ? fix : mte3;
        Writer out(program, core, dice);
        // Round the work that uses the workspace's slot.
        const auto exchange = [&](uint32_t turn, const std::function<void()>& work) {
            const auto flag = is_cube ? &Handshake::on_cube : &Handshake::on_vector;
            if (!produces || turn >= slots)
                (flags.*flag)(out, Kind::cross_wait, pipe, produces ? Handshake::kFree : Handshake::kReady);
            work();
            if (produces || turn + slots < p.tiles)
                (flags.*flag)(out, Kind::cross_set, pipe, produces ? Handshake::kReady : Handshake::kFree);
        };
        const auto either = [&](bool uses_slot, uint32_t turn, const std::function<void()>& work) {
            uses_slot ? exchange(turn, work) : work();
        };
        const int64_t own = is_cube ? 0 : static_cast<int64_t>(program.place_in_block(core) - 1) * share;
        const auto source = [&](uint32_t turn) {
            return produces ? Operand{a, (block * p.tiles + turn) * p.m * p.k + own}
                            : Operand{workspace, (block * slots + turn % slots) * passed + own};
        };
        const auto target = [&](uint32_t turn) {
            return produces ? Operand{workspace, (block * slots + turn % slots) * passed + own}
                            : Operand{c, (block * p.tiles + turn) * p.m * p.n + own};
        };
        if (is_cube) {
            CubeWriter cube(program, core, p, dice);
            for (uint32_t turn = 0; turn < p.tiles; ++turn) {
                either(!produces, turn, [&] { cube.multiply(source(turn)); });
                either(produces, turn, [&] { cube.store(target(turn)); });
            }
            cube.close();
            continue;
        }
        for (uint32_t turn = 0; turn < p.tiles; ++turn) {
            if (turn > 0) out.order(mte3, mte2);
            either(!produces, turn, [&] { out.load(ub, source(turn), share); });
            out.order(mte2, v);
            out.compute(Kind::adds, {ub, ub}, share);
            out.order(v, mte3);
            either(produces, turn, [&] { out.store(target(turn), ub, share); });
        }
    }
}

constexpr Family kFamilies[] = {
    {"cube", write_cube},
    {"cube, then vector", [](Program& program, Dice& dice) { write_mixed(program, dice, true); }},
    {"vector, then cube", [](Program& program, Dice& dice) { write_mixed(program, dice, false); }},
};

}  // namespace

std::span<const Family> cube_families() { return kFamilies; }

}  // namespace ascrig::mutation
