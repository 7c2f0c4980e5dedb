// GM, pinned host memory, and the copies between them.
#include <sys/mman.h>
#include <unistd.h>

#include <span>

#include "runtime/acl/handles.h"
#include "runtime/session.h"
#include "support/shortage.h"

namespace ascrig::runtime::acl {
namespace {

// A mapping from aclrtMallocHost. Queued copies share it, so that an early aclrtFreeHost cannot crash them.
class PinnedBlock {
public:
    explicit PinnedBlock(size_t bytes)
        : base_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)), bytes_(bytes) {
        if (base_ != MAP_FAILED) return;
        throw Failure{ACL_ERROR_RT_MEMORY_ALLOCATION,
                      fmt::format("the host has no room for {} bytes{}", bytes, note_on_caps())};
    }
    ~PinnedBlock() { munmap(base_, bytes_); }
    PinnedBlock(const PinnedBlock&) = delete;
    PinnedBlock& operator=(const PinnedBlock&) = delete;

    void* base() const { return base_; }
    size_t bytes() const { return bytes_; }
    size_t mapped_bytes() const { return (bytes_ + getpagesize() - 1) / getpagesize() * getpagesize(); }
    size_t offset_of(const void* address) const {
        return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base_);
    }

private:
    void* base_;
    size_t bytes_;
};

class PinnedMemory {
public:
    void* allocate(size_t bytes) {
        const auto block = std::make_shared<PinnedBlock>(bytes);
        const std::lock_guard lock(mutex_);
        blocks_[block->base()] = block;
        return block->base();
    }

    bool release(const void* base) {
        const std::lock_guard lock(mutex_);
        return blocks_.erase(base) != 0;
    }

    std::shared_ptr<PinnedBlock> find(const void* address) const {
        const std::lock_guard lock(mutex_);
        const auto after = blocks_.upper_bound(address);
        if (after == blocks_.begin()) return nullptr;
        const std::shared_ptr<PinnedBlock>& block = std::prev(after)->second;
        return block->offset_of(address) < block->mapped_bytes() ? block : nullptr;
    }

private:
    mutable std::mutex mutex_;
    std::map<const void*, std::shared_ptr<PinnedBlock>> blocks_;
};

PinnedMemory& pinned_memory() {
    static auto* const kMemory = new PinnedMemory;
    return *kMemory;
}

// One side of a copy or a fill. The machine bounds those in GM.
struct Side {
    bool is_device = false;
    std::shared_ptr<PinnedBlock> pinned;

    bool is_pageable() const { return !is_device && pinned == nullptr; }
};

Side side_of(const void* address, size_t bytes, const char* parameter) {
    if (session_machine().find_allocation(non_null(address, parameter))) return {true, nullptr};
    const std::shared_ptr<PinnedBlock> block = pinned_memory().find(address);
    if (block == nullptr) return {};
    const size_t offset = block->offset_of(address);
    if (offset > block->bytes() || bytes > block->bytes() - offset) {
        const std::string cause = fmt::format("{} covers {} bytes from offset {} of a {}-byte aclrtMallocHost buffer",
                                              parameter, bytes, offset, block->bytes());
        // Within its last page, the overrun goes unnoticed on a device too.
        if (bytes > block->mapped_bytes() - offset) throw Failure{ACL_ERROR_RT_PARAM_INVALID, cause};
        session_machine().flag(report::Rule::acl_error, cause);
    }
    return {false, block};
}

void require_kind(aclrtMemcpyKind kind, const Side& destination, const Side& source) {
    if (kind == ACL_MEMCPY_DEFAULT) return;
    const bool to_device = kind != ACL_MEMCPY_HOST_TO_HOST && kind != ACL_MEMCPY_DEVICE_TO_HOST;
    const bool from_device = kind != ACL_MEMCPY_HOST_TO_HOST && kind != ACL_MEMCPY_HOST_TO_DEVICE &&
                             kind != ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE;
    const auto place = [](bool is_device) { return is_device ? "device" : "host"; };
    require(to_device == destination.is_device && from_device == source.is_device, ACL_ERROR_RT_PARAM_INVALID,
            "kind says {} to {}, but the pointers say {} to {}", place(from_device), place(to_device),
            place(source.is_device), place(destination.is_device));
}

