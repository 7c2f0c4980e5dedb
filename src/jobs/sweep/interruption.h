// Lets a sweep that is asked to end say what it has, and remove its files.
#pragma once

#include <csignal>

#include "driver/process.h"

namespace ascrig::jobs::sweep {

// While one lives, Ctrl-C and its like are only noted.
class Interruptions {
public:
    Interruptions() {
        handle([](int signal) { noted_ = signal; });
    }
    ~Interruptions() { release(); }
    Interruptions(const Interruptions&) = delete;
    Interruptions& operator=(const Interruptions&) = delete;

    // Also for a forked process.
    static void release() { handle(SIG_DFL); }

    static void check() {
        if (noted_ != 0) throw driver::Interrupted{noted_};
    }

private:
    static void handle(void (*handler)(int)) {
        for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
            if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
        }
    }

    static inline volatile std::sig_atomic_t noted_ = 0;
};

}  // namespace ascrig::jobs::sweep
