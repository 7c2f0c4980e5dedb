// The process's initialisation, its devices' default contexts, and each thread's current context.
#include <unistd.h>

#include <utility>

#include "runtime/acl/handles.h"
#include "runtime/session.h"

namespace ascrig::runtime::acl {
namespace {

struct Device {
    aclrtContext default_context = nullptr;
    uint64_t users = 0;  // aclrtSetDevice calls not yet matched by aclrtResetDevice
};

std::mutex devices_mutex;
std::array<Device, machine::Machine::kDeviceCount> devices;
std::atomic<uint64_t> initialisations{0};
SystemOptions process_options{};

thread_local aclrtContext thread_context = nullptr;
thread_local aclrtContext thread_default_context = nullptr;  // takes over when the other is destroyed

aclrtContext create_context(unsigned device, bool is_default) {
    const auto context = std::make_shared<Context>();
    context->device = device;
    context->is_default = is_default;
    context->handle = contexts().add(context);
    context->default_stream = create_stream(*context, true);
    return context->handle;
}

void destroy_context(aclrtContext context) {
    for (const auto& [handle, stream] : streams().all()) {
        if (stream->context != context) continue;
        session_machine().synchronize(*stream->queue);
        streams().remove(handle);
    }
    contexts().remove(context);
}

void reset_device(int32_t device_id, bool force) {
    Device& device = devices[device_of(device_id)];
    std::unique_lock lock(devices_mutex);
    device.users = force || device.users == 0 ? 0 : device.users - 1;
    if (device.users != 0 || device.default_context == nullptr) return;
    aclrtContext context = std::exchange(device.default_context, nullptr);
    lock.unlock();
    destroy_context(context);
}

std::atomic<int64_t>& option_of(SystemOptions& options, aclSysParamOpt option) {
    const auto index = static_cast<size_t>(option);
    require(index < options.size(), ACL_ERROR_INVALID_PARAM, "{} is no aclSysParamOpt", index);
    return options[index];
}

}  // namespace

void* new_handle() {
    // Far from any small number, and like a pointer to a program that prints it.
    static std::atomic<uintptr_t> next{0xA5C0'0000'0000};
    return reinterpret_cast<void*>(next += alignof(std::max_align_t));
}

HandleTable<Context>& contexts() {
    static auto* const kTable = new HandleTable<Context>("context", ACL_ERROR_RT_CONTEXT_NULL);
    return *kTable;
}

std::shared_ptr<Context> find_current_context() {
    std::shared_ptr<Context> context = contexts().find(thread_context);
    return context != nullptr ? context : contexts().find(thread_default_context);
}

std::shared_ptr<Context> current_context() {
    std::shared_ptr<Context> context = find_current_context();
    require(context != nullptr, ACL_ERROR_RT_CONTEXT_NULL,
            "this thread has no context; call aclrtSetDevice or aclrtSetCurrentContext in it first");
    return context;
}

void make_current(aclrtContext context) { thread_context = context; }

unsigned device_of(int64_t device_id) {
    require(device_id >= 0 && device_id < std::ssize(devices), ACL_ERROR_RT_INVALID_DEVICEID,
            "there is no device {}; they are 0 to {}", device_id, devices.size() - 1);
    return static_cast<unsigned>(device_id);
}

extern "C" {

aclError aclInit(const char* configPath) {
    return call(__func__, [&] {
        session_chip();
        const bool has_file = configPath != nullptr && *configPath != '\0';
        require(!has_file || access(configPath, R_OK) == 0, ACL_ERROR_INVALID_FILE, "cannot read {}",
                has_file ? configPath : "");
        require(initialisations++ == 0, ACL_ERROR_REPEAT_INITIALIZE, "ACL is initialised already");
    });
}

aclError aclFinalize() {
    initialisations = 0;
    return ACL_SUCCESS;
}

aclError aclFinalizeReference(uint64_t* refCount) {
    return call(__func__, [&] {
        uint64_t count = initialisations;
        do {
            require(count != 0, ACL_ERROR_REPEAT_FINALIZE, "ACL is not initialised");
        } while (!initialisations.compare_exchange_weak(count, count - 1));
        if (refCount != nullptr) *refCount = count - 1;
    });
}

aclError aclrtSetDevice(int32_t deviceId) {
    return call(__func__, [&] {
        const unsigned index = device_of(deviceId);
        const std::lock_guard lock(devices_mutex);
        Device& device = devices[index];
        if (device.users++ == 0) device.default_context = create_context(index, true);
        thread_context = thread_default_context = device.default_context;
    });
}

aclError aclrtGetDevice(int32_t* deviceId) {
    return call(__func__, [&] { *non_null(deviceId, "deviceId") = static_cast<int32_t>(current_context()->device); });
}

aclError aclrtResetDevice(int32_t deviceId) {
    return call(__func__, [&] { reset_device(deviceId, false); });
}

aclError aclrtResetDeviceForce(int32_t deviceId) {
    return call(__func__, [&] { reset_device(deviceId, true); });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t deviceId) {
    return call(__func__, [&] {
        non_null(context, "context");
        *context = thread_context = create_context(device_of(deviceId), false);
    });
}

aclError aclrtDestroyContext(aclrtContext context) {
    return call(__func__, [&] {
        require(!contexts().at(context)->is_default, ACL_ERROR_RT_PARAM_INVALID,
                "a device's default context is destroyed by aclrtResetDevice");
        destroy_context(context);
    });
}

aclError aclrtSetCurrentContext(aclrtContext context) {
    return call(__func__, [&] { thread_context = contexts().at(context)->handle; });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
    return call(__func__, [&] { *non_null(context, "context") = current_context()->handle; });
}

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream) {
    return call(__func__, [&] { *non_null(stream, "stream") = current_context()->default_stream; });
}

aclError aclrtSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
    return call(__func__, [&] { option_of(process_options, opt) = value; });
}

aclError aclrtGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
    return call(__func__, [&] { *non_null(value, "value") = option_of(process_options, opt); });
}

aclError aclrtCtxSetSysParamOpt(aclSysParamOpt opt, int64_t value) {
    return call(__func__, [&] { option_of(current_context()->options, opt) = value; });
}

aclError aclrtCtxGetSysParamOpt(aclSysParamOpt opt, int64_t* value) {
    return call(__func__, [&] { *non_null(value, "value") = option_of(current_context()->options, opt); });
}

}  // extern "C"
}  // namespace ascrig::runtime::acl
