// Contexts, Init, the tilings, and what an object knows of its domain.
#include "api/hccl/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "api/core_state.h"

namespace ascrig::api::hccl {
namespace {

using machine::Channel;
using machine::current_rank_core;

struct Sessions final : machine::LaunchAttachment {
    std::mutex mutex;
    std::map<std::pair<const void*, size_t>, Session> by_context_and_turn;
};

struct Clients final : machine::CoreAttachment {
    explicit Clients(Core& its_core) : core(its_core) {}

    void reset() override { all.clear(); }
    void kernel_returned() override {
        for (const Client& client : all) {
            if (client.finalized_at != 0) continue;
            flag_missing_waits(core, client);
            if (!client.has_server) continue;
            core.stop({Rule::hccl_misuse,
                       "the kernel ends, and its poster has not called Finalize: the server would wait for ever",
                       "call Finalize on every path of the core that makes the prepares",
                       {{client.site, "initialised"}}});
        }
    }

    Core& core;
    std::deque<Client> all;
};

std::deque<Client>& clients_of(Core& core) {
    std::unique_ptr<machine::CoreAttachment>& clients = state_of(core).hccl;
    if (!clients) clients = std::make_unique<Clients>(core);
    return static_cast<Clients&>(*clients).all;
}

// Every core's n-th object on a context is the same session.
Session& join_session(RankCore& core, comm::Member& member) {
    auto& sessions = static_cast<Sessions&>(core.launch_attachment(
        []() -> std::unique_ptr<machine::LaunchAttachment> { return std::make_unique<Sessions>(); }));
    const size_t turn = std::ranges::count(clients_of(core), member.context(),
                                           [](const Client& client) { return client.setup.context; });
    const std::lock_guard lock(sessions.mutex);
    auto& all = sessions.by_context_and_turn;
    const auto found = all.find({member.context(), turn});
    if (found != all.end()) return found->second;
    return all.try_emplace({member.context(), turn}, member, static_cast<uint32_t>(all.size()), member.begin_session())
        .first->second;
}

Channel channel_of(Line line, unsigned purpose, int32_t handle, const char* api_name, Channel::Kind kind,
                   uint32_t receivers) {
    const uint64_t key =
        uint64_t{0x80 + purpose} << 56 | uint64_t{line.session} << 24 | uint64_t{line.poster} << 8 | handle;
    return {key, api_name, kind, handle, 1, receivers};
}

void*& context_slot(RankCore& core, const char* api_name, uint32_t index) {
    if (index >= machine::kDomainsPerKernel) {
        core.stop(Rule::hccl_misuse, fmt::format("{}<{}>: a kernel has only the domains 0 and 1", api_name, index));
    }
    return core.hccl_context(index);
}

bool is_in_gm(RankCore& core, const void* address) { return core.allocation_bytes(comm::tensor_in_gm(address)) != 0; }

template <class Record>
Record read_record(RankCore& core, const char* api_name, const void* address, bool in_gm, const char* struct_name,
                   const char* hint) {
    Record record{};
    if (address != nullptr) {
        std::memcpy(&record, in_gm ? core.peek(comm::tensor_in_gm(address), sizeof record, api_name) : address,
                    sizeof record);
    }
    if (record.mark != Record::kMark) {
        core.stop(Rule::hccl_misuse,
                  fmt::format("{} is given no {} that Mc2CcTilingConfig::GetTiling has filled", api_name, struct_name),
                  hint);
    }
    return record;
}

comm::InitRecord read_init_record(RankCore& core, const char* api_name, const Setup& setup) {
    if (!setup.is_v2 && setup.tiling == nullptr) return {};
    if (setup.tiling != nullptr && is_in_gm(core, setup.tiling) == setup.is_v2) {
        core.stop(Rule::hccl_misuse,
                  setup.is_v2 ? "InitV2 is given tiling data in GM" : "Init is given tiling data that is not in GM",
                  "InitV2 takes the copy that GET_TILING_DATA makes, and Init a pointer into GM");
    }
    return read_record<comm::InitRecord>(core, api_name, setup.tiling, !setup.is_v2, "Mc2InitTiling",
                                         "it must be the first member of the tiling struct");
}

int32_t bind_tiling(RankCore& core, Client& client, const char* api_name, const void* address) {
    const auto record =
        read_record<comm::CollectiveRecord>(core, api_name, address, !client.setup.is_v2, "Mc2CcTiling", "");
    client.tilings[record.command] = record;
    return 0;
}

void require_style(RankCore& core, const Client& client, bool is_v2) {
    if (client.setup.is_v2 == is_v2 && client.setup.tiling != nullptr) return;
    core.stop(
        {Rule::hccl_misuse,
         is_v2 ? "SetCcTilingV2 follows Init, and needs InitV2" : "SetCcTiling needs an Init that was given its tiling",
         "use InitV2 with SetCcTilingV2",
         {{core.site(), "here"}, {client.site, "initialised"}}});
}

}  // namespace

Channel Line::orders() const { return channel_of(*this, 0, 0, "the HCCL server", Channel::Kind::mailbox, 1); }

Channel Line::commits(int32_t handle) const {
    return channel_of(*this, 1, handle, "the HCCL server", Channel::Kind::collective, 1);
}

Channel Line::finished(int32_t handle, const char* api_name) const {
    return channel_of(*this, 2, handle, api_name, Channel::Kind::collective, UINT32_MAX);
}

Client& client_of(RankCore& core, ClientId id, const char* api_name) {
    if (id == 0 || id > clients_of(core).size()) {
        core.stop(Rule::hccl_misuse, fmt::format("{} is called on an Hccl object that was never initialised", api_name),
                  "call InitV2 and SetCcTilingV2 first, on each core that uses the object");
    }
    return clients_of(core)[id - 1];
}

Client& live_client(RankCore& core, ClientId id, const char* api_name) {
    Client& client = client_of(core, id, api_name);
    if (client.finalized_at == 0) return client;
    core.stop({Rule::hccl_misuse,
               fmt::format("{} is called after Finalize", api_name),
               "for more collectives, initialise a new object",
               {{core.site(), "here"}, {client.finalized_at, "finalised"}}});
}

Client* find_client(RankCore& core, const void* context) {
    std::deque<Client>& all = clients_of(core);
    const auto found =
        std::find_if(all.rbegin(), all.rend(), [&](const Client& client) { return client.setup.context == context; });
    return found != all.rend() ? &*found : nullptr;
}

uint8_t* context(uint32_t index) {
    RankCore& core = current_rank_core();
    void* context = context_slot(core, "GetHcclContext", index);
    if (context == nullptr) {
        core.stop(Rule::hccl_misuse,
                  fmt::format("GetHcclContext<{}>: this launch has no such communication domain", index),
                  "name a group attribute in the OpDef's MC2().HcclGroup; a kernel that is launched with <<<>>> takes "
                  "its context from "
                  "HcclAllocComResourceByTiling, as an argument");
    }
    return static_cast<uint8_t*>(context);
}

void set_context(uint32_t index, void* context) {
    context_slot(current_rank_core(), "SetHcclContext", index) = context;
}

ClientId init(ClientId previous, const Setup& setup) {
    RankCore& core = current_rank_core();
    const char* api_name = setup.is_v2 ? "InitV2" : "Init";
    if (setup.is_ccu != core.chip().fabric.is_served_by_ccu) {
        detail::stop_for_chip(core, setup.is_ccu ? "HCCL_SERVER_TYPE_CCU" : "HCCL_SERVER_TYPE_AICPU");
    }
    auto* member = static_cast<comm::Member*>(core.peers_of(setup.context));
    if (member == nullptr) {
        core.stop(Rule::hccl_misuse,
                  fmt::format("{} is given no context of a domain that this device has joined", api_name),
                  "pass what GetHcclContext gives, and launch on the rank's own device");
    }
    const comm::InitRecord record = read_init_record(core, api_name, setup);
    const machine::CoreName name = core.name();
    const bool has_many_posters = record.posters != 0 && core.chip().fabric.has_queues_and_steps;
    const bool is_of_kind =
        setup.poster == Poster::either || (setup.poster == Poster::cube) == (name.kind == CoreKind::cube);
    const bool is_poster =
        is_of_kind && (has_many_posters ? name.index < record.posters : name.index == setup.poster_block);
    // Only the poster needs to finalise.
    if (const Client* earlier = find_client(core, setup.context);
        earlier != nullptr && earlier->finalized_at == 0 && is_poster) {
        core.stop({Rule::hccl_misuse,
                   previous != 0 ? "an Hccl object is initialised twice" : "two Hccl objects use one context",
                   "give each domain one object, and initialise that once",
                   {{core.site(), "here"}, {earlier->site, "initialised"}}});
    }
    Session& session = join_session(core, *member);
    clients_of(core).push_back(
        {session, setup, record, core.site(), {session.id, has_many_posters ? name.index : 0}, is_poster});
    return clients_of(core).size();
}

int32_t set_tiling(ClientId id, const void* tiling) {
    RankCore& core = current_rank_core();
    Client& client = live_client(core, id, "SetCcTiling");
    require_feature(core, !core.chip().fabric.is_served_by_ccu, "SetCcTiling");
    require_style(core, client, false);
    return bind_tiling(core, client, "SetCcTiling", tiling);
}

int32_t set_tiling_at(ClientId id, uint64_t offset) {
    RankCore& core = current_rank_core();
    Client& client = live_client(core, id, "SetCcTilingV2");
    require_style(core, client, true);
    const std::span offsets(client.init.offsets, std::min(client.init.collectives, comm::InitRecord::kMostCollectives));
    if (std::ranges::find(offsets, offset) == offsets.end()) {
        core.stop(Rule::hccl_misuse,
                  fmt::format("SetCcTilingV2: the tiling function filled no Mc2CcTiling at offset {}", offset),
                  "pass offsetof of that member, which Mc2CcTilingConfig::GetTiling must fill in the same struct as "
                  "its Mc2InitTiling");
    }
    return bind_tiling(core, client, "SetCcTilingV2", static_cast<const std::byte*>(client.setup.tiling) + offset);
}

uint32_t rank(ClientId id) { return client_of(current_rank_core(), id, "GetRankId").member().rank(); }

uint32_t rank_count(ClientId id) { return client_of(current_rank_core(), id, "GetRankDim").member().ranks(); }

uint8_t* window(ClientId id, uint32_t rank, bool is_output) {
    RankCore& core = current_rank_core();
    const char* api_name = is_output ? "GetWindowsOutAddr" : "GetWindowsInAddr";
    const comm::Member& member = client_of(core, id, api_name).member();
    require_feature(core, !core.chip().fabric.is_served_by_ccu, api_name);
    if (rank >= member.ranks()) return nullptr;
    std::byte* base = member.domain().window(rank, is_output ? comm::WindowKind::output : comm::WindowKind::input);
    if (base == nullptr) not_modelled("the window of a rank on another host");
    return reinterpret_cast<uint8_t*>(base);
}

uint16_t queue_count(ClientId id) {
    RankCore& core = current_rank_core();
    require_feature(core, core.chip().fabric.has_queues_and_steps, "GetQueueNum");
    return client_of(core, id, "GetQueueNum").init.queues;
}

}  // namespace ascrig::api::hccl
