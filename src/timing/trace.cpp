#include "timing/trace.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>

namespace ascrig::timing {
namespace {

int open_unnamed_file() {
    const char* folder = std::getenv("TMPDIR");
    std::string path = std::string(folder != nullptr && *folder != 0 ? folder : "/tmp") + "/ascrig-trace-XXXXXX";
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor >= 0) unlink(path.c_str());
    return descriptor;
}

// Gives an errno, or 0.
template <class Byte, class Move>
int move_all(Byte* bytes, uint64_t count, uint64_t place, const Move& move) {
    while (count != 0) {
        const ssize_t moved = move(bytes, count, static_cast<off_t>(place));
        if (moved < 0 && errno == EINTR) continue;
        if (moved <= 0) return moved < 0 ? errno : EIO;
        bytes += moved;
        place += moved;
        count -= moved;
    }
    return 0;
}

}  // namespace

TraceStore::~TraceStore() {
    if (descriptor_ >= 0) close(descriptor_);
}

uint64_t TraceStore::write(std::span<const Record> records) {
    std::call_once(opened_, [this] {
        descriptor_ = open_unnamed_file();
        if (descriptor_ < 0) failure_ = errno;
    });
    if (failure_ != 0) return 0;
    const uint64_t place = file_bytes_.fetch_add(records.size_bytes());
    const auto put = [this](const std::byte* bytes, size_t count, off_t at) {
        return pwrite(descriptor_, bytes, count, at);
    };
    if (const int error = move_all(std::as_bytes(records).data(), records.size_bytes(), place, put)) failure_ = error;
    return place;
}

void TraceStore::read(uint64_t place, std::span<Record> records) {
    const auto get = [this](std::byte* bytes, size_t count, off_t at) { return pread(descriptor_, bytes, count, at); };
    if (const int error = move_all(std::as_writable_bytes(records).data(), records.size_bytes(), place, get)) {
        failure_ = error;
    }
}

void Trace::close_chunk() {
    const auto count = static_cast<uint32_t>(open_.size());
    if (store_->take_room(open_.capacity() * sizeof(Record))) {
        chunks_.push_back({std::move(open_), 0, count});
        open_ = {};
        if (count == kChunkRecords) open_.reserve(kChunkRecords);
    } else {
        chunks_.push_back({{}, store_->write(open_), count});
        open_.clear();
    }
}

std::span<const Record> Trace::chunk(size_t index, std::vector<Record>& buffer) const {
    const Chunk& wanted = chunks_[index];
    if (!wanted.records.empty()) return wanted.records;
    buffer.resize(wanted.count);
    store_->read(wanted.place, buffer);
    return store_->failure() == 0 ? buffer : std::span<const Record>();
}

}  // namespace ascrig::timing
