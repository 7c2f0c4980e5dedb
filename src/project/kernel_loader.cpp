#include "project/kernel_loader.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <mutex>

#include "runtime/interruptions.h"
#include "support/digest.h"
#include "support/error.h"

namespace ascrig::project {
namespace {

namespace fs = std::filesystem;

// A file in memory, by which the order goes to the compiler and its answer comes back.
class Message {
public:
    explicit Message(std::string_view text = {}) : descriptor_(memfd_create("ascrig", MFD_CLOEXEC)) {
        if (descriptor_ < 0 || pwrite(descriptor_, text.data(), text.size(), 0) != std::ssize(text)) {
            throw Error(fmt::format("cannot hand a kernel to the compiler: {}", std::strerror(errno)));
        }
    }
    ~Message() { close(descriptor_); }
    Message(const Message&) = delete;
    Message& operator=(const Message&) = delete;

    int descriptor() const { return descriptor_; }

    std::string text() const {
        std::string bytes(std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0), '\0');
        bytes.resize(std::max<ssize_t>(pread(descriptor_, bytes.data(), bytes.size(), 0), 0));
        return bytes;
    }

private:
    int descriptor_;
};

// Found as this library is loaded: its path may be relative to a folder that the program then leaves.
const fs::path kCommand = [] {
    Dl_info own{};
    dladdr(reinterpret_cast<const void*>(&load_kernel), &own);
    std::error_code ignored;
    return fs::canonical(own.dli_fname, ignored).parent_path().parent_path() / "bin" / "ascrig";
}();

}  // namespace

std::string run_builder(const char* command, const std::string& order, const std::string& product) {
    const runtime::UntimedWork untimed;
    const Message input(order);
    const Message output;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input.descriptor(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output.descriptor(), STDOUT_FILENO);
    const char* const arguments[] = {kCommand.c_str(), command, nullptr};
    pid_t child = 0;
    const int problem = posix_spawn(&child, arguments[0], &actions, nullptr, const_cast<char**>(arguments), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (problem != 0) {
        throw Error(fmt::format("cannot run {} to compile {}: {}", arguments[0], product, std::strerror(problem)));
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    std::string answer = output.text();
    if (status == 0) return answer;
    const bool is_gap = WIFEXITED(status) && WEXITSTATUS(status) == static_cast<int>(Verdict::unsupported);
    throw Error(fmt::format("{} was not built: {}", product, answer.empty() ? "its compiler was stopped" : answer),
                is_gap ? Verdict::unsupported : Verdict::invalid);
}

KernelEntry load_kernel(const KernelOrder& order) {
    struct Outcome {
        KernelEntry entry = nullptr;
        std::exception_ptr failure;
    };
    static auto* const kOutcomes = new std::map<std::string, Outcome>;
    static std::mutex mutex;

    const std::string packed = pack(order);
    const std::scoped_lock lock(mutex);
    const auto [place, is_new] = kOutcomes->try_emplace(digest(packed));
    Outcome& outcome = place->second;
    try {
        if (is_new) {
            const std::string path = run_builder(kBuildKernelCommand, packed, "the kernel of " + order.type);
            void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
            outcome.entry = reinterpret_cast<KernelEntry>(library == nullptr ? nullptr : dlsym(library, kKernelSymbol));
            if (outcome.entry == nullptr)
                throw Error(fmt::format("cannot load the kernel of {}: {}", order.type, dlerror()));
        }
    } catch (const Error&) {
        outcome.failure = std::current_exception();
    }
    if (outcome.failure) std::rethrow_exception(outcome.failure);
    return outcome.entry;
}

}  // namespace ascrig::project
