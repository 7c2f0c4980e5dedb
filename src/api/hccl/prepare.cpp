// The prepares: their arguments' checks, and their way to the server.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "api/hccl/session.h"
#include "hccl/hccl_commands.h"

namespace ascrig::api::hccl {
namespace {

using namespace hccl_commands;

constexpr uint32_t kMostMessages = 63;
constexpr uint64_t kLargestCcuTransfer = uint64_t{256} << 20;
constexpr uint64_t kMostQueuedItems = 2047;

HcclCMDType command_of(Op op) {
    switch (op) {
        case Op::all_gather: return HCCL_CMD_ALLGATHER;
        case Op::reduce_scatter: return HCCL_CMD_REDUCE_SCATTER;
        case Op::all_reduce: return HCCL_CMD_ALLREDUCE;
        case Op::all_to_all: return HCCL_CMD_ALLTOALL;
        case Op::all_to_all_v: return HCCL_CMD_ALLTOALLV;
        case Op::all_to_all_write: return HCCL_CMD_HALF_ALLTOALLV;
        default: return HCCL_CMD_BATCH_WRITE;
    }
}

bool chip_has(const chip::Fabric& fabric, Op op) {
    if (op == Op::all_to_all_v) return fabric.has_all_to_all_v;
    if (op == Op::all_to_all_write) return fabric.is_served_by_ccu;
    return op != Op::batch_write || !fabric.is_served_by_ccu;
}

// Turns a request into a task, or stops the core. Only the poster's arguments matter.
class TaskMaker {
public:
    TaskMaker(RankCore& core, const Client& client, Task& task)
        : core_(core),
          client_(client),
          task_(task),
          request_(task.request),
          api_name_(isa::describe(request_.op).api_name) {}

    void make() {
        const bool has_receive = request_.op != Op::batch_write && request_.op != Op::all_to_all_write;
        if (request_.send == nullptr || (has_receive && request_.receive == nullptr)) refuse("is given a null buffer");
        task_.collective.type = task_.collective.result_type = type_of(request_.data_type);
        switch (request_.op) {
            case Op::batch_write: return check_batch();
            case Op::all_to_all_v: return copy_counts();
            case Op::all_to_all_write:
                if (request_.send_counts == nullptr || request_.send_offsets == nullptr)
                    refuse("is given a null array");
                return;
            default: return check_regular();
        }
    }

private:
    [[noreturn]] void refuse(const std::string& fault, std::string hint = {}) {
        core_.stop(Rule::hccl_misuse, fmt::format("{} {}", api_name_, fault), std::move(hint));
    }

    ElementType type_of(int32_t data_type) {
        const std::optional<ElementType> type = comm::element_type_of(data_type);
        if (!type) refuse(fmt::format("is given {}, which is no HcclDataType that it takes", data_type));
        return *type;
    }

    void check_regular() {
        comm::Collective& collective = task_.collective;
        if (request_.count == 0) refuse("is given a count of 0", "skip it, or give it a repeat of 0");
        collective.count = request_.count;
        collective.reduction = static_cast<comm::HcclReduceOp>(
            std::clamp<int32_t>(request_.reduction, 0, hccl_enums::HCCL_REDUCE_RESERVED));
        if (const auto fault = comm::find_fault(collective, core_.chip())) refuse(*fault);
        take_host_types();
        const uint64_t stride = request_.stride != 0 ? request_.stride : request_.count;
        if (request_.op != Op::all_reduce && client_.member().ranks() > 1 &&
            stride < request_.repeat * request_.count) {
            refuse(fmt::format("has pieces that overlap: {} rounds of {} elements, with the ranks {} apart",
                               request_.repeat, request_.count, stride),
                   "strideCount must be at least repeat times the count");
        }
        const uint64_t bytes = request_.count * bits_of(collective.type) / 8;
        if (core_.chip().fabric.is_served_by_ccu && bytes > kLargestCcuTransfer) {
            core_.flag(Rule::parameter_range,
                       fmt::format("{} moves {} bytes at once, and the CCU takes 256 MB", api_name_, bytes));
        }
        if (task_.tiling.input_is_in_window && core_.chip().fabric.can_skip_own_piece &&
            (request_.op == Op::all_reduce || request_.op == Op::all_to_all)) {
            expect_input_in_window();
        }
    }

