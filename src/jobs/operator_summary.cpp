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
std::string summarise_as(const void* data, uint64_t count) {
    using Value = std::conditional_t<std::is_class_v<Stored>, float, Stored>;
    const std::span elements(static_cast<const Stored*>(data), count);
    Value least = std::numeric_limits<Value>::max();
    Value most = std::numeric_limits<Value>::lowest();
    double sum = 0;
    uint64_t finite = 0;
    for (const Value value : elements) {
        if (!std::isfinite(value)) continue;
        least = std::min(least, value);
        most = std::max(most, value);
        sum += value;
        ++finite;
    }

    std::string text = "  values:";
    for (const Value value : elements.first(std::min(count, kShownElements))) text += fmt::format(" {}", value);
    text += count > kShownElements ? " ...\n" : "\n";
    if (finite > 0) text += fmt::format("  min {}, max {}, mean {:.7g}\n", least, most, sum / finite);
    if (finite < count) text += fmt::format("  NaN or infinite: {} of {}\n", count - finite, count);
    return text;
}

}  // namespace

std::string summarise(const std::string& name, const tensor::TensorType& type, const void* data) {
    const std::string heading = fmt::format("{}: {}\n", name, tensor::to_string(type));
    if (type.count() == 0) return heading + "  empty\n";
    if (!is_plain(type.element)) return heading + "  give --out a file to see its values\n";
    return heading +
           with_type(type.element, [&]<class Stored>(Stored) { return summarise_as<Stored>(data, type.count()); });
}

}  // namespace ascrig::jobs
