#include "check/byte_set.h"

#include <cstring>

#include "check/bits.h"

namespace ascrig::check {

bool is_all_zeros(Range range) {
    const auto* bytes = reinterpret_cast<const std::byte*>(range.begin);
    return bytes[0] == std::byte{0} && std::memcmp(bytes, bytes + 1, range.end - range.begin - 1) == 0;
}

void ByteSet::add(Range range) {
    for (int64_t number = range.begin / kPageBytes; number * kPageBytes < range.end; ++number) {
        if (number >= std::ssize(full_)) {
            full_.resize((range.end - 1) / kPageBytes + 1);
            partial_.resize(full_.size());
        }
        if (full_[number]) continue;
        const int64_t begin = std::max<int64_t>(range.begin - number * kPageBytes, 0);
        const int64_t end = std::min(range.end - number * kPageBytes, kPageBytes);
        if (end - begin == kPageBytes && !partial_[number]) {
            size_ += kPageBytes;
            full_[number] = true;
            continue;
        }
        if (!partial_[number]) partial_[number] = std::make_unique<Page>();
        Page& page = *partial_[number];
        any_word(begin, end, [&](uint64_t word, uint64_t mask) {
            const uint64_t fresh = mask & ~page.words[word];
            const int added =
                fresh == mask ? 64 - std::countl_zero(mask) - std::countr_zero(mask) : std::popcount(fresh);
            page.words[word] |= mask;
            page.size += added;
            size_ += added;
            return false;
        });
        full_[number] = page.size == kPageBytes;
        if (full_[number]) partial_[number].reset();
    }
}

Address ByteSet::find(Range range, bool present) const {
    for (int64_t number = range.begin / kPageBytes; number * kPageBytes < range.end; ++number) {
        const Address start = number * kPageBytes;
        const int64_t begin = std::max<int64_t>(range.begin - start, 0);
        const int64_t end = std::min(range.end - start, kPageBytes);
        const bool is_known = number < std::ssize(full_);
        const Page* page = is_known ? partial_[number].get() : nullptr;
        if (page == nullptr) {
            if ((is_known && full_[number]) == present) return start + begin;
        } else if (const int64_t bit = find_bit(page->words.data(), begin, end, present); bit != end) {
            return start + bit;
        }
    }
    return range.end;
}

Range ByteSet::first_gap(Range range) const {
    const Address begin = find(range, false);
    return begin >= range.end ? Range{} : Range{begin, find({begin, range.end}, true)};
}

}  // namespace ascrig::check
