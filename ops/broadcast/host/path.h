// The four ways to get broadcast inputs into UB, and the rules that choose one.
#pragma once

#include <string>

#include "platform.h"
#include "shapes.h"

namespace broadcast {

enum class Path {
    automatic,
    one_dim,        // each input is as large as the output, or one value
    nddma,          // the copy engine repeats elements as it loads them
    data_copy_pad,  // tiles lie inside every broadcast axis, so plain copies do
    ub,             // the vector unit repeats elements after they are loaded
};
constexpr Path kPaths[] = {Path::automatic, Path::one_dim, Path::nddma, Path::data_copy_pad, Path::ub};

inline const char* name_of(Path path) {
    constexpr const char* kNames[] = {"auto", "onedim", "nddma", "datacopypad", "ub"};
    return kNames[static_cast<int>(path)];
}

struct Choice {
    Path path;
    std::string reason;
};

// The first rule that matches wins.
inline Choice choose_path(const MergedShapes& shapes, uint32_t element_bytes, const Platform& platform) {
    if (shapes.z.size() == 1) return {Path::one_dim, "each input is as large as the output, or one value"};
    if (!platform.has_nddma) return {Path::ub, "this chip has no NDDMA"};

    const uint64_t last_bytes = shapes.z.back() * element_bytes;
    const std::string last_axis = "a last axis of " + std::to_string(last_bytes) + " bytes";
    const auto repeats_last_axis = [&](const Shape& input) {
        return input.back() == shapes.z.back() && broadcast_axes(input, shapes.z) > 0;
    };
    if (last_bytes >= platform.long_axis_bytes && (repeats_last_axis(shapes.x) || repeats_last_axis(shapes.y))) {
        return {Path::ub, "an input repeats " + last_axis + ", and from " + std::to_string(platform.long_axis_bytes) +
                              " bytes (half of GetNddmaDcacheSize) that counts as long"};
    }
    if (element_bytes <= 2 && last_bytes % kBlockBytes == 0) {
        return {Path::ub, "the elements are narrow, and " + last_axis + " is whole 32-byte blocks"};
    }
    return {Path::nddma, "no input repeats a last axis of " + std::to_string(platform.long_axis_bytes) +
                             " bytes or more, and the rows are not whole 32-byte blocks of narrow elements"};
}

inline void check_chip_has(Path path, const Platform& platform) {
    if (path == Path::nddma && !platform.has_nddma) {
        throw Refusal("path nddma cannot run here: this chip has no NDDMA, which came with the Ascend 950");
    }
}

inline Choice force_path(Path path, const MergedShapes& shapes) {
    const std::string cannot = std::string("path ") + name_of(path) + " cannot serve these shapes, which merge to x " +
                               to_string(shapes.x) + " and y " + to_string(shapes.y) + ": ";
    if (path == Path::one_dim && shapes.z.size() > 1) {
        throw Refusal(cannot + "each input must be as large as the output, or one value");
    }
    if (path == Path::data_copy_pad && shapes.x.back() != shapes.y.back()) {
        throw Refusal(cannot + "the last axis is broadcast, and a plain copy cannot repeat single elements");
    }
    return {path, "it was asked for"};
}

}  // namespace broadcast
