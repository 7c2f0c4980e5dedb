// The value of an --in or --out option: NAME=PATH, NAME=PATH:TYPE, NAME=PATH:TYPE[SHAPE] or NAME=TYPE[SHAPE].
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tensor/tensor_type.h"

namespace ascrig::tensor {

struct Spec {
    std::string name;
    std::string path;  // empty for NAME=TYPE[SHAPE]: an input of random values, or an output that is not kept
    std::optional<ElementType> element;
    std::optional<Shape> shape;

    // The path, with each "{rank}" replaced.
    std::string path_for(unsigned rank) const;

    // For an output whose type only the user knows. Throws Error unless both element type and shape were given.
    TensorType declared_type() const;

    // Throws Error if the spec gives an element type or a shape other than those of `actual`.
    void require_agreement(const TensorType& actual) const;
};

// Throws Error. A path may hold any character, colons and '=' among them.
Spec parse_spec(std::string_view text);

}  // namespace ascrig::tensor
