#include "mutation/trace.h"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "mutation/footprints.h"

namespace ascrig::mutation {
namespace {

// Far more than a generated kernel or its mutants reach, and far less than either chip has.
constexpr int64_t kUbBytes = int64_t{32} * 1024;
constexpr int64_t kUnitBytes = 512;

using CrossFlag = std::pair<uint8_t, uint32_t>;  // a mode and an id
constexpr CrossFlag kSyncAllChannel{0, ~uint32_t{0}};

int64_t core_bytes(const Program& program) { return kUbBytes * (program.has_cube ? kCubeMemories : 1); }

// Of an operand in a core's memory.
int64_t alignment_of(const Step& step, size_t operand) {
    constexpr int64_t kFractalBytes = 512;
    switch (step.kind) {
        case Kind::get_value:
        case Kind::set_value: return 1;
        case Kind::sum_repeats: return operand == 0 ? 1 : kBlockBytes;
        case Kind::load_fractals: return operand == 0 ? kFractalBytes : kBlockBytes;
        case Kind::mmad: return operand == 0 ? 2 * kFractalBytes : kFractalBytes;
        case Kind::fixpipe: return 2 * int64_t{kBlockBytes};
        default: return kBlockBytes;
    }
}

std::string name_of(size_t core, size_t position) {
    return "core " + std::to_string(core) + " step " + std::to_string(position);
}

// The n-th wait takes the n-th signal, wherever that stands in the program.
struct Channel {
    std::vector<Node> signals;
    std::vector<Node> waits;
};
using CrossChannels = std::map<CrossFlag, Channel>;

// Thrown at a fault after which the program has no meaning.
struct Stop {
    Fault fault;
};

// One core's pipes, as nodes of the graph.
class Pipes {
public:
    explicit Pipes(Graph& graph) : graph_(graph) {
        front_.fill(graph.add());
        drained_ = front_;
    }

    // A pipe starts its steps in order, each after the scalar program has issued it. An edge into the node holds it up.
    Node start(Pipe pipe) {
        const Node node = graph_.add({front_[index(pipe)], front_[index(Pipe::s)]});
        front_[index(pipe)] = node;
        count_in(pipe, node);
        return node;
    }

    // Nothing waits for an end unless a sync says so: not even the scalar program for its own store.
    Node end(Pipe pipe, Node start) {
        const Node node = graph_.add({start});
        count_in(pipe, node);
        return node;
    }

    Node signal(Pipe pipe) { return graph_.add({drained_[index(pipe)], front_[index(Pipe::s)]}); }

    Node barrier(Pipe pipe) {
        const std::array<Node, kPipeCount> before = drained_;
        const Node node = start(pipe == Pipe::all ? Pipe::s : pipe);
        for (size_t i = 0; i < kPipeCount; ++i) {
            if (pipe == Pipe::all || i == index(pipe)) graph_.order(before[i], node);
        }
        return node;
    }

    const std::array<Node, kPipeCount>& drained() const { return drained_; }

private:
    static size_t index(Pipe pipe) { return static_cast<size_t>(pipe); }
    void count_in(Pipe pipe, Node node) { drained_[index(pipe)] = graph_.add({drained_[index(pipe)], node}); }

    Graph& graph_;
    std::array<Node, kPipeCount> front_{};
    std::array<Node, kPipeCount> drained_{};
};

struct Buffer {
    enum class State : uint8_t { free, held, queued };

    int64_t address = 0;
    State state = State::free;
    uint32_t times_freed = 0;
    std::optional<Node> handed_over{};  // by the last EnQue or FreeTensor
};

struct QueueState {
    std::vector<Buffer> buffers;
    std::deque<Buffer*> queued;
    size_t turn = 0;
};

struct Variable {
    std::optional<int64_t> address;  // in its memory
    Buffer* buffer = nullptr;
    uint32_t times_freed = 0;

    bool is_stale() const { return buffer != nullptr && buffer->times_freed != times_freed; }
};

// The flag of 512 bytes of L0C, which Mmad waits to see down and Fixpipe up. Each list is Mmad's, then Fixpipe's.
struct UnitFlag {
    std::array<std::vector<Node>, 2> flips;
    std::array<std::vector<std::pair<Node, size_t>>, 2> waits;  // for that many of the other's flips
};

struct MutexState {
    bool held = false;
    Pipe pipe{};
    std::optional<Node> released;
};

class CoreWalk {
public:
    CoreWalk(const Program& program, size_t core, const std::vector<int64_t>& global_addresses, Trace& trace)
        : program_(program), core_(core), trace_(trace), pipes_(trace.graph), variables_(program.tensors.size()) {
        int64_t next = 0;
        const auto take = [&](uint32_t elements) { return std::exchange(next, next + bytes(elements)); };
        for (const Queue& queue : program.queues) {
            QueueState& state = queues_.emplace_back();
            for (uint32_t i = 0; i < queue.buffers; ++i) state.buffers.push_back({take(queue.elements)});
        }
        std::array<int64_t, kCubeMemories> used{};
        for (size_t i = 0; i < variables_.size(); ++i) {
            const Tensor& tensor = program.tensors[i];
            if (tensor.is_global()) variables_[i].address = global_addresses[i];
            if (tensor.home == Home::scratch) variables_[i].address = take(tensor.elements);
            if (tensor.is_cubes()) {
                variables_[i].address =
                    std::exchange(used[tensor.memory()], used[tensor.memory()] + bytes(tensor.elements));
            }
        }
    }

