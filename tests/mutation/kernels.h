// Generators of correct kernels, in the shapes that real ones have.
#pragma once

#include <span>
#include <string_view>

#include "mutation/dice.h"
#include "mutation/program.h"

namespace ascrig::mutation {

struct Family {
    std::string_view name;
    void (*write)(Program& program, Dice& dice);
};

std::span<const Family> families();
std::span<const Family> cube_families();  // and mixed ones

Program generate(const Family& family, Dice& dice);

}  // namespace ascrig::mutation
