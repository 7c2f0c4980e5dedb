// This process's use of Open MPI: one lock for all calls, and a thread that keeps messages moving.
#pragma once

#include <mpi.h>

#include <memory>
#include <mutex>

namespace ascrig::mpi {

class Link;

// Starts MPI unless the program has. Throws comm::JoinFailure if it cannot be used.
void start();

// Held round every MPI call. Null once MPI has been finalised, when none may be made.
std::unique_lock<std::mutex> lock();

// The link is served until MPI is finalised, since the other ranks may still need what it has sent.
void serve(std::shared_ptr<Link> link);

}  // namespace ascrig::mpi
