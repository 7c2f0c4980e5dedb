// The devices and communicators that a host program would set up for an operator. Failures throw Error.
#pragma once

#include <cstdint>
#include <vector>

#include "driver/text.h"

namespace ascrig::jobs {

void use_device(unsigned rank);

// For each rank that is `here`, the names of `count` communicators, each of all the ranks.
std::vector<driver::Words> make_groups(size_t count, std::vector<int32_t> here, unsigned ranks);

// For ranks in several processes: one makes the root info's bytes, and each joins by them and gets the group's name.
std::string make_root_info();
std::string join_group(const std::string& root_info, unsigned ranks, unsigned rank);

}  // namespace ascrig::jobs
