// The high-level library runs on a device as a sequence of instructions that is not published.
#include <algorithm>
#include <string_view>

#include "cost/instruction.h"

namespace ascrig::cost {
namespace {

// For floats on the 910B.
struct Function {
    std::string_view name;
    double cycles_per_repeat;
    double instructions;
    bool is_guessed = true;
};

constexpr Function kFunctions[] = {
    // The lines that the vendor fitted for its fusion compiler (cann/graph-autofusion).
    {"Erf", 38.6, 20, false},
    {"Power", 42, 32, false},
    {"Sigmoid", 8, 5, false},
    {"Sign", 10.9, 5, false},
    {"Tanh", 10, 7, false},
    // The steps of the formula in the API's reference, at the basic API's rates.
    {"Axpy", 3, 2},
    {"Gelu", 12, 8},
    {"FasterGelu", 9, 6},
    {"Silu", 7, 4},
    {"Swish", 7, 4},
    {"SwiGLU", 9, 5},
    {"GeGLU", 14, 9},
    {"SoftMax", 10, 10},
    {"LogSoftMax", 12, 12},
    {"SimpleSoftMax", 6, 3},
    {"SoftmaxFlash", 10, 16},
    {"SoftmaxFlashV2", 8, 15},
    {"SoftmaxFlashV3", 12, 20},
    {"SoftmaxGrad", 8, 6},
    {"SoftmaxGradFront", 4, 4},
    {"RmsNorm", 7, 9},
    {"LayerNorm", 12, 14},
    {"Sum", 2, 3},
    {"Mean", 2, 4},
    {"Sort", 64, 6},
    {"TopK", 64, 8},
};

// By their beginnings: one to three instructions.
constexpr std::string_view kSimple[] = {"Arange", "Bitwise",   "Ceil",    "Clamp", "Extract", "Floor",
                                        "Fma",    "Is",        "Logical", "Pad",   "Reduce",  "Rint",
                                        "Round",  "TransData", "Trunc",   "UnPad", "Where",   "Xor"};
constexpr Function kSimpleFunction{"", 3, 2};
constexpr Function kOtherFunction{"", 16, 12};

const Function& find_function(std::string_view name) {
    const auto* const found = std::ranges::find(kFunctions, name, &Function::name);
    if (found != std::end(kFunctions)) return *found;
    const bool is_simple =
        std::ranges::any_of(kSimple, [&](std::string_view start) { return name.starts_with(start); });
    return is_simple || name.find("uant") != std::string_view::npos ? kSimpleFunction : kOtherFunction;
}

}  // namespace

Cost library_cost(std::string_view api_name, ElementType type, double elements, const chip::Rates& rates) {
    const Function& function = find_function(api_name);
    // Narrow types are computed as floats.
    const double repeats = elements * std::max(bits_of(type), 32U) / (8 * kRepeatBytes);
    const bool has_registers = rates.vector.has_registers;
    // With registers it is one function, on two ports.
    const double head = has_registers ? 2 * rates.vector.head : function.instructions * rates.vector.head;
    const double ports = has_registers ? 2 : 1;
    return {.cycles = head + repeats * function.cycles_per_repeat / ports,
            .operations = elements * function.instructions,
            .peak_cycles = repeats * std::min(function.instructions, function.cycles_per_repeat) / ports,
            .is_guessed = function.is_guessed || has_registers};
}

}  // namespace ascrig::cost
