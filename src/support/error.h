// Whose fault a stop is. The values are the exit codes.
#pragma once

#include <stdexcept>
#include <string>

namespace ascrig {

enum class Verdict : int { clean = 0, failed = 1, invalid = 2, findings = 3, unsupported = 4, timeout = 5 };

// Ends a command. The message names the cause, for the user. Never thrown inside a kernel.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message, Verdict verdict = Verdict::invalid)
        : std::runtime_error(message), verdict_(verdict) {}

    Verdict verdict() const { return verdict_; }

private:
    Verdict verdict_;
};

}  // namespace ascrig
