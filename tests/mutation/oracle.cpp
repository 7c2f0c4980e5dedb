#include "mutation/oracle.h"

#include <algorithm>
#include <set>
#include <vector>

#include "mutation/trace.h"

namespace ascrig::mutation {
namespace {

// For each work, the earlier ones in Trace::works that share a byte with it which one of the two writes.
std::vector<std::set<size_t>> find_conflicts(const Trace& trace, uint32_t element_bytes) {
    // Every byte's accesses form a list, from the latest back to the unused entry 0.
    struct Access {
        uint32_t work;
        uint32_t previous;
        bool writes;
    };
    std::vector<Access> accesses(1);
    std::vector<uint32_t> latest(trace.written.size());

    std::vector<std::set<size_t>> conflicts(trace.works.size());
    for (uint32_t work = 0; work < trace.works.size(); ++work) {
        std::vector<char> meets(work + 1);
        const auto touch = [&](const std::vector<Address>& elements, bool writes) {
            for (const Address element : elements) {
                for (Address byte = element; byte < element + element_bytes; ++byte) {
                    if (latest[byte] != 0 && accesses[latest[byte]].work == work) continue;
                    for (uint32_t i = latest[byte]; i != 0; i = accesses[i].previous) {
                        if (writes || accesses[i].writes) meets[accesses[i].work] = 1;
                    }
                    accesses.push_back({work, latest[byte], writes});
                    latest[byte] = static_cast<uint32_t>(accesses.size() - 1);
                }
            }
        };
        // A work has one entry for a byte, and a write conflicts with all that a read does.
        touch(trace.works[work].writes, true);
        touch(trace.works[work].reads, false);
        for (size_t other = 0; other < work; ++other) {
            if (meets[other] != 0) conflicts[work].insert(other);
        }
    }
    return conflicts;
}

class Oracle {
public:
    explicit Oracle(const Program& program) : program_(program), trace_(trace_of(program)) {}

    Judgement judge() {
        if (!trace_.is_whole) return trace_.judgement;
        conflicts_ = find_conflicts(trace_, program_.element_bytes);
        if (program_.auto_sync) insert_syncs();
        const std::vector<Node> schedule = trace_.graph.schedule();
        if (schedule.size() < trace_.graph.size()) {
            note(Fault::deadlock, "a cycle of waits");
        } else {
            find_races();
            follow_unwritten_bytes(schedule);
        }
        return trace_.judgement;
    }

private:
    void note(Fault fault, const std::string& place) { trace_.judgement.faults.emplace(fault, place); }

    bool needs_no_sync(const Work& first, const Work& second) const {
        if (first.atomic && second.atomic) return true;
        if (first.core != second.core || first.pipe != second.pipe) return false;
        if (first.is_large_mmad && second.is_large_mmad) return true;
        return first.pipe == Pipe::s || (first.pipe == Pipe::v && program_.is_950);
    }

    std::vector<const Work*> unordered_with(size_t index) const {
        std::vector<const Work*> unordered;
        if (conflicts_[index].empty()) return unordered;
        const Work& work = trace_.works[index];
        const std::vector<bool> past = trace_.graph.past_of(work.start);
        for (const size_t other_index : conflicts_[index]) {
            const Work& other = trace_.works[other_index];
            if (past[other.end] || needs_no_sync(other, work)) continue;
            if (!trace_.graph.past_of(other.start)[work.end]) unordered.push_back(&other);
        }
        return unordered;
    }

    void insert_syncs() {
        for (size_t i = 0; i < trace_.works.size(); ++i) {
            const Work& work = trace_.works[i];
            for (const Work* other : unordered_with(i)) {
                const bool is_covered =
                    other->pipe == Pipe::s || work.pipe == Pipe::s || (other->pipe == Pipe::v && work.pipe == Pipe::v);
                if (is_covered) trace_.graph.order(work.earlier_work[static_cast<size_t>(other->pipe)], work.start);
            }
        }
    }

    void find_races() {
        for (size_t i = 0; i < trace_.works.size(); ++i) {
            const Work& work = trace_.works[i];
            for (const Work* other : unordered_with(i)) {
                // The scalar program has its value before it issues the overwrite: that is only a warning.
                if (other->pipe == Pipe::s && other->writes.empty()) continue;
                note(other->core == work.core ? Fault::pipe_race : Fault::core_race,
                     other->name() + " and " + work.name());
            }
        }
    }

    // Without a race, every schedule gives the same answer.
    void follow_unwritten_bytes(const std::vector<Node>& schedule) {
        std::vector<const Work*> starting(trace_.graph.size());
        for (const Work& work : trace_.works) starting[work.start] = &work;
        for (const Node node : schedule) {
            if (starting[node] != nullptr) apply(*starting[node]);
        }
    }

    void apply(const Work& work) {
        const auto lacks_value = [&](Address element) {
            for (uint32_t i = 0; i < program_.element_bytes; ++i) {
                if (!trace_.written[element + i]) return true;
            }
            return false;
        };
        const auto mark = [&](const std::vector<Address>& elements, bool written) {
            for (const Address element : elements) {
                for (uint32_t i = 0; i < program_.element_bytes; ++i) trace_.written[element + i] = written;
            }
        };
        const bool publishes_garbage = (work.publishes && std::ranges::any_of(work.reads, lacks_value)) ||
                                       (work.atomic && std::ranges::any_of(work.writes, lacks_value));
        if (publishes_garbage) note(Fault::unwritten, work.name());

        std::vector<Address> spoiled = work.garbage;
        for (const Flow& flow : work.flows) {
            if (lacks_value(flow.from)) spoiled.push_back(flow.to);
        }
        mark(work.writes, true);
        mark(spoiled, false);
    }

    const Program& program_;
    Trace trace_;
    std::vector<std::set<size_t>> conflicts_;
};

}  // namespace

Judgement judge(const Program& program) { return Oracle(program).judge(); }

}  // namespace ascrig::mutation
