// Keeps every access of a core inside its allocation or its memory.
#include <fmt/core.h>
#include <link.h>

#include "isa/operations.h"
#include "machine/running_core.h"
#include "machine/scheduler.h"

namespace ascrig::machine {
namespace {

// A `__gm__` variable at namespace scope lies in the program's own image.
bool is_program_data(uintptr_t begin, uintptr_t end, bool written) {
    struct Query {
        uintptr_t begin;
        uintptr_t end;
        bool written;
    } query{begin, end, written};
    const auto search = [](dl_phdr_info* image, size_t, void* data) {
        const auto& wanted = *static_cast<const Query*>(data);
        for (int index = 0; index < image->dlpi_phnum; ++index) {
            const auto& segment = image->dlpi_phdr[index];
            const uintptr_t start = image->dlpi_addr + segment.p_vaddr;
            if (segment.p_type == PT_LOAD && wanted.begin >= start && wanted.end <= start + segment.p_memsz &&
                wanted.begin < wanted.end && (!wanted.written || (segment.p_flags & PF_W) != 0)) {
                return 1;
            }
        }
        return 0;
    };
    return dl_iterate_phdr(search, &query) != 0;
}

}  // namespace

const Region* RunningCore::region_of(const TensorRef& tensor) {
    if (const Region* region = launch_->regions.find(tensor.origin)) return region;
    for (const Region& region : late_regions_) {
        if (tensor.origin >= region.allocation->reserved_begin && tensor.origin < region.allocation->reserved_end) {
            return &region;
        }
    }
    Region late = scheduler_.global_memory().find(tensor.origin);
    return late.allocation ? &late_regions_.emplace_back(std::move(late)) : nullptr;
}

const Allocation* RunningCore::allocation_of(const TensorRef& tensor) {
    if (const CachedRegion& recent = recent_region(tensor); recent.origin == tensor.origin) return recent.allocation;
    const Region* region = region_of(tensor);
    return region != nullptr && region->is_live() ? region->allocation.get() : nullptr;
}

uint64_t RunningCore::allocation_bytes(const TensorRef& tensor) {
    const Allocation* allocation = allocation_of(tensor);
    return allocation != nullptr ? allocation->bytes : 0;
}

void RunningCore::bound_slowly(const char* api_name, const Operand& operand, isa::Extent extent, SiteId at) {
    const Memory memory = operand.tensor.memory;
    const uintptr_t begin = reinterpret_cast<uintptr_t>(operand.footprint.base) + extent.begin;
    const uintptr_t end = reinterpret_cast<uintptr_t>(operand.footprint.base) + extent.end;
    const auto place = [&] { return Draft::Place{at != 0 ? at : site(), operand.writes() ? "write" : "read"}; };
    const auto access = [&] { return fmt::format("{} {}", api_name, operand.writes() ? "writes" : "reads"); };

    if (memory == Memory::none) {
        stop({report::Rule::wrong_memory,
              fmt::format("{}: {} was never given an address", api_name, operand.name),
              "get a LocalTensor from a queue, a TBuf or an allocator, and call SetGlobalBuffer on a GlobalTensor",
              {place()}});
    }
    if (memory != Memory::gm) {
        const auto first = static_cast<int64_t>(begin - reinterpret_cast<uintptr_t>(memories_.base(memory)));
        const auto last = static_cast<int64_t>(end - reinterpret_cast<uintptr_t>(memories_.base(memory)));
        if (first <= last && memories_.reach(memory, first, last)) return;
        stop({report::Rule::out_of_bounds,
              fmt::format("{} bytes {} to {} of {} through {}, and {} has {} bytes", access(), first, last,
                          name_of(memory), operand.name, name_of(memory), memories_.size(memory)),
              "",
              {place()}});
    }
    const Region* region = region_of(operand.tensor);
    if (region == nullptr) {
        if (is_program_data(begin, end, operand.writes())) return;
        stop({report::Rule::out_of_bounds,
              fmt::format("{} {} bytes through {}, which {}", access(), end - begin, operand.name,
                          operand.tensor.origin == nullptr ? "is a null pointer" : "is in no GM allocation"),
              "a kernel reaches only memory from aclrtMalloc, not the host's own",
              {place()}});
    }
    if (!region->holds(reinterpret_cast<const std::byte*>(begin), reinterpret_cast<const std::byte*>(end))) {
        stop(region->explain_miss(access(), begin, end, place()));
    }
    const Allocation& allocation = *region->allocation;
    recent_region(operand.tensor) = {operand.tensor.origin, reinterpret_cast<uintptr_t>(allocation.base),
                                     allocation.bytes, &allocation};
}

// Copies move bytes. The host computes only on elements that lie at a multiple of their size.
void RunningCore::require_whole_elements(const Instruction& instruction) {
    const isa::Operation& operation = isa::describe(instruction.op);
    if (operation.family == isa::Family::copy) return;
    for (const Operand& operand : instruction) {
        if (operand.tensor.memory >= Memory::gm || isa::is_aligned(operand.footprint.base, operand.type)) continue;
        stop(
            {report::Rule::misaligned,
             fmt::format("{}: {} starts at offset {} of {}, which is no multiple of the size of {}", operation.api_name,
                         operand.name, operand.footprint.base - memories_.base(operand.tensor.memory),
                         name_of(operand.tensor.memory), name_of(operand.type)),
             "an offset that is taken before ReinterpretCast counts the old type's elements",
             {{instruction.site != 0 ? instruction.site : site(), operand.writes() ? "write" : "read"}}});
    }
}

std::string RunningCore::describe_address(const void* address) const {
    const auto* byte = static_cast<const std::byte*>(address);
    if (fiber_.is_in_guard(address)) return fmt::format("beyond the core's stack of {} KiB", Fiber::kStackBytes >> 10);
    if (const Region* region = launch_->regions.find(address)) {
        return fmt::format("at offset {} of {}{}", byte - region->allocation->base, region->allocation->description(),
                           region->is_live() ? "" : ", which has been freed");
    }
    for (unsigned index = 0; index < kLocalMemoryCount; ++index) {
        const auto memory = static_cast<Memory>(index);
        if (byte >= memories_.base(memory) && byte < memories_.base(memory) + LocalMemories::kWindowBytes) {
            return fmt::format("at offset {} of {} ({} bytes)", byte - memories_.base(memory), name_of(memory),
                               memories_.size(memory));
        }
    }
    return fmt::format("at address {}", address);
}

}  // namespace ascrig::machine
