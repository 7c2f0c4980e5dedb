// Writes into the memory of another core of the block.
#include <fmt/core.h>

#include <cstring>

#include "isa/operations.h"
#include "machine/running_core.h"
#include "machine/scheduler.h"

namespace ascrig::machine {

void RunningCore::send_parcel(const Instruction& instruction) {
    const BlockShape shape = shape_of(kernel().kind);
    const uint32_t sub_block = instruction.peer == Peer::second_vector ? 1 : 0;
    const bool is_cube = instruction.peer == Peer::cube;
    Parcel parcel{instruction.operands[0].tensor.memory, {}, {}, {}};
    if (is_cube ? shape.cube_cores == 0 : sub_block >= shape.vector_cores) {
        return add({report::Rule::wrong_memory,
                    fmt::format("{} writes the {} of a core that this kernel's blocks do not have",
                                isa::describe(instruction.op).api_name, name_of(parcel.memory)),
                    "declare the kernel as __mix__(1, 2)",
                    {{instruction.site, "write"}}});
    }
    const std::byte* const memory = memories_.base(parcel.memory);
    for (const Operand& operand : instruction) {
        if (!operand.writes()) continue;
        isa::for_each_run(operand.footprint, instruction.lanes, [&](int64_t offset, uint64_t bytes) {
            const std::byte* const first = operand.footprint.base + offset;
            const auto start = static_cast<uint32_t>(first - memory);
            if (parcel.runs.empty() || parcel.runs.back().offset + parcel.runs.back().bytes != start) {
                parcel.runs.push_back({start, 0});
            }
            parcel.runs.back().bytes += bytes;
            parcel.contents.insert(parcel.contents.end(), first, first + bytes);
        });
    }
    observe([&](CoreObserver& observer) { parcel.notes.push_back(observer.sent(instruction, parcel)); });
    const CoreName receiver =
        is_cube ? CoreName{CoreKind::cube, identity_.block, launch().rank}
                : CoreName{CoreKind::vector, identity_.block * shape.vector_cores + sub_block, launch().rank};
    scheduler_.send_parcel(*launch_, receiver, std::move(parcel));
}

void RunningCore::collect_parcels() {
    if (!launch_->has_parcels) return;
    for (const Parcel& parcel : scheduler_.take_parcels(*launch_, name())) {
        lazy_values_.carry_out_all();
        const std::byte* contents = parcel.contents.data();
        for (const Parcel::Run run : parcel.runs) {
            memories_.reach(parcel.memory, run.offset, run.offset + run.bytes);
            std::memcpy(memories_.base(parcel.memory) + run.offset, contents, run.bytes);
            contents += run.bytes;
        }
        auto note = parcel.notes.begin();
        observe([&](CoreObserver& observer) { observer.delivered(parcel, *note++); });
    }
}

}  // namespace ascrig::machine
