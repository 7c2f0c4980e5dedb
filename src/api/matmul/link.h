// A core's way to the cube: its own Engine on a cube core, and messages to that core on a vector core.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "api/matmul/engine.h"
#include "ascrig/api/matmul.h"
#include "machine/core.h"

namespace ascrig::api::matmul {

// Something for the cube core to do, in steps.
struct Job {
    std::function<void(Engine& engine, int64_t step)> work;
    int64_t steps = 1;
    bool is_answered = false;  // after each step, once what it stores has arrived
    bool is_joint = false;     // both vector cores ask for it; it is done once, and both are answered
};

// An Iterate that a client has not yet asked for.
struct DeferredBlock {
    Product product;
    Block block;
    bool accumulates;
};

void multiply_deferred(Engine& engine, const std::vector<DeferredBlock>& blocks);

class Link final : public machine::CoreAttachment {
public:
    static Link& of(machine::Core& core);
    explicit Link(machine::Core& core) : core_(core) {}

    void reset() override {}
    void kernel_returned() override {}

    machine::Core& core() const { return core_; }
    uint64_t new_serial() { return ++serials_ * 2 + core_.identity().sub_block; }

    // True if this core has served its clients in the meantime.
    bool open(const void* workspace, bool is_dual_master);
    void close();
    uint64_t session() const { return role_ == Role::alone ? 0 : session_; }
    bool is_client() const { return role_ == Role::client; }
    // Whether the object's calls mean anything on this core. It stops a vector core that has no cube core to ask.
    bool carries_out(const Object& object, const char* api_name) const;
    bool is_joint(const Description& description) const;

    // Only on a cube core.
    Engine& engine();

    // Gives the number of the job's first answer.
    uint64_t run(Job job);
    void await_answer(uint64_t number);
    // An answer that the kernel will wait for by itself, and that wait; false if the owner has no such answer due.
    void promise(uint64_t owner, uint64_t number) { promises_.emplace_back(owner, number); }
    bool await_promise(uint64_t owner);

    // A client leaves its blocks of C uncomputed until it asks for them, so that they do not occupy L0C meanwhile.
    void defer(const DeferredBlock& block);
    std::vector<DeferredBlock> take_deferred(uint64_t owner);
    // For inputs that may change before then. The cube core then stays with this client, if it can.
    void compute_deferred(uint64_t owner);

    // Each vector core has a part of the system workspace that mirrors its UB, through which the cube core reaches it.
    TensorRef mirror_of(const TensorRef& ub, unsigned sub_block) const;
    // A client's TSCM is the top `bytes` of the cube core's L1, at the same offsets as in its own copy of that.
    void announce_tscm(int64_t bytes);
    TensorRef on_cube(const TensorRef& tscm) const;

private:
    enum class Role : uint8_t { alone, client, server, dual_master };

    void send(Job job, bool is_last);
    uint32_t clients() const;

    machine::Core& core_;
    Role role_ = Role::alone;
    uint64_t session_ = 0;
    uint64_t serials_ = 0;
    const void* workspace_ = nullptr;
    int64_t tscm_bytes_ = 0;
    TensorRef cube_l1_;
    std::optional<Engine> engine_;
    std::vector<DeferredBlock> deferred_;
    std::vector<std::pair<uint64_t, uint64_t>> promises_;
    bool holds_l0c_ = false;
    uint64_t answers_due_ = 0;
    uint64_t answers_taken_ = 0;
};

}  // namespace ascrig::api::matmul
