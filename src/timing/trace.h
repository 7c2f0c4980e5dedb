// The records of one block's core, in the order of execution. Past a limit on memory they go to a file with no name.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "timing/record.h"

namespace ascrig::timing {

inline constexpr uint32_t kChunkRecords = 4 * kWindow;
inline constexpr uint64_t kChunkBytes = kChunkRecords * sizeof(Record);

using Slab = std::unique_ptr<Record, decltype(&std::free)>;

// Shared by the cores of a launch.
class TraceStore {
public:
    explicit TraceStore(uint64_t memory_bytes) : room_(static_cast<int64_t>(memory_bytes)) {}
    ~TraceStore();
    TraceStore(const TraceStore&) = delete;
    TraceStore& operator=(const TraceStore&) = delete;

    // Room for kChunkRecords, which lasts as long as the store.
    Record* lend_chunk();
    void take_back(Record* chunk);
    bool take_room(uint64_t bytes) { return room_.fetch_sub(static_cast<int64_t>(bytes)) > 0; }
    // Gives the place in the file. After a failure nothing more is kept.
    uint64_t write(std::span<const Record> records);
    void read(uint64_t place, std::span<Record> records);
    int failure() const { return failure_; }  // an errno, or 0

private:
    std::mutex mutex_;
    std::vector<Slab> slabs_;
    std::vector<Record*> spare_chunks_;

    std::atomic<int64_t> room_;
    std::atomic<uint64_t> file_bytes_{0};
    std::atomic<int> failure_{0};
    std::once_flag opened_;
    int descriptor_ = -1;
};

class Trace {
public:
    explicit Trace(TraceStore& store) : store_(&store) {}
    Trace(Trace&&) = default;
    Trace(const Trace&) = delete;

    Record& append(const Record& record) {
        if (next_ == end_) start_chunk();
        return *next_++ = record;
    }
    void close();

    size_t chunk_count() const { return chunks_.size(); }
    // `buffer` holds a chunk that comes from the file.
    std::span<const Record> chunk(size_t index, std::vector<Record>& buffer) const;

private:
    struct Chunk {
        const Record* records;  // null if they are in the file
        uint64_t place;
        uint32_t count;
    };

    void start_chunk();

    TraceStore* store_;
    Record* next_ = nullptr;
    Record* end_ = nullptr;
    std::vector<Record> last_;  // most traces are short
    std::vector<Chunk> chunks_;
};

}  // namespace ascrig::timing
