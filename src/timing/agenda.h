// What must happen in the order of time: each pipe's turn at something that cores share. A tournament tree, since the
// branches of a heap cannot be predicted.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace ascrig::timing {

class Agenda {
public:
    static constexpr uint32_t kMostPlaces = 1 << 16;

    explicit Agenda(size_t places) : leaves_(std::bit_ceil(places)), keys_(2 * leaves_, kNothing) {}

    bool empty() const { return keys_[1] == kNothing; }
    // Of two with one time, the lower place comes first.
    uint32_t first_place() const { return keys_[1] % kMostPlaces; }
    double first_time() const { return std::bit_cast<double>(keys_[1] - first_place()); }

    // Times that are not negative have the order of their bits.
    void set(uint32_t place, double time) {
        put(place, (std::bit_cast<uint64_t>(time) & -uint64_t{kMostPlaces}) | place);
    }
    void clear(uint32_t place) { put(place, kNothing); }

private:
    static constexpr uint64_t kNothing = UINT64_MAX;

    void put(uint32_t place, uint64_t key) {
        size_t node = leaves_ + place;
        for (; node > 1; node /= 2) {
            keys_[node] = key;
            key = std::min(key, keys_[node ^ 1]);
        }
        keys_[1] = key;
    }

    size_t leaves_;
    std::vector<uint64_t> keys_;
};

}  // namespace ascrig::timing
