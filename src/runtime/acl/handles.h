// What ACL's handles stand for. A handle is a number that is never used twice, so a stale one is always recognised.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "machine/machine.h"
#include "runtime/acl/calls.h"

namespace ascrig::runtime::acl {

void* new_handle();

template <class Object>
class HandleTable {
public:
    HandleTable(const char* noun, aclError unknown_code) : noun_(noun), unknown_code_(unknown_code) {}

    void* add(std::shared_ptr<Object> object) {
        const std::lock_guard lock(mutex_);
        return objects_.emplace(new_handle(), std::move(object)).first->first;
    }

    std::shared_ptr<Object> find(void* handle) const {
        const std::lock_guard lock(mutex_);
        const auto entry = objects_.find(handle);
        return entry == objects_.end() ? nullptr : entry->second;
    }

    std::shared_ptr<Object> at(void* handle) const {
        std::shared_ptr<Object> object = find(non_null(handle, noun_));
        require(object != nullptr, unknown_code_, "the {} was never created, or has been destroyed", noun_);
        return object;
    }

    void remove(void* handle) {
        const std::lock_guard lock(mutex_);
        objects_.erase(handle);
    }

    std::map<void*, std::shared_ptr<Object>> all() const {
        const std::lock_guard lock(mutex_);
        return objects_;
    }

private:
    const char* noun_;
    aclError unknown_code_;
    mutable std::mutex mutex_;
    std::map<void*, std::shared_ptr<Object>> objects_;
};

// The values of aclSysParamOpt. The machine is deterministic and consistent whatever they say.
using SystemOptions = std::array<std::atomic<int64_t>, ACL_OPT_STRONG_CONSISTENCY + 1>;

struct Context {
    aclrtContext handle = nullptr;
    unsigned device = 0;
    bool is_default = false;  // made by aclrtSetDevice
    aclrtStream default_stream = nullptr;
    SystemOptions options{};
};

struct Stream {
    std::shared_ptr<machine::Stream> queue;
    int32_t id = 0;
    aclrtContext context = nullptr;
    bool is_default = false;
    std::atomic<bool> has_unreported_fault{false};  // seen by a query, and owed to the next synchronisation
    std::atomic<uint64_t> subscriber{0};            // the thread given to aclrtSubscribeReport
};

HandleTable<Context>& contexts();
HandleTable<Stream>& streams();

// The calling thread's context. The first gives null if it has none; the second fails.
std::shared_ptr<Context> find_current_context();
std::shared_ptr<Context> current_context();
void make_current(aclrtContext context);

// Fails unless there is such a device.
unsigned device_of(int64_t device_id);

aclrtStream create_stream(const Context& context, bool is_default);

// A null handle gives the current context's default stream.
std::shared_ptr<Stream> stream_of(aclrtStream handle);

}  // namespace ascrig::runtime::acl
