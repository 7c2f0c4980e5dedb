// One Hccl object of a launch: what each core keeps of it, and what they share.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "api/contracts.h"
#include "ascrig/api/hccl.h"
#include "comm/collectives.h"
#include "comm/tiling_records.h"

namespace ascrig::api::hccl {

using machine::RankCore;

// Shared by the cores of a launch that use one context.
struct Session {
    Session(comm::Member& member, uint32_t id, uint64_t number) : member(member), id(id), number(number) {}

    comm::Member& member;
    uint32_t id;      // within the launch
    uint64_t number;  // within the domain

    // What block 0's two kinds of core have done, if the config names neither.
    std::mutex mutex{};
    SiteId prepared_at[2] = {};
    SiteId finalized_at[2] = {};
};

// How a poster and its server reach each other, and the server all cores.
struct Line {
    uint32_t session;
    uint32_t poster;  // its block, where several post BatchWrites

    machine::Channel orders() const;
    machine::Channel commits(int32_t handle) const;
    machine::Channel finished(int32_t handle, const char* api_name) const;
};

// What a prepare asks of the server.
struct Task {
    Request request;
    comm::Collective collective;  // its rounds are what Commit and Wait count: each step is one
    comm::CollectiveRecord tiling;
    int8_t handle;
    SiteId site;
    // AlltoAllV's, in elements.
    std::vector<uint64_t> send_counts{};
    std::vector<uint64_t> send_offsets{};
    std::vector<uint64_t> receive_counts{};
    std::vector<uint64_t> receive_offsets{};
};

// The server's next job. With neither part it ends.
struct Order : machine::Message {
    struct Dependence {
        machine::Channel finished;
        uint32_t rounds;
        SiteId site;
    };

    std::optional<Task> task;
    std::optional<Dependence> dependence;
};

struct Handle {
    Op op;
    uint32_t rounds;
    uint32_t step;  // ranks in each round, or 0 for all
    SiteId site;
    uint32_t commits = 0;
    uint32_t waits = 0;
    uint32_t seen = 0;  // finished rounds that this core has been told of
    uint32_t iterations = 0;
    SiteId waited_at = 0;
};

// One core's object.
struct Client {
    Session& session;
    Setup setup;
    comm::InitRecord init;
    SiteId site;
    Line line;
    bool is_poster;  // if it prepares anything

    std::map<uint32_t, comm::CollectiveRecord> tilings{};  // by HcclCMDType
    std::vector<Handle> handles{};
    uint32_t messages = 0;
    bool has_server = false;
    bool has_empty_prepare = false;
    int32_t latest_waited = 0;
    SiteId finalized_at = 0;

    comm::Member& member() const { return session.member; }
};

// Stops the core unless the object has been initialised, and for `live_client` not finalised.
Client& client_of(RankCore& core, ClientId id, const char* api_name);
Client& live_client(RankCore& core, ClientId id, const char* api_name);
Client* find_client(RankCore& core, const void* context);

// The poster's first order starts its server.
void post_order(RankCore& core, Client& client, std::unique_ptr<Order> order);
void count_message(RankCore& core, Client& client, const char* api_name);
// Stops the core if block 0's cube and vector cores would both talk to the server.
void claim_posting(RankCore& core, Client& client, bool finalizes);
void flag_missing_waits(Core& core, const Client& client);

void serve(Session& session, Line line, comm::InitRecord init);
void write_batch(RankCore& core, comm::Member& member, const Task& task);

}  // namespace ascrig::api::hccl
