// Reading files, and writing them whole or not at all. Failures throw Error with the path and the cause.
#pragma once

#include <string>
#include <string_view>

namespace ascrig {

std::string read_file(const std::string& path);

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
