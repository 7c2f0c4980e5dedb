#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <memory>

#include "support/error.h"

namespace ascrig {
namespace {

constexpr mode_t kReadWriteForAll = 0666;
constexpr int kSecondsForWriter = 10;

// Waits for data or its end, and then looks, without taking a byte, whether the pipe has a writer that is only slow.
bool gets_writer(int descriptor) {
    pollfd readable{descriptor, POLLIN, 0};
    int spare[2];
    if (TEMP_FAILURE_RETRY(poll(&readable, 1, kSecondsForWriter * 1000)) != 0 || pipe2(spare, O_CLOEXEC) != 0)
        return true;
    const bool has_writer = tee(descriptor, spare[1], 1, SPLICE_F_NONBLOCK) != 0;
    close(spare[0]);
    close(spare[1]);
    return has_writer;
}

// Past `ulimit -f`, a write then fails like any other, where it would have killed the process with no word.
class HeldSizeSignal {
public:
    HeldSizeSignal() {
        sigemptyset(&held_);
        sigaddset(&held_, SIGXFSZ);
        pthread_sigmask(SIG_BLOCK, &held_, &before_);
    }
    ~HeldSizeSignal() {
        const timespec at_once{};
        sigtimedwait(&held_, nullptr, &at_once);
        pthread_sigmask(SIG_SETMASK, &before_, nullptr);
    }
    HeldSizeSignal(const HeldSizeSignal&) = delete;
    HeldSizeSignal& operator=(const HeldSizeSignal&) = delete;

private:
    sigset_t held_{};
    sigset_t before_{};
};

}  // namespace

void FileLimit::require(const std::string& path, uint64_t size) const {
    if (size > bytes()) throw Error(fmt::format("{} is larger than the {} MiB that {} may be", path, mebibytes, kind));
}

int open_to_read(const std::string& path) {
    struct stat status {};
    const bool is_pipe = stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode);
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | (is_pipe ? O_NONBLOCK : 0));
    if (descriptor < 0) throw Error(std::strerror(errno));
    if (!is_pipe) return descriptor;
    if (!gets_writer(descriptor)) {
        close(descriptor);
        throw Error(fmt::format("it is a named pipe, and nothing has opened it to write in {} s", kSecondsForWriter));
    }
    fcntl(descriptor, F_SETFL, 0);
    return descriptor;
}

std::string read_file(const std::string& path, FileLimit limit) {
    int descriptor = -1;
    try {
        descriptor = open_to_read(path);
    } catch (const Error& cause) {
        throw Error(fmt::format("cannot read {}: {}", path, cause.what()));
    }
    const std::unique_ptr<int, void (*)(const int*)> closer(&descriptor, [](const int* open) { close(*open); });
    std::string contents;
    if (struct stat status{}; fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        limit.require(path, status.st_size);
        contents.reserve(status.st_size);
    }
    char chunk[1 << 16];
    while (const ssize_t got = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk))) {
        if (got < 0) throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
        limit.require(path, contents.size() + got);
        contents.append(chunk, got);
    }
    return contents;
}

std::string temporary_name_beside(const std::string& path) {
    uint64_t number = 0;
    if (getentropy(&number, sizeof number) != 0) number = std::chrono::system_clock::now().time_since_epoch().count();
    return std::filesystem::path(path).replace_filename(fmt::format(".ascrig-{}-{:x}", getpid(), number));
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const fs::file_status status = fs::status(path_, ignored);
    if (fs::exists(status) && !fs::is_regular_file(status)) {
        descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    } else {
        target_ = fs::exists(status) ? fs::canonical(path_, ignored) : fs::absolute(path_, ignored);
        // A file with no name vanishes even if the process is killed. Not every file system has them.
        if (access("/proc/self/fd", F_OK) == 0) {
            descriptor_ =
                open(fs::path(target_).parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, kReadWriteForAll);
        }
        if (descriptor_ < 0) {
            temporary_ = temporary_name_beside(target_);
            descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, kReadWriteForAll);
        }
    }
    if (descriptor_ < 0) fail();
}

AtomicFile::~AtomicFile() {
    if (descriptor_ >= 0) close(descriptor_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
    const HeldSizeSignal held;
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) fail();
        if (written > 0) bytes.remove_prefix(written);
    }
}

void AtomicFile::commit() {
    if (!target_.empty() && temporary_.empty()) {
        const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
        const auto link_as = [&](const std::string& name) {
            return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
        };
        // Only a file that replaces another has a second name, for a moment, which a kill could leave.
        if (link_as(target_)) return;
        temporary_ = temporary_name_beside(target_);
        if (!link_as(temporary_)) fail();
    }
    const int closed = close(descriptor_);
    descriptor_ = -1;
    if (closed != 0 || (!target_.empty() && rename(temporary_.c_str(), target_.c_str()) != 0)) fail();
    temporary_.clear();
}

void AtomicFile::fail() const { throw Error(fmt::format("cannot write {}: {}", path_, std::strerror(errno))); }

void write_file(const std::string& path, std::string_view bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
}

}  // namespace ascrig