    CrossChannels walk() {
        try {
            for (const Step& step : program_.cores[core_]) {
                is_sync(step.kind) ? synchronize(step) : work(step);
                ++position_;
            }
            finish();
        } catch (const Stop& stop) {
            note(stop.fault);
            trace_.is_whole = false;
        }
        return cross_;
    }

private:
    int64_t bytes(int64_t elements) const { return elements * program_.element_bytes; }
    void note(Fault fault) { trace_.judgement.faults.emplace(fault, name_of(core_, position_)); }

    void work(const Step& step) {
        Work work;
        work.core = core_;
        work.position = position_;
        work.pipe = describe(step.kind).pipe;
        work.atomic = step.atomic;
        work.is_large_mmad = step.is_large_mmad();
        work.publishes = step.kind == Kind::get_value || program_.tensors[step.operands[0].tensor].is_global();
        work.earlier_work = pipes_.drained();
        work.start = pipes_.start(work.pipe);
        work.end = pipes_.end(work.pipe, work.start);

        for (size_t i = 0; i < describe(step.kind).operands; ++i) {
            check_operand(step.operands[i], alignment_of(step, i));
        }
        // The index of GetValue and SetValue is unsigned, so one below 0 is far past the end of UB.
        if (work.pipe == Pipe::s && step.operands[0].offset < 0) throw Stop{Fault::out_of_bounds};
        if (step.kind == Kind::get_value) work.reads.push_back(locate(step.operands[0], 0));
        for (const Link& link : links_of(program_, step)) {
            const Address to = locate(step.operands[0], link.to);
            if (work.writes.empty() || work.writes.back() != to) work.writes.push_back(to);
            if (link.source == Link::kGarbage) work.garbage.push_back(to);
            if (link.source < 0) continue;
            work.flows.push_back({to, work.reads.emplace_back(locate(step.operands[link.source], link.from))});
        }
        if (work.pipe == Pipe::v && overlaps_itself(step, work)) trace_.judgement.is_undecided = true;
        if (is_cube_work(step.kind) && has_overlapping_rows(step)) trace_.judgement.is_undecided = true;
        if (step.unit_flag != 0) use_unit_flags(step, work);
        trace_.works.push_back(std::move(work));
    }

    static bool has_overlapping_rows(const Step& step) {
        if (step.kind == Kind::nd_to_nz) return step.repeats > step.operands[0].pitch;
        return step.kind == Kind::fixpipe &&
               (step.length > step.operands[0].pitch || step.repeats > step.operands[1].pitch);
    }

    void use_unit_flags(const Step& step, const Work& work) {
        const size_t side = step.kind == Kind::fixpipe ? 1 : 0;
        if (step.repeats % kFractalRows != 0 || step.length % kFractalRows != 0) {
            trace_.judgement.is_undecided = true;
            trace_.is_whole = false;
        }
        std::set<int64_t> units;
        for (const Address address : side == 0 ? work.writes : work.reads) units.insert(address / kUnitBytes);
        const Node done = pipes_.signal(work.pipe);
        for (const int64_t unit : units) {
            UnitFlag& flag = unit_flags_[unit];
            flag.waits[side].emplace_back(work.start, flag.flips[side].size() + side);
            if (step.unit_flag == 3) flag.flips[side].push_back(done);
        }
    }

    void join_unit_flags() {
        for (const auto& [unit, flag] : unit_flags_) {
            for (const size_t side : {0, 1}) {
                for (const auto& [waiter, flips] : flag.waits[side]) {
                    if (flips > flag.flips[1 - side].size()) throw Stop{Fault::deadlock};
                    if (flips > 0) trace_.graph.order(flag.flips[1 - side][flips - 1], waiter);
                }
            }
            if (flag.flips[0].size() > flag.flips[1].size()) note(Fault::unmatched_flag);
        }
    }

