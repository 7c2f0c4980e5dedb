// Puts a planned call on a stream.
#pragma once

#include <functional>

#include "project/plan.h"

namespace ascrig::project {

// A stream, and memory of its device that lasts until the work queued through this has run.
class Queue {
public:
    Queue(machine::Stream& stream, unsigned device) : stream_(stream), device_(device) {}
    ~Queue();
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;

    machine::Stream& stream() const { return stream_; }

    // Both throw Refusal if there is no room.
    void* allocate(uint64_t bytes, const std::string& label);
    void* upload(const void* data, uint64_t bytes, const std::string& label);

private:
    machine::Stream& stream_;
    unsigned device_;
    std::vector<void*> allocations_;
};

// Told, on the stream, of the shape that the kernel gave the output at an index among those present.
using ShapeReceiver = std::function<void(size_t output, const gert::Shape& shape)>;

// Inputs on the host are uploaded. `workspace` has the plan's bytes, or is null if those are 0. Throws Refusal.
void launch(const Plan& plan, void* workspace, Queue& queue, const ShapeReceiver& receive_shape = {});

}  // namespace ascrig::project
