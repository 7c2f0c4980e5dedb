// Commit, Wait and their kin, and Finalize.
#include <fmt/core.h>

#include "api/hccl/session.h"

namespace ascrig::api::hccl {
namespace {

using machine::current_rank_core;
using report::Severity;

constexpr int32_t kFailed = -1;

// Null for a bad one. A prepare with a repeat of 0 gives -1, which is then no fault.
Handle* find_handle(RankCore& core, Client& client, int8_t handle, const char* api_name) {
    if (handle >= 0 && static_cast<size_t>(handle) < client.handles.size()) return &client.handles[handle];
    if (handle != kFailed || !client.has_empty_prepare) {
        core.flag(
            Rule::hccl_misuse,
            fmt::format("{} is given handle {}, which no prepare on this core has returned", api_name, handle),
            "each core counts for itself: make the prepare on every core, and kind of core, that uses its handle");
    }
    return nullptr;
}

// On the device a Wait polls a counter in GM, which the poster's Finalize clears.
void touch_counters(RankCore& core, const Client& client, Op op) {
    constexpr uint64_t kSlotBytes = 8;
    const uint64_t slot = (client.line.session * 128 + client.line.poster) % (comm::Member::kCounterBytes / kSlotBytes);
    Instruction access(op, Pipe::s);
    access.add("the counters", comm::tensor_in_gm(client.member().counters()).advanced(slot * kSlotBytes),
               ElementType::uint64, op == Op::hccl_wait ? Role::read : Role::write, kSlotBytes);
    core.show(access);
}

void await_rounds(RankCore& core, Client& client, int32_t handle, uint32_t rounds, const char* api_name) {
    for (uint32_t& seen = client.handles[handle].seen; seen < rounds; ++seen) {
        core.receive(Pipe::s, {{client.line.finished(handle, api_name)}, 1});
    }
}

int32_t wait_once(RankCore& core, Client& client, int8_t id, Handle& handle, const char* api_name) {
    if (handle.waits >= handle.commits) {
        const bool is_idle = handle.commits == 0 && !client.is_poster;
        core.flag(
            Rule::hccl_misuse, is_idle ? Severity::warning : Severity::error,
            fmt::format("{} number {} on a handle that this core has committed {} time{} returns at once, with -1",
                        api_name, handle.waits + 1, handle.commits, handle.commits == 1 ? "" : "s"),
            "a core counts only its own Commits: call Commit on every core that waits");
        return kFailed;
    }
    if (id < client.latest_waited) {
        core.flag(Rule::hccl_misuse,
                  fmt::format("{} for handle {} follows one for handle {}", api_name, id, client.latest_waited),
                  "wait in the order of the prepares");
    }
    client.latest_waited = static_cast<uint8_t>(id);  // a valid handle is not negative
    handle.waited_at = core.site();
    await_rounds(core, client, id, ++handle.waits, api_name);
    if (client.is_poster || client.init.posters == 0) touch_counters(core, client, Op::hccl_wait);
    return 0;
}

void require_all_commits(RankCore& core, const Client& client) {
    for (const Handle& handle : client.handles) {
        if (handle.commits == handle.rounds) continue;
        core.stop({Rule::hccl_misuse,
                   fmt::format("Finalize would wait for ever: the poster has committed {} of the {} rounds of this {}",
                               handle.commits, handle.rounds, isa::describe(handle.op).api_name),
                   "call Commit once for each repeat, also when the poster's core has no work in a tile",
                   {{core.site(), "finalised"}, {handle.site, "prepared"}}});
    }
}

}  // namespace

void flag_missing_waits(Core& core, const Client& client) {
    for (const Handle& handle : client.handles) {
        if (handle.waits == 0 || handle.waits == handle.rounds) continue;
        machine::Draft draft(Rule::hccl_misuse,
                             fmt::format("a core waits for {} of the {} rounds of this {}", handle.waits, handle.rounds,
                                         isa::describe(handle.op).api_name),
                             "one Wait covers one round: call it once for each repeat",
                             {{handle.waited_at, "waits"}, {handle.site, "prepared"}});
        draft.severity = Severity::warning;
        core.add(std::move(draft));
    }
}

void commit(ClientId id, int8_t handle_id) {
    RankCore& core = current_rank_core();
    Client& client = live_client(core, id, "Commit");
    Handle* handle = find_handle(core, client, handle_id, "Commit");
    if (handle == nullptr || handle->op == Op::batch_write) return;
    if (handle->commits == handle->rounds) {
        return core.add(
            {Rule::hccl_misuse,
             fmt::format("Commit is ignored: all {} rounds of its handle have been committed", handle->rounds),
             "call it once for each repeat, and not after a prepare with <true>",
             {{core.site(), "here"}, {handle->site, "prepared"}}});
    }
    ++handle->commits;
    if (client.is_poster) core.post(Pipe::s, client.line.commits(handle_id));
}

int32_t wait(ClientId id, int8_t handle_id) {
    RankCore& core = current_rank_core();
    Client& client = live_client(core, id, "Wait");
    Handle* handle = find_handle(core, client, handle_id, "Wait");
    return handle != nullptr ? wait_once(core, client, handle_id, *handle, "Wait") : kFailed;
}

int32_t query(ClientId id, int8_t handle_id) {
    RankCore& core = current_rank_core();
    Client& client = live_client(core, id, "Query");
    require_feature(core, !core.chip().fabric.is_served_by_ccu, "Query");
    Handle* handle = find_handle(core, client, handle_id, "Query");
    if (handle == nullptr) return kFailed;
    // One round at a time, so that the kernel is ordered after no more than it has been told of.
    const machine::Channel finished = client.line.finished(handle_id, "Query");
    if (handle->seen < handle->rounds && core.try_receive(finished)) {
        ++handle->seen;
    } else if (handle->seen < handle->rounds) {
        core.pause("polls with Query");
    }
    touch_counters(core, client, Op::hccl_wait);
    return static_cast<int32_t>(handle->seen);
}

int32_t iterate(ClientId id, int8_t handle_id, bool waits, uint16_t* slices, uint16_t length) {
    RankCore& core = current_rank_core();
    Client& client = live_client(core, id, "Iterate");
    require_feature(core, core.chip().fabric.has_queues_and_steps, "Hccl::Iterate");
    Handle* handle = find_handle(core, client, handle_id, "Iterate");
    if (handle == nullptr) return kFailed;
    if (handle->step == 0 || length != handle->step || slices == nullptr) {
        core.stop(Rule::hccl_misuse,
                  fmt::format("Iterate is given room for {} slices, and its handle has steps of {}",
                              slices != nullptr ? length : 0, handle->step),
                  "it serves an AlltoAllV whose tiling has a SetStepSize, which is its seqSliceLen");
    }
    if (handle->iterations == handle->rounds) return 0;
    if (waits && wait_once(core, client, handle_id, *handle, "Iterate") != 0) return kFailed;
    const uint32_t ranks = client.member().ranks();
    const uint32_t first = handle->iterations++ * handle->step % ranks;
    for (uint32_t slice = 0; slice < length; ++slice) {
        slices[slice] = (client.member().rank() + (waits ? ranks - first - slice : first + slice)) % ranks;
    }
    return length;
}

void follow_other_domain(ClientId id, int8_t domain, int8_t handle_id) {
    constexpr const char* kName = "InterHcclGroupSync";
    RankCore& core = current_rank_core();
    Client& client = live_client(core, id, kName);
    require_feature(core, core.chip().fabric.has_queues_and_steps, kName);
    require_range(core, kName, "srcGroupID", domain, 0, machine::kDomainsPerKernel - 1);
    Client* source = find_client(core, core.hccl_context(domain));
    if (source == nullptr || source == &client) {
        core.stop(Rule::hccl_misuse,
                  fmt::format("{}: no other Hccl object of this core uses domain {}", kName, domain));
    }
    count_message(core, client, kName);
    const Handle* handle = find_handle(core, *source, handle_id, kName);
    if (handle == nullptr || !client.is_poster) return;
    auto order = std::make_unique<Order>();
    order->dependence = {source->line.finished(handle_id, kName), handle->rounds, core.site()};
    post_order(core, client, std::move(order));
}

// A poster's server takes its batches in order, whatever their queues: that is all that this asks of one poster.
void queue_barrier(ClientId id, uint8_t scope, uint16_t queue) {
    RankCore& core = current_rank_core();
    const Client& client = live_client(core, id, "QueueBarrier");
    require_feature(core, core.chip().fabric.has_queues_and_steps, "QueueBarrier");
    require_feature(core, scope == 0, "QueueBarrier of another scope than ScopeType::ALL");
    expect_range(core, "QueueBarrier", "queueID", queue, 0, std::max<int64_t>(client.init.queues, 1) - 1);
    if (client.init.posters > 1) not_modelled("QueueBarrier between the queues of several cores");
}

void finalize(ClientId id, bool waits) {
    RankCore& core = current_rank_core();
    Client& client = live_client(core, id, "Finalize");
    const bool only_writes =
        std::ranges::all_of(client.handles, [](const Handle& handle) { return handle.op == Op::batch_write; });
    require_feature(core, waits || (core.chip().fabric.has_queues_and_steps && only_writes),
                    "Finalize<false> for these prepares");
    flag_missing_waits(core, client);
    if (client.is_poster) claim_posting(core, client, true);
    if (client.has_server) {
        require_all_commits(core, client);
        post_order(core, client, std::make_unique<Order>());
        if (waits && !client.handles.empty()) {
            await_rounds(core, client, static_cast<int32_t>(client.handles.size()) - 1, client.handles.back().rounds,
                         "Finalize");
        }
        touch_counters(core, client, Op::hccl_finalize);
    }
    client.finalized_at = core.site();
}

}  // namespace ascrig::api::hccl
