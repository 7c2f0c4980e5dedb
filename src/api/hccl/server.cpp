// A rank's server: it takes its poster's prepares in order, and runs each round once that is committed.
#include <cstring>

#include "api/hccl/session.h"

namespace ascrig::api::hccl {
namespace {

using comm::Piece;
using comm::Round;
using comm::tensor_in_gm;

Round empty_round(const comm::Member& member, const Task& task) {
    return {task.collective, 0, std::vector<Piece>(member.ranks()), std::vector<Piece>(member.ranks())};
}

// With steps, the k-th sends to the rank k further on, and receives from the one k back.
Round all_to_all_v_round(const comm::Member& member, const Task& task, uint32_t index) {
    const uint32_t ranks = member.ranks();
    const uint32_t step = task.tiling.step != 0 ? task.tiling.step : ranks;
    const uint64_t repeat = index * step / ranks;
    const uint64_t element_bytes = bits_of(task.collective.type) / 8;
    const auto piece = [&](const void* base, uint64_t offset, uint64_t count) {
        return Piece{tensor_in_gm(base).advanced((offset + repeat * count) * element_bytes), count * element_bytes};
    };
    Round round = empty_round(member, task);
    for (uint32_t distance = index * step % ranks, end = distance + step; distance < end; ++distance) {
        const uint32_t to = (member.rank() + distance) % ranks;
        const uint32_t from = (member.rank() + ranks - distance) % ranks;
        round.sends[to] = piece(task.request.send, task.send_offsets[to], task.send_counts[to]);
        round.receives[from] = piece(task.request.receive, task.receive_offsets[from], task.receive_counts[from]);
    }
    return round;
}

std::vector<uint64_t> read_array(RankCore& core, const void* address, const char* name, size_t count) {
    Instruction read(Op::all_to_all_write, Pipe::s);
    read.add(name, tensor_in_gm(address), ElementType::uint64, Role::read, count * sizeof(uint64_t));
    core.show(read);
    std::vector<uint64_t> values(count);
    std::memcpy(values.data(), address, count * sizeof(uint64_t));
    return values;
}

// Each of the chip's two dies sends a part of each piece, and the second part lands after the first.
std::vector<Round> window_rounds(RankCore& core, const comm::Member& member, const Task& task) {
    constexpr uint32_t kDies = 2;
    const uint32_t ranks = member.ranks();
    const std::vector<uint64_t> sizes = read_array(core, task.request.send_counts, "sendSizes", kDies * ranks);
    const std::vector<uint64_t> offsets = read_array(core, task.request.send_offsets, "sendOffsets", kDies * ranks);
    std::vector<Round> rounds(kDies, empty_round(member, task));
    for (uint32_t die = 0; die < kDies; ++die) {
        for (uint32_t peer = 0; peer < ranks; ++peer) {
            const uint32_t part = die * ranks + peer;
            rounds[die].sends[peer] = {tensor_in_gm(task.request.send).advanced(offsets[part]), sizes[part]};
            rounds[die].window_offsets.push_back(task.request.stride + die * sizes[peer]);
        }
    }
    return rounds;
}

std::vector<Round> rounds_of(RankCore& core, const comm::Member& member, const Task& task, uint32_t index) {
    const Request& request = task.request;
    if (request.op == Op::all_to_all_write) return window_rounds(core, member, task);
    if (request.op == Op::all_to_all_v) return {all_to_all_v_round(member, task, index)};
    Round round = comm::regular_round(member, task.collective, request.send, request.receive, request.stride, index);
    if (task.tiling.skips_own_piece && core.chip().fabric.can_skip_own_piece && !comm::reduces(request.op)) {
        round.receives[member.rank()] = round.sends[member.rank()] = {};
    }
    return {std::move(round)};
}

void run(RankCore& core, Session& session, const Task& task, uint32_t index) {
    if (task.request.op == Op::batch_write) return write_batch(core, session.member, task);
    for (Round& round : rounds_of(core, session.member, task, index)) {
        round.session = session.number;
        comm::carry_out(core, session.member, std::move(round));
    }
}

}  // namespace

void serve(Session& session, Line line, comm::InitRecord init) {
    RankCore& core = machine::current_rank_core();
    std::map<uint64_t, uint32_t> followed_rounds;
    for (;;) {
        const std::unique_ptr<machine::Message> message = core.receive_message({{line.orders()}, 1});
        const auto& order = static_cast<const Order&>(*message);
        if (const auto& dependence = order.dependence) {
            const machine::SiteLoan loan(core, dependence->site);
            for (uint32_t& seen = followed_rounds[dependence->finished.key]; seen < dependence->rounds; ++seen) {
                core.receive(Pipe::s, {{dependence->finished}, 1});
            }
        } else if (const auto& task = order.task) {
            const machine::SiteLoan loan(core, task->site);
            for (uint32_t index = 0; index < task->collective.rounds; ++index) {
                core.receive(Pipe::s, {{line.commits(task->handle)}, 1});
                if (!init.skips_communication) run(core, session, *task, index);
                core.post(Pipe::s, line.finished(task->handle, "Wait"));
            }
        } else {
            return session.member.end_session(session.number);
        }
    }
}

}  // namespace ascrig::api::hccl
