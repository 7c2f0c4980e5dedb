// What communication asks of a core, beyond machine/core.h.
#pragma once

#include <any>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "machine/observer.h"
#include "machine/peers.h"

namespace ascrig::machine {

inline constexpr unsigned kDomainsPerKernel = 2;

// What the API keeps for all cores of a launch.
struct LaunchAttachment {
    virtual ~LaunchAttachment() = default;
};

// What a core knows to have happened, in each observer's own terms.
using News = std::vector<std::any>;

class RankCore : public ObservedCore {
public:
    virtual void*& hccl_context(unsigned index) = 0;
    // Null unless it is the context of a domain that this core's device has joined.
    virtual Peers* peers_of(const void* context) = 0;
    // The first core to ask makes it.
    virtual LaunchAttachment& launch_attachment(std::unique_ptr<LaunchAttachment> (*make)()) = 0;

    // Adds a core of kind `server` to the launch, which then ends only when `serve` has returned.
    virtual void start_server(std::function<void()> serve) = 0;
    // Bounds an instruction and shows it to the observers. The caller moves its bytes, within `with_access`.
    virtual void show(Instruction& instruction) = 0;
    virtual void with_access(const TensorRef& tensor, const std::function<void()>& move) = 0;

    // As `receive` on the scalar pipe, if a round is there to be taken.
    virtual bool try_receive(const Channel& channel) = 0;
    // Gives way to the other cores. The core counts as waiting, unless it has noted progress since it last paused.
    virtual void pause(std::string waits_for) = 0;
    virtual void note_progress() = 0;

    // Order between ranks: what one core tells has happened before what the core that hears it does next.
    virtual News tell() = 0;
    virtual void hear(const News& news) = 0;

protected:
    ~RankCore() = default;
};

inline RankCore& current_rank_core() { return static_cast<RankCore&>(current_core()); }

}  // namespace ascrig::machine
