#include "check/unwritten.h"

#include <fmt/core.h>

#include <limits>

#include "isa/footprints.h"
#include "machine/workspace_label.h"

namespace ascrig::check {
namespace {

using report::Rule;
using report::Severity;

constexpr int64_t kLargestScalar = 8;

// Calls visit(first_bit, end_bit) from the footprint's base, for exactly the bits that it covers.
template <class Visit>
void for_each_bit_run(const Footprint& footprint, const Lanes& lanes, Visit&& visit) {
    if (footprint.layout != Layout::lanes) {
        return isa::for_each_run(footprint, lanes, [&](int64_t offset, uint64_t bytes) {
            visit(offset * 8, (offset + static_cast<int64_t>(bytes)) * 8);
        });
    }
    isa::for_each_span(lanes, isa::adjacent_lanes(footprint, lanes), [&](uint64_t first, uint64_t count) {
        const int64_t bit = isa::bit_offset(footprint, lanes, first);
        visit(bit, bit + static_cast<int64_t>(count * footprint.lane_bits));
    });
}

}  // namespace

Unwritten::Unwritten(machine::ObservedCore& core, GmTrails& trails, const Placements& placements)
    : core_(core), trails_(trails), placements_(placements) {}

Shadow& Unwritten::shadow_of(Memory memory) {
    std::unique_ptr<Shadow>& shadow = shadows_[static_cast<unsigned>(memory)];
    if (!shadow) {
        const TensorRef whole = core_.memory(memory);
        shadow = std::make_unique<Shadow>(whole.address, whole.bytes);
        if (memory == Memory::results) shadow->set_written(address_of(whole.address), 0, whole.bytes * 8);
    }
    return *shadow;
}

bool Unwritten::find_unwritten_gm(const Access& access) {
    AllocationLog& allocation = *access.allocation;
    if (allocation.unwritten_parts(access.hull).empty()) return false;
    trails_.publish();
    for (const Strip& strip : access.strips) {
        for (Range run = strip.next_run(strip.begin); run.begin != kNowhere; run = strip.next_run(run.end)) {
            for (const Range part : allocation.unwritten_parts(run)) {
                // Judged with its neighbours, since one element that a raw store wrote may well be zero.
                const Range around{std::max(allocation.range().begin, line_of(part.begin).begin),
                                   std::min(allocation.range().end, line_of(part.end - 1).end)};
                const bool is_atomic = access.kind == AccessKind::atomic;
                const auto is_untouched = [&](Range gap) {
                    return is_all_zeros(gap) || (is_atomic && (allocation.is_accumulated(gap.begin) ||
                                                               allocation.is_accumulated(part.begin)));
                };
                if (std::ranges::all_of(allocation.unwritten_parts(around), is_untouched)) {
                    if (is_atomic) allocation.mark_accumulated(part);
                    unwritten_gm_.push_back(part);
                } else {
                    allocation.mark_written(part);
                }
            }
        }
    }
    return !unwritten_gm_.empty();
}

inline bool Unwritten::may_be_unwritten(const Access& access) {
    if (!is_local(access)) {
        return access.allocation != nullptr && !access.allocation->is_all_written() && find_unwritten_gm(access);
    }
    Shadow& shadow = shadow_of(access);
    if (!shadow.may_be_unwritten(access.hull)) return false;
    bool any = false;
    for (const Strip& strip : access.strips) {
        for (int64_t index = 0; index < strip.count; ++index) {
            const Range run{strip.begin + index * strip.stride, strip.begin + index * strip.stride + strip.run};
            if (!shadow.may_be_unwritten(run)) continue;
            shadow.forget_changed(run);
            shadow.for_each_unwritten(run.begin, 0, strip.run * 8, [&](int64_t, int64_t, OriginId) { any = true; });
        }
    }
    return any;
}

void Unwritten::follow(const Instruction& instruction, std::span<const Access> accesses) {
    ++followed_instructions_;
    unwritten_gm_.clear();
    bool has_unwritten_source = false;
    bool has_scratch = false;
    for (const Access& access : accesses) {
        has_scratch |= access.operand->role == Role::scratch;
        if (!access.operand->reads() || !may_be_unwritten(access)) continue;
        const Access& first = accesses.front();
        const bool steers = access.operand->role == Role::control && instruction.op != Op::select;
        if (instruction.pipe == Pipe::s || steers || access.kind == AccessKind::atomic) {
            flag(instruction, access, nullptr);
        } else if (!is_local(first)) {
            flag(instruction, access, &first);
        } else {
            has_unwritten_source = true;
        }
    }
    if (has_unwritten_source) return pass_on(instruction, accesses);
    if (has_scratch) leave_scratch(instruction, accesses);
    for (const Access& access : accesses) {
        if (is_result(access) && is_local(access) && shadow_of(access).may_be_unwritten(access.hull)) {
            set_written(instruction, access);
        }
    }
}

void Unwritten::set_written(const Instruction& instruction, const Access& access) {
    const Footprint& footprint = access.operand->footprint;
    Shadow& shadow = shadow_of(access);
    if (footprint.layout == Layout::strided && access.strips.size() == 1 && access.strips[0].count == 1) {
        return shadow.set_written(access.hull.begin, 0, access.strips[0].run * 8);
    }
    for_each_bit_run(footprint, instruction.lanes,
                     [&](int64_t begin, int64_t end) { shadow.set_written(address_of(footprint.base), begin, end); });
}

void Unwritten::set_unwritten(const Instruction& instruction, const Access& access, OriginId origin) {
    const Footprint& footprint = access.operand->footprint;
    Shadow& shadow = shadow_of(access);
    for_each_bit_run(footprint, instruction.lanes, [&](int64_t begin, int64_t end) {
        shadow.set_unwritten(address_of(footprint.base), begin, end, origin);
    });
    spoiled_.emplace_back(&shadow, access.hull);
}

// Before the results, which may lie in the scratch and are written last.
void Unwritten::leave_scratch(const Instruction& instruction, std::span<const Access> accesses) {
    for (const Access& access : accesses) {
        if (access.operand->role != Role::scratch || !is_local(access)) continue;
        const auto make = [&] {
            return Origin{instruction.op == Op::copy_pad
                              ? "they are padding that DataCopyPad was given no value for"
                              : fmt::format("{} left its {} undefined", api_name_of(instruction), access.operand->name),
                          {instruction.site, "left undefined"},
                          0,
                          false};
        };
        set_unwritten(instruction, access, add_origin(instruction.site, access.operand->name, make));
    }
}

void Unwritten::remember_contents() {
    for (const auto& [shadow, range] : spoiled_) shadow->remember_contents(range);
    spoiled_.clear();
}

// One for each operand of each call: the first time stands for all.
OriginId Unwritten::add_origin(SiteId site, const char* operand_name, const std::function<Origin()>& make) {
    const auto next =
        static_cast<OriginId>(std::min<size_t>(origins_.size() + 1, std::numeric_limits<OriginId>::max()));
    const auto [entry, is_new] = origin_ids_.try_emplace({site, operand_name}, next);
    if (is_new && origins_.size() < next) origins_.push_back(make());
    return entry->second;
}

OriginId Unwritten::origin_of(const Instruction& instruction, const Access& access, Address address, OriginId stored) {
    if (stored != kNeverWritten) return stored;
    return add_origin(instruction.site, access.operand->name, [&] {
        return Origin{fmt::format("nothing wrote {}", placements_.describe(access, address)),
                      placements_.place_of(access, address), instruction.site, !is_local(access)};
    });
}

std::optional<Unwritten::Found> Unwritten::find(const Instruction& instruction, const Access& access,
                                                unsigned least_bits) {
    std::optional<Found> found;
    const auto note = [&](Address address, int64_t bytes, OriginId stored) {
        if (!found) found = {address, 0, origin_of(instruction, access, address, stored), true};
        found->bytes += bytes;
        const int64_t offset = address % kBlockBytes;
        found->only_follows_scalars &= offset > 0 && offset <= kLargestScalar && offset + bytes == kBlockBytes;
    };
    if (!is_local(access)) {
        for (const Range part : unwritten_gm_) note(part.begin, part.end - part.begin, kNeverWritten);
        return found;
    }
    const Address base = address_of(access.operand->footprint.base);
    for_each_bit_run(access.operand->footprint, instruction.lanes, [&](int64_t begin, int64_t end) {
        shadow_of(access).for_each_unwritten(base, begin, end, [&](int64_t first, int64_t stop, OriginId stored) {
            if (stop - first >= least_bits) note(base + first / 8, (stop - first) / 8, stored);
        });
    });
    return found;
}

// The odd bits at the end of a comparison's result are no fault, so it takes a whole byte.
void Unwritten::flag(const Instruction& instruction, const Access& source, const Access* destination) {
    const std::optional<Found> found = find(instruction, source, 8);
    if (!found) return;
    const Origin& origin = origins_[found->origin - 1];
    machine::DraftList& list = origin.is_gm ? gm_findings : core_.drafts();
    // DataCopy cannot store less than a block, and this is how the vendor's examples store a reduction's result.
    const bool is_filler =
        (instruction.op == Op::copy || instruction.op == Op::atomic_copy) && found->only_follows_scalars;
    // Slots of a fixed size are often sent part full.
    const bool is_sent = isa::describe(instruction.op).family == isa::Family::collective;
    // Operators park whole blocks there, and take only the valid bytes out again.
    const machine::Allocation* target =
        destination == nullptr ? nullptr : core_.allocation_of(destination->operand->tensor);
    const bool is_parked = target != nullptr && target->label == machine::kWorkspaceLabel;
    const Severity severity = is_filler || is_sent || is_parked ? Severity::warning : Severity::error;
    if (origin.fault) return is_filler ? void() : flag_fault(*origin.fault, instruction.site);
    if (list.repeat(Rule::unwritten, severity, instruction.site)) return;
    const char* api_name = api_name_of(instruction);
    std::string what = fmt::format("{} reads an unwritten value", api_name);
    std::string hint = "write the bytes first";
    if (is_sent) {
        what = fmt::format("{} reads {} unwritten bytes of {}", api_name, found->bytes, source.operand->name);
    } else if (destination != nullptr) {
        what = fmt::format("{} stores {} unwritten bytes to GM, from byte {} of its source on", api_name, found->bytes,
                           found->address - address_of(source.operand->footprint.base));
        hint = instruction.pipe == Pipe::fix
                   ? "load all of both factors, start the first Mmad from zero or a bias, and leave the padding out of "
                     "mSize and nSize"
                   : "store only the valid bytes, with DataCopyPad, or fill the rest first, with Duplicate";
    } else if (source.kind == AccessKind::atomic) {
        what = fmt::format("{} combines its result with {} unwritten bytes", api_name, found->bytes);
        hint = "clear the output before the atomic stores, with aclrtMemset or in the kernel";
    } else if (source.operand->role == Role::control) {
        what = fmt::format("{} is steered by {} unwritten bytes of {}", api_name, found->bytes, source.operand->name);
    }
    machine::Draft draft(Rule::unwritten, what + ": " + origin.what, hint,
                         {{instruction.site, destination != nullptr ? "write" : noun_of(source.kind)}});
    if (origin.first_use != instruction.site) draft.places.push_back({origin.first_use, "first read"});
    draft.places.push_back(origin.place);
    draft.severity = severity;
    if (origin.is_gm) {
        gm_findings.add(std::move(draft), core_.name());
    } else {
        core_.add(std::move(draft));
    }
}

}  // namespace ascrig::check
