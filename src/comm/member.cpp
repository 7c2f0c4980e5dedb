#include "comm/member.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace ascrig::comm {
namespace {

using namespace std::chrono_literals;
using machine::Outlook;
using State = RankStatus::State;

// How long all ranks stand still before that is called a hang.
constexpr auto kLongestStandstill = 2s;
// A rank whose beat is older has moved on, or is not being run.
constexpr auto kOldestBeat = 1s;

void set_text(RankStatus& status, const std::string& text) {
    status.text[text.copy(status.text, sizeof status.text - 1)] = '\0';
}

}  // namespace

Member::Member(std::shared_ptr<Domain> domain, uint32_t rank, unsigned device, std::unique_ptr<Transport> transport)
    : domain_(std::move(domain)), rank_(rank), device_(device), transport_(std::move(transport)), beats_(ranks()) {}

std::shared_ptr<Member> Member::join(std::shared_ptr<Domain> domain, uint32_t rank, unsigned device,
                                     std::unique_ptr<Transport> transport) {
    const auto member = std::make_shared<Member>(std::move(domain), rank, device, std::move(transport));
    machine::Machine& machine = member->domain_->machine();
    const auto allocate = [&](uint64_t bytes, const char* what) {
        void* base = machine.allocate(device, bytes, fmt::format("rank {}'s HCCL {}", rank, what));
        if (base == nullptr)
            throw JoinFailure{report::Rule::acl_error, fmt::format("device {} has no GM left", device)};
        machine.note_host_write(base, bytes);
        return static_cast<std::byte*>(base);
    };
    member->counters_ = allocate(kCounterBytes, "counters");
    member->context_ = allocate(lay_out_context(*member, nullptr).size(), "context");
    std::ranges::copy(lay_out_context(*member, member->context_), member->context_);
    machine.attach(device, member);
    return member;
}

template <class Change>
void Member::announce(const Change& change) {
    const std::lock_guard lock(mutex_);
    change();
    transport_->announce(status_);
}

void Member::say_goodbye() {
    announce([&] {
        if (status_.state == State::present) status_.state = State::left;
    });
}

void Member::leave() {
    machine::Machine& machine = domain_->machine();
    machine.synchronize_device(device_);
    say_goodbye();
    machine.detach(*this);
    machine.release(context_);
    machine.release(counters_);
    domain_->leave();
}

void Member::end_session(uint64_t session) {
    announce([&] { status_.ended_sessions = std::max(status_.ended_sessions, session); });
}

bool Member::has_faulted() {
    const std::lock_guard lock(mutex_);
    return status_.state != State::present;
}

void Member::launch_started() {
    announce([&] { ++status_.running_launches; });
}

void Member::launch_ended(machine::Ending ending, const std::string& text) {
    announce([&] {
        status_.standstill_ms = 0;
        const bool was_last = --status_.running_launches == 0;
        if (status_.state != State::present) return;
        if (ending == machine::Ending::in_order) {
            if (was_last) status_.ended_sessions = sessions_;
            return;
        }
        constexpr State kStates[] = {State::present, State::faulted, State::bereft, State::hung};
        status_.state = kStates[static_cast<unsigned>(ending)];
        set_text(status_, text);
    });
}

std::optional<std::string> Member::describe_loss(uint32_t peer, const RankStatus& status) {
    switch (status.state) {
        case State::dead: return fmt::format("rank {} has died while other ranks wait for it", peer);
        case State::left: return fmt::format("rank {} has left the domain while other ranks wait for it", peer);
        case State::faulted:
            return fmt::format("rank {} has stopped while other ranks wait for it:\n{}", peer, status.text);
        case State::bereft: return status.text;
        default: return std::nullopt;
    }
}

std::optional<std::string> Member::find_lost_rank() {
    for (uint32_t peer = 0; peer < ranks(); ++peer) {
        if (peer == rank_) continue;
        const RankStatus status = transport_->status_of(peer);
        // A rank that has left in good order may have done all its part.
        if (status.state == State::left) continue;
        if (std::optional<std::string> loss = describe_loss(peer, status)) return loss;
    }
    return std::nullopt;
}

Outlook Member::outlook_of(uint32_t peer, const machine::Standstill& standstill) {
    const RankStatus status = transport_->status_of(peer);
    if (status.state != State::present) return Outlook::hopeless;
    if (status.running_launches == 0) {
        const bool cannot_launch = standstill.host_is_blocked && domain_->is_all_here();
        return cannot_launch || standstill.length > domain_->membership().patience ? Outlook::hopeless : Outlook::still;
    }
    const auto now = std::chrono::steady_clock::now();
    Beat& beat = beats_[peer];
    if (beat.value != status.beat) beat = {status.beat, now};
    if (status.standstill_ms == 0 || now - beat.seen_at > kOldestBeat) return Outlook::open;
    const bool is_long = std::chrono::milliseconds(status.standstill_ms) > kLongestStandstill;
    return is_long && status.shares_standstill ? Outlook::hopeless : Outlook::still;
}

Outlook Member::stand_still(const machine::Standstill& standstill) {
    announce([&] {
        ++status_.beat;
        status_.standstill_ms = standstill.length.count();
        status_.shares_standstill = standstill.is_shared;
        if (status_.state == State::present) set_text(status_, standstill.waits);
    });
    Outlook outlook = standstill.length > kLongestStandstill ? Outlook::hopeless : Outlook::still;
    bool has_hung = false;
    for (uint32_t peer = 0; peer < ranks(); ++peer) {
        if (peer == rank_) continue;
        outlook = std::min(outlook, outlook_of(peer, standstill));
        has_hung |= transport_->status_of(peer).state == State::hung;
    }
    // Once one rank has given up, its host goes on, and the others would wait out their patience.
    return has_hung ? Outlook::hopeless : outlook;
}

std::string Member::describe_ranks() {
    std::string lines;
    for (uint32_t peer = 0; peer < ranks(); ++peer) {
        const RankStatus status = transport_->status_of(peer);
        std::string text = status.text;
        if (status.state == State::left) text = "has left the domain";
        if (status.state == State::dead) text = "has died";
        if (status.state == State::present && status.running_launches == 0) {
            text = "is running no kernel (if it is only late, raise HCCL_EXEC_TIMEOUT)";
        }
        lines += fmt::format("\nrank {}: {}", peer, text);
    }
    return lines;
}

}  // namespace ascrig::comm
