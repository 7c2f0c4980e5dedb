// What a core holds for its register functions, and how an observer follows them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascrig/api/registers.h"
#include "isa/register_operations.h"
#include "isa/register_step.h"
#include "machine/registers.h"

namespace ascrig::machine {

// Some bytes of UB, at most a register's, which are in bounds.
struct RegisterAccess {
    reg::Operation operation;
    uint32_t bytes;
    std::byte* address;
    const void* variable;  // the kernel's register
    const void* caller;    // the return address in the kernel's code
};

// Called while a register function runs.
class RegisterWatcher {
public:
    // Says in `trace` what the bytes depend on.
    virtual void loaded(const RegisterAccess& access, reg::Trace& trace) = 0;
    // After the store. `written` is null if that is every byte.
    virtual void stored(const RegisterAccess& access, const reg::Bits* written, const reg::Trace& trace) = 0;
    virtual void steered_by_unwritten(const RegisterAccess& access, uint16_t origin) = 0;
    virtual void fenced(reg::Fence orders) = 0;
    // For a register that is read before anything was put in it.
    virtual uint16_t origin_of_unset() = 0;

protected:
    ~RegisterWatcher() = default;
};

// Captured when the function is issued.
struct RegisterModes {
    ConversionRegisters conversion;
    MaskRegisters mask;
};

struct RegisterUnit {
    std::byte* ub = nullptr;
    uint64_t ub_bytes = 0;  // 0 outside a function, so that one comparison bounds an access and refuses that too
    RegisterWatcher* watcher = nullptr;
    // Both are null unless an observer wants a log. Steps that do not fit are only counted.
    isa::RegisterStep* log = nullptr;
    isa::RegisterStep* log_end = nullptr;
    uint64_t steps = 0;
    RegisterModes modes;
    SiteId deferred_from = 0;  // where the function was issued, if it runs later

    // The GM after the last large copy to UB. The host fetches it while a function computes, a register for each load.
    const std::byte* next_tile = nullptr;
    const std::byte* next_tile_end = nullptr;

    uint64_t address_register = 0;  // AR
    uint32_t squeezed_bytes = 0;    // what the last Squeeze added to it
    uint32_t unfinished_stores = 0;
    RegisterAccess last_unfinished{};

    std::byte scratch[reg::kBytes]{};  // for one operation at a time

    bool is_in_function() const { return ub_bytes != 0; }
};

// That of the core that this thread runs. Read it anew after anything that may switch fibers.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local RegisterUnit* running_unit;

// The site of a call that the running function makes.
SiteId site_in_function(const void* caller);

}  // namespace ascrig::machine
