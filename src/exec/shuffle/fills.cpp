#include <algorithm>
#include <array>
#include <bit>

#include "ascrig/float16.h"
#include "exec/shuffle/shuffle.h"
#include "isa/footprints.h"
#include "isa/shuffles.h"

namespace ascrig::exec {
namespace {

using Block = std::array<uint64_t, kBlockBytes / sizeof(uint64_t)>;

template <class Word>
Block block_of(Word element) {
    const uint64_t word = element * (UINT64_MAX / static_cast<Word>(~Word{0}));
    return {word, word, word, word};
}

void fill(std::byte* first, uint64_t bytes, Block block) {
    if (block[0] == std::rotl(block[0], 8)) {
        std::memset(first, static_cast<uint8_t>(block[0]), bytes);
        return;
    }
    // Past this size the C library's copy, with the host's widest stores, beats a portable loop.
    constexpr uint64_t kSeedBytes = 512;
    const uint64_t seed_bytes = std::min(bytes, kSeedBytes);
    uint64_t done = 0;
    for (; done + sizeof block <= seed_bytes; done += sizeof block) store(first + done, block);
    if (done < seed_bytes) {
        std::memcpy(first + done, block.data(), seed_bytes - done);
        return;
    }
    for (; done < bytes; done *= 2) std::memcpy(first + done, first, std::min(done, bytes - done));
}

void fill_with_element(const Instruction& instruction, const std::byte* element) {
    const Operand& dst = instruction.operands[0];
    Block block{};
    with_word(dst.type, [&]<class Word>(Word) { block = block_of(load<Word>(element)); });
    isa::for_each_run(dst.footprint, instruction.lanes,
                      [&](int64_t offset, uint64_t bytes) { fill(dst.footprint.base + offset, bytes, block); });
}

// `number` gives the element of each lane.
template <class Number>
void count_up(const Instruction& instruction, Number number) {
    isa::for_each_span(instruction, [&](uint64_t first, uint64_t count) {
        std::byte* const out = isa::lane_address(instruction.operands[0].footprint, instruction.lanes, first);
        for (uint64_t index = 0; index < count; ++index) {
            const auto element = number(static_cast<int64_t>(first + index));
            store(out + index * sizeof element, element);
        }
    });
}

}  // namespace

void duplicate(const Instruction& instruction) {
    fill_with_element(instruction, reinterpret_cast<const std::byte*>(&instruction.scalar));
}

void duplicate_first(const Instruction& instruction) {
    if (instruction.lanes.count != 0) fill_with_element(instruction, instruction.operands[1].footprint.base);
}

void fill_blocks(const Instruction& instruction) {
    const Footprint& dst = instruction.operands[0].footprint;
    const std::byte* in = instruction.operands[1].footprint.base;
    const bool dense = dst.layout == Layout::contiguous;
    const int64_t block_stride = dense ? kBlockBytes : dst.block_stride;
    const int64_t repeat_stride = dense ? kRepeatBytes : dst.repeat_stride;
    const auto repeats = static_cast<int64_t>(isa::repeat_count(instruction.lanes));
    with_word(instruction.operands[0].type, [&]<class Word>(Word) {
        for (int64_t repeat = 0; repeat < repeats; ++repeat) {
            std::byte* out = dst.base + repeat * repeat_stride;
            for (int64_t block = 0; block < kBlocksPerRepeat; ++block, in += sizeof(Word)) {
                store(out + block * block_stride, block_of(load<Word>(in)));
            }
        }
    });
}

void fill_indices(const Instruction& instruction) {
    const ElementType type = instruction.operands[0].type;
    const uint64_t bits = instruction.scalar;
    if (type == ElementType::float16) {
        const float first = Float16::from_bits(bits);
        const bool saturates = instruction.details<isa::FillDetails>().saturates;
        count_up(instruction, [=](int64_t lane) {
            const double exact = static_cast<double>(first) + lane;
            return Float16(saturates ? saturated_half(exact) : exact);
        });
    } else if (type == ElementType::float32) {
        count_up(instruction, [first = std::bit_cast<float, uint32_t>(bits)](int64_t lane) { return first + lane; });
    } else {
        with_word(type, [&]<class Word>(Word) {
            count_up(instruction, [=](int64_t lane) { return static_cast<Word>(bits + lane); });
        });
    }
}

}  // namespace ascrig::exec
