// The verdicts as people see them: as they come, on stderr, and at the end, as JUnit for a CI server.
#pragma once

#include <array>
#include <chrono>
#include <string>
#include <vector>

#include "jobs/judge/results.h"

namespace ascrig::jobs::judge {

// On a terminal, a bar below the cases that are not clean. Elsewhere, a line for every case.
class Progress {
public:
    explicit Progress(size_t total);
    ~Progress() { erase_bar(); }
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;

    void add_earlier(Verdict verdict);
    void add(const Record& record);
    void draw_bar();
    void erase_bar();
    void print_summary();

    bool is_all_clean() const { return counts_[static_cast<size_t>(Verdict::clean)] == total_; }

private:
    std::string tally() const;
    double seconds() const;

    const size_t total_;
    const bool has_bar_;
    const std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
    std::array<size_t, static_cast<size_t>(Verdict::timeout) + 1> counts_{};
    size_t done_ = 0;
    size_t earlier_ = 0;
    std::string bar_;  // as it is on the screen
};

std::string to_junit(const std::vector<Record>& records);

}  // namespace ascrig::jobs::judge
