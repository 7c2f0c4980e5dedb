// The element type and shape of a tensor on the host, and how the command line spells them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ascrig/element_type.h"

namespace ascrig::tensor {

using Shape = std::vector<uint64_t>;

inline constexpr size_t kMaxRank = 64;

// Elements lie in C order, in the host's byte order. Those of 4 bits are packed.
struct TensorType {
    ElementType element;
    Shape shape;

    // Both throw Error if the size overflows.
    uint64_t count() const;
    uint64_t bytes() const;

    bool operator==(const TensorType&) const = default;
};

// By its short name ("f16"), NumPy's ("float16") or a kernel's ("half").
std::optional<ElementType> find_element_type(std::string_view name);
std::string_view short_name(ElementType type);
// "bool, i8, u8, ...", for messages.
std::string all_short_names();

// The extents of "[4, 8]" or "(4, 8)", given without the brackets. Throws Error.
Shape parse_extents(std::string_view text);

std::string to_string(const Shape& shape);      // "[4,8]"
std::string to_string(const TensorType& type);  // "f16[4,8]"

}  // namespace ascrig::tensor
