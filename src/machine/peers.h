// The other ranks of one communication domain, as far as the scheduler must know them to tell a wait from a hang.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "report/rule.h"

namespace ascrig::machine {

// Every core of a rank has only waited for a while.
struct Standstill {
    std::chrono::milliseconds length;
    const std::string& waits;  // what for, by source line
    bool is_shared;            // by the other ranks of all of this rank's domains, when they were last asked
    bool host_is_blocked;      // no thread of this process can launch anything
};

enum class Outlook : uint8_t {
    open,     // some rank is at work
    still,    // none is, but one may be yet
    hopeless  // none can be
};

enum class Ending : uint8_t { in_order, faulted, bereft /* it waited for a lost rank */, hung /* with all ranks */ };

// Called under the scheduler's lock.
class Peers {
public:
    virtual ~Peers() = default;

    virtual uint32_t rank() const = 0;
    virtual const void* context() const = 0;  // in GM, as kernels know the domain

    virtual void launch_started() = 0;
    // `text` tells of the launch's fault, or of its waits.
    virtual void launch_ended(Ending ending, const std::string& text) = 0;

    // What has become of a rank that has died or faulted, if one has.
    virtual std::optional<std::string> find_lost_rank() = 0;
    virtual Outlook stand_still(const Standstill& standstill) = 0;
    virtual std::string describe_ranks() = 0;  // a line for each
};

}  // namespace ascrig::machine
