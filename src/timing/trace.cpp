#include "timing/trace.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <new>
#include <string>

namespace ascrig::timing {
namespace {

constexpr size_t kSlabBytes = 2 << 20;

// Huge pages that go from launch to launch: faulting small ones in would cost more than the recording.
class SlabPool {
public:
    Slab take() {
        {
            const std::lock_guard lock(mutex_);
            if (!spare_.empty()) {
                Slab slab = std::move(spare_.back());
                spare_.pop_back();
                return slab;
            }
        }
        Slab slab(static_cast<Record*>(std::aligned_alloc(kSlabBytes, kSlabBytes)), &std::free);
        if (!slab) throw std::bad_alloc();
        madvise(slab.get(), kSlabBytes, MADV_HUGEPAGE);
        return slab;
    }

    void give(Slab slab) {
        constexpr size_t kMostSpare = 32;
        const std::lock_guard lock(mutex_);
        if (spare_.size() < kMostSpare) spare_.push_back(std::move(slab));
    }

private:
    std::mutex mutex_;
    std::vector<Slab> spare_;
};

// Never destroyed: a launch may end while the process exits.
SlabPool& slab_pool() {
    static auto* const kPool = new SlabPool;
    return *kPool;
}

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
    for (Slab& slab : slabs_) slab_pool().give(std::move(slab));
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

Record* TraceStore::lend_chunk() {
    const std::lock_guard lock(mutex_);
    if (spare_chunks_.empty()) {
        Record* slab = slabs_.emplace_back(slab_pool().take()).get();
        for (size_t chunk = kSlabBytes / kChunkBytes; chunk-- > 0;)
            spare_chunks_.push_back(slab + chunk * kChunkRecords);
    }
    Record* chunk = spare_chunks_.back();
    spare_chunks_.pop_back();
    return chunk;
}

void TraceStore::take_back(Record* chunk) {
    const std::lock_guard lock(mutex_);
    spare_chunks_.push_back(chunk);
}

void Trace::start_chunk() {
    if (end_ != nullptr) {
        next_ = end_ - kChunkRecords;
        if (!store_->take_room(kChunkBytes))
            return chunks_.push_back({nullptr, store_->write({next_, end_}), kChunkRecords});
        chunks_.push_back({next_, 0, kChunkRecords});
    }
    next_ = store_->lend_chunk();
    end_ = next_ + kChunkRecords;
}

void Trace::close() {
    if (end_ == nullptr) return;
    const std::span<Record> records(end_ - kChunkRecords, next_);
    const auto count = static_cast<uint32_t>(records.size());
    const bool fits = store_->take_room(records.size_bytes());
    next_ = end_ = nullptr;
    if (fits && count > kChunkRecords / 4) return chunks_.push_back({records.data(), 0, count});
    if (fits) last_.assign(records.begin(), records.end());
    chunks_.push_back({fits ? last_.data() : nullptr, fits ? 0 : store_->write(records), count});
    store_->take_back(records.data());
}

std::span<const Record> Trace::chunk(size_t index, std::vector<Record>& buffer) const {
    const Chunk& wanted = chunks_[index];
    if (wanted.records != nullptr) return {wanted.records, wanted.count};
    buffer.resize(wanted.count);
    store_->read(wanted.place, buffer);
    return store_->failure() == 0 ? buffer : std::span<const Record>();
}

}  // namespace ascrig::timing
