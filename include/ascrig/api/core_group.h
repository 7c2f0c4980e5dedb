// The body of GroupBarrier.
#pragma once

#include <cstdint>

namespace ascrig::api {

struct CoreGroup {
    static constexpr uint64_t kMessageBytes = 512;

    uint8_t* workspace;
    uint32_t arrivers;
    uint32_t waiters;

    uint64_t workspace_bytes() const { return (arrivers > waiters ? arrivers : waiters) * kMessageBytes; }
};

void arrive_at_group(const CoreGroup& group, uint32_t index);
void wait_for_group(const CoreGroup& group, uint32_t index);

}  // namespace ascrig::api