    void check_operand(const Operand& operand, int64_t alignment) {
        const Variable& variable = variables_[operand.tensor];
        if (!variable.address) throw Stop{Fault::queue_misuse};
        if (variable.is_stale()) note(Fault::use_after_free);
        const bool is_local = !program_.tensors[operand.tensor].is_global();
        if (is_local && bytes(operand.offset) % alignment != 0) note(Fault::misaligned);
    }

    Address locate(const Operand& operand, int64_t element) {
        const Tensor& tensor = program_.tensors[operand.tensor];
        const int64_t index = operand.offset + element;
        const int64_t address = variables_[operand.tensor].address.value_or(0) + bytes(index);
        const bool inside = index >= 0 && index < tensor.elements;
        if (tensor.is_global() ? !inside : address < 0 || address >= kUbBytes) throw Stop{Fault::out_of_bounds};
        if (!inside) note(Fault::tensor_overrun);
        if (tensor.is_global()) return static_cast<Address>(address);
        return static_cast<Address>(core_ * core_bytes(program_) + tensor.memory() * kUbBytes + address);
    }

    static bool overlaps_itself(const Step& step, const Work& work) {
        const bool may_be_in_place = step.kind == Kind::add || step.kind == Kind::adds;
        std::vector<bool> is_written(kUbBytes);
        for (const Address address : work.writes) is_written[address % kUbBytes] = true;
        return std::ranges::any_of(work.flows, [&](const Flow& flow) {
            return is_written[flow.from % kUbBytes] && !(may_be_in_place && flow.from == flow.to);
        });
    }

    void synchronize(const Step& step) {
        switch (step.kind) {
            case Kind::set_flag: {
                Channel& flag = flags_[{step.pipe, step.waiting, step.id}];
                if (flag.signals.size() > flag.waits.size()) throw Stop{Fault::flag_misuse};
                return flag.signals.push_back(pipes_.signal(step.pipe));
            }
            case Kind::wait_flag:
                return flags_[{step.pipe, step.waiting, step.id}].waits.push_back(pipes_.start(step.waiting));
            case Kind::barrier: pipes_.barrier(step.pipe); return;
            case Kind::lock:
            case Kind::unlock: return use_mutex(step);
            case Kind::sync_all:
                cross_[kSyncAllChannel].signals.push_back(pipes_.barrier(Pipe::all));
                return cross_[kSyncAllChannel].waits.push_back(pipes_.start(Pipe::s));
            case Kind::cross_set: return cross_[{step.mode, step.id}].signals.push_back(pipes_.signal(step.pipe));
            case Kind::cross_wait:
                return cross_[{step.mode, step.id}].waits.push_back(
                    pipes_.start(program_.is_950 ? step.pipe : Pipe::s));
            case Kind::alloc:
            case Kind::dequeue: return take_buffer(step);
            default: return give_buffer(step);
        }
    }

    void use_mutex(const Step& step) {
        MutexState& mutex = mutexes_[step.id];
        if (step.kind == Kind::lock) {
            if (mutex.held) throw Stop{Fault::flag_misuse};
            const Node node = pipes_.start(step.pipe);
            if (mutex.released && mutex.pipe != step.pipe) trace_.graph.order(*mutex.released, node);
            mutex = {true, step.pipe, std::nullopt};
        } else {
            if (!mutex.held || mutex.pipe != step.pipe) throw Stop{Fault::flag_misuse};
            mutex = {false, step.pipe, pipes_.signal(step.pipe)};
        }
    }

    static Buffer& next_free(QueueState& queue) {
        for (size_t tries = 0; tries < queue.buffers.size(); ++tries) {
            Buffer& buffer = queue.buffers[queue.turn++ % queue.buffers.size()];
            if (buffer.state == Buffer::State::free) return buffer;
        }
        throw Stop{Fault::deadlock};
    }

    static Buffer& next_queued(QueueState& queue) {
        if (queue.queued.empty()) throw Stop{Fault::queue_misuse};
        Buffer& buffer = *queue.queued.front();
        queue.queued.pop_front();
        return buffer;
    }

    void take_buffer(const Step& step) {
        const uint32_t queue = program_.tensors[step.id].queue;
        const Queue& shape = program_.queues[queue];
        const bool allocates = step.kind == Kind::alloc;
        Buffer& buffer = allocates ? next_free(queues_[queue]) : next_queued(queues_[queue]);
        if (const std::optional<Node> signal = buffer.handed_over) {
            trace_.graph.order(*signal, pipes_.start(allocates ? shape.producer : shape.consumer));
        }
        buffer.state = Buffer::State::held;
        variables_[step.id] = {buffer.address, &buffer, buffer.times_freed};
    }

