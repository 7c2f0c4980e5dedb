#include "support/shortage.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <new>

namespace ascrig {
namespace {

std::optional<uint64_t> cap_on(decltype(RLIMIT_AS) resource) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
    return limit.rlim_cur;
}

// Without holding the list, for which there may be no memory.
uint64_t count_mappings() {
    const int descriptor = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return 0;
    uint64_t lines = 0;
    char chunk[1 << 12];
    for (ssize_t got = 0; (got = read(descriptor, chunk, sizeof chunk)) > 0;)
        lines += std::count(chunk, chunk + got, '\n');
    close(descriptor);
    return lines;
}

}  // namespace

std::optional<uint64_t> address_space_cap() { return cap_on(RLIMIT_AS); }

std::string note_on_caps() {
    constexpr uint64_t kMappingsOfOneRequest = 64;  // which are given back as it fails
    std::string caps;
    const auto add = [&](const std::string& cap) { caps += (caps.empty() ? "" : ", and ") + cap; };
    if (const auto bytes = cap_on(RLIMIT_AS)) add(fmt::format("`ulimit -v` allows {} MiB", *bytes >> 20));
    if (const auto bytes = cap_on(RLIMIT_DATA)) add(fmt::format("`ulimit -d` allows {} MiB", *bytes >> 20));
    uint64_t most_mappings = 0;
    if (std::ifstream("/proc/sys/vm/max_map_count") >> most_mappings &&
        count_mappings() + kMappingsOfOneRequest > most_mappings) {
        add(fmt::format("vm.max_map_count allows {} mappings, and an allocation takes two", most_mappings));
    }
    return caps.empty() ? "" : " (" + caps + ")";
}

Error no_room_for(uint64_t bytes, const std::string& label) {
    return Error(fmt::format("there is no room for the {} bytes of {}{}", bytes, label, note_on_caps()));
}

bool is_out_of_memory(const std::exception& problem) {
    return dynamic_cast<const std::bad_alloc*>(&problem) != nullptr &&
           dynamic_cast<const std::bad_array_new_length*>(&problem) == nullptr;
}

std::string message_of(const std::exception& problem) {
    return is_out_of_memory(problem) ? "the host is out of memory" + note_on_caps() : problem.what();
}

}  // namespace ascrig
