#include "jobs/operator_summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <type_traits>

#include "jobs/elements.h"

namespace ascrig::jobs {
namespace {

constexpr size_t kShownElements = 6;

template <class Stored>
std::string summarise_as(std::span<const void* const> ranks, uint64_t count) {
    using Value = std::conditional_t<std::is_class_v<Stored>, float, Stored>;
    const auto elements = [&](const void* data) { return std::span(static_cast<const Stored*>(data), count); };
    Value least = std::numeric_limits<Value>::max();
    Value most = std::numeric_limits<Value>::lowest();
    double sum = 0;
    uint64_t finite = 0;
    for (const void* data : ranks) {
        for (const Value value : elements(data)) {
            if (!std::isfinite(value)) continue;
            least = std::min(least, value);
            most = std::max(most, value);
            sum += value;
            ++finite;
        }
    }

    const bool are_alike = std::ranges::all_of(
        ranks.subspan(1), [&](const void* data) { return std::memcmp(data, ranks[0], count * sizeof(Stored)) == 0; });
    const uint64_t total = count * ranks.size();
    std::string text = ranks.size() == 1 ? "  values:" : are_alike ? "  values on each:" : "  values on rank 0:";
    for (const Value value : elements(ranks[0]).first(std::min(count, kShownElements)))
        text += fmt::format(" {}", value);
    text += count > kShownElements ? " ...\n" : "\n";
    if (finite > 0) text += fmt::format("  min {}, max {}, mean {:.7g}\n", least, most, sum / finite);
    if (finite < total) text += fmt::format("  NaN or infinite: {} of {}\n", total - finite, total);
    return text;
}

}  // namespace

std::string summarise(const std::string& name, const tensor::TensorType& type, std::span<const void* const> ranks) {
    const std::string heading = fmt::format("{}: {}\n", name, tensor::to_string(type));
    if (type.count() == 0) return heading + "  empty\n";
    if (!is_plain(type.element)) return heading + "  give --out a file to see its values\n";
    return heading +
           with_type(type.element, [&]<class Stored>(Stored) { return summarise_as<Stored>(ranks, type.count()); });
}

std::string summarise(const std::string& name, const tensor::TensorType& type, const void* data) {
    return summarise(name, type, std::span(&data, 1));
}

}  // namespace ascrig::jobs
