// A user's own values for the fitted constants of one chip: what `ascrig compare --refit` writes and --chip-file reads.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "chip/nddma.h"
#include "chip/rates.h"

namespace ascrig::runtime {

struct NddmaConstant {
    std::string_view name;
    double chip::NddmaRates::*member;
};
std::span<const NddmaConstant> fitted_nddma_constants();

// What it does not name keeps its built-in value.
struct ChipFile {
    std::string path;
    const chip::Chip* chip = nullptr;  // null if no file was given
    std::map<std::string, double> constants;
    std::map<std::string, double> nddma;

    // Throws Error if the file is for another.
    void require_chip(const chip::Chip& used) const;

    chip::Rates rates(const chip::Chip& used) const;
    chip::NddmaRates nddma_rates() const;
};

inline constexpr double kLargestConstant = 1e6;

// An empty path gives the built-in values. Throws Error.
ChipFile read_chip_file(const std::string& path);
std::string to_json(const ChipFile& file);

}  // namespace ascrig::runtime
