// A function that must hold for any bytes. libFuzzer runs it in scripts/fuzz, and seeded_test.cpp in the suite.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ascrig::fuzz {

// Defining one at namespace scope adds it to all().
struct Target {
    // Returns whether the product took the input, and false if it refused it properly. Any exception is a failure.
    using Run = bool (*)(std::string_view input);

    Target(const char* name, Run run, std::vector<std::string> seeds, std::string_view words);
    static std::vector<const Target*>& all();

    const char* name;
    Run run;
    std::vector<std::string> seeds;  // the product takes each
    std::vector<std::string> words;  // for mutations to insert; given with spaces between them
};

inline void require(bool holds, std::string_view property, std::string_view evidence = {}) {
    if (!holds) throw std::logic_error(std::string(property).append(evidence.empty() ? "" : ": ").append(evidence));
}

// The path of a file in memory that holds `bytes` until the next call.
std::string as_file(std::string_view bytes);

// With \xNN for what is not plain ASCII, as both C++ and libFuzzer's dictionaries read it.
std::string escaped(std::string_view bytes);

}  // namespace ascrig::fuzz
