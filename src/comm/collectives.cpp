#include "comm/collectives.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "comm/agreement.h"
#include "comm/exchange.h"
#include "isa/operations.h"

namespace ascrig::comm {
namespace {

using namespace hccl_enums;

// A reduction holds this many elements of each rank at a time.
constexpr uint64_t kChunkElements = 1 << 16;
// Past this no buffer can be, and sums of offsets still fit.
constexpr uint64_t kMostElements = uint64_t{1} << 44;

uint64_t bytes_of(ElementType type, uint64_t count) { return std::min(count, kMostElements) * (bits_of(type) / 8); }

std::span<std::byte> span_of(const Piece& piece) { return {piece.tensor.address, piece.bytes}; }

// All that is read comes before all that is written, as a result may replace its source.
void show(machine::RankCore& core, const Round& round) {
    const Collective& collective = round.collective;
    const auto show_pieces = [&](const std::vector<Piece>& pieces, const char* name, ElementType type, Role role) {
        for (const Piece& piece : pieces) {
            if (piece.bytes == 0) continue;
            Instruction instruction(collective.op, Pipe::s);
            instruction.scalar = pieces.size();  // the ranks, for the timing model
            instruction.add(name, piece.tensor, type, role, piece.bytes);
            core.show(instruction);
            if (collective.op == Op::all_gather && role == Role::read) break;
        }
    };
    show_pieces(round.sends, "sendBuf", collective.type, Role::read);
    show_pieces(round.receives, "recvBuf", collective.result_type, Role::write);
}

void refuse_overlap(machine::RankCore& core, const Round& round, uint32_t self) {
    for (uint32_t to = 0; to < round.sends.size(); ++to) {
        const Piece& send = round.sends[to];
        for (uint32_t from = 0; from < round.receives.size(); ++from) {
            const Piece& receive = round.receives[from];
            const bool stays = from == self && (to == self || round.collective.op == Op::all_gather) &&
                               send.tensor.address == receive.tensor.address;
            if (stays || send.bytes == 0 || receive.bytes == 0 ||
                send.tensor.address >= receive.tensor.address + receive.bytes ||
                receive.tensor.address >= send.tensor.address + send.bytes) {
                continue;
            }
            core.stop(report::Rule::operand_overlap,
                      fmt::format("{}: the piece that comes from rank {} overlaps the one that goes to rank {}",
                                  isa::describe(round.collective.op).api_name, from, to),
                      "give sendBuf and recvBuf bytes of their own");
        }
    }
}

void move_pieces(machine::RankCore& core, Member& member, const Round& round) {
    Exchange exchange(member.ranks());
    std::ranges::transform(round.sends, exchange.sends.begin(), span_of);
    std::ranges::transform(round.receives, exchange.receives.begin(), span_of);
    const std::span<std::byte> own = exchange.receives[member.rank()];
    if (!own.empty()) std::memmove(own.data(), exchange.sends[member.rank()].data(), own.size());
    run_exchange(core, member, round, std::move(exchange));
}

// Each rank gets the reduction of all ranks' pieces for it. The pieces for different ranks may differ in size.
void reduce_pieces(machine::RankCore& core, Member& member, const Round& round,
                   const std::vector<std::span<const std::byte>>& pieces, std::byte* result) {
    const Collective& collective = round.collective;
    const uint64_t longest = std::ranges::max(pieces, {}, [](const auto& piece) { return piece.size(); }).size();
    const uint64_t chunk_bytes = std::min(longest, bytes_of(collective.type, kChunkElements));
    std::vector<std::byte> arrived(chunk_bytes * member.ranks());
    std::vector<const std::byte*> sources(member.ranks());
    for (uint64_t done = 0; done < longest; done += chunk_bytes) {
        const auto chunk_for = [&](uint32_t rank) {
            const std::span<const std::byte> rest = pieces[rank].subspan(std::min(done, pieces[rank].size()));
            return rest.first(std::min(chunk_bytes, rest.size()));
        };
        const std::span<const std::byte> own = chunk_for(member.rank());
        Exchange exchange(member.ranks());
        for (uint32_t peer = 0; peer < member.ranks(); ++peer) {
            exchange.sends[peer] = chunk_for(peer);
            exchange.receives[peer] = {arrived.data() + peer * chunk_bytes, own.size()};
            sources[peer] = peer == member.rank() ? own.data() : exchange.receives[peer].data();
        }
        run_exchange(core, member, round, std::move(exchange));
        const uint64_t element_bytes = bytes_of(collective.type, 1);
        reduce(collective, sources, result + bytes_of(collective.result_type, done / element_bytes),
               own.size() / element_bytes);
    }
}

void reduce_scatter(machine::RankCore& core, Member& member, const Round& round) {
    std::vector<std::span<const std::byte>> pieces(member.ranks());
    std::ranges::transform(round.sends, pieces.begin(), span_of);
    reduce_pieces(core, member, round, pieces, round.receives[member.rank()].tensor.address);
}

// Each rank reduces one share, and all gather them: so all ranks get the same bits.
void all_reduce(machine::RankCore& core, Member& member, const Round& round) {
    const auto share = [&](const Piece& whole, uint32_t rank) {
        const auto start = [&](uint32_t its) {
            return bytes_of(round.collective.type, round.collective.count * its / member.ranks());
        };
        return span_of(whole).subspan(start(rank), start(rank + 1) - start(rank));
    };
    const uint32_t self = member.rank();
    std::vector<std::span<const std::byte>> pieces;
    Exchange gathering(member.ranks());
    for (uint32_t peer = 0; peer < member.ranks(); ++peer) {
        pieces.emplace_back(share(round.sends[self], peer));
        gathering.sends[peer] = share(round.receives[self], self);
        gathering.receives[peer] = share(round.receives[self], peer);
    }
    reduce_pieces(core, member, round, pieces, gathering.receives[self].data());
    run_exchange(core, member, round, std::move(gathering));
}

}  // namespace

std::optional<ElementType> element_type_of(int32_t data_type) {
    using enum ElementType;
    constexpr ElementType kTypes[HCCL_DATA_TYPE_RESERVED] = {
        int8,   int16,   int32,    float16, float32, int64,    uint64,      uint8,       uint16,
        uint32, float64, bfloat16, opaque,  opaque,  hifloat8, float8_e4m3, float8_e5m2, float8_e8m0};
    if (data_type < 0 || data_type >= HCCL_DATA_TYPE_RESERVED || kTypes[data_type] == opaque) return std::nullopt;
    return kTypes[data_type];
}

std::optional<std::string> find_fault(const Collective& collective, const chip::Chip& chip) {
    if (!isa::describe(collective.op).types[chip.architecture.index].contains(collective.type)) {
        return fmt::format("does not take {} on the {}", name_of(collective.type), chip.fabric.family);
    }
    const HcclReduceOp reduction = collective.reduction;
    if (reduction != HCCL_REDUCE_SUM && reduction != HCCL_REDUCE_MAX && reduction != HCCL_REDUCE_MIN) {
        return "takes only HCCL_REDUCE_SUM, HCCL_REDUCE_MAX and HCCL_REDUCE_MIN";
    }
    if (collective.count > kMostElements)
        return fmt::format("cannot move {} elements", static_cast<int64_t>(collective.count));
    return std::nullopt;
}

TensorRef tensor_in_gm(const void* address) {
    auto* bytes = static_cast<std::byte*>(const_cast<void*>(address));
    return {bytes, bytes, TensorRef::kUnsized, 0, 0, Memory::gm, 0};
}

Round regular_round(const Member& member, const Collective& collective, const void* send, const void* receive,
                    uint64_t stride, uint32_t index) {
    Round round{collective, 0, std::vector<Piece>(member.ranks()), std::vector<Piece>(member.ranks())};
    const auto piece = [&](const void* base, ElementType type, uint64_t place) {
        const uint64_t offset =
            bytes_of(type, collective.count) * index + bytes_of(type, stride != 0 ? stride : collective.count) * place;
        return Piece{tensor_in_gm(base).advanced(offset), bytes_of(type, collective.count)};
    };
    for (uint32_t peer = 0; peer < member.ranks(); ++peer) {
        const bool is_self = peer == member.rank();
        const bool scatters = collective.op == Op::reduce_scatter || collective.op == Op::all_to_all;
        if (is_self || collective.op != Op::all_reduce)
            round.sends[peer] = piece(send, collective.type, scatters ? peer : 0);
        if (is_self || !reduces(collective.op))
            round.receives[peer] = piece(receive, collective.result_type, reduces(collective.op) ? 0 : peer);
    }
    return round;
}

void carry_out(machine::RankCore& core, Member& member, Round round) {
    if (member.has_faulted()) {
        core.stop(report::Rule::rank_lost, "the domain cannot be used again after this rank's kernel has faulted",
                  "destroy it, and make another");
    }
    if (member.is_exchanging.exchange(true)) {
        core.stop(report::Rule::hccl_misuse, "two launches of one rank run collectives in one domain at once",
                  "put them on one stream, or give each a domain");
    }
    agree(core, member, round);
    show(core, round);
    if (round.collective.op == Op::all_reduce) {
        all_reduce(core, member, round);
    } else if (round.collective.op == Op::reduce_scatter) {
        reduce_scatter(core, member, round);
    } else {
        refuse_overlap(core, round, member.rank());
        move_pieces(core, member, round);
    }
    member.is_exchanging = false;
}

}  // namespace ascrig::comm
