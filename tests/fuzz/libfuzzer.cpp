// Hands libFuzzer the target that the program is named for. `--prepare=DIR` writes its seeds and its dictionary there.
#include <cerrno>
#include <cstdint>
#include <cstdlib>

#include "support/files.h"
#include "target.h"

namespace {

using ascrig::fuzz::Target;

const Target* chosen = nullptr;

void prepare(const std::string& folder) {
    size_t number = 0;
    for (const std::string& seed : chosen->seeds)
        ascrig::write_file(folder + "/seeds/" + std::to_string(number++), seed);
    std::string dictionary = "\"\\x0a\"\n";
    for (const std::string& word : chosen->words) dictionary += '"' + ascrig::fuzz::escaped(word) + "\"\n";
    ascrig::write_file(folder + "/dictionary", dictionary);
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    for (const Target* target : Target::all()) {
        if (std::string("fuzz_") + target->name == program_invocation_short_name) chosen = target;
    }
    ascrig::fuzz::require(chosen != nullptr, "the program is named fuzz_TARGET");
    constexpr std::string_view kPrepare = "--prepare=";
    if (*count == 2 && std::string_view((*arguments)[1]).starts_with(kPrepare)) {
        prepare((*arguments)[1] + kPrepare.size());
        std::exit(0);
    }
    return 0;
}

// A stopped core's stack is abandoned, with the strings of its finding on it.
extern "C" int __lsan_is_turned_off() { return chosen != nullptr && std::string_view(chosen->name) == "api"; }

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    chosen->run({reinterpret_cast<const char*>(data), size});
    return 0;
}
