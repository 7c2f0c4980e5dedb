#include "api/matmul/link.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "api/contracts.h"
#include "api/core_state.h"
#include "api/matmul/tscm.h"
#include "machine/stand_in.h"

namespace ascrig::api::matmul {
namespace {

using machine::Channel;

constexpr const char* kRegister = "REGIST_MATMUL_OBJ";
constexpr int64_t kMostObjects = 4;
constexpr uint32_t kFlagIdsPerObject = 2;
constexpr int64_t kSystemWorkspaceBytes = int64_t{16} << 20;
constexpr int64_t kMirrorAlignment = 512;
// A top byte that no key of a flag or a barrier has.
constexpr uint64_t kMailboxKeys = uint64_t{0xff} << 56;

struct Request final : machine::Message {
    Job job;
    unsigned client = 0;
    SiteId site = 0;
    bool holds_l0c = false;
    bool is_last = false;
};

Channel mailbox(const Core& core, unsigned client, bool is_for_answers) {
    const uint64_t key = kMailboxKeys | uint64_t{core.identity().block} << 2 | client << 1 | (is_for_answers ? 1 : 0);
    return {key, is_for_answers ? "Matmul" : kRegister, Channel::Kind::mailbox, -1, 1, 1};
}

// The 910B's requests go through GM, behind the client's earlier stores. The vendor's attention kernels count on that.
bool follows_stores(const Core& core) { return !core.architecture().has_register_api; }

Channel stores_of(const Core& core, unsigned client) {
    Channel channel = mailbox(core, client, false);
    channel.key |= uint64_t{1} << 48;
    return channel;
}

std::unique_ptr<Request> receive(Core& core, unsigned preferred, bool takes_other) {
    const machine::ChannelChoice choice{
        {mailbox(core, preferred, false), mailbox(core, preferred ^ 1, false)}, takes_other ? 2U : 1U, takes_other};
    std::unique_ptr<Request> request(static_cast<Request*>(core.receive_message(choice).release()));
    if (follows_stores(core) && !request->is_last) core.receive(Pipe::s, {{stores_of(core, request->client)}, 1});
    return request;
}

// For the clients from `first` to `last`.
void carry_out(Core& core, Engine& engine, const Job& job, unsigned first, unsigned last) {
    for (int64_t step = 0; step < job.steps; ++step) {
        if (job.work) job.work(engine, step);
        if (!job.is_answered) continue;
        order(core, Pipe::m, Pipe::fix);
        for (unsigned client = first; client <= last; ++client) core.post(Pipe::fix, mailbox(core, client, true));
    }
}

// Takes its clients' requests in turn. It passes over a silent client only when no core of the launch can go on, and
// then stays with the other until that is silent too: so the order is the same on every run.
class Server {
public:
    Server(Core& core, Engine& engine, uint32_t clients) : core_(core), engine_(engine), is_open_{true, clients > 1} {}

    void run() {
        engine_.lend_l1(0);
        while (is_open_[0] || is_open_[1]) {
            if (!is_open_[turn_]) turn_ ^= 1;
            std::unique_ptr<Request> request = receive(core_, turn_, is_open_[turn_ ^ 1] && !unpaired_);
            if (request->client != turn_) alternates_ = !alternates_;
            turn_ = request->client ^ (alternates_ && !request->holds_l0c ? 1 : 0);
            handle(std::move(request));
            if (unpaired_) turn_ = unpaired_->client ^ 1;
        }
        engine_.release();
    }

private:
    void handle(std::unique_ptr<Request> request) {
        const unsigned client = request->client;
        if (request->is_last) {
            is_open_[client] = false;
            if (unpaired_) serve_unpaired(*std::exchange(unpaired_, nullptr));
        } else if (!request->job.is_joint) {
            serve(*request, client, client);
        } else if (unpaired_) {
            const std::unique_ptr<Request> other = std::move(unpaired_);
            serve(client == 0 ? *request : *other, 0, 1);
        } else if (is_open_[client ^ 1]) {
            unpaired_ = std::move(request);
        } else {
            serve_unpaired(*request);
        }
    }

