#include "machine/host_threads.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

namespace ascrig::machine {
namespace {

constexpr const char* kOwnName = "ascrig-machine";

bool is_own_or_blocked(const std::filesystem::path& task) {
    std::string name;
    std::ifstream(task / "comm") >> name;
    if (name == kOwnName) return true;
    long call = -1;
    uint64_t address = 0;
    uint64_t operation = 0;
    uint64_t value = 0;
    uint64_t time_limit = 1;
    std::ifstream(task / "syscall") >> call >> std::hex >> address >> operation >> value >> time_limit;
    operation &= FUTEX_CMD_MASK;
    return call == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) && time_limit == 0;
}

}  // namespace

void mark_as_own_thread() { pthread_setname_np(pthread_self(), kOwnName); }

bool host_threads_are_blocked() {
    std::error_code problem;
    std::filesystem::directory_iterator task("/proc/self/task", problem);
    for (; !problem && task != std::filesystem::directory_iterator(); task.increment(problem)) {
        if (!is_own_or_blocked(task->path())) return false;
    }
    return !problem;
}

}  // namespace ascrig::machine
