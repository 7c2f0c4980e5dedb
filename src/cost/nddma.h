// The cycles of MTE2 for one NDDMA call on one core of the 950. Number is double or Formula.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "chip/nddma.h"
#include "cost/formula.h"
#include "isa/effective_view.h"

namespace ascrig::cost {

enum class NddmaModel : uint8_t { mechanism, base, later, legacy };

// Why a model did not apply. The names are the vendor's.
enum class Fallback : uint8_t {
    none,
    codegen_mismatch,
    dtype_unsupported,
    no_descriptor,
    schema_mismatch,
    rank_unsupported,
    stride_invalid
};
std::string_view name_of(Fallback fallback);

inline constexpr size_t kHighestNddmaRank = 5;
inline constexpr size_t kMostNddmaAxes = 16;

// Innermost first, with strides in elements. The actual sizes are priced.
template <class Number>
using Axes = std::span<const isa::ViewAxis<Number>>;

template <class Number>
struct NddmaCall {
    uint32_t element_bytes;  // 0 if the type is unknown
    Axes<Number> axes;       // at most kMostNddmaAxes
    Number cores;
};

template <class Number>
struct NddmaCost {
    std::optional<Number> cycles;  // none if not even the fallback can price it
    std::string_view model;
    Fallback fallback = Fallback::none;
};

// The first reason why no model but the legacy one takes the call.
template <class Number>
Fallback find_fault(const NddmaCall<Number>& call);

// The vendor's models. `model` is base, later or legacy; the last also prices what the others refuse.
template <class Number>
NddmaCost<Number> vendor_cost(const NddmaCall<Number>& call, NddmaModel model);
template <class Number>
std::optional<Number> legacy_cycles(const NddmaCall<Number>& call);

// What the default model takes from a call.
struct NddmaWork {
    double elements = 1;
    double lines = 0;        // of GM, from an aligned start
    double source_step = 0;  // bytes between the sources of neighbours in UB
    bool is_scattered = false;
    bool is_burst = false;  // its rows are contiguous on both sides, and fill a line
    size_t rank = 0;        // axes of more than one step
};
NddmaWork work_of(const NddmaCall<double>& call, const chip::NddmaRates& rates = {});

NddmaCost<double> mechanism_cost(const NddmaCall<double>& call, const chip::NddmaRates& rates = {});
// How the call differs from all that the default model was fitted on; empty if it does not.
std::vector<std::string> describe_extrapolation(const NddmaCall<double>& call, const chip::NddmaRates& rates = {});

}  // namespace ascrig::cost
