// Which bits of one of a core's memories hold nothing that the kernel wrote, and why.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "check/bits.h"
#include "check/strips.h"

namespace ascrig::check {

// An index into the core's list of origins.
using OriginId = uint16_t;
inline constexpr OriginId kNeverWritten = 0;

// A 32-byte block is clean, or as the launch found it, or mixed; only a mixed one has its bits spelled out.
class Shadow {
public:
    Shadow(const std::byte* base, uint32_t bytes);

    bool may_be_unwritten(Range range) const {
        const uint64_t first = first_block(range);
        const uint64_t last = static_cast<uint64_t>(range.end - 1 - base_) / kBlockBytes;
        uint64_t marks = marked_[first / 64] & ~uint64_t{0} << first % 64;
        for (uint64_t word = first / 64; word < last / 64; marks = marked_[++word]) {
            if (marks != 0) return true;
        }
        return marks << (63 - last % 64) != 0;
    }

    // A raw store is not seen, so a word that no longer holds what it held when it became unwritten is written.
    void forget_changed(Range range);

    // Calls visit(first_bit, end_bit, origin) for the unwritten stretches of bits [begin, end) from `address`.
    template <class Visit>
    void for_each_unwritten(Address address, int64_t begin, int64_t end, Visit&& visit) const {
        const int64_t start = (address - base_) * 8;
        const uint64_t last_block = (start + end + kBlockBits - 1) / kBlockBits;
        for (uint64_t block = find_bit(marked_.data(), (start + begin) / kBlockBits, last_block, true);
             block < last_block; block = find_bit(marked_.data(), block + 1, last_block, true)) {
            const uint64_t from = std::max<int64_t>(start + begin, block * kBlockBits);
            const uint64_t to = std::min<int64_t>(start + end, (block + 1) * kBlockBits);
            if (is_pristine(block)) {
                visit(static_cast<int64_t>(from) - start, static_cast<int64_t>(to) - start, kNeverWritten);
                continue;
            }
            for (uint64_t first = find_bit(bits_.get(), from, to, true); first < to;) {
                const uint64_t stop = find_bit(bits_.get(), first, to, false);
                visit(static_cast<int64_t>(first) - start, static_cast<int64_t>(stop) - start, origins_[block]);
                first = find_bit(bits_.get(), stop, to, true);
            }
        }
    }

    // Bits [begin, end) from `address`.
    void set_written(Address address, int64_t begin, int64_t end);
    void set_unwritten(Address address, int64_t begin, int64_t end, OriginId origin);
    // Once an instruction has left unwritten bytes in `range`: they are such while they hold this.
    void remember_contents(Range range);

    // The bits of `range` as bytes that an instruction can move. `take_back` follows if it wrote them.
    std::byte* lend(Range range);
    void take_back(Range range, OriginId origin);

private:
    static constexpr int64_t kBlockBits = kBlockBytes * 8;
    static constexpr uint64_t kBlockWords = kBlockBits / 64;

    uint64_t first_block(Range range) const { return static_cast<uint64_t>(range.begin - base_) / kBlockBytes; }
    uint64_t end_block(Range range) const {
        return static_cast<uint64_t>(range.end - base_ + kBlockBytes - 1) / kBlockBytes;
    }
    bool is_pristine(uint64_t block) const { return (pristine_[block / 64] >> block % 64 & 1) != 0; }
    bool is_marked(uint64_t block) const { return (marked_[block / 64] >> block % 64 & 1) != 0; }
    void spell_out(uint64_t block);
    void settle(uint64_t block);

    Address base_;
    uint32_t bytes_;
    std::vector<uint64_t> marked_;    // for each block: it may hold unwritten bits
    std::vector<uint64_t> pristine_;  // for each block: nothing has touched it
    // These hold values only for mixed blocks, and are allocated with the first.
    std::unique_ptr<uint64_t[]> bits_;
    std::unique_ptr<std::byte[]> contents_;
    std::unique_ptr<OriginId[]> origins_;
};

}  // namespace ascrig::check
