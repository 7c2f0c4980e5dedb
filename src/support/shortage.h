// Says which of the system's caps may be why memory, a mapping or a thread could not be had.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>

#include "support/error.h"

namespace ascrig {

std::optional<uint64_t> address_space_cap();

// " (`ulimit -v` allows 96 MiB)", to end a message with; empty if no cap is known.
std::string note_on_caps();

Error no_room_for(uint64_t bytes, const std::string& label);

bool is_out_of_memory(const std::exception& problem);

// Its what(), unless that is only the name of std::bad_alloc.
std::string message_of(const std::exception& problem);

}  // namespace ascrig
