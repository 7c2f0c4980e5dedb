// A running core, as the bodies of the API see it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "ascrig/api/core_access.h"
#include "ascrig/instruction.h"
#include "ascrig/launch.h"
#include "chip/chip.h"
#include "machine/draft.h"
#include "machine/registers.h"
#include "machine/signals.h"
#include "report/rule.h"

namespace ascrig::machine {

// What the API keeps for each core, such as its queues. It is reused from block to block.
struct CoreAttachment {
    virtual ~CoreAttachment() = default;
    virtual void reset() = 0;
    virtual void kernel_returned() = 0;
};

// Who has a queue's buffer, in program order.
struct Lease {
    uint32_t number;
    const void* freed_at;  // the return address of its FreeTensor; null while it is held
};

// Work of the Matmul API that is no instruction, but counts for time.
enum class LibraryStep : uint8_t {
    product,       // the scalar program sets one up
    block,         // or works out one base block's addresses
    static_block,  // the same from a constant tiling
    unit_flags,    // the next Fixpipe takes the result as it appears, and the next Mmad follows it as closely
};

class Core {
public:
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;

    // Bounds the instruction, shows it to the observers and executes it: at once, unless its pipe is stalled.
    virtual void issue(Instruction& instruction) = 0;

    // Bounds and shows an access of the scalar pipe to operand 0, and moves the value: from `bytes` for a store,
    // into it for a load, and both ways for an atomic.
    virtual void access_scalar(Instruction& instruction, std::byte* bytes) = 0;
    // For an element that the kernel gets a reference to. Observers see a load or a store, once it is known which.
    virtual std::byte* refer_to_scalar(Instruction& instruction) = 0;

    // The n-th await of a slot holds its pipe until the n-th signal, which follows its own pipe's earlier work.
    // `caller` is the return address in the kernel's code.
    virtual void signal(Pipe pipe, SignalSlot slot, const void* caller) = 0;
    virtual void await(Pipe pipe, SignalSlot slot) = 0;
    virtual void discard(SignalSlot slot) = 0;  // takes a signal without being ordered by it
    virtual void barrier(Pipe pipe) = 0;
    // If not, a signal would arrive at once and unseen: it and its await may both be left out.
    bool needs_signals() const { return is_observed_ || stalled_pipes_ != 0; }

    // Holds M or FIX until it has the turn of all these units; and gives their turn to the other of the two.
    virtual void await_units(Pipe pipe, const Units& units) = 0;
    virtual void hand_over_units(Pipe pipe, const Units& units) = 0;

    // The same between cores. With Pipe::all, a post follows all of the core's work.
    virtual void post(Pipe pipe, const Channel& channel) = 0;
    virtual void receive(Pipe pipe, const ChannelChoice& channels) = 0;
    // The same on the scalar pipe, with something to read.
    virtual void post_message(const Channel& mailbox, std::unique_ptr<Message> message) = 0;
    virtual std::unique_ptr<Message> receive_message(const ChannelChoice& mailboxes) = 0;

    virtual void note(LibraryStep step) = 0;

    // A tensor that the kernel has made in one of the core's memories, at the caller's line.
    virtual void place(const TensorRef& tensor) = 0;
    // GM that a software barrier owns: accesses to it are no races.
    virtual void reserve_for_flags(const TensorRef& tensor, uint64_t bytes, const char* api_name) = 0;

    // Returns when `pipe` has run all that was issued to it, so that the library may read what it produced.
    // It is no synchronisation of the kernel's: observers do not see it.
    virtual void finish(Pipe pipe) = 0;

    // The bytes of a tensor for the library's own eyes, as DumpTensor needs them: bounded, but not observed.
    virtual const std::byte* peek(const TensorRef& tensor, uint64_t bytes, const char* api_name) = 0;

    // The size of the GM allocation that a tensor lies in; 0 if there is none.
    virtual uint64_t allocation_bytes(const TensorRef& tensor) = 0;

    // Comes before anyone looks at the core's memories other than through an instruction: it ends lazy loading.
    virtual void expose_memories() = 0;

    // All of one of the core's memories.
    virtual TensorRef memory(Memory memory) = 0;

    // Output is kept until the launch ends, and then written in core order.
    virtual void print(std::string_view text) = 0;

    // Reports a fault of the kernel's and goes on. It does nothing when checking is off.
    void flag(report::Rule rule, report::Severity severity, std::string message, std::string hint);
    void flag(report::Rule rule, std::string message, std::string hint = {}) {
        flag(rule, report::describe(rule).severity, std::move(message), std::move(hint));
    }

    // Reports a fault that the core cannot go on from, checking or not. Its stack is abandoned, never unwound.
    [[noreturn]] void stop(report::Rule rule, std::string message, std::string hint = {});

    // The same two, for a finding with lines of its own.
    virtual void add(Draft draft) = 0;
    [[noreturn]] void stop(Draft draft);
    virtual SiteId site() = 0;  // of the call that the kernel is making

    bool has_pipe(Pipe pipe) const {
        if (identity_.kind == CoreKind::cube) return pipe != Pipe::v;
        return pipe != Pipe::m && pipe != Pipe::mte1 && pipe != Pipe::fix;
    }
    // In place of an event between pipes that this core does not both have.
    void skip_event(Pipe from, Pipe to);

    const chip::Chip& chip() const { return *chip_; }
    const chip::Architecture& architecture() const { return *architecture_; }
    const api::CoreIdentity& identity() const { return identity_; }
    bool is_checked() const { return checked_; }
    virtual const KernelInfo& kernel() const = 0;

    Registers registers;
    SiteId lent_site = 0;  // see SiteLoan
    std::array<Lease, kQueueBuffers> leases{};
    std::unique_ptr<CoreAttachment> attachment;

protected:
    Core() = default;
    ~Core() = default;

    virtual void abandon(Draft draft) = 0;

    // Both kinds of core have MTE2 and MTE3: a copy is the vector core's if it touches UB, and the cube core's if it
    // touches only other memories of a core. Either may fill TSCM, the part of L1 that Matmul lends to its clients.
    bool can_run(const Instruction& instruction) const {
        constexpr uint8_t kTscmPosition = 13;
        if (instruction.pipe != Pipe::mte2 && instruction.pipe != Pipe::mte3) return has_pipe(instruction.pipe);
        bool is_local = false;
        for (const Operand& operand : instruction) {
            if (operand.tensor.memory == Memory::ub) return identity_.kind == CoreKind::vector;
            is_local |= operand.tensor.memory < Memory::gm && operand.tensor.position != kTscmPosition;
        }
        return !is_local || identity_.kind == CoreKind::cube;
    }
    void skip_instruction(const Instruction& instruction);

    const chip::Chip* chip_ = nullptr;
    const chip::Architecture* architecture_ = nullptr;
    api::CoreIdentity identity_{};
    bool checked_ = false;
    bool is_observed_ = false;
    uint32_t stalled_pipes_ = 0;
};

// While it lives, all that the core does is laid to one call, which may be another core's. 0 suspends an outer loan.
class SiteLoan {
public:
    SiteLoan(Core& core, SiteId site) : core_(core), previous_(core.lent_site) { core.lent_site = site; }
    ~SiteLoan() { core_.lent_site = previous_; }
    SiteLoan(const SiteLoan&) = delete;
    SiteLoan& operator=(const SiteLoan&) = delete;

private:
    Core& core_;
    SiteId previous_;
};

// The core that runs the calling code. Outside a kernel it ends the process with a message.
Core& current_core();

}  // namespace ascrig::machine