    void serve_unpaired(const Request& request) {
        const machine::SiteLoan loan(core_, request.site);
        core_.flag(Rule::matmul_misuse,
                   "only one vector core of the group makes this call on a Matmul whose A and B are shared",
                   "with IBSHARE on both, the two must make the same calls");
        serve(request, request.client, request.client);
    }

    void serve(const Request& request, unsigned first, unsigned last) {
        const machine::SiteLoan loan(core_, request.site);
        carry_out(core_, engine_, request.job, first, last);
    }

    Core& core_;
    Engine& engine_;
    std::array<bool, 2> is_open_;
    unsigned turn_ = 0;
    bool alternates_ = true;
    std::unique_ptr<Request> unpaired_;  // a joint one, until the other client's comes
};

}  // namespace

void multiply_deferred(Engine& engine, const std::vector<DeferredBlock>& blocks) {
    for (const DeferredBlock& each : blocks) engine.multiply(each.product, each.block, each.accumulates);
}

Link& Link::of(Core& core) {
    std::unique_ptr<machine::CoreAttachment>& link = state_of(core).matmul;
    if (!link) link = std::make_unique<Link>(core);
    return static_cast<Link&>(*link);
}

uint32_t Link::clients() const { return shape_of(core_.kernel().kind).vector_cores; }

Engine& Link::engine() {
    if (!engine_) engine_.emplace(core_);
    return *engine_;
}

bool Link::open(const void* workspace, bool is_dual_master) {
    if (role_ != Role::alone) {
        core_.stop(Rule::matmul_misuse, "REGIST_MATMUL_OBJ is called while an earlier one is still in scope",
                   "name all Matmul objects in one call");
    }
    if (shape_of(core_.kernel().kind).cube_cores == 0) {
        core_.stop(Rule::matmul_misuse, "REGIST_MATMUL_OBJ is called in a kernel that has no cube core",
                   "declare the kernel as __mix__(1, 2)");
    }
    if (clients() == 0) {
        if (is_dual_master) return false;
        core_.flag(Rule::kernel_kind, "a kernel without vector cores registers a Matmul that only they can call",
                   "define ASCENDC_CUBE_ONLY before lib/matmul_intf.h is included");
        return false;
    }
    if (workspace == nullptr && !is_dual_master) {
        core_.stop(
            Rule::matmul_misuse, "REGIST_MATMUL_OBJ is given no system workspace, which its messages go through",
            "mark the kernel's workspace parameter __kfc_workspace__, and allocate GetLibApiWorkSpaceSize() bytes");
    }
    workspace_ = workspace;
    ++session_;
    const bool is_cube = core_.identity().kind == CoreKind::cube;
    role_ = !is_cube ? Role::client : is_dual_master ? Role::dual_master : Role::server;
    if (role_ == Role::server) Server(core_, engine(), clients()).run();
    return role_ == Role::server;
}

void Link::close() {
    if (role_ == Role::client) send({}, true);
    for (unsigned client = 0; role_ == Role::dual_master && client < clients(); ++client) {
        const std::unique_ptr<Request> request = receive(core_, client, false);
        if (request->is_last) continue;
        const machine::SiteLoan loan(core_, request->site);
        core_.stop(Rule::matmul_misuse, "a vector core makes this Matmul call, and its cube core does not",
                   "with enableMixDualMaster both kinds of core must make the same calls");
    }
    role_ = Role::alone;
    deferred_.clear();
    holds_l0c_ = false;
}

bool Link::carries_out(const Object& object, const char* api_name) const {
    if (core_.identity().kind == CoreKind::cube) {
        return !object.is_for_clients || clients() == 0 || object.description->is_dual_master;
    }
    if (object.is_for_clients && (object.session == 0 || object.session != session())) {
        core_.stop(Rule::matmul_misuse,
                   fmt::format("{} is called {}", api_name,
                               object.session == 0 ? "on a Matmul that no REGIST_MATMUL_OBJ has named"
                                                   : "after the scope of its REGIST_MATMUL_OBJ has ended"),
                   "call REGIST_MATMUL_OBJ first, in the kernel's own body");
    }
    if (!object.is_for_clients && shape_of(core_.kernel().kind).cube_cores == 0) {
        core_.stop(Rule::matmul_misuse, fmt::format("{} needs a cube core, and this kernel has none", api_name),
                   "declare the kernel __cube__, or __mix__(1, 2) for both kinds of core");
    }
    return object.is_for_clients;
}

bool Link::is_joint(const Description& description) const {
    return role_ != Role::alone && clients() == 2 && description[Input::a].is_shared && description[Input::b].is_shared;
}

void Link::send(Job job, bool is_last) {
    auto request = std::make_unique<Request>();
    request->job = std::move(job);
    request->client = core_.identity().sub_block;
    request->site = core_.site();
    request->holds_l0c = holds_l0c_;
    request->is_last = is_last;
    if (follows_stores(core_) && !is_last) core_.post(Pipe::mte3, stores_of(core_, request->client));
    core_.post_message(mailbox(core_, core_.identity().sub_block, false), std::move(request));
}

uint64_t Link::run(Job job) {
    if (role_ == Role::client) {
        const uint64_t first = answers_due_ + 1;
        if (job.is_answered) answers_due_ += job.steps;
        send(std::move(job), false);
        return first;
    }
    const machine::SiteLoan loan(core_, core_.site());
    job.is_answered &= role_ == Role::dual_master;
    for (unsigned client = 0; role_ == Role::dual_master && client < clients(); ++client) {
        if (!receive(core_, client, false)->is_last) continue;
        core_.stop(Rule::matmul_misuse, "the cube core makes this Matmul call, and one of its vector cores does not",
                   "with enableMixDualMaster both kinds of core must make the same calls");
    }
    carry_out(core_, engine(), job, 0, clients() - 1);
    return 0;
}

void Link::await_answer(uint64_t number) {
    for (; answers_taken_ < number; ++answers_taken_) {
        core_.receive(Pipe::s, {{mailbox(core_, core_.identity().sub_block, true)}, 1});
    }
}

bool Link::await_promise(uint64_t owner) {
    const auto oldest = std::ranges::find(promises_, owner, &std::pair<uint64_t, uint64_t>::first);
    if (oldest == promises_.end()) return false;
    const uint64_t number = oldest->second;
    promises_.erase(oldest);
    await_answer(number);
    return true;
}

void Link::defer(const DeferredBlock& block) {
    if (!block.accumulates) take_deferred(block.product.owner);
    deferred_.push_back(block);
}

std::vector<DeferredBlock> Link::take_deferred(uint64_t owner) {
    const auto others = std::stable_partition(deferred_.begin(), deferred_.end(),
                                              [&](const DeferredBlock& block) { return block.product.owner != owner; });
    std::vector<DeferredBlock> taken(others, deferred_.end());
    deferred_.erase(others, deferred_.end());
    holds_l0c_ = false;
    return taken;
}

void Link::compute_deferred(uint64_t owner) {
    const auto work = [blocks = take_deferred(owner)](Engine& engine, int64_t /*step*/) {
        multiply_deferred(engine, blocks);
    };
    holds_l0c_ = true;
    await_answer(run({.work = work, .is_answered = true}));
}

TensorRef Link::mirror_of(const TensorRef& ub, unsigned sub_block) const {
    const CoreIdentity& self = core_.identity();
    const int64_t share =
        kSystemWorkspaceBytes / (int64_t{self.blocks} * clients()) / kMirrorAlignment * kMirrorAlignment;
    const int64_t bytes = std::min<int64_t>(share, core_.architecture().bytes_of(Memory::ub));
    const int64_t offset = ub.address - core_.memory(Memory::ub).address;
    auto* const base = static_cast<std::byte*>(const_cast<void*>(workspace_));
    // A chip whose fixpipe reaches UB also has a path from UB to L1.
    const uint8_t position = core_.architecture().cube.has_extended_fixpipe ? machine::kStandInPosition : 0;
    const TensorRef workspace{base, base, TensorRef::kUnsized, 0, 0, Memory::gm, position};
    const int64_t begin = (int64_t{self.block} * clients() + sub_block) * bytes;
    if (offset + ub.bytes > bytes && bytes == share) {
        not_modelled("a Matmul tensor this high in UB, in a launch with so many blocks");
    }
    if (const auto allocated = static_cast<int64_t>(core_.allocation_bytes(workspace)); allocated < begin + bytes) {
        core_.stop(
            Rule::matmul_misuse,
            fmt::format("a Matmul tensor in UB goes through the system workspace, which has {} bytes", allocated),
            "allocate GetLibApiWorkSpaceSize() bytes more than the kernel's own part");
    }
    return workspace.advanced(begin + offset);
}

void Link::announce_tscm(int64_t bytes) {
    tscm_bytes_ = bytes;
    // Fibers are never unwound, so the answer must not be written to this one's stack.
    const auto l1 = std::make_shared<TensorRef>();
    await_answer(run(
        {.work = [bytes, l1](Engine& engine, int64_t /*step*/) { *l1 = engine.lend_l1(bytes); }, .is_answered = true}));
    cube_l1_ = *l1;
}

TensorRef Link::on_cube(const TensorRef& tscm) const {
    const TensorRef own = core_.memory(Memory::l1);
    const int64_t offset = tscm.address - own.address;
    if (offset < own.bytes - tscm_bytes_) {
        core_.stop(Rule::matmul_misuse, "a Matmul is given a tensor in L1 that is in no TSCM buffer of its clients",
                   "take it from a TSCM queue whose InitBuffer comes after REGIST_MATMUL_OBJ");
    }
    TensorRef tensor = cube_l1_.advanced(offset);
    tensor.origin = tensor.address;
    tensor.bytes = tscm.bytes;
    return tensor;
}

uint64_t lodge_tscm(Core& core, uint64_t offset, uint64_t bytes) {
    if (!state_of(core).matmul || !Link::of(core).is_client()) return offset;
    const uint64_t capacity = core.architecture().bytes_of(Memory::l1);
    const uint64_t taken = (offset + bytes) * core.identity().sub_blocks;
    if (taken > capacity) {
        core.stop(Rule::capacity, fmt::format("the TSCM buffers of {} vector cores need {} bytes, and L1 has {}",
                                              core.identity().sub_blocks, taken, capacity));
    }
    Link::of(core).announce_tscm(static_cast<int64_t>(taken));
    return capacity - taken + core.identity().sub_block * bytes;
}

bool open_session(const void* workspace, Object* const* objects, uint32_t count) {
    Core& core = current_core();
    Link& link = Link::of(core);
    const std::span all(objects, count);
    if (std::ranges::none_of(all, &Object::is_for_clients)) return false;
    expect_range(core, kRegister, "the number of Matmul objects", count, 1, kMostObjects);
    const bool is_dual_master = all[0]->description->is_dual_master;
    if (std::ranges::any_of(all,
                            [&](const Object* each) { return each->description->is_dual_master != is_dual_master; })) {
        core.stop(Rule::matmul_misuse, "enableMixDualMaster must be the same for all Matmul objects of a kernel");
    }
    const bool has_served = link.open(workspace, is_dual_master);
    for (Object* object : all) {
        object->session = link.session();
        object->sub_block = core.identity().sub_block;
    }
    if (link.session() != 0) state_of(core).matmul_flag_ids = kFlagIdsPerObject * count;
    return has_served;
}

void close_session() {
    Core& core = current_core();
    Link::of(core).close();
    state_of(core).matmul_flag_ids = 0;
}

}  // namespace ascrig::api::matmul
