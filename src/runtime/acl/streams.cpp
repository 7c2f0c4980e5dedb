// Streams, and what orders them: events and host callbacks.
#include <pthread.h>

#include <condition_variable>

#include "runtime/acl/handles.h"
#include "runtime/session.h"

namespace ascrig::runtime::acl {
namespace {

using machine::StreamStatus;

class Event {
public:
    std::shared_ptr<machine::Event> marker() const {
        const std::lock_guard lock(mutex_);
        return marker_;
    }
    // Waits that are already queued keep the old marker.
    void reset() {
        const std::lock_guard lock(mutex_);
        marker_ = session_machine().create_event();
    }

private:
    mutable std::mutex mutex_;
    std::shared_ptr<machine::Event> marker_ = session_machine().create_event();
};

HandleTable<Event>& events() {
    static auto* const kTable = new HandleTable<Event>("event", ACL_ERROR_RT_INVALID_HANDLE);
    return *kTable;
}

// Callbacks run in their stream. A subscribed thread only hears that they have.
class CallbackReports {
public:
    void post(uint64_t thread) {
        const std::lock_guard lock(mutex_);
        ++pending_[thread];
        posted_.notify_all();
    }

    bool take(uint64_t thread, machine::Machine::Limit limit) {
        std::unique_lock lock(mutex_);
        const auto has_report = [&] { return pending_[thread] != 0; };
        if (!limit) posted_.wait(lock, has_report);
        if (limit && !posted_.wait_for(lock, *limit, has_report)) return false;
        --pending_[thread];
        return true;
    }

private:
    std::mutex mutex_;
    std::condition_variable posted_;
    std::map<uint64_t, uint64_t> pending_;
};

CallbackReports& callback_reports() {
    static auto* const kReports = new CallbackReports;
    return *kReports;
}

void queue_callback(const Stream& stream, aclrtCallback function, void* argument, uint64_t subscriber) {
    non_null(function, "fn");
    session_machine().call(*stream.queue, [=, context = stream.context] {
        make_current(context);
        function(argument);
        if (subscriber != 0) callback_reports().post(subscriber);
    });
}

void synchronize_stream(aclrtStream handle, int32_t timeout) {
    const std::shared_ptr<Stream> stream = stream_of(handle);
    const StreamStatus status = session_machine().synchronize(*stream->queue, limit_of(timeout));
    require_done(stream->has_unreported_fault.exchange(false) ? StreamStatus::faulted : status,
                 ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
}

void synchronize_device(int32_t timeout) {
    require_done(session_machine().synchronize_device(current_context()->device, limit_of(timeout)),
                 ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
}

void synchronize_event(aclrtEvent event, int32_t timeout) {
    require_done(session_machine().synchronize(*events().at(event)->marker(), limit_of(timeout)),
                 ACL_ERROR_RT_EVENT_SYNC_TIMEOUT);
}

void create_configured_stream(aclrtStream* stream, uint32_t flag) {
    constexpr uint32_t kHints = ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC | ACL_STREAM_HUGE;
    non_null(stream, "stream");
    if ((flag & ~kHints) != 0) not_modelled("a stream that is persistent, CPU-scheduled or for the device's use only");
    *stream = create_stream(*current_context(), false);
}

void destroy_stream(aclrtStream handle, bool wait) {
    const std::shared_ptr<Stream> stream = streams().at(handle);
    require(!stream->is_default, ACL_ERROR_RT_PARAM_INVALID, "a default stream is destroyed with its context");
    if (wait) session_machine().synchronize(*stream->queue);
    streams().remove(handle);
}

void create_event(aclrtEvent* event, uint32_t flag) {
    non_null(event, "event");
    current_context();
    if ((flag & (ACL_EVENT_EXTERNAL | ACL_EVENT_IPC)) != 0) not_modelled("an external or inter-process event");
    *event = events().add(std::make_shared<Event>());
}

auto reached_at(aclrtEvent event) { return session_machine().reached_at(*events().at(event)->marker()); }

}  // namespace

HandleTable<Stream>& streams() {
    static auto* const kTable = new HandleTable<Stream>("stream", ACL_ERROR_RT_STREAM_CONTEXT);
    return *kTable;
}

aclrtStream create_stream(const Context& context, bool is_default) {
    static std::atomic<int32_t> next_id{0};
    const auto stream = std::make_shared<Stream>();
    stream->queue = session_machine().create_stream(context.device);
    stream->id = next_id++;
    stream->context = context.handle;
    stream->is_default = is_default;
    return streams().add(stream);
}

std::shared_ptr<Stream> stream_of(aclrtStream handle) {
    return streams().at(handle != nullptr ? handle : current_context()->default_stream);
}

extern "C" {

aclError aclrtCreateStream(aclrtStream* stream) {
    return call(__func__, [&] { create_configured_stream(stream, 0); });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t flag) {
    return call(__func__, [&] { create_configured_stream(stream, flag); });
}

aclError aclrtDestroyStream(aclrtStream stream) {
    return call(__func__, [&] { destroy_stream(stream, true); });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
    return call(__func__, [&] { destroy_stream(stream, false); });
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    return call(__func__, [&] { synchronize_stream(stream, -1); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
    return call(__func__, [&] { synchronize_stream(stream, timeout); });
}

aclError aclrtSynchronizeDevice() {
    return call(__func__, [&] { synchronize_device(-1); });
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t timeout) {
    return call(__func__, [&] { synchronize_device(timeout); });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
    return call(__func__, [&] {
        non_null(status, "status");
        const std::shared_ptr<Stream> asked = stream_of(stream);
        const StreamStatus now = session_machine().synchronize(*asked->queue, std::chrono::milliseconds(0));
        if (now == StreamStatus::faulted) asked->has_unreported_fault = true;
        *status = now == StreamStatus::busy ? ACL_STREAM_STATUS_NOT_READY : ACL_STREAM_STATUS_COMPLETE;
    });
}

aclError aclrtStreamGetId(aclrtStream stream, int32_t* streamId) {
    return call(__func__, [&] { *non_null(streamId, "streamId") = stream_of(stream)->id; });
}

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
    return call(__func__, [&] {
        stream_of(stream);
        require(mode <= ACL_STOP_ON_FAILURE, ACL_ERROR_RT_PARAM_INVALID, "{} is no failure mode", mode);
    });
}

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc fn, void* args) {
    return call(__func__, [&] { queue_callback(*stream_of(stream), fn, args, 0); });
}

aclError aclrtLaunchCallback(aclrtCallback fn, void* userData, aclrtCallbackBlockType /*blockType*/,
                             aclrtStream stream) {
    return call(__func__, [&] {
        const std::shared_ptr<Stream> target = stream_of(stream);
        const uint64_t subscriber = target->subscriber;
        require(subscriber != 0, ACL_ERROR_RT_STREAM_NO_CB_REG, "call aclrtSubscribeReport for the stream first");
        queue_callback(*target, fn, userData, subscriber);
    });
}

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream) {
    return call(__func__, [&] {
        uint64_t nobody = 0;
        require(stream_of(stream)->subscriber.compare_exchange_strong(nobody, threadId), ACL_ERROR_RT_STREAM_SUBSCRIBE,
                "a thread is subscribed to the stream already");
    });
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream) {
    return call(__func__, [&] {
        require(stream_of(stream)->subscriber.compare_exchange_strong(threadId, 0), ACL_ERROR_RT_STREAM_SUBSCRIBE,
                "that thread is not subscribed to the stream");
    });
}

aclError aclrtProcessReport(int32_t timeout) {
    return call(__func__, [&] {
        require(callback_reports().take(pthread_self(), limit_of(timeout)), ACL_ERROR_RT_REPORT_TIMEOUT,
                "no callback came in time");
    });
}

aclError aclrtCreateEvent(aclrtEvent* event) {
    return call(__func__, [&] { create_event(event, 0); });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flag) {
    return call(__func__, [&] { create_event(event, flag); });
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flag) {
    return call(__func__, [&] { create_event(event, flag); });
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    return call(__func__, [&] {
        events().at(event);
        events().remove(event);
    });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    return call(__func__, [&] { session_machine().record(*stream_of(stream)->queue, *events().at(event)->marker()); });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    return call(__func__, [&] {
        stream_of(stream);
        events().at(event)->reset();
    });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    return call(__func__, [&] { session_machine().wait(*stream_of(stream)->queue, *events().at(event)->marker()); });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
    return call(__func__, [&] { synchronize_event(event, -1); });
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t timeout) {
    return call(__func__, [&] { synchronize_event(event, timeout); });
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
    return call(__func__, [&] {
        *non_null(status, "status") = reached_at(event) ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
    });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
    return call(__func__, [&] {
        *non_null(status, "status") =
            reached_at(event) ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
    return call(__func__, [&] {
        const auto start = reached_at(startEvent);
        const auto end = reached_at(endEvent);
        if (!start || !end) {
            throw Failure{ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "record both events, then synchronise their stream"};
        }
        require(*start <= *end, ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL, "endEvent was reached before startEvent");
        *non_null(ms, "ms") = std::chrono::duration<float, std::milli>(*end - *start).count();
    });
}

}  // extern "C"
}  // namespace ascrig::runtime::acl
