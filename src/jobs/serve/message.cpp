#include "jobs/serve/message.h"

#include <fmt/core.h>
#include <sys/socket.h>

#include <cerrno>
#include <charconv>

#include "support/error.h"
#include "support/parsing.h"

namespace ascrig::jobs {
namespace {

constexpr uint64_t kLongestRequest = 1 << 30;

bool receive_all(int socket, void* destination, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t got = recv(socket, static_cast<char*>(destination) + done, bytes - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) return false;
        if (got > 0) done += got;
    }
    return true;
}

}  // namespace

std::optional<Message> Message::receive(int socket) {
    uint64_t length = 0;
    if (!receive_all(socket, &length, sizeof length) || length > kLongestRequest) return std::nullopt;
    Message message;
    message.fields_.resize(length);
    if (!receive_all(socket, message.fields_.data(), length)) return std::nullopt;
    return message;
}

void Message::send(int socket) const {
    const uint64_t length = fields_.size();
    const std::string whole = std::string(reinterpret_cast<const char*>(&length), sizeof length) + fields_;
    for (size_t done = 0; done < whole.size();) {
        const ssize_t sent = ::send(socket, whole.data() + done, whole.size() - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return;
        if (sent > 0) done += sent;
    }
}

void Message::add(std::string_view key, std::string_view value) {
    fields_.append(key).append("=");
    for (const std::string_view piece : driver::split_at(value, {"\0", 1})) fields_.append(piece);
    fields_.push_back('\0');
}

driver::Words Message::all(std::string_view key) const {
    driver::Words values;
    for (std::string_view rest = fields_; !rest.empty();) {
        const std::string_view field = rest.substr(0, rest.find('\0'));
        rest.remove_prefix(std::min(field.size() + 1, rest.size()));
        if (field.size() > key.size() && field[key.size()] == '=' && field.starts_with(key))
            values.emplace_back(field.substr(key.size() + 1));
    }
    return values;
}

std::string Message::text(std::string_view key, const std::string& otherwise) const {
    const driver::Words values = all(key);
    return values.empty() ? otherwise : values.back();
}

uint64_t Message::number(std::string_view key, uint64_t otherwise) const {
    const std::string value = text(key);
    return value.empty() ? otherwise : number_in(value);
}

uint64_t number_in(std::string_view text) {
    if (const std::optional<uint64_t> value = as_number<uint64_t>(text)) return *value;
    throw Error(fmt::format("{} is not a whole number from 0 to 2^64 - 1", text));
}

std::string to_hexadecimal(std::string_view bytes) {
    std::string digits;
    for (const unsigned char byte : bytes) digits += fmt::format("{:02x}", byte);
    return digits;
}

std::string from_hexadecimal(std::string_view digits) {
    std::string bytes;
    for (; digits.size() >= 2; digits.remove_prefix(2)) {
        unsigned char byte = 0;
        std::from_chars(digits.begin(), digits.begin() + 2, byte, 16);
        bytes.push_back(static_cast<char>(byte));
    }
    return bytes;
}

}  // namespace ascrig::jobs
