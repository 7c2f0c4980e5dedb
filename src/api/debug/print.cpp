// printf and assertions.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "api/contracts.h"
#include "ascrig/api/debug.h"

namespace ascrig::api {
namespace {

using Kind = PrintArgument::Kind;

constexpr int64_t kWidestField = 32 * 1024;  // all that the device prints in one call

// Follows a C format, but takes each argument's width from the argument.
class Formatter {
public:
    Formatter(const char* format, PrintArguments arguments)
        : rest_(format != nullptr ? format : ""), next_(arguments.begin()), end_(arguments.end()) {
        while (!rest_.empty()) {
            text_ += take_prefix(rest_.find('%'));
            if (!rest_.empty()) convert();
        }
    }

    const std::string& text() const { return text_; }

    // The first conversion that could not be honoured, and why; empty if there is none.
    const std::string& problem() const { return problem_; }

private:
    std::string_view take_prefix(size_t length) {
        const std::string_view prefix = rest_.substr(0, length);
        rest_.remove_prefix(prefix.size());
        return prefix;
    }
    std::string_view take_any_of(std::string_view letters) { return take_prefix(rest_.find_first_not_of(letters)); }
    bool take_letter(char letter) { return rest_.starts_with(letter) && !take_prefix(1).empty(); }
    PrintArgument take_argument() { return next_ != end_ ? *next_++ : PrintArgument{Kind::none, 0}; }

    int take_number() {
        int64_t number = 0;
        if (take_letter('*')) {
            number = static_cast<int64_t>(take_argument().bits);
        } else {
            for (const char digit : take_any_of("0123456789"))
                number = std::min(number * 10 + digit - '0', kWidestField);
        }
        return static_cast<int>(std::clamp(number, -kWidestField, kWidestField));
    }

    template <class Value>
    void append(const std::string& conversion, int width, int precision, Value value) {
        const size_t start = text_.size();
        const int length = std::max(std::snprintf(nullptr, 0, conversion.c_str(), width, precision, value), 0);
        text_.resize(start + length);
        std::snprintf(text_.data() + start, length + 1, conversion.c_str(), width, precision, value);
    }

    void convert() {
        const std::string_view from_percent = rest_;
        take_prefix(1);
        const std::string head = fmt::format("%{}*.*", take_any_of("-+ #0"));
        const int width = take_number();
        const int precision = take_letter('.') ? take_number() : -1;
        const std::string_view size = take_any_of("hlLqjzt");
        const char letter = rest_.empty() ? '\0' : take_prefix(1)[0];
        const auto is_one_of = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
        const auto refuse = [&](std::string_view why) {
            const std::string_view written = from_percent.substr(0, from_percent.size() - rest_.size());
            if (problem_.empty()) problem_ = fmt::format("{} {}", written, why);
            text_ += written;
        };
        if (letter == '%') return text_.push_back('%');
        if (!is_one_of("diuxXocfFeEgGaAsp")) return refuse("is no conversion that a kernel can print");

        const auto [kind, bits] = take_argument();
        if (kind == Kind::none) return refuse("has no argument that can be printed");
        if (is_one_of("fFeEgGaA") != (kind == Kind::real) || (letter == 's' && kind != Kind::pointer)) {
            constexpr const char* kGiven[] = {"", "is given an integer", "is given a floating-point value",
                                              "is given a pointer"};
            return refuse(kGiven[static_cast<int>(kind)]);
        }
        if (kind == Kind::real) return append(head + letter, width, precision, std::bit_cast<double>(bits));
        if (letter == 's')
            return append(head + letter, width, precision, bits != 0 ? reinterpret_cast<const char*>(bits) : "(null)");
        if (letter == 'p') return append(head + 's', width, -1, fmt::format("{:#x}", bits).c_str());
        if (letter == 'c') return append(head + letter, width, -1, static_cast<int>(bits));
        if (size == "h" || size == "hh")
            return append(head + std::string(size) + letter, width, precision, static_cast<int>(bits));
        append(head + "ll" + letter, width, precision, static_cast<unsigned long long>(bits));
    }

    std::string_view rest_;
    const PrintArgument* next_;
    const PrintArgument* end_;
    std::string text_;
    std::string problem_;
};

std::string core_name(const CoreIdentity& identity) {
    if (identity.kind == CoreKind::cube) return fmt::format("[AIC Block {}/{}] ", identity.block, identity.blocks);
    return fmt::format("[AIV Block {}/{}] ", identity.block * identity.sub_blocks + identity.sub_block,
                       identity.blocks * identity.sub_blocks);
}

[[noreturn]] void abort_host(std::string_view message) {
    std::fflush(stdout);
    fmt::print(stderr, "{}\n", message);
    std::abort();
}

}  // namespace

int print_on_core(bool names_core, const char* format, PrintArguments arguments) {
    Core& core = current_core();
    const Formatter formatter(format, arguments);
    if (!formatter.problem().empty()) {
        core.flag(Rule::misprint, "printf: " + formatter.problem(),
                  "give %d, %u and %x an integer, %f a half, bfloat16_t or float, and %s a string");
    }
    if (names_core) core.print(core_name(core.identity()));
    core.print(formatter.text());
    return static_cast<int>(formatter.text().size());
}

int print_on_host(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = std::vprintf(format, arguments);
    va_end(arguments);
    return length;
}

void fail_assertion(const char* condition, const char* file, int line, const char* format, PrintArguments arguments) {
    std::string detail = Formatter(format, arguments).text();
    detail.erase(detail.find_last_not_of("\n ") + 1);
    const std::string statement = fmt::format("Assertion `{}' {}", condition, detail.empty() ? "failed." : detail);
    const std::string printed = fmt::format("[ASSERT] {}:{}: {}", file, line, statement);
    if (!on_core()) abort_host(printed);
    Core& core = current_core();
    core.print(printed + "\n");
    core.stop(Rule::assertion,
              fmt::format("the assertion `{}' failed{}{}", condition, detail.empty() ? "" : ": ", detail));
}

void trap() {
    if (!on_core()) abort_host("Trap was called outside a kernel");
    current_core().stop(Rule::assertion, "the kernel called Trap");
}

}  // namespace ascrig::api
