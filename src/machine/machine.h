// The host's view of the emulated devices: memory, streams and launches. Every method may be called from any thread.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ascrig/launch.h"
#include "chip/chip.h"
#include "report/report.h"

namespace ascrig::machine {

class Observer;
class Peers;
struct Window;
struct Stream;
struct Event;

struct Settings {
    unsigned threads = 0;           // 0: one for each processor that the process may use
    bool check = true;              // whether Core::flag reports
    std::optional<bool> auto_sync;  // overrides what each kernel was compiled with
    std::vector<std::shared_ptr<Observer>> observers;
    std::function<void(std::string_view)> print;  // takes the kernels' output; by default stdout does
    // Told of each finding once, when the launch or the host call that first shows it has ended.
    std::function<void(const report::Finding&)> announce;
    // Findings for which this is true are only counted. One that stopped a core is never asked about.
    std::function<bool(const report::Finding&)> suppress;
    // Called where an error is found, on the stack that found it: a place for a debugger to stop.
    std::function<void(const report::Finding&)> on_error;
};

struct LaunchRequest {
    BoundKernel kernel{};
    uint64_t blocks = 1;
    uint64_t dynamic_ub_bytes = 0;
    uint64_t tiling_key = 0;
    // Describes a kernel that does not call enter_kernel.
    KernelInfo fallback{"kernel", KernelKind::vector, 0, true};
    std::array<void*, 2> hccl_contexts{};  // what GetHcclContext gives
};

struct AllocationInfo {
    std::byte* base;
    uint64_t bytes;
    unsigned device;
};

enum class StreamStatus : uint8_t { done, faulted, busy };

class Machine {
public:
    static constexpr unsigned kDeviceCount = 8;
    static constexpr uint64_t kMaxBlocks = 65535;

    Machine(const chip::Chip& chip, Settings settings);
    ~Machine();  // waits for all streams
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;

    const chip::Chip& chip() const;

    // GM is host memory, mapped as it is touched, with guards on both sides. `label` names the allocation in
    // findings ("input x"); without one its call site does. Null if the device or the host has no room.
    void* allocate(unsigned device, uint64_t bytes, std::string label = {});
    // False unless `base` came from allocate. Work that is already queued keeps the memory mapped.
    bool release(void* base);
    void release_in_order(Stream& stream, void* base);  // after the work that the stream has now
    // The allocation stays, and from the next wait for all work on, the observers take it for a new one.
    void renew(void* base);
    std::optional<AllocationInfo> find_allocation(const void* address) const;
    uint64_t allocated_bytes(unsigned device) const;

    // Copies and fills, at once or, given a stream, in its order. Each side is bounded if it lies in or near GM:
    // a stray one is reported, does nothing and gives false.
    bool copy(void* destination, const void* source, uint64_t bytes, Stream* stream = nullptr);
    bool fill(void* destination, uint8_t value, uint64_t bytes, Stream* stream = nullptr);
    // Tells the observers that the host has filled a range of GM through its own pointer.
    void note_host_write(void* destination, uint64_t bytes);

    // A device's part in a communication domain. Launches that are submitted in between may wait for its ranks.
    void attach(unsigned device, std::shared_ptr<Peers> peers);
    void detach(const Peers& peers);
    void* map_window(unsigned device, uint64_t bytes, std::string label, Window window);  // as allocate

    // A stream or an event lives while the caller or queued work holds it.
    std::shared_ptr<Stream> create_stream(unsigned device);
    std::shared_ptr<Event> create_event();

    // These return at once. After a launch has faulted, its stream drops work until it has been synchronised.
    void launch(Stream& stream, const LaunchRequest& request);
    void call(Stream& stream, std::function<void()> function);
    void record(Stream& stream, Event& event);
    void wait(Stream& stream, Event& event);  // for the latest record so far, if any

    // StreamStatus::busy if `limit` passes first; a limit of zero only asks. Any other is ignored while a
    // communication domain exists: one host is no measure of eight devices' time, and their hangs are found anyway.
    using Limit = std::optional<std::chrono::milliseconds>;
    StreamStatus synchronize(Stream& stream, Limit limit = {});
    StreamStatus synchronize(Event& event, Limit limit = {});
    StreamStatus synchronize_device(unsigned device, Limit limit = {});
    StreamStatus synchronize_all();
    // On the host's clock; nothing until the latest record has been reached.
    std::optional<std::chrono::steady_clock::time_point> reached_at(const Event& event) const;

    // A finding of the host program's, at the caller's line.
    void flag(report::Rule rule, std::string message, std::string hint = {});

    // For a signal handler, with its third argument. If this thread was running a core, adds a finding at the
    // interrupted line that names the kernel and the core, writes out the kernels' pending output and returns true.
    // `address` is what a faulting access touched, if anything.
    bool report_interruption(report::Rule rule, std::string_view what, const void* context, const void* address);

    // Sends `signal` to each thread that is running a core, and returns how many there are.
    unsigned signal_running_cores(int signal);

    // The findings and launches so far. The verdict is that of the findings alone.
    report::Report report() const;
    // The same, after which both are forgotten. Not for a machine that is timed.
    report::Report take_report();

private:
    struct State;
    std::unique_ptr<State> state_;
};

// Called off a core by not_modelled, and by a kernel API or a kernel that host code calls. It must not return.
void set_host_stop_handler(void (*handler)(report::Rule rule, std::string message));

}  // namespace ascrig::machine
