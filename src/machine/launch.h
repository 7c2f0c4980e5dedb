// A launch while it runs. The scheduler's lock guards what changes.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "machine/channels.h"
#include "machine/global_memory.h"
#include "machine/machine.h"
#include "machine/observer.h"
#include "machine/rank_core.h"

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
    RegionTable regions;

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

    // One for each domain that its device had joined when it was submitted.
    std::vector<std::shared_ptr<Peers>> peers;
    uint32_t started_servers = 0;
    uint32_t resident_servers = 0;
    std::once_flag attached;
    std::unique_ptr<LaunchAttachment> attachment;
    // While it stands still.
    std::string waits;
    std::chrono::steady_clock::time_point next_review;
    bool shares_standstill = false;
    bool has_hung = false;

    bool can_start_core() const {
        return started_cores < total_cores && resident.size() - resident_servers < most_resident;
    }
};

}  // namespace ascrig::machine
