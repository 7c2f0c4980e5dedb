#include "target.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace ascrig::fuzz {

Target::Target(const char* name, Run run, std::vector<std::string> seeds, std::string_view words)
    : name(name), run(run), seeds(std::move(seeds)) {
    while (!words.empty()) {
        const size_t length = this->words.emplace_back(words.substr(0, words.find(' '))).size();
        words.remove_prefix(std::min(length + 1, words.size()));
    }
    all().push_back(this);
}

std::vector<const Target*>& Target::all() {
    static std::vector<const Target*> targets;
    return targets;
}

std::string as_file(std::string_view bytes) {
    static const int descriptor = memfd_create("input", MFD_CLOEXEC);
    const auto size = static_cast<ssize_t>(bytes.size());
    require(pwrite(descriptor, bytes.data(), size, 0) == size && ftruncate(descriptor, size) == 0,
            "the input can be saved");
    return "/proc/self/fd/" + std::to_string(descriptor);
}

std::string escaped(std::string_view bytes) {
    constexpr std::string_view kDigits = "0123456789abcdef";
    std::string text;
    for (const unsigned char byte : bytes) {
        const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        text += is_plain ? std::string(1, byte) : std::string{'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    }
    return text;
}

}  // namespace ascrig::fuzz
