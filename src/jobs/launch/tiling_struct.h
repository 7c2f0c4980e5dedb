// An operator project declares its tiling struct on the host's side alone, and the vendor's build derives the
// kernel's from it. So a bare kernel often uses a struct that its source does not declare.
#pragma once

#include <string>
#include <vector>

#include "driver/text.h"
#include "driver/tokens.h"
#include "jobs/launch/bindings.h"

namespace ascrig::jobs {

struct TilingStruct {
    struct Member {
        std::string type;
        std::string name;
        std::string extent;  // "[8]", or empty
    };

    std::string name;
    std::vector<Member> members;
};

// Each BEGIN_TILING_DATA_DEF in the headers beside a kernel's source and in its project's op_host.
std::vector<TilingStruct> host_tiling_structs(const std::string& source);

bool declares_type(const driver::Tokens& tokens, const std::string& type);

// A kernel with several tiling keys may have a struct for each.
driver::Words undeclared_host_structs(const driver::Tokens& tokens, const std::string& source);

// C++ that declares the struct that --tiling names: as the host does, or failing that, with the types that its
// values suggest, which a note on stderr then shows. Throws Error if there is neither. The host's `others` follow it.
std::string declare_tiling_struct(const std::string& source, const Bindings& bindings, const driver::Words& others);

}  // namespace ascrig::jobs
