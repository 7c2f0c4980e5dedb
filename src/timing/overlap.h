// How much of a rank's communication some core's computation hides.
#pragma once

#include <algorithm>
#include <iterator>
#include <map>

namespace ascrig::timing {

class Overlap {
public:
    void add_communication(double start_us, double end_us) { add(communication_, start_us, end_us, 0); }
    // Shorter pauses than this count as computation, which bounds the memory.
    void add_computation(double start_us, double end_us) { add(computation_, start_us, end_us, 0.5); }

    double communication_us() const {
        double sum = 0;
        for (const auto& [start, end] : communication_) sum += end - start;
        return sum;
    }

    double hidden_us() const {
        double sum = 0;
        auto first = communication_.begin();
        for (const auto& [start, end] : computation_) {
            while (first != communication_.end() && first->second <= start) ++first;
            for (auto other = first; other != communication_.end() && other->first < end; ++other) {
                sum += std::min(end, other->second) - std::max(start, other->first);
            }
        }
        return sum;
    }

private:
    using Intervals = std::map<double, double>;

    static void add(Intervals& intervals, double start, double end, double pause) {
        auto next = intervals.upper_bound(start);
        const bool extends = next != intervals.begin() && std::prev(next)->second + pause >= start;
        const auto own = extends ? std::prev(next) : intervals.emplace_hint(next, start, end);
        own->second = std::max(own->second, end);
        for (; next != intervals.end() && next->first <= own->second + pause; next = intervals.erase(next)) {
            own->second = std::max(own->second, next->second);
        }
    }

    Intervals communication_;
    Intervals computation_;
};

}  // namespace ascrig::timing
