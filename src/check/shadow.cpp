#include "check/shadow.h"

#include <array>
#include <cstring>

#include "isa/poison.h"

namespace ascrig::check {
namespace {

constexpr auto kPoisonBlock = [] {
    std::array<std::byte, kBlockBytes> bytes{};
    for (size_t index = 0; index < bytes.size(); ++index) bytes[index] = isa::poison_at(index);
    return bytes;
}();

}  // namespace

Shadow::Shadow(const std::byte* base, uint32_t bytes)
    : base_(address_of(base)), bytes_(bytes), marked_(bytes / kBlockBytes / 64 + 1, ~uint64_t{0}), pristine_(marked_) {}

void Shadow::spell_out(uint64_t block) {
    if (!bits_) {
        bits_ = std::make_unique_for_overwrite<uint64_t[]>(bytes_ / 8);
        contents_ = std::make_unique_for_overwrite<std::byte[]>(bytes_);
        origins_ = std::make_unique_for_overwrite<OriginId[]>(bytes_ / kBlockBytes);
    }
    if (is_marked(block) && !is_pristine(block)) return;
    std::fill_n(bits_.get() + block * kBlockWords, kBlockWords, is_pristine(block) ? ~uint64_t{0} : 0);
    std::memcpy(contents_.get() + block * kBlockBytes, kPoisonBlock.data(), kBlockBytes);
    origins_[block] = kNeverWritten;
    set_bits(pristine_.data(), block, block + 1, false);
    set_bits(marked_.data(), block, block + 1, true);
}

void Shadow::settle(uint64_t block) {
    const uint64_t* words = bits_.get() + block * kBlockWords;
    if ((words[0] | words[1] | words[2] | words[3]) == 0) set_bits(marked_.data(), block, block + 1, false);
}

void Shadow::forget_changed(Range range) {
    const uint64_t end = end_block(range);
    for (uint64_t block = find_bit(marked_.data(), first_block(range), end, true); block < end;
         block = find_bit(marked_.data(), block + 1, end, true)) {
        const auto* actual = reinterpret_cast<const std::byte*>(base_ + block * kBlockBytes);
        if (is_pristine(block) && std::memcmp(actual, kPoisonBlock.data(), kBlockBytes) == 0) continue;
        spell_out(block);
        // By words of four bytes: a single byte of real data matches the poison too often.
        auto* bits = reinterpret_cast<uint32_t*>(bits_.get() + block * kBlockWords);
        const auto* expected = reinterpret_cast<const uint32_t*>(contents_.get() + block * kBlockBytes);
        for (unsigned word = 0; word < kBlockBytes / 4; ++word) {
            if (((reinterpret_cast<const uint32_t*>(actual)[word] ^ expected[word]) & bits[word]) != 0) bits[word] = 0;
        }
        settle(block);
    }
}

void Shadow::set_written(Address address, int64_t begin, int64_t end) {
    const uint64_t first = (address - base_) * 8 + begin;
    const uint64_t last = (address - base_) * 8 + end;
    const uint64_t first_whole = (first + kBlockBits - 1) / kBlockBits;
    set_bits(marked_.data(), first_whole, last / kBlockBits, false);
    set_bits(pristine_.data(), first_whole, last / kBlockBits, false);
    for (const uint64_t block : {first / kBlockBits, (last - 1) / kBlockBits}) {
        if (!is_marked(block)) continue;
        spell_out(block);
        set_bits(bits_.get(), std::max<uint64_t>(first, block * kBlockBits),
                 std::min<uint64_t>(last, (block + 1) * kBlockBits), false);
        settle(block);
    }
}

void Shadow::set_unwritten(Address address, int64_t begin, int64_t end, OriginId origin) {
    const uint64_t first = (address - base_) * 8 + begin;
    const uint64_t last = (address - base_) * 8 + end;
    const uint64_t first_block = first / kBlockBits;
    const uint64_t end_block = (last + kBlockBits - 1) / kBlockBits;
    spell_out(first_block);
    spell_out(end_block - 1);
    set_bits(marked_.data(), first_block, end_block, true);
    set_bits(pristine_.data(), first_block, end_block, false);
    std::fill(origins_.get() + first_block, origins_.get() + end_block, origin);
    set_bits(bits_.get(), first, last, true);
}

void Shadow::remember_contents(Range range) {
    const uint64_t end = end_block(range);
    for (uint64_t block = find_bit(marked_.data(), first_block(range), end, true); contents_ && block < end;) {
        const uint64_t stop = find_bit(marked_.data(), block, end, false);
        const int64_t from = std::max<int64_t>(block * kBlockBytes, range.begin - base_);
        const int64_t to = std::min<int64_t>(stop * kBlockBytes, range.end - base_);
        std::memcpy(contents_.get() + from, reinterpret_cast<const void*>(base_ + from), to - from);
        block = find_bit(marked_.data(), stop, end, true);
    }
}

std::byte* Shadow::lend(Range range) {
    for (uint64_t block = first_block(range); block < end_block(range); ++block) spell_out(block);
    return reinterpret_cast<std::byte*>(bits_.get()) + (range.begin - base_);
}

void Shadow::take_back(Range range, OriginId origin) {
    for (uint64_t block = first_block(range); block < end_block(range); ++block) {
        if (origin != kNeverWritten) origins_[block] = origin;
        settle(block);
    }
}

}  // namespace ascrig::check
