// What libascrig_mpi.so offers. It is loaded only under mpirun, so nothing else needs Open MPI.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "comm/segment.h"

namespace ascrig::comm {

struct MpiJoining {
    RootInfo root;
    uint32_t rank;
    Terms terms;
    bool has_segment;  // this rank could open it, and so is on its maker's host
    std::chrono::seconds limit;
    // Called on a thread of the transport's. mpirun ends the other processes a second after one has died.
    std::function<void(uint32_t)> on_death;
};

struct MpiJoined {
    std::unique_ptr<Transport> transport;
    bool is_on_one_host;
};

// Its functions throw JoinFailure.
struct MpiModule {
    // Gives every process the value that the first has.
    void (*broadcast)(RootInfo& root);
    MpiJoined (*join)(const MpiJoining& joining);
};

inline constexpr const char* kMpiModuleSymbol = "ascrig_mpi_module";

}  // namespace ascrig::comm
