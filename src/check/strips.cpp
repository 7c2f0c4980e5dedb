#include "check/strips.h"

#include <array>
#include <cstdlib>
#include <optional>

#include "isa/footprints.h"

namespace ascrig::check {
namespace {

constexpr uint32_t kLongestExactList = 64;

// Joins runs that touch, then finds even spacing among them.
class StripBuilder {
public:
    explicit StripBuilder(std::vector<Strip>& strips) : strips_(strips), first_(strips.size()) {}

    void add(Range run) {
        if (run.begin <= open_.end && open_.begin <= run.end) return open_.include(run);
        finish();
        open_ = run;
    }

    void finish() {
        if (open_.begin == kNowhere) return;
        const Strip next = Strip::of(open_);
        Strip* last = strips_.size() > first_ ? &strips_.back() : nullptr;
        if (last != nullptr && last->run == next.run && next.begin > last->hull().end &&
            (last->count == 1 || next.begin == last->begin + last->count * last->stride)) {
            last->stride = (next.begin - last->begin) / last->count;
            ++last->count;
        } else {
            strips_.push_back(next);
        }
    }

private:
    std::vector<Strip>& strips_;
    size_t first_;
    Range open_;
};

void append_touched_blocks(const Footprint& footprint, const Lanes& lanes, StripBuilder& builder) {
    const Address base = address_of(footprint.base);
    const isa::Extent extent = isa::extent_of(footprint, lanes);
    const Address first = (base + extent.begin) / kBlockBytes;
    std::vector<uint8_t> touched((base + extent.end - 1) / kBlockBytes - first + 1);
    isa::for_each_run(footprint, lanes, [&](int64_t offset, uint64_t bytes) {
        const uint64_t begin = base + offset;
        for (uint64_t block = begin / kBlockBytes; block * kBlockBytes < begin + bytes; ++block)
            touched[block - first] = 1;
    });
    for (Address block = 0; block < std::ssize(touched); ++block) {
        if (touched[block] != 0) builder.add({(first + block) * kBlockBytes, (first + block + 1) * kBlockBytes});
    }
}

// Without walking its runs; nothing if it is not one strip.
std::optional<Strip> as_one_strip(const Footprint& footprint) {
    std::array<Axis, Footprint::kMaxAxes> axes{};
    std::copy_n(footprint.axes, footprint.rank, axes.begin());
    // A transposing copy gives its axes out of order.
    std::ranges::sort(axes, {}, [](const Axis& axis) { return std::abs(axis.stride); });
    Pattern pattern{{address_of(footprint.base), static_cast<int64_t>(footprint.run)}};
    for (const Axis& axis : axes) {
        if (axis.count <= 1) continue;
        pattern = Pattern{pattern.strip, static_cast<int64_t>(axis.count), axis.stride}.simplified();
        if (pattern.repeats != 1) return std::nullopt;
    }
    return pattern.strip;
}

// How wide the pattern is when addresses are taken modulo `period`.
int64_t folded_width(const Pattern& pattern, int64_t period) {
    const Strip& strip = pattern.strip;
    return strip.run + (strip.stride % period == 0 ? 0 : (strip.count - 1) * strip.stride) +
           (pattern.shift % period == 0 ? 0 : (pattern.repeats - 1) * pattern.shift);
}

}  // namespace

Range Strip::next_run(Address from) const {
    if (from >= hull().end) return {};
    const int64_t index = from < begin + run ? 0 : (from - begin - run) / stride + 1;
    const Address start = begin + index * stride;
    return {std::max(start, from), start + run};
}

Address first_common_byte(const Strip& first, const Strip& second) {
    if (!first.hull().overlaps(second.hull())) return kNowhere;
    if (first.count > 1 && second.count > 1 && are_plainly_apart({first}, {second})) return kNowhere;
    for (Range run = first.next_run(second.begin); run.begin != kNowhere;) {
        const Address other = second.next_run(run.begin).begin;
        if (other < run.end || other == kNowhere) return other;
        run = first.next_run(other);
    }
    return kNowhere;
}

Pattern Pattern::simplified() const {
    if (repeats == 1 || shift == 0) return {strip};
    const int64_t step = std::abs(shift);
    const Strip low = shift < 0 ? at(repeats - 1) : strip;
    const int64_t widened = low.run + (repeats - 1) * step;
    if (low.count == 1) return {step <= low.run ? Strip{low.begin, widened} : Strip{low.begin, low.run, repeats, step}};
    if (step == low.count * low.stride) return {{low.begin, low.run, low.count * repeats, low.stride}};
    if (step > low.run) return {low, repeats, step};
    const Strip wide{low.begin, widened, low.count, low.stride};
    return {widened < low.stride ? wide : Strip::of(wide.hull())};
}

bool are_plainly_apart(const Pattern& first, const Pattern& second) {
    if (!first.hull().overlaps(second.hull())) return true;
    const std::array periods{first.strip.stride, first.shift, second.strip.stride, second.shift};
    return std::ranges::any_of(periods, [&](int64_t period) {
        if (period == 0) return false;
        const int64_t gap = ((second.strip.begin - first.strip.begin) % period + period) % period;
        return folded_width(first, period) <= gap && gap + folded_width(second, period) <= period;
    });
}

void append_scattered_strips(const Footprint& footprint, const Lanes& lanes, bool is_local,
                             std::vector<Strip>& strips) {
    if (footprint.layout == Layout::strided) {
        if (isa::extent_of(footprint, lanes).empty()) return;
        if (const std::optional<Strip> strip = as_one_strip(footprint)) return strips.push_back(*strip);
    }
    StripBuilder builder(strips);
    if (footprint.layout == Layout::listed && is_local && footprint.offset_count > kLongestExactList &&
        footprint.run != 0) {
        append_touched_blocks(footprint, lanes, builder);
    } else {
        const Address base = address_of(footprint.base);
        isa::for_each_run(footprint, lanes, [&](int64_t offset, uint64_t bytes) {
            builder.add({base + offset, base + offset + static_cast<int64_t>(bytes)});
        });
    }
    builder.finish();
}

}  // namespace ascrig::check
