// A launch while it runs. The scheduler's lock guards what changes.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "machine/channels.h"
#include "machine/global_memory.h"
#include "machine/machine.h"
#include "machine/observer.h"

namespace ascrig::machine {

class RunningCore;

struct Launch {
    Launch(const LaunchRequest& its_request, SiteId site)
        : request(its_request), info{{}, request.fallback, static_cast<uint32_t>(request.blocks), site} {}
    ~Launch() { request.kernel.destroy(request.kernel.closure); }
    Launch(const Launch&) = delete;
    Launch& operator=(const Launch&) = delete;

    const LaunchRequest request;
    LaunchInfo info;
    Stream* stream = nullptr;
    std::shared_ptr<const RegionTable> regions;

    // The first core runs alone until the kernel has said what kind it is. Till then these two allow no second.
    uint32_t total_cores = 1;
    uint32_t most_resident = 1;
    uint32_t started_cores = 0;
    std::vector<RunningCore*> resident;

    Channels channels;
    std::map<CoreName, std::vector<Parcel>> parcels;  // by receiver
    std::atomic<bool> has_parcels = false;            // read without the lock
    std::vector<Occurrence> found;
    std::map<CoreName, std::string> output;

    bool can_start_core() const { return started_cores < total_cores && resident.size() < most_resident; }
};

}  // namespace ascrig::machine
