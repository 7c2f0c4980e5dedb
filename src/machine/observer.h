// How the checker and the timing model listen. The machine executes and matches waits to signals; they are told.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ascrig/instruction.h"
#include "ascrig/launch.h"
#include "isa/register_step.h"
#include "machine/core.h"
#include "machine/findings.h"
#include "machine/global_memory.h"
#include "machine/parcel.h"
#include "machine/signals.h"
#include "machine/task_order.h"

namespace ascrig::machine {

class RegisterWatcher;
struct RegisterUnit;

struct LaunchInfo {
    TaskOrder order;
    KernelInfo kernel;
    uint32_t blocks;
    SiteId site;
    bool faulted = false;  // a core has stopped; valid once the launch has ended
    int16_t rank = CoreName::kNoRank;
};

// What an observer may ask of the core that it watches.
class ObservedCore : public Core {
public:
    virtual const LaunchInfo& launch() const = 0;
    virtual CoreName name() const = 0;
    // Null unless the tensor was made from a live allocation.
    virtual const Allocation* allocation_of(const TensorRef& tensor) = 0;
    virtual DraftList& drafts() = 0;

protected:
    ~ObservedCore() = default;
};

// Called on the core's own fiber, in the order of execution.
class CoreObserver {
public:
    virtual ~CoreObserver() = default;

    // The instruction is in bounds, and has its site and its late footprints.
    virtual void executing(const Instruction& /*instruction*/) {}
    virtual void executed(const Instruction& /*instruction*/) {}
    // After a read of GM that is small enough to be a poll. `received` is where its bytes went: an observer may put
    // there what the device could have read instead.
    virtual void polled(const Instruction& /*instruction*/, const Operand& /*source*/, std::byte* /*received*/) {}

    // A register function is `executing` as an instruction of V with no operands. One observer may then watch its
    // loads and stores, and one may give room for a log of its first steps (machine/register_unit.h).
    virtual RegisterWatcher* watch_registers(SiteId /*function*/) { return nullptr; }
    virtual std::span<isa::RegisterStep> log_registers() { return {}; }
    virtual void ended_function(const RegisterUnit& /*unit*/) {}

    virtual void signalled(Pipe /*pipe*/, Signal /*signal*/, const void* /*caller*/) {}
    virtual void awaited(Pipe /*pipe*/, Signal /*signal*/) {}
    virtual void passed_barrier(Pipe /*pipe*/) {}
    virtual void awaited_units(Pipe /*pipe*/, const Units& /*units*/) {}
    virtual void handed_over_units(Pipe /*pipe*/, const Units& /*units*/) {}
    virtual void posted(Pipe /*pipe*/, const Round& /*round*/, SiteId /*site*/) {}
    virtual void received(Pipe /*pipe*/, const Round& /*round*/, SiteId /*site*/) {}

    // After an instruction that has a peer. What `sent` returns goes with the bytes.
    virtual std::any sent(const Instruction& /*instruction*/, const Parcel& /*parcel*/) { return {}; }
    virtual void delivered(const Parcel& /*parcel*/, const std::any& /*note*/) {}

    // The same from the scalar pipe to that of another rank's core, if that is in this process.
    virtual std::any told() { return {}; }
    virtual void heard(const std::any& /*news*/) {}

    // Something was issued to a stalled pipe; `instruction` is null for a sync. When its turn comes, `resumed`
    // precedes its event.
    virtual void deferred(Pipe /*pipe*/, const Instruction* /*instruction*/) {}
    virtual void resumed(Pipe /*pipe*/) {}

    virtual void noted(LibraryStep /*step*/) {}
    virtual void placed(const TensorRef& /*tensor*/, SiteId /*site*/) {}
    virtual void reserved_for_flags(const TensorRef& /*tensor*/, uint64_t /*bytes*/) {}

    // Also for a core that stopped or was abandoned, though then on another stack.
    virtual void core_ended() {}
};

// One side of a copy, a fill or a free that the host asked for.
struct HostAccess {
    enum class Kind : uint8_t { read, write, free };

    Kind kind;
    const TaskOrder& order;
    const Allocation& allocation;
    const std::byte* address;
    uint64_t bytes;
    SiteId site;
    bool leaves_gm;  // a read whose bytes go to the host's own memory
};

// Called from any thread. What is added to `found` becomes the findings of that launch or call.
class Observer {
public:
    virtual ~Observer() = default;

    virtual std::unique_ptr<CoreObserver> core_started(ObservedCore& core) = 0;
    virtual void launch_ended(const LaunchInfo& /*launch*/, std::vector<Occurrence>& /*found*/) {}
    // After launch_ended, and for the run as a whole.
    virtual void fill_in(const LaunchInfo& /*launch*/, report::LaunchRecord& /*record*/) {}
    virtual void fill_in_report(report::Report& /*report*/) const {}
    virtual void host_accessed(const HostAccess& /*access*/, std::vector<Occurrence>& /*found*/) {}
    // The host has waited for every task so far: all that comes later follows all of them.
    virtual void settled(std::vector<Occurrence>& /*found*/) {}
    // For the report of a hang: ", last written by ...", or nothing.
    virtual std::string describe_last_write(const Allocation& /*allocation*/, const void* /*address*/) { return {}; }
};

}  // namespace ascrig::machine
