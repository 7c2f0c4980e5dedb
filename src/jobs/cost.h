// `ascrig cost nddma`.
#pragma once

#include <optional>
#include <string>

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
    bool merges = false;
    bool as_json = false;
    bool is_verbose = false;
};

struct NddmaAnswer {
    std::string text;
    std::string log;  // in the vendor's words
};

NddmaAnswer price_nddma(const NddmaQuestion& question);  // throws Error

}  // namespace ascrig::jobs