    void take_host_types() {
        comm::Collective& collective = task_.collective;
        const comm::CollectiveRecord& tiling = task_.tiling;
        if (core_.chip().fabric.is_served_by_ccu && request_.op == Op::reduce_scatter &&
            bits_of(collective.type) == 8) {
            collective.result_type = type_of(tiling.result_type);
            if (!(isa::kF16 | isa::kBF16 | isa::kF32).contains(collective.result_type)) {
                refuse(fmt::format("of {} needs a dstDataType of half, bfloat16_t or float in its tiling",
                                   name_of(collective.type)));
            }
            return;
        }
        // Zero is both int8 and the default.
        const auto differs = [&](uint8_t type) { return type != 0 && type != request_.data_type; };
        if (differs(tiling.source_type) || differs(tiling.result_type)) {
            core_.flag(Rule::hccl_misuse,
                       fmt::format("{} moves {}, and its tiling has another srcDataType or dstDataType", api_name_,
                                   name_of(collective.type)),
                       "nothing is converted: give both the call's own type");
        }
    }

    void expect_input_in_window() {
        const machine::Allocation* allocation = core_.allocation_of(comm::tensor_in_gm(request_.send));
        if (allocation != nullptr && allocation->window) return;
        core_.flag(Rule::hccl_misuse, report::Severity::warning,
                   fmt::format("{}: the tiling says that the input is in the window, and sendBuf is not", api_name_),
                   "pass GetWindowsInAddr of the own rank, or leave out SetSkipBufferWindowCopy(2)");
    }

    void copy_counts() {
        if (request_.receive_type != request_.data_type) refuse("needs the same sendType and recvType");
        const auto copy = [&](const void* array) {
            if (array == nullptr) refuse("is given a null array");
            std::vector<uint64_t> values(client_.member().ranks());
            std::memcpy(values.data(), array, values.size() * sizeof(uint64_t));
            return values;
        };
        task_.send_counts = copy(request_.send_counts);
        task_.send_offsets = copy(request_.send_offsets);
        task_.receive_counts = copy(request_.receive_counts);
        task_.receive_offsets = copy(request_.receive_offsets);
        for (const auto* values :
             {&task_.send_counts, &task_.send_offsets, &task_.receive_counts, &task_.receive_offsets}) {
            comm::Collective largest = task_.collective;
            largest.count = std::ranges::max(*values);
            if (const auto fault = comm::find_fault(largest, core_.chip())) refuse(*fault);
        }
    }

    void check_batch() {
        if (request_.count == 0) refuse("is given no items");
        const bool has_queues = core_.chip().fabric.has_queues_and_steps;
        if (has_queues && request_.count > kMostQueuedItems)
            refuse(fmt::format("takes at most {} items", kMostQueuedItems));
        const uint32_t queues = has_queues ? std::max<uint32_t>(client_.init.queues, 1) : 1;
        if (request_.stride >= queues)
            refuse(fmt::format("is given queueID {}, and the highest is {}", request_.stride, queues - 1));
    }

