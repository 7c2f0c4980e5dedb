// A running core, as the bodies of the API see it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ascrig/api/core_access.h"
#include "ascrig/instruction.h"
#include "chip/chip.h"
#include "machine/registers.h"
#include "report/rule.h"

namespace ascrig::machine {

class Core {
public:
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;

    // Bounds the instruction, shows it to the observers and executes it: at once, unless its pipe is stalled.
    virtual void issue(Instruction& instruction) = 0;

    // Returns when `pipe` has run all that was issued to it, so that the library may read what it produced.
    // It is no synchronisation of the kernel's: observers do not see it.
    virtual void finish(Pipe pipe) = 0;

    // The bytes of a tensor for the library's own eyes, as DumpTensor needs them: bounded, but not observed.
    virtual const std::byte* peek(const TensorRef& tensor, uint64_t bytes, const char* api_name) = 0;

    // All of one of the core's memories.
    virtual TensorRef memory(Memory memory) = 0;

    // Output is kept until the launch ends, and then written in core order.
    virtual void print(std::string_view text) = 0;

    // Reports a fault of the kernel's and goes on. It does nothing when checking is off.
    virtual void flag(report::Rule rule, report::Severity severity, std::string message, std::string hint) = 0;
    void flag(report::Rule rule, std::string message, std::string hint = {}) {
        flag(rule, report::describe(rule).severity, std::move(message), std::move(hint));
    }

    // Reports a fault that the core cannot go on from, checking or not. Its stack is abandoned, never unwound.
    [[noreturn]] void stop(report::Rule rule, std::string message, std::string hint = {});

    const chip::Chip& chip() const { return *chip_; }
    const chip::Architecture& architecture() const { return chip_->architecture; }
    const api::CoreIdentity& identity() const { return identity_; }
    bool is_checked() const { return checked_; }

    Registers registers;

protected:
    Core() = default;
    ~Core() = default;

    virtual void abandon(report::Rule rule, std::string message, std::string hint) = 0;

    const chip::Chip* chip_ = nullptr;
    api::CoreIdentity identity_{};
    bool checked_ = false;
};

// The core that runs the calling code. Outside a kernel it ends the process with a message.
Core& current_core();

}  // namespace ascrig::machine
