// BatchWrite: the server copies each item by itself, and the receiver takes no part.
#include <fmt/core.h>

#include <cstring>

#include "api/hccl/session.h"

namespace ascrig::api::hccl {
namespace {

// The items of the 910B and of the 910_93, as the BatchWrite page lays them out.
struct WindowItem {
    uint64_t source;
    uint64_t destination;
    uint64_t count;
    uint32_t data_type;
    uint32_t rank;
};
struct QueueItem {
    uint64_t type;
    uint32_t reserved[5];
    uint32_t bytes;
    uint64_t source;
    uint64_t destination;
    uint32_t more_reserved[4];
};

TensorRef tensor_at(uint64_t address) { return comm::tensor_in_gm(reinterpret_cast<const void*>(address)); }

// Only the fields that mean something: the reserved ones may be unwritten.
template <class Item>
Item read_item(RankCore& core, const Task& task, uint64_t index, size_t first_byte, size_t bytes) {
    const TensorRef place = comm::tensor_in_gm(task.request.send).advanced(index * sizeof(Item) + first_byte);
    Instruction read(Op::batch_write, Pipe::s);
    read.add("batchWriteInfo", place, ElementType::opaque, Role::read, bytes);
    core.show(read);
    Item item{};
    std::memcpy(reinterpret_cast<std::byte*>(&item) + first_byte, place.address, bytes);
    return item;
}

void copy(RankCore& core, uint64_t to, uint64_t from, uint64_t bytes) {
    Instruction write(Op::batch_write, Pipe::s);
    const TensorRef destination =
        write.add("the item's destination", tensor_at(to), ElementType::uint8, Role::write, bytes).tensor;
    const TensorRef source =
        write.add("the item's source", tensor_at(from), ElementType::uint8, Role::read, bytes).tensor;
    core.show(write);
    if (bytes != 0) core.with_access(destination, [&] { std::memmove(destination.address, source.address, bytes); });
}

bool is_in_window(RankCore& core, const comm::Domain& domain, uint32_t rank, uint64_t address) {
    const machine::Allocation* allocation = core.allocation_of(tensor_at(address));
    return allocation != nullptr && (allocation->base == domain.window(rank, comm::WindowKind::input) ||
                                     allocation->base == domain.window(rank, comm::WindowKind::output));
}

void write_between_windows(RankCore& core, const comm::Member& member, const WindowItem& item, uint64_t index) {
    const auto refuse = [&](const std::string& fault, const char* hint = "") {
        core.stop(Rule::hccl_misuse, fmt::format("BatchWrite: item {} {}", index, fault), hint);
    };
    const comm::Domain& domain = member.domain();
    const uint32_t per_server = domain.membership().ranks_per_server;
    const std::optional<ElementType> type = comm::element_type_of(static_cast<int32_t>(item.data_type));
    if (!type) return refuse(fmt::format("has the dataType {}", item.data_type));
    if (item.rank >= member.ranks()) refuse(fmt::format("goes to rank {} of {}", item.rank, member.ranks()));
    if (item.rank == member.rank()) refuse("goes to the rank that sends it");
    if (item.rank / per_server == member.rank() / per_server) {
        refuse(fmt::format("goes to rank {} of the same server", item.rank),
               "the 910B sends batches only between servers: say where those end with --ranks-per-server");
    }
    if (domain.window(item.rank, comm::WindowKind::input) == nullptr)
        not_modelled("BatchWrite to a rank on another host");
    if (!is_in_window(core, domain, member.rank(), item.source))
        refuse("has a localBuf that is in none of this rank's windows");
    if (!is_in_window(core, domain, item.rank, item.destination))
        refuse(fmt::format("has a remoteBuf that is in none of rank {}'s windows", item.rank));
    copy(core, item.destination, item.source,
         std::min<uint64_t>(item.count, TensorRef::kUnsized >> 16) * bits_of(*type) / 8);
}

}  // namespace

void write_batch(RankCore& core, comm::Member& member, const Task& task) {
    for (uint64_t index = 0; index < task.request.count; ++index) {
        if (core.chip().fabric.has_queues_and_steps) {
            constexpr size_t kFirst = offsetof(QueueItem, bytes);
            const auto item =
                read_item<QueueItem>(core, task, index, kFirst, offsetof(QueueItem, more_reserved) - kFirst);
            copy(core, item.destination, item.source, item.bytes);
        } else {
            write_between_windows(core, member, read_item<WindowItem>(core, task, index, 0, sizeof(WindowItem)), index);
        }
    }
}

}  // namespace ascrig::api::hccl
