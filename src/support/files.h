// Reading files, and writing them whole or not at all. Failures throw Error with the path and the cause.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ascrig {

struct FileLimit {
    uint64_t mebibytes;
    const char* kind;  // "a source"

    constexpr uint64_t bytes() const { return mebibytes << 20; }
    void require(const std::string& path, uint64_t size) const;
};

inline constexpr FileLimit kAnyFile{256, "a file"};
inline constexpr FileLimit kSourceFile{64, "a source"};

// A pipe or a device is read until it ends or passes the limit.
std::string read_file(const std::string& path, FileLimit limit = kAnyFile);

// A descriptor. It waits only so long for a named pipe to get a writer. Its Error has the cause, and not the path.
int open_to_read(const std::string& path);

// A hidden name in the same folder, which no other process will choose, even one of another host or container.
std::string temporary_name_beside(const std::string& path);

// Appears under its name only on commit(); until then any earlier file of that name is untouched.
// A device or a pipe, such as /dev/stdout, is written in place.
class AtomicFile {
public:
    explicit AtomicFile(std::string path);
    ~AtomicFile();
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;

    void write(std::string_view bytes);
    void commit();

private:
    [[noreturn]] void fail() const;

    std::string path_;
    std::string target_;     // `path_` with links followed; empty when writing in place
    std::string temporary_;  // empty while the file has no name
    int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view bytes);

}  // namespace ascrig