void require_inside_gm(bool accepted) { require(accepted, ACL_ERROR_RT_SYS_DMA, "the range leaves its allocation"); }

// After work was queued on these sides. Pageable memory is the caller's again on return, so that work must be done.
void protect_until_done(machine::Stream& queue, const Side& first, const Side& second) {
    machine::Machine& machine = session_machine();
    if (first.is_pageable() || second.is_pageable()) {
        const std::shared_ptr<machine::Event> done = machine.create_event();
        machine.record(queue, *done);
        machine.synchronize(*done);
    } else if (first.pinned != nullptr || second.pinned != nullptr) {
        machine.call(queue, [first, second] {});
    }
}

struct Rows {
    size_t width;
    size_t height = 1;
    size_t destination_pitch = 0;
    size_t source_pitch = 0;

    size_t extent(size_t pitch) const {
        size_t bytes = 0;
        require(!__builtin_mul_overflow(height - 1, pitch, &bytes) && !__builtin_add_overflow(bytes, width, &bytes),
                ACL_ERROR_INVALID_PARAM, "{} rows with a pitch of {} overflow the address space", height, pitch);
        return bytes;
    }
};

Rows one_row(size_t count, size_t room, const char* room_parameter) {
    require(count <= room, ACL_ERROR_RT_PARAM_INVALID, "count is {}, but {} is only {}", count, room_parameter, room);
    return {count};
}

Rows pitched_rows(size_t width, size_t height, size_t dpitch, size_t spitch) {
    require(width <= dpitch && width <= spitch, ACL_ERROR_INVALID_PARAM,
            "width is {}, which exceeds dpitch ({}) or spitch ({})", width, dpitch, spitch);
    return {width, height, dpitch, spitch};
}

// At once if `stream` is null.
void copy(void* destination, const void* source, const Rows& rows, aclrtMemcpyKind kind, const Stream* stream) {
    if (rows.width == 0 || rows.height == 0) return;
    const Side to = side_of(destination, rows.extent(rows.destination_pitch), "dst");
    const Side from = side_of(source, rows.extent(rows.source_pitch), "src");
    require_kind(kind, to, from);
    machine::Stream* queue = stream != nullptr ? stream->queue.get() : nullptr;
    bool accepted = true;
    for (size_t row = 0; accepted && row < rows.height; ++row) {
        accepted =
            session_machine().copy(static_cast<std::byte*>(destination) + row * rows.destination_pitch,
                                   static_cast<const std::byte*>(source) + row * rows.source_pitch, rows.width, queue);
    }
    if (queue != nullptr) protect_until_done(*queue, to, from);
    require_inside_gm(accepted);
}

void fill(void* destination, int32_t value, const Rows& rows, const Stream* stream) {
    if (rows.width == 0) return;
    const Side side = side_of(destination, rows.width, "devPtr");
    machine::Stream* queue = stream != nullptr ? stream->queue.get() : nullptr;
    require_inside_gm(session_machine().fill(destination, static_cast<uint8_t>(value), rows.width, queue));
    if (queue != nullptr) protect_until_done(*queue, side, side);
}

void allocate(void** pointer, size_t size, const aclrtMallocConfig* config) {
    *non_null(pointer, "devPtr") = nullptr;
    require(size != 0, ACL_ERROR_INVALID_PARAM, "size is 0");
    unsigned device = current_context()->device;
    if (config != nullptr && config->numAttrs != 0) {
        for (const aclrtMallocAttribute& each : std::span(non_null(config->attrs, "cfg->attrs"), config->numAttrs)) {
            if (each.attr == ACL_RT_MEM_ATTR_DEVICE_ID) device = device_of(each.value.deviceId);
        }
    }
    machine::Machine& machine = session_machine();
    *pointer = machine.allocate(device, size);
    if (*pointer != nullptr) return;
    throw Failure{ACL_ERROR_RT_MEMORY_ALLOCATION,
                  fmt::format("no room for {} bytes on device {}, where {} of {} are in use, or none on the host{}",
                              size, device, machine.allocated_bytes(device), machine.chip().gm_bytes, note_on_caps())};
}

