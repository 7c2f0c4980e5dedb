// What Python and its worker send one another: a length of 8 bytes, then fields KEY=VALUE, each ended by a NUL.
// Both sides are of one release, so this is no public format. python/ascrig/_worker.py is the other side.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "driver/text.h"

namespace ascrig::jobs {

class Message {
public:
    // Nothing once the other side has gone.
    static std::optional<Message> receive(int socket);
    void send(int socket) const;

    void add(std::string_view key, std::string_view value);

    driver::Words all(std::string_view key) const;
    bool has(std::string_view key) const { return !all(key).empty(); }
    std::string text(std::string_view key, const std::string& otherwise = {}) const;
    uint64_t number(std::string_view key, uint64_t otherwise = 0) const;

private:
    std::string fields_;
};

uint64_t number_in(std::string_view text);  // throws Error

// Bytes travel as hexadecimal digits, since they may hold a NUL.
std::string to_hexadecimal(std::string_view bytes);
std::string from_hexadecimal(std::string_view digits);

}  // namespace ascrig::jobs
