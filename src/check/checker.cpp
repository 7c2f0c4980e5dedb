#include "check/checker.h"

#include <fmt/core.h>

#include "check/core_checker.h"
#include "machine/sites.h"

namespace ascrig::check {
namespace {

using machine::HostAccess;
using machine::Occurrence;

// A part of an output may be left alone on purpose; all of it means that its kernel never ran.
void check_read_back(const HostAccess& access, AllocationLog& log, Range range, std::vector<Occurrence>& found) {
    const std::vector<Range> parts = log.unwritten_parts(range);
    if (parts.size() != 1 || parts[0].begin != range.begin || parts[0].end != range.end || !is_all_zeros(range)) {
        return;
    }
    machine::Draft draft(report::Rule::unwritten,
                         fmt::format("the host reads {} bytes from {} on, and nothing has written any of them",
                                     access.bytes, log.describe(range.begin)),
                         "check that the kernel was launched, and given this pointer",
                         {{access.site, "read"}, log.place()});
    draft.severity = report::Severity::warning;
    found.push_back({std::move(draft), {}});
}

class Checker final : public machine::Observer {
public:
    explicit Checker(CheckerSettings settings) { shared_.settings = settings; }

    std::unique_ptr<machine::CoreObserver> core_started(machine::ObservedCore& core) override {
        return make_core_checker(core, shared_);
    }

    void launch_ended(const machine::LaunchInfo& launch, std::vector<Occurrence>& found) override {
        shared_.end_launch(launch, found);
    }

    void host_accessed(const HostAccess& access, std::vector<Occurrence>& found) override {
        constexpr AccessKind kKinds[] = {AccessKind::read, AccessKind::write, AccessKind::free};
        const AccessKind kind = kKinds[static_cast<unsigned>(access.kind)];
        const std::shared_ptr<AllocationLog> log = shared_.log_of(access.allocation, 0);
        if (kind == AccessKind::free) shared_.note_freed(access.allocation);
        if (access.bytes == 0) return;
        const Range range{address_of(access.address), address_of(access.address + access.bytes)};
        if (kind == AccessKind::read && access.leaves_gm && access.order.follows_all)
            check_read_back(access, *log, range, found);
        AccessSet accesses;
        accesses.add(Strip::of(range), 1);
        log->publish({access.site, {access.order.serial, {}}, kind, 0, access.order.stream, nullptr, ""}, access.order,
                     shared_.rank_order.inherited_by(access.order), accesses);
    }

    void settled(std::vector<Occurrence>& found) override { shared_.settle(found); }

    std::string describe_last_write(const machine::Allocation& allocation, const void* address) override {
        const std::optional<FlagWords::Write> write =
            shared_.log_of(allocation, 0)->flags.last_write(address_of(address));
        if (!write) return ", which no core is seen to have written";
        return fmt::format(", last written by {}{}", to_string(write->core.name), machine::describe_site(write->site));
    }

private:
    SharedState shared_;
};

}  // namespace

std::shared_ptr<machine::Observer> make_checker(CheckerSettings settings) {
    return std::make_shared<Checker>(settings);
}

}  // namespace ascrig::check
