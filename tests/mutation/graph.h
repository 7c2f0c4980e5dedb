// Happens-before as an explicit graph, searched afresh for every question.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace ascrig::mutation {

using Node = uint32_t;

class Graph {
public:
    Node add(std::initializer_list<Node> predecessors = {}) {
        predecessors_.emplace_back(predecessors);
        return static_cast<Node>(predecessors_.size() - 1);
    }
    void order(Node earlier, Node later) { predecessors_[later].push_back(earlier); }

    size_t size() const { return predecessors_.size(); }

    // For every node, whether it happens before this one.
    std::vector<bool> past_of(Node node) const {
        std::vector<bool> reached(size());
        std::vector<Node> open{node};
        while (!open.empty()) {
            const Node current = open.back();
            open.pop_back();
            for (const Node earlier : predecessors_[current]) {
                if (!reached[earlier]) open.push_back(earlier);
                reached[earlier] = true;
            }
        }
        return reached;
    }

    // One order in which the nodes can happen. It leaves out those on a cycle, and all that follow them.
    std::vector<Node> schedule() const {
        std::vector<std::vector<Node>> successors(size());
        std::vector<size_t> unmet(size());
        std::vector<Node> ready;
        for (Node node = 0; node < size(); ++node) {
            for (const Node earlier : predecessors_[node]) successors[earlier].push_back(node);
            unmet[node] = predecessors_[node].size();
            if (unmet[node] == 0) ready.push_back(node);
        }
        for (size_t i = 0; i < ready.size(); ++i) {
            for (const Node later : successors[ready[i]]) {
                if (--unmet[later] == 0) ready.push_back(later);
            }
        }
        return ready;
    }

private:
    std::vector<std::vector<Node>> predecessors_;
};

}  // namespace ascrig::mutation
