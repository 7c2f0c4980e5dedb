// Runs work in a process of its own, and watches the time, the memory and the output of all that it starts.
#pragma once

#include <csignal>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "driver/process.h"

namespace ascrig::jobs::judge {

class Descriptor {
public:
    explicit Descriptor(int number = -1) : number_(number) {}
    ~Descriptor() { reset(); }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    int number() const { return number_; }
    void reset(int number = -1);

    // Waits for some bytes. At the end there are none, and it is closed.
    std::string read_some();
    bool write_all(std::string_view bytes) const;

private:
    int number_;
};

struct Pipe {
    Pipe();  // throws Error

    Descriptor reader;
    Descriptor writer;
};

// Holds back the signals that ask this process to end, so that it can tidy up first.
class HeldStops {
public:
    HeldStops();
    ~HeldStops();
    HeldStops(const HeldStops&) = delete;
    HeldStops& operator=(const HeldStops&) = delete;

    void check() const;  // throws driver::Interrupted if one has come

private:
    sigset_t held_{};
    sigset_t before_{};
};

// Keeps the start and the end of a text of any length.
class Excerpt {
public:
    explicit Excerpt(std::string_view text = {}) { add(text); }

    void add(std::string_view text);
    std::string text() const;

private:
    std::string start_;
    std::string end_;
    uint64_t bytes_ = 0;
};

// A copy of this process runs `body` and exits. Throws Error.
pid_t start_copy(const std::function<void()>& body);

struct Limits {
    double build_seconds;
    double run_seconds;  // 0: none
    uint64_t memory_bytes;
};

enum class Breach : uint8_t { none, time, memory };

struct Outcome {
    Breach breach = Breach::none;
    driver::Completion completion;        // with excerpts of what was printed
    std::optional<double> build_seconds;  // none if the build did not end
    double seconds = 0;
    uint64_t peak_bytes = 0;
};

// `work` calls its argument when its build is over. `check` is called often, and throws to call the work off.
// However this ends, the caller is left with no child and no descendant.
Outcome confine(const Limits& limits, const std::function<void(const std::function<void()>&)>& work,
                const std::function<void()>& check);

}  // namespace ascrig::jobs::judge