    void give_buffer(const Step& step) {
        const uint32_t queue = program_.tensors[step.id].queue;
        const Variable& variable = variables_[step.id];
        if (variable.is_stale()) throw Stop{Fault::use_after_free};
        if (variable.buffer == nullptr || variable.buffer->state != Buffer::State::held) {
            throw Stop{Fault::queue_misuse};
        }
        Buffer& buffer = *variable.buffer;
        if (step.kind == Kind::enqueue) {
            buffer.state = Buffer::State::queued;
            buffer.handed_over = pipes_.signal(program_.queues[queue].producer);
            queues_[queue].queued.push_back(&buffer);
        } else {
            buffer.state = Buffer::State::free;
            buffer.handed_over = pipes_.signal(program_.queues[queue].consumer);
            ++buffer.times_freed;
        }
    }

    void finish() {
        if (trace_.is_whole) join_unit_flags();
        for (const auto& [key, flag] : flags_) {
            if (flag.waits.size() > flag.signals.size()) throw Stop{Fault::deadlock};
            if (flag.waits.size() < flag.signals.size()) note(Fault::unmatched_flag);
            for (size_t i = 0; i < flag.waits.size(); ++i) trace_.graph.order(flag.signals[i], flag.waits[i]);
        }
        // Waits that nothing orders may take a counter's signals in either order.
        for (const auto& [id, flag] : cross_) {
            for (size_t i = 1; i < flag.waits.size(); ++i) {
                if (!trace_.graph.past_of(flag.waits[i])[flag.waits[i - 1]]) trace_.judgement.is_undecided = true;
            }
        }
        for (const auto& [id, mutex] : mutexes_) {
            if (mutex.held) note(Fault::unmatched_flag);
        }
        for (const QueueState& queue : queues_) {
            if (!queue.queued.empty()) note(Fault::unmatched_flag);
        }
    }

    const Program& program_;
    size_t core_;
    Trace& trace_;
    Pipes pipes_;
    size_t position_ = 0;
    std::vector<Variable> variables_;
    std::vector<QueueState> queues_;
    std::map<std::tuple<Pipe, Pipe, uint32_t>, Channel> flags_;
    std::map<uint32_t, MutexState> mutexes_;
    std::map<int64_t, UnitFlag> unit_flags_;
    CrossChannels cross_;
};

// The flag that `sender` must set for this one of `receiver`, if it has a part in it.
std::optional<CrossFlag> flag_to_set(const Program& program, size_t sender, size_t receiver, CrossFlag flag) {
    constexpr uint32_t kIds = 16;
    if (flag.first == 0) return flag;
    if (program.block_of(sender) != program.block_of(receiver) || program.is_cube(sender) == program.is_cube(receiver))
        return std::nullopt;
    if (flag.first == 2) return flag;
    // In mode 4 the cube core adds 16 to mean its second vector core.
    if (program.is_cube(sender))
        return CrossFlag{flag.first, flag.second + kIds * (program.place_in_block(receiver) - 1)};
    if (flag.second / kIds != program.place_in_block(sender) - 1) return std::nullopt;
    return CrossFlag{flag.first, flag.second % kIds};
}

// The n-th wait of a core takes the n-th signal of every sender.
void join_cores(const Program& program, std::vector<CrossChannels>& cores, Trace& trace) {
    for (size_t core = 0; core < cores.size(); ++core) {
        for (const auto& [id, receiver] : cores[core]) {
            for (size_t sender = 0; sender < cores.size(); ++sender) {
                const std::optional<CrossFlag> set = flag_to_set(program, sender, core, id);
                if (!set) continue;
                const std::vector<Node>& signals = cores[sender][*set].signals;
                if (signals.size() < receiver.waits.size()) {
                    trace.judgement.faults.emplace(Fault::deadlock, "core " + std::to_string(core));
                    trace.is_whole = false;
                    return;
                }
                for (size_t i = 0; i < receiver.waits.size(); ++i) trace.graph.order(signals[i], receiver.waits[i]);
            }
        }
    }
}

}  // namespace

std::string Work::name() const { return name_of(core, position); }

Trace trace_of(const Program& program) {
    Trace trace;
    trace.written.resize(program.cores.size() * core_bytes(program));
    std::vector<int64_t> global_addresses;
    for (const Tensor& tensor : program.tensors) {
        global_addresses.push_back(static_cast<int64_t>(trace.written.size()));
        if (!tensor.is_global()) continue;
        trace.written.insert(trace.written.end(), tensor.elements * program.element_bytes, tensor.home == Home::input);
    }
    std::vector<CrossChannels> cores(program.cores.size());
    for (size_t core = 0; core < cores.size(); ++core) {
        cores[core] = CoreWalk(program, core, global_addresses, trace).walk();
    }
    if (trace.is_whole) join_cores(program, cores, trace);
    return trace;
}

}  // namespace ascrig::mutation
