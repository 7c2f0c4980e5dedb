// `ascrig cost nddma`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cost/nddma.h"

namespace ascrig::jobs {

// As the command line spells them: lists run from the outermost axis, with commas, and "-" is an empty one.
struct NddmaQuestion {
    std::string dtype;
    std::string dims;
    std::string source_strides;
    std::string destination_strides;
    std::string cores = "1";
    std::string model = "mechanism";
    std::optional<std::string> actual_dims;
    std::optional<std::string> tile_inner;
    std::optional<std::string> axis_ids;
    std::string chip_path;
    bool merges = false;
    bool as_json = false;
    bool is_verbose = false;
};

struct NddmaAnswer {
    std::string text;
    std::string log;  // in the vendor's words
};

NddmaAnswer price_nddma(const NddmaQuestion& question);  // throws Error

// The price of a descriptor in numbers, with what it takes to price that again.
struct NddmaQuote {
    uint32_t element_bytes;
    std::vector<isa::ViewAxis<double>> axes;
    double cores;
    cost::NddmaCost<double> cost;
    std::vector<std::string> extrapolation;
};

NddmaQuote quote_nddma(const NddmaQuestion& question);  // throws Error, also if it has no price

cost::NddmaModel parse_nddma_model(const std::string& name);  // throws Error

}  // namespace ascrig::jobs
