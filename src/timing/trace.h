// The records of one block's core, in the order of execution. Past a limit on memory they go to a file with no name.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "timing/record.h"

namespace ascrig::timing {

inline constexpr uint32_t kChunkRecords = 4 * kWindow;
inline constexpr uint64_t kChunkBytes = kChunkRecords * sizeof(Record);

// Shared by the cores of a launch.
class TraceStore {
public:
    explicit TraceStore(uint64_t memory_bytes) : room_(static_cast<int64_t>(memory_bytes)) {}
    ~TraceStore();
    TraceStore(const TraceStore&) = delete;
    TraceStore& operator=(const TraceStore&) = delete;

    bool take_room(uint64_t bytes) { return room_.fetch_sub(static_cast<int64_t>(bytes)) > 0; }
    // Gives the place in the file. After a failure nothing more is kept.
    uint64_t write(std::span<const Record> records);
    void read(uint64_t place, std::span<Record> records);
    int failure() const { return failure_; }  // an errno, or 0

private:
    std::atomic<int64_t> room_;
    std::atomic<uint64_t> file_bytes_{0};
    std::atomic<int> failure_{0};
    std::once_flag opened_;
    int descriptor_ = -1;
};

class Trace {
public:
    explicit Trace(TraceStore& store) : store_(&store) {}

    Record& append(const Record& record) {
        if (open_.size() == kChunkRecords) close_chunk();
        return open_.emplace_back(record);
    }
    void close() {
        if (!open_.empty()) close_chunk();
        open_ = {};
    }

    size_t chunk_count() const { return chunks_.size(); }
    // `buffer` holds a chunk that comes from the file.
    std::span<const Record> chunk(size_t index, std::vector<Record>& buffer) const;

private:
    struct Chunk {
        std::vector<Record> records;  // empty if they are in the file
        uint64_t place;
        uint32_t count;
    };

    void close_chunk();

    TraceStore* store_;
    std::vector<Record> open_;
    std::vector<Chunk> chunks_;
};

}  // namespace ascrig::timing
