#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "support/error.h"

namespace ascrig {
namespace {

constexpr mode_t kReadWriteForAll = 0666;

std::string temporary_name(const std::string& target) {
    static std::atomic<unsigned> serial{0};
    return std::filesystem::path(target).replace_filename(fmt::format(".ascrig-{}-{}", getpid(), serial++));
}

}  // namespace

std::string read_file(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    std::string contents;
    ssize_t got = descriptor;
    for (char chunk[1 << 16]; descriptor >= 0 && (got = read(descriptor, chunk, sizeof chunk)) != 0;) {
        if (got > 0) contents.append(chunk, got);
        if (got < 0 && errno != EINTR) break;
    }
    const int cause = errno;
    if (descriptor >= 0) close(descriptor);
    if (got < 0) throw Error(fmt::format("cannot read {}: {}", path, std::strerror(cause)));
    return contents;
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
            temporary_ = temporary_name(target_);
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
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) fail();
        if (written > 0) bytes.remove_prefix(written);
    }
}

void AtomicFile::commit() {
    if (!target_.empty() && temporary_.empty()) {
        temporary_ = temporary_name(target_);
        const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
        if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0) fail();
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
