// Reads assignments in NumPy's spelling. docs/fusion.md has the language.
#pragma once

#include "fuse/builder.h"

namespace ascrig::fuse {

inline constexpr size_t kMaxNesting = 100;
inline constexpr size_t kMaxSourceBytes = 1 << 20;

struct Parsed {
    Graph graph;
    Names statements;  // each on one line, without comments
};

// `builder` has the inputs. The outputs are the tensors that are assigned and never read, unless their names start with
// an underscore, and those in `wanted`. An Error names `origin`, and points at the line and the column.
Parsed parse(Builder& builder, std::string_view source, const std::string& origin, const Names& wanted = {});

}  // namespace ascrig::fuse
