// A core's part in communication between ranks.
#include <fmt/core.h>

#include "isa/operations.h"
#include "machine/running_core.h"
#include "machine/scheduler.h"

namespace ascrig::machine {

void RunningCore::start_as_server(Launch& launch, uint32_t number, std::function<void()> serve) {
    start(launch, 1);
    identity_.kind = CoreKind::server;
    identity_.block = number;
    identity_.sub_block = 0;
    identity_.sub_blocks = 1;
    serve_ = std::move(serve);
}

Peers* RunningCore::peers_of(const void* context) {
    const auto found = std::ranges::find(launch_->peers, context, &Peers::context);
    return found != launch_->peers.end() ? found->get() : nullptr;
}

LaunchAttachment& RunningCore::launch_attachment(std::unique_ptr<LaunchAttachment> (*make)()) {
    std::call_once(launch_->attached, [&] { launch_->attachment = make(); });
    return *launch_->attachment;
}

void RunningCore::start_server(std::function<void()> serve) { scheduler_.start_server(*launch_, std::move(serve)); }

void RunningCore::show(Instruction& instruction) {
    instruction.site = site();
    for (const Operand& operand : instruction) bound_any(instruction, operand);
    observe([&](CoreObserver& observer) { observer.executing(instruction); });
    observe([&](CoreObserver& observer) { observer.executed(instruction); });
}

const Window* RunningCore::window_of(const TensorRef& tensor) {
    const Allocation* allocation = allocation_of(tensor);
    return allocation != nullptr && allocation->window ? &*allocation->window : nullptr;
}

void RunningCore::with_access(const TensorRef& tensor, const std::function<void()>& move) {
    const Window* window = window_of(tensor);
    if (window == nullptr) return move();
    const std::lock_guard lock(*window->lock);
    move();
    exec::fence_streamed_stores();
}

// Whole or not at all to a rank that polls, and never lazily: another rank may write the window at any time.
void RunningCore::execute_on_window(const Instruction& instruction, const Operand& operand) {
    settle_gm();
    with_access(operand.tensor, [&] { exec::execute(instruction); });
}

bool RunningCore::try_receive(const Channel& channel) {
    const std::optional<Round> round = scheduler_.receive(*this, {{channel}, 1});
    if (!round) return false;
    spin_.note_progress();
    observe([&](CoreObserver& observer) { observer.received(Pipe::s, *round, site()); });
    return true;
}

void RunningCore::pause(std::string waits_for) {
    spin_.note_scalar_use();
    paused_for_ = std::move(waits_for);
    yield(nullptr, 0);
}

News RunningCore::tell() {
    News news;
    observe([&](CoreObserver& observer) { news.push_back(observer.told()); });
    return news;
}

void RunningCore::hear(const News& news) {
    auto item = news.begin();
    observe([&](CoreObserver& observer) { observer.heard(*item++); });
}

Draft::Place RunningCore::describe_wait() const {
    if (state_ != State::polling) {
        const Step& step = *first_cross_core_wait();
        const Channel& channel = std::get<ChannelChoice>(step.what).channels[0];
        return {step.site, fmt::format("waits in {}", channel.api_name)};
    }
    if (polled_address_ == nullptr) return {polling_site_, paused_for_};
    std::string text = "polls GM " + describe_address(polled_address_);
    if (const Region* region = launch_->regions.find(polled_address_)) {
        for (const auto& observer : scheduler_.settings().observers) {
            text += observer->describe_last_write(*region->allocation, polled_address_);
        }
    }
    return {polling_site_, std::move(text)};
}

}  // namespace ascrig::machine
