// Follows unwritten bytes through a core's copies and arithmetic, to where they matter: GM, or the scalar program.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ascrig/registers.h"
#include "check/gm_trails.h"
#include "check/placements.h"
#include "check/shadow.h"

namespace ascrig::check {

// Its methods are in unwritten.cpp (sources and sinks), and in unwritten_flow.cpp, unwritten_cube.cpp and
// unwritten_registers.cpp (how operations pass them on).
class Unwritten {
public:
    struct Origin {
        std::string what;  // "UB offset 64 was never written"
        machine::Draft::Place place{};
        SiteId first_use = 0;
        bool is_gm = false;
        std::optional<machine::Draft> fault{};  // if the bytes were written, and a fault makes them worthless
    };
    // The unwritten parts of a parcel, in bits from the start of its memory.
    struct Gaps {
        std::vector<Range> bits;
        Origin origin;
    };

    Unwritten(machine::ObservedCore& core, GmTrails& trails, const Placements& placements);

    [[gnu::always_inline]] void executing(const Instruction& instruction, std::span<const Access> accesses) {
        for (const Access& access : accesses) {
            if (!is_plainly_written(access)) return follow(instruction, accesses);
        }
    }
    uint64_t followed_instructions() const { return followed_instructions_; }
    void executed() {
        if (!spoiled_.empty()) remember_contents();
    }

    Gaps gaps_in(const machine::Parcel& parcel);
    void take_in(const machine::Parcel& parcel, const Gaps& gaps, SiteId sent_at);

    // For register functions. `find_in_ub` adds the unwritten bytes of at most a register's worth to `bytes`.
    bool may_be_unwritten_in_ub(Range range) const {
        const Shadow* shadow = shadows_[static_cast<unsigned>(Memory::ub)].get();
        return shadow == nullptr || shadow->may_be_unwritten(range);
    }
    OriginId find_in_ub(Range range, SiteId site, reg::Bits& bytes);
    void set_written_in_ub(Range range) {
        if (may_be_unwritten_in_ub(range))
            shadow_of(Memory::ub).set_written(range.begin, 0, (range.end - range.begin) * 8);
    }
    void set_unwritten_in_ub(Address base, const reg::Bits& bytes, OriginId origin);
    OriginId origin_of_unset_register(SiteId site);
    OriginId origin_of_fault(SiteId site, const char* kind, const std::function<machine::Draft()>& explain);
    void flag_steering(const char* api_name, SiteId site, OriginId id);

    // Findings that start from unwritten GM. A race in the launch would make them depend on the schedule.
    machine::DraftList gm_findings;

private:
    // Lanes that are unwritten in some source.
    struct Stretch {
        int64_t begin;
        int64_t end;
        OriginId origin;
    };

    [[gnu::always_inline]] bool is_plainly_written(const Access& access) const {
        if (!is_local(access))
            return access.kind == AccessKind::write || access.allocation == nullptr ||
                   access.allocation->is_all_written();
        const Shadow* shadow = shadows_[static_cast<unsigned>(access.operand->tensor.memory)].get();
        return shadow != nullptr && access.operand->role != Role::scratch && !shadow->may_be_unwritten(access.hull);
    }
    void follow(const Instruction& instruction, std::span<const Access> accesses);
    Shadow& shadow_of(Memory memory);
    Shadow& shadow_of(const Access& access) { return shadow_of(access.operand->tensor.memory); }
    static bool is_result(const Access& access) {
        return access.operand->writes() && access.operand->role != Role::scratch;
    }
    static bool is_local(const Access& access) { return access.operand->tensor.memory < Memory::gm; }
    bool may_be_unwritten(const Access& access);
    bool find_unwritten_gm(const Access& access);
    OriginId origin_of(const Instruction& instruction, const Access& access, Address address, OriginId stored);
    OriginId add_origin(SiteId site, const char* operand_name, const std::function<Origin()>& make);
    // The first stretch of a source that has `least_bits` unwritten, and how many such bytes it has in all.
    struct Found {
        Address address;
        int64_t bytes;
        OriginId origin;
        bool only_follows_scalars;  // each stretch is the rest of a block that starts with a value or two
    };
    std::optional<Found> find(const Instruction& instruction, const Access& access, unsigned least_bits);
    void flag(const Instruction& instruction, const Access& source, const Access* destination);
    void flag_fault(machine::Draft fault, SiteId used_at);

    void set_written(const Instruction& instruction, const Access& access);
    void set_unwritten(const Instruction& instruction, const Access& access, OriginId origin);
    void leave_scratch(const Instruction& instruction, std::span<const Access> accesses);
    void remember_contents();

    void pass_on(const Instruction& instruction, std::span<const Access> accesses);
    void find_lanes(const Instruction& instruction, const Access& source);
    void spoil_lanes(const Instruction& instruction, const Access& destination);
    void spoil_groups(const Instruction& instruction, const Access& destination);
    void move_bits(const Instruction& instruction, std::span<const Access> accesses);

    // Calls visit(first byte, end, origin()) from the footprint's base. Only asking for an origin makes one.
    template <class Visit>
    void for_each_stretch(const Instruction& instruction, const Access& access, Visit visit);
    void spoil_product(const Instruction& instruction, std::span<const Access> accesses);
    void spoil_elements(const Instruction& instruction, std::span<const Access> accesses);

    machine::ObservedCore& core_;
    GmTrails& trails_;
    const Placements& placements_;
    std::array<std::unique_ptr<Shadow>, kLocalMemoryCount> shadows_;
    uint64_t followed_instructions_ = 0;
    std::vector<Origin> origins_;
    std::map<std::pair<SiteId, const char*>, OriginId> origin_ids_;

    // Of the instruction in hand.
    std::vector<Range> unwritten_gm_;
    std::vector<Stretch> unwritten_lanes_;
    std::vector<std::pair<Shadow*, Range>> spoiled_;
};

}  // namespace ascrig::check
