// One rank of a domain: its context in GM, its transport, and what it knows of the others.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <vector>

#include "comm/domain.h"
#include "comm/transport.h"
#include "machine/peers.h"

namespace ascrig::comm {

class Member final : public machine::Peers {
public:
    // Of the counts of finished rounds, which clients read and Finalize clears.
    static constexpr uint64_t kCounterBytes = 64 << 10;

    // It attaches itself to the device. Throws JoinFailure.
    static std::shared_ptr<Member> join(std::shared_ptr<Domain> domain, uint32_t rank, unsigned device,
                                        std::unique_ptr<Transport> transport);
    // Waits for the device, and gives up the context.
    void leave();
    // Only tells the others, for a process that is ending.
    void say_goodbye();

    Member(std::shared_ptr<Domain> domain, uint32_t rank, unsigned device, std::unique_ptr<Transport> transport);

    Domain& domain() const { return *domain_; }
    Transport& transport() const { return *transport_; }
    unsigned device() const { return device_; }
    uint32_t ranks() const { return domain_->membership().ranks; }
    std::byte* counters() const { return counters_; }

    // A session is one Hccl object's life in one launch. The ranks' n-th sessions belong together.
    uint64_t begin_session() { return ++sessions_; }
    void end_session(uint64_t session);
    // Why a rank will send nothing more, if it will not.
    static std::optional<std::string> describe_loss(uint32_t peer, const RankStatus& status);
    bool has_faulted();

    std::atomic<bool> is_exchanging{false};

    uint32_t rank() const override { return rank_; }
    const void* context() const override { return context_; }
    void launch_started() override;
    void launch_ended(machine::Ending ending, const std::string& text) override;
    std::optional<std::string> find_lost_rank() override;
    machine::Outlook stand_still(const machine::Standstill& standstill) override;
    std::string describe_ranks() override;

private:
    struct Beat {
        uint64_t value = 0;
        std::chrono::steady_clock::time_point seen_at;
    };

    template <class Change>
    void announce(const Change& change);
    machine::Outlook outlook_of(uint32_t peer, const machine::Standstill& standstill);

    const std::shared_ptr<Domain> domain_;
    const uint32_t rank_;
    const unsigned device_;
    const std::unique_ptr<Transport> transport_;
    std::byte* context_ = nullptr;
    std::byte* counters_ = nullptr;
    std::atomic<uint64_t> sessions_{0};

    std::mutex mutex_;
    RankStatus status_;
    std::vector<Beat> beats_;
};

// The bytes that GetHcclContext points to, for a context at `address`.
std::vector<std::byte> lay_out_context(const Member& member, const std::byte* address);

}  // namespace ascrig::comm
