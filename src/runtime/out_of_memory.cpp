#include "runtime/out_of_memory.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#include "runtime/ending.h"
#include "runtime/session.h"
#include "support/shortage.h"

namespace ascrig::runtime {
namespace {

constexpr size_t kBytesForLastWords = 2 << 20;
// malloc reserves 64 MiB of addresses for each thread's arena, which would soon use up a cap.
constexpr uint64_t kCapBytesPerArena = uint64_t{1} << 30;
constexpr uint64_t kMostArenas = 64;

std::atomic<void*> room_for_last_words{MAP_FAILED};
std::terminate_handler earlier_terminate = nullptr;

void end_if_capped(const std::exception& problem) {
    if (!is_out_of_memory(problem)) return;
    static thread_local bool has_tried = false;
    if (std::exchange(has_tried, true)) {
        claim_ending();
        guard_ending(Verdict::invalid, "the host is out of memory");
        give_up();
    }
    if (void* room = room_for_last_words.exchange(MAP_FAILED); room != MAP_FAILED) munmap(room, kBytesForLastWords);
    // With no cap, the system refuses only an absurd request, which is a fault of the code that made it.
    if (!note_on_caps().empty()) end_session(Error(message_of(problem)));
}

void on_terminate() {
    try {
        if (const std::exception_ptr uncaught = std::current_exception()) std::rethrow_exception(uncaught);
    } catch (const std::bad_alloc& problem) {
        [&]() noexcept { end_if_capped(problem); }();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the earlier handler reports it
    }
    earlier_terminate();
}

}  // namespace

void prepare_for_memory_caps() {
    if (const std::optional<uint64_t> cap = address_space_cap()) {
        mallopt(M_ARENA_MAX, static_cast<int>(std::min(1 + *cap / kCapBytesPerArena, kMostArenas)));
    }
    room_for_last_words =
        mmap(nullptr, kBytesForLastWords, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    earlier_terminate = std::set_terminate(on_terminate);
}

}  // namespace ascrig::runtime
