// Commits the fault that its argument names, in a kernel, to show that a sanitizer's report is not lost.
#include <atomic>
#include <limits>
#include <map>
#include <string>

#include "machine/core.h"
#include "support/rig.h"

namespace {

void use_after_free() {
    int* volatile freed = new int;
    delete freed;
    *freed = 1;
}

void overflow() {
    volatile int largest = std::numeric_limits<int>::max();
    largest = largest + 1;
}

// Many, since a stale register may still point to one.
void leak() {
    for (int count = 0; count < 100; ++count) [[maybe_unused]] const int* volatile lost = new int;
}

// Both cores must be running at once. Relaxed operations see to that without ordering them.
void race() {
    static std::atomic<int> arrived;
    [[maybe_unused]] static volatile int shared;
    const int turn = arrived.fetch_add(1, std::memory_order_relaxed);
    while (arrived.load(std::memory_order_relaxed) < 2 + turn) continue;
    shared = turn;
    arrived.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace

int main(int count, char** words) {
    const std::map<std::string, void (*)()> faults{
        {"use-after-free", use_after_free}, {"overflow", overflow}, {"leak", leak}, {"race", race}};
    if (count != 2 || !faults.contains(words[1])) return 2;
    ascrig::test::Rig rig(ascrig::test::ascend_910b(), {.threads = 2});
    rig.run(2, [&] {
        ascrig::machine::current_core();  // starts the other core
        faults.at(words[1])();
    });
}
