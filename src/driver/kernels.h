// Finds the __global__ functions of a preprocessed source.
#pragma once

#include <string>
#include <vector>

#include "driver/tokens.h"

namespace ascrig::driver {

struct KernelParameter {
    std::string name;  // empty if it has none
    std::string type;
};

// A declaration or a definition.
struct Kernel {
    std::string name;
    std::string qualified_name;  // "ops::add"
    TokenRange head;             // from the start of the declaration to the name
    TokenRange body;             // with its braces; empty for a declaration
    std::vector<TokenRange> template_parameters;
    std::vector<KernelParameter> parameters;
};

struct Outline {
    std::vector<Kernel> kernels;
    bool has_main = false;
};

Outline outline_of(const Tokens& tokens);

}  // namespace ascrig::driver
