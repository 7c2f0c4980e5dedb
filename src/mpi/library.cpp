#include "mpi/library.h"

#include <atomic>
#include <csignal>
#include <optional>
#include <thread>
#include <vector>

#include "machine/host_threads.h"
#include "mpi/link.h"

namespace ascrig::mpi {
namespace {

using namespace std::chrono_literals;

constexpr auto kBusyPause = 200us;
constexpr auto kIdlePause = 10ms;
constexpr auto kLongestFlush = 10s;
constexpr auto kLongestSilence = 60s;
// mpirun sends SIGTERM when a rank has died, and SIGKILL a second later. That leaves time to say which it was.
constexpr auto kLongestSilenceAtTheEnd = 600ms;
constexpr auto kLongestEnd = 700ms;

std::atomic<bool> is_terminated{false};
bool owns_mpi = false;

// Never destroyed: its thread may outlast main.
struct Library {
    std::mutex mutex;
    bool is_finalized = false;
    std::vector<std::shared_ptr<Link>> links;
};

Library& library() {
    static auto* const kLibrary = new Library;
    return *kLibrary;
}

void note_termination(int /*signal*/) { is_terminated = true; }

// Open MPI has no thread of its own for this.
void keep_moving() {
    machine::mark_as_own_thread();
    std::optional<std::chrono::steady_clock::time_point> end;
    while (std::unique_lock held = lock()) {
        if (is_terminated && !end) end = std::chrono::steady_clock::now() + kLongestEnd;
        const bool is_over = end && std::chrono::steady_clock::now() > *end;
        bool is_busy = false;
        for (const auto& link : library().links) {
            is_busy |= link->progress();
            if (const std::function<void()> mourn =
                    link->watch(end ? kLongestSilenceAtTheEnd : std::chrono::milliseconds(kLongestSilence))) {
                held.unlock();
                return mourn();
            }
        }
        if (is_over) break;
        held.unlock();
        std::this_thread::sleep_for(is_busy ? kBusyPause : kIdlePause);
    }
    struct sigaction current {};
    sigaction(SIGTERM, nullptr, &current);
    if (current.sa_handler == note_termination) std::signal(SIGTERM, SIG_DFL);
    if (is_terminated) std::raise(SIGTERM);
}

// After the verdict has been written: mpirun ends the job as soon as one process leaves with an error.
[[gnu::destructor]] void finalize_last() {
    if (owns_mpi && lock()) MPI_Finalize();
}

// MPI_Finalize begins with this, whoever calls it.
int before_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
    const std::unique_lock held = lock();
    const auto deadline = std::chrono::steady_clock::now() + kLongestFlush;
    for (const auto& link : library().links) {
        link->leave();
        while (link->progress() && std::chrono::steady_clock::now() < deadline) std::this_thread::sleep_for(kBusyPause);
    }
    library().is_finalized = true;
    return MPI_SUCCESS;
}

void initialize() {
    int is_started = 0;
    int level = MPI_THREAD_SINGLE;
    MPI_Initialized(&is_started);
    if (is_started != 0) {
        MPI_Query_thread(&level);
    } else {
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
        owns_mpi = true;
    }
    if (level < MPI_THREAD_MULTIPLE) {
        throw comm::JoinFailure{
            report::Rule::acl_error,
            "the program has started MPI for one thread: ask for MPI_THREAD_MULTIPLE, or use --transport shm"};
    }
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, before_finalize, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    if (const auto own = std::signal(SIGTERM, note_termination); own != SIG_DFL) std::signal(SIGTERM, own);
    std::thread(keep_moving).detach();
}

}  // namespace

void start() {
    static std::once_flag once;
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_ended != 0) throw comm::JoinFailure{report::Rule::acl_error, "the program has already called MPI_Finalize"};
    std::call_once(once, initialize);
}

std::unique_lock<std::mutex> lock() {
    std::unique_lock held(library().mutex);
    return library().is_finalized ? std::unique_lock<std::mutex>() : std::move(held);
}

void serve(std::shared_ptr<Link> link) {
    const std::unique_lock held = lock();
    library().links.push_back(std::move(link));
}

}  // namespace ascrig::mpi
