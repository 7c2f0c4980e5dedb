// The oracle's first half: it walks each core's steps, checks protocols and bounds, and lays out who waits for whom.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "mutation/graph.h"
#include "mutation/oracle.h"
#include "mutation/program.h"

namespace ascrig::mutation {

// A byte's place in one space that holds every GM allocation and every core's memories.
using Address = uint32_t;

// Elements are given by their first bytes.
struct Flow {
    Address to;
    Address from;
};

struct Work {
    size_t core = 0;
    size_t position = 0;
    Pipe pipe{};
    bool atomic = false;
    bool is_large_mmad = false;
    bool publishes = false;  // what it reads leaves the core's UB: for GM, or for the scalar program

    Node start = 0;
    Node end = 0;
    std::array<Node, kPipeCount> earlier_work{};  // the end of all that its core gave to each pipe before it

    std::vector<Address> reads;
    std::vector<Address> writes;
    std::vector<Address> garbage;  // those of the writes that hold no value
    std::vector<Flow> flows;

    std::string name() const;
};

struct Trace {
    Graph graph;
    std::vector<Work> works;    // by core, in program order
    std::vector<bool> written;  // by address, before the launch
    Judgement judgement;
    bool is_whole = true;  // else a fault left the rest of the program without a meaning
};

Trace trace_of(const Program& program);

}  // namespace ascrig::mutation