    RankCore& core_;
    const Client& client_;
    Task& task_;
    const Request& request_;
    const char* api_name_;
};

comm::CollectiveRecord tiling_of(RankCore& core, const Client& client, Op op) {
    if (client.setup.tiling == nullptr) return {};
    const auto found = client.tilings.find(command_of(op));
    if (found != client.tilings.end()) return found->second;
    core.stop(Rule::hccl_misuse,
              fmt::format("{} has no Mc2CcTiling of its opType, {}", isa::describe(op).api_name,
                          static_cast<int>(command_of(op))),
              "give Mc2CcTilingConfig that opType, and call SetCcTilingV2 before the prepare");
}

}  // namespace

void count_message(RankCore& core, Client& client, const char* api_name) {
    if (++client.messages <= kMostMessages) return;
    core.stop(
        Rule::hccl_misuse,
        fmt::format("{} is prepare number {} in this domain, which takes {}", api_name, client.messages, kMostMessages),
        "let one prepare serve many tiles, with its repeat");
}

void claim_posting(RankCore& core, Client& client, bool finalizes) {
    Session& session = client.session;
    const unsigned own = core.identity().kind == CoreKind::cube ? 0 : 1;
    std::unique_lock lock(session.mutex);
    (finalizes ? session.finalized_at : session.prepared_at)[own] = core.site();
    const SiteId prepared[2] = {session.prepared_at[0], session.prepared_at[1]};
    const SiteId finalized[2] = {session.finalized_at[0], session.finalized_at[1]};
    lock.unlock();
    constexpr const char* kHint = "make all the calls on one kind of core, or name one in the Hccl object's config";
    if (prepared[0] != 0 && prepared[1] != 0) {
        core.stop({Rule::hccl_misuse,
                   "a cube core and a vector core both post prepares",
                   kHint,
                   {{prepared[0], "on the cube core"}, {prepared[1], "on the vector core"}}});
    }
    for (const unsigned kind : {0U, 1U}) {
        if (prepared[kind] == 0 || finalized[1 - kind] == 0) continue;
        core.stop({Rule::hccl_misuse,
                   "Finalize is called on another kind of core than the prepares",
                   kHint,
                   {{finalized[1 - kind], "finalised"}, {prepared[kind], "prepared"}}});
    }
}

void post_order(RankCore& core, Client& client, std::unique_ptr<Order> order) {
    if (!std::exchange(client.has_server, true)) {
        claim_posting(core, client, false);
        core.start_server(
            [&session = client.session, line = client.line, init = client.init] { serve(session, line, init); });
    }
    core.post_message(client.line.orders(), std::move(order));
}

int8_t prepare(ClientId id, const Request& request) {
    RankCore& core = machine::current_rank_core();
    const char* api_name = isa::describe(request.op).api_name;
    Client& client = live_client(core, id, api_name);
    const chip::Fabric& fabric = core.chip().fabric;
    require_feature(core, chip_has(fabric, request.op), api_name);
    if (request.repeat == 0) {
        client.has_empty_prepare = true;
        return -1;
    }
    if (client.line.poster != 0 && request.op != Op::batch_write)
        not_modelled("a collective in a kernel with SetCommBlockNum");
    const comm::CollectiveRecord tiling = tiling_of(core, client, request.op);
    count_message(core, client, api_name);
    const uint32_t ranks = client.member().ranks();
    const uint32_t step = fabric.has_queues_and_steps && request.op == Op::all_to_all_v ? tiling.step : 0;
    if (step != 0 && ranks % step != 0) {
        core.stop(Rule::hccl_misuse, fmt::format("AlltoAllV: the step size {} does not divide {} ranks", step, ranks));
    }
    const uint32_t rounds = request.repeat * (step != 0 ? ranks / step : 1);
    const auto handle = static_cast<int8_t>(client.handles.size());
    client.handles.push_back({request.op, rounds, step, core.site()});
    if (client.is_poster) {
        auto order = std::make_unique<Order>();
        Task& task = order->task.emplace(Task{request, {request.op, {}, {}}, tiling, handle, core.site()});
        task.collective.rounds = rounds;
        task.tiling.step = step;
        TaskMaker(core, client, task).make();
        post_order(core, client, std::move(order));
    }
    for (uint32_t round = 0; request.commits && round < rounds; ++round) {
        ++client.handles.back().commits;
        if (client.is_poster) core.post(Pipe::s, client.line.commits(handle));
    }
    return handle;
}

}  // namespace ascrig::api::hccl
