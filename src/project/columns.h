// A definition lists its types and formats in columns, each a combination for which the kernel is compiled.
#pragma once

#include <vector>

#include "project/registry.h"

namespace ascrig::project {

using Call = gert::ComputeNodeInfo;

// The format of a tensor that takes whichever its column has. DT_UNDEFINED is such a type.
inline constexpr ge::Format kAnyFormat = ge::FORMAT_ALL;

struct Column {
    struct Choice {
        ge::DataType type;
        ge::Format format;
    };

    size_t index = 0;
    std::vector<Choice> choices;  // for each input, then each output, present or not
};

// Finds the first column that allows the call's tensors, and gives them its types and formats. Throws Refusal.
Column match_column(const Definition& definition, Call& call);

Column first_column(const Definition& definition);

// -DDTYPE_X=half, -DORIG_DTYPE_X=DT_FLOAT16, -DFORMAT_X=FORMAT_ND and so on.
std::vector<std::string> macros_of(const Definition& definition, const Column& column);

}  // namespace ascrig::project
