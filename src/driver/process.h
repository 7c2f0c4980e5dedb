// Runs other programs, and leaves none of them behind.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "driver/text.h"

namespace ascrig::driver {

inline constexpr uint64_t kMostCapturedBytes = 128 << 20;

struct Command {
    Words arguments;                          // the first is the program, looked up in PATH if it has no slash
    Words environment{};                      // NAME=VALUE, on top of this process's
    std::optional<std::string_view> input{};  // its whole standard input, in place of ours
    bool capture = false;                     // its standard output and error go to the result
    bool interactive = false;                 // Ctrl-C is its own business
    bool limits_output = false;               // past kMostCapturedBytes of either it is killed, and Error thrown
    uint64_t most_data_bytes = 0;             // its `ulimit -d`; 0: ours
    double timeout_seconds = 0;               // 0: none
    std::function<int()> body{};              // if set, a copy of this process runs it in place of a program
};

struct Completion {
    int exit_code = 0;
    int signal = 0;  // that killed it
    bool timed_out = false;
    std::string output;
    std::string errors;

    bool succeeded() const { return exit_code == 0 && signal == 0; }
    std::string describe() const;  // "exited with code 2"
};

// This process was asked to end while it waited. The child has gone.
struct Interrupted {
    int signal;
};

// Waits for the program, then kills whatever it left running. Throws Error if it cannot start, and Interrupted.
Completion run_process(const Command& command);

// For a process that only works for its parent: SIGTERM comes when that has gone.
void end_with_parent();

// An executable file of this name, in PATH if the name has no slash.
std::optional<std::filesystem::path> find_program(const std::string& name);

// A private folder that is removed with all that it holds.
class ScratchFolder {
public:
    explicit ScratchFolder(const std::filesystem::path& parent = {});  // by default, in TMPDIR
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    std::string file(const std::string& name) const { return path_ / name; }

private:
    std::filesystem::path path_;
};

}  // namespace ascrig::driver
