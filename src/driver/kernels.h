// Finds the __global__ functions of a preprocessed source.
#pragma once

#include <string>
#include <vector>

#include "driver/tokens.h"

namespace ascrig::driver {

struct KernelParameter {
    std::string name;  // empty if it has none
    std::string type;
    bool is_system_workspace = false;  // __kfc_workspace__
};

// A declaration or a definition.
struct Kernel {
    std::string name;
    std::string qualified_name;  // "ops::add"
    TokenRange head;             // from the start of the declaration to the name
    TokenRange specialization;   // the "<int>" of "add<int>(...)"
    TokenRange body;             // with its braces; empty for a declaration
    std::vector<TokenRange> template_parameters;
    std::vector<KernelParameter> parameters;
};

struct Outline {
    std::vector<Kernel> kernels;
    std::vector<TokenRange> declarations;  // all that are in no class and no function
    bool has_main = false;

    bool defines_kernels() const;
    const Kernel* kernel_around(size_t token) const;  // null if it is in none
};

Outline outline_of(const Tokens& tokens);

// The token that names what a declaration declares, or for a member defined outside its class, the class. May be kNone.
size_t declared_name(const Tokens& tokens, TokenRange declaration);

}  // namespace ascrig::driver
