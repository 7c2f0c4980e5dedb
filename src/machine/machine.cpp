#include "machine/machine.h"

#include <fmt/core.h>

#include <cstring>

#include "machine/scheduler.h"
#include "machine/sites.h"

namespace ascrig::machine {
namespace {

// One side of a copy or a fill. A region keeps it mapped until the task has run; the host's own memory has none.
struct Side {
    HostAccess::Kind kind;
    std::byte* address;
    Region region;
};

}  // namespace

struct Machine::State : Scheduler {
    using Scheduler::Scheduler;

    void show(const std::vector<Side>& sides, uint64_t bytes, const TaskOrder& order, SiteId site) {
        std::vector<Occurrence> found;
        const bool leaves_gm = !sides.back().region.allocation;
        for (const Side& side : sides) {
            if (!side.region.allocation) continue;
            const HostAccess access{side.kind, order, *side.region.allocation, side.address, bytes, site, leaves_gm};
            for (const auto& observer : settings().observers) observer->host_accessed(access, found);
        }
        findings().notify_and_add(std::move(found));
    }

    // The destination is the last side.
    bool transfer(const char* what, std::vector<Side> sides, uint64_t bytes, Stream* stream,
                  std::function<void()> move) {
        if (bytes == 0) return true;
        for (Side& side : sides) {
            side.region = global_memory().find(side.address);
            const auto begin = reinterpret_cast<uintptr_t>(side.address);
            const uintptr_t end = begin + std::min<uint64_t>(bytes, isa::kFarthest);
            if (!side.region.allocation || side.region.holds(side.address, reinterpret_cast<std::byte*>(end))) continue;
            const bool reads = side.kind == HostAccess::Kind::read;
            Draft draft = side.region.explain_miss(fmt::format("{} {}", what, reads ? "reads" : "writes"), begin, end,
                                                   {host_site(), reads ? "read" : "write"});
            findings().notify_and_add({Occurrence{std::move(draft), {}, 1, true}});
            return false;
        }
        const SiteId site = settings().observers.empty() ? 0 : host_site();
        auto run = [this, sides = std::move(sides), bytes, site, move = std::move(move)](const TaskOrder& order) {
            show(sides, bytes, order, site);
            move();
        };
        if (stream != nullptr) {
            submit(*stream, HostTask{std::move(run), {}});
        } else {
            run(order_host_call());
        }
        return true;
    }
};

Machine::Machine(const chip::Chip& chip, Settings settings)
    : state_(std::make_unique<State>(chip, std::move(settings))) {}

Machine::~Machine() { synchronize_all(); }

const chip::Chip& Machine::chip() const { return state_->chip(); }

void* Machine::allocate(unsigned device, uint64_t bytes, std::string label) {
    const Region region = state_->global_memory().allocate(device, bytes, std::move(label), host_site());
    return region.allocation ? region.allocation->base : nullptr;
}

void* Machine::map_window(unsigned device, uint64_t bytes, std::string label, Window window) {
    const Region region = state_->global_memory().allocate(device, bytes, std::move(label), 0, std::move(window));
    return region.allocation ? region.allocation->base : nullptr;
}

void Machine::attach(unsigned device, std::shared_ptr<Peers> peers) { state_->attach(device, std::move(peers)); }

void Machine::detach(const Peers& peers) { state_->detach(peers); }

bool Machine::release(void* base) {
    const SiteId site = host_site();
    const Region region = state_->global_memory().release(base, site);
    if (!region.allocation) return false;
    state_->show({{HostAccess::Kind::free, region.allocation->base, region}}, region.allocation->bytes,
                 state_->order_host_call(), site);
    return true;
}

void Machine::release_in_order(Stream& stream, void* base) {
    auto run = [state = state_.get(), base, site = host_site()](const TaskOrder& order) {
        const Region region = state->global_memory().release(base, site);
        if (!region.allocation) return;
        state->show({{HostAccess::Kind::free, region.allocation->base, region}}, region.allocation->bytes, order, site);
    };
    state_->submit(stream, HostTask{std::move(run), {}});
}

void Machine::renew(void* base) {
    const Region region = state_->global_memory().find(base);
    if (region.is_live()) state_->show({{HostAccess::Kind::free, nullptr, region}}, 0, state_->order_host_call(), 0);
}

std::optional<AllocationInfo> Machine::find_allocation(const void* address) const {
    const Region region = state_->global_memory().find(address);
    if (!region.is_live()) return std::nullopt;
    const Allocation& allocation = *region.allocation;
    const bool inside =
        address >= allocation.base && address < allocation.base + std::max<uint64_t>(allocation.bytes, 1);
    return inside ? std::optional(AllocationInfo{allocation.base, allocation.bytes, allocation.device}) : std::nullopt;
}

uint64_t Machine::allocated_bytes(unsigned device) const { return state_->global_memory().allocated_bytes(device); }

bool Machine::copy(void* destination, const void* source, uint64_t bytes, Stream* stream) {
    return state_->transfer("a copy of the host's",
                            {{HostAccess::Kind::read, static_cast<std::byte*>(const_cast<void*>(source)), {}},
                             {HostAccess::Kind::write, static_cast<std::byte*>(destination), {}}},
                            bytes, stream, [=] { std::memmove(destination, source, bytes); });
}

bool Machine::fill(void* destination, uint8_t value, uint64_t bytes, Stream* stream) {
    return state_->transfer("a fill of the host's",
                            {{HostAccess::Kind::write, static_cast<std::byte*>(destination), {}}}, bytes, stream,
                            [=] { std::memset(destination, value, bytes); });
}

void Machine::note_host_write(void* destination, uint64_t bytes) {
    state_->transfer("the host", {{HostAccess::Kind::write, static_cast<std::byte*>(destination), {}}}, bytes, nullptr,
                     [] {});
}

std::shared_ptr<Stream> Machine::create_stream(unsigned device) { return state_->create_stream(device); }

std::shared_ptr<Event> Machine::create_event() { return std::make_shared<Event>(); }

void Machine::launch(Stream& stream, const LaunchRequest& request) {
    auto launch = std::make_unique<Launch>(request, state_->settings().observers.empty() ? 0 : host_site());
    if (request.blocks == 0 || request.blocks > kMaxBlocks) {
        Draft draft(
            report::Rule::bad_launch,
            fmt::format("a launch of {} blocks: it may have 1 to {}", static_cast<int64_t>(request.blocks), kMaxBlocks),
            "", {{host_site(), "launch"}});
        return state_->findings().notify_and_add({Occurrence{std::move(draft), {}, 1, true}});
    }
    launch->regions = state_->global_memory().snapshot();
    state_->submit(stream, std::move(launch));
}

void Machine::call(Stream& stream, std::function<void()> function) {
    state_->submit(stream, HostTask{[function = std::move(function)](const TaskOrder&) { function(); }, {}});
}

void Machine::record(Stream& stream, Event& event) { state_->record(stream, event); }

void Machine::wait(Stream& stream, Event& event) { state_->wait(stream, event); }

StreamStatus Machine::synchronize(Stream& stream, Limit limit) { return state_->synchronize(stream, limit); }

StreamStatus Machine::synchronize(Event& event, Limit limit) { return state_->synchronize(event, limit); }

StreamStatus Machine::synchronize_device(unsigned device, Limit limit) {
    return state_->synchronize_device(device, limit);
}

StreamStatus Machine::synchronize_all() { return state_->synchronize_device(std::nullopt, std::nullopt); }

std::optional<std::chrono::steady_clock::time_point> Machine::reached_at(const Event& event) const {
    return state_->reached_at(event);
}

void Machine::flag(report::Rule rule, std::string message, std::string hint) {
    state_->findings().notify_and_add(
        {Occurrence{Draft(rule, std::move(message), std::move(hint), {{host_site(), "here"}}), {}}});
}

bool Machine::report_interruption(report::Rule rule, std::string_view what, const void* context, const void* address) {
    RunningCore* core = RunningCore::on_this_thread();
    if (core == nullptr) return false;
    std::string message(what);
    if (address != nullptr) message += ", " + core->describe_address(address);
    state_->flush_unfinished_launch(*core);
    Draft draft(rule, std::move(message), "", {{InterruptedStack(context).site(), "here"}});
    state_->findings().add({Occurrence{std::move(draft), {core->name()}, 1, true}}, core->kernel().name);
    return true;
}

unsigned Machine::signal_running_cores(int signal) { return state_->signal_running_cores(signal); }

report::Report Machine::report() const { return state_->findings().report(); }

report::Report Machine::take_report() { return state_->findings().take_report(); }

}  // namespace ascrig::machine
