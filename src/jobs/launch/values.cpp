#include "jobs/launch/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "jobs/elements.h"
#include "support/error.h"

namespace ascrig::jobs {
namespace {

using Integer = __int128_t;

std::optional<Integer> parse_integer(std::string_view text) {
    if (text == "true" || text == "false") return text == "true";
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+')) text.remove_prefix(1);
    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    if (hexadecimal) text.remove_prefix(2);
    uint64_t magnitude = 0;
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), magnitude, hexadecimal ? 16 : 10);
    if (problem != std::errc{} || end != text.end()) return std::nullopt;
    return negative ? -Integer{magnitude} : Integer{magnitude};
}

template <class T>
bool store_integer(const std::string& text, std::byte* place) {
    const std::optional<Integer> wide = parse_integer(text);
    const auto value = static_cast<T>(wide.value_or(0));
    std::memcpy(place, &value, sizeof value);
    return wide == Integer{value};
}

template <class T>
bool store_real(const std::string& text, std::byte* place) {
    char* end = nullptr;
    const double wide = std::strtod(text.c_str(), &end);
    const auto value = static_cast<T>(wide);
    std::memcpy(place, &value, sizeof value);
    const bool overflows = std::isfinite(wide) && std::isinf(static_cast<double>(value));
    return end != text.c_str() && (*end == '\0' || std::string_view(end) == "f") && !overflows;
}

// False if the plain type cannot hold it.
bool store_number(const std::string& text, ElementType type, std::byte* place) {
    if (type == ElementType::boolean) return store_integer<bool>(text, place);
    return with_type(type, [&]<class T>(T) {
        if constexpr (std::is_integral_v<T>) {
            return store_integer<T>(text, place);
        } else {
            return store_real<T>(text, place);
        }
    });
}

bool is_list(const std::string& value) { return value.starts_with('[') || value.starts_with('{'); }

}  // namespace

driver::Words items_of(const std::string& value) {
    if (!is_list(value)) return {value};
    const std::vector<std::string_view> items = driver::split_at(value, "[]{}, ");
    return {items.begin(), items.end()};
}

void store(const Assignment& assignment, const entry::Field& field, std::byte* object) {
    const std::string target = assignment.target();
    if (!is_plain(field.element)) {
        throw Error(
            fmt::format("{0} is not a number or an array of numbers: set its fields, as {0}.FIELD=VALUE", target));
    }
    const driver::Words items = items_of(assignment.value);
    if (items.size() > field.count) {
        throw Error(fmt::format("{} is given {} values, but holds {}", target, items.size(), field.count));
    }
    std::byte* place = object + field.offset;
    for (const std::string& item : items) {
        if (!store_number(item, field.element, place)) {
            throw Error(
                fmt::format("{} has the type {}, which cannot hold '{}'", target, name_of(field.element), item));
        }
        place += bits_of(field.element) / 8;
    }
}

std::string type_holding(const std::string& value) {
    Integer least = 0;
    Integer most = 0;
    bool real = false;
    const driver::Words items = items_of(value);
    for (const std::string& item : items) {
        const std::optional<Integer> number = parse_integer(item);
        real |= !number;
        least = std::min(least, number.value_or(0));
        most = std::max(most, number.value_or(0));
    }
    std::string type = "long";
    if (least >= INT32_MIN && most <= INT32_MAX) type = "int";
    if (least >= 0 && most <= UINT32_MAX) type = "unsigned";
    if (real) type = "float";
    return is_list(value) ? fmt::format("{}[{}]", type, std::max<size_t>(items.size(), 1)) : type;
}

}  // namespace ascrig::jobs