void require_device_range(const void* address, size_t size) {
    require(size != 0, ACL_ERROR_INVALID_PARAM, "size is 0");
    require(side_of(address, size, "devPtr").is_device, ACL_ERROR_RT_PARAM_INVALID, "devPtr is not device memory");
}

}  // namespace

extern "C" {

// The policy chooses a size of page, which no kernel can see.
aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
    return call(__func__, [&] { allocate(devPtr, size, nullptr); });
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
    return call(__func__, [&] { allocate(devPtr, size, nullptr); });
}

aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
    return call(__func__, [&] { allocate(devPtr, size, nullptr); });
}

aclError aclrtMallocWithCfg(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/, aclrtMallocConfig* cfg) {
    return call(__func__, [&] { allocate(devPtr, size, cfg); });
}

aclError aclrtFree(void* devPtr) {
    return call(__func__, [&] {
        require(session_machine().release(non_null(devPtr, "devPtr")), ACL_ERROR_RT_PARAM_INVALID,
                "devPtr did not come from aclrtMalloc, or has been freed");
    });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
    return call(__func__, [&] {
        *non_null(hostPtr, "hostPtr") = nullptr;
        require(size != 0, ACL_ERROR_INVALID_PARAM, "size is 0");
        *hostPtr = pinned_memory().allocate(size);
    });
}

aclError aclrtFreeHost(void* hostPtr) {
    return call(__func__, [&] {
        require(pinned_memory().release(non_null(hostPtr, "hostPtr")), ACL_ERROR_RT_PARAM_INVALID,
                "hostPtr did not come from aclrtMallocHost, or has been freed");
    });
}

aclError aclrtMemFlush(void* devPtr, size_t size) {
    return call(__func__, [&] { require_device_range(devPtr, size); });
}

aclError aclrtMemInvalidate(void* devPtr, size_t size) {
    return call(__func__, [&] { require_device_range(devPtr, size); });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attr*/, size_t* free, size_t* total) {
    return call(__func__, [&] {
        const uint64_t used = session_machine().allocated_bytes(current_context()->device);
        *non_null(total, "total") = session_chip().gm_bytes;
        *non_null(free, "free") = *total - used;
    });
}

aclError aclrtPointerGetAttributes(const void* ptr, aclrtPtrAttributes* attributes) {
    return call(__func__, [&] {
        aclrtMemLocation location{0, ACL_MEM_LOCATION_TYPE_UNREGISTERED};
        if (const auto allocation = session_machine().find_allocation(non_null(ptr, "ptr"))) {
            location = {allocation->device, ACL_MEM_LOCATION_TYPE_DEVICE};
        } else if (pinned_memory().find(ptr) != nullptr) {
            location.type = ACL_MEM_LOCATION_TYPE_HOST;
        }
        *non_null(attributes, "attributes") = {location, static_cast<uint32_t>(getpagesize()), {}};
    });
}

// Kernels only pass this address on to the cross-core hardware, so one block serves every device.
aclError aclrtGetHardwareSyncAddr(void** addr) {
    return call(__func__, [&] {
        static void* const kBlock = session_machine().allocate(0, kBlockBytes, "the hardware sync address");
        *non_null(addr, "addr") = kBlock;
    });
}

// The vendor documents this call's `kind` as reserved: the pointers decide.
aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind /*kind*/) {
    return call(__func__, [&] { copy(dst, src, one_row(count, destMax, "destMax"), ACL_MEMCPY_DEFAULT, nullptr); });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    return call(__func__, [&] {
        require(kind != ACL_MEMCPY_HOST_TO_HOST, ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                "a stream cannot copy from host to host; use aclrtMemcpy");
        copy(dst, src, one_row(count, destMax, "destMax"), kind, stream_of(stream).get());
    });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    return call(__func__, [&] { copy(dst, src, pitched_rows(width, height, dpitch, spitch), kind, nullptr); });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
    return call(__func__,
                [&] { copy(dst, src, pitched_rows(width, height, dpitch, spitch), kind, stream_of(stream).get()); });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    return call(__func__, [&] { fill(devPtr, value, one_row(count, maxCount, "maxCount"), nullptr); });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
    return call(__func__, [&] { fill(devPtr, value, one_row(count, maxCount, "maxCount"), stream_of(stream).get()); });
}

}  // extern "C"
}  // namespace ascrig::runtime::acl
