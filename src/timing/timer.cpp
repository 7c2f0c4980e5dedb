#include "timing/timer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>
#include <tuple>

#include "timing/profiles.h"
#include "timing/recorder.h"

namespace ascrig::timing {
namespace {

// Wide enough to see past the small steps that a change in the order of service makes.
constexpr double kNudge = 0.1;

class Timer final : public machine::Observer {
public:
    Timer(const chip::Chip& chip, const Settings& settings) : chip_(chip), settings_(settings) {}

    std::unique_ptr<machine::CoreObserver> core_started(machine::ObservedCore& core) override {
        const std::lock_guard lock(mutex_);
        LaunchTrace& launch =
            running_.try_emplace(core.launch().order.serial, settings_.trace_memory_bytes).first->second;
        return make_recorder(core, launch, settings_.rates, settings_.nddma);
    }

    void fill_in(const machine::LaunchInfo& info, report::LaunchRecord& record) override {
        const auto ended = [&] {
            const std::lock_guard lock(mutex_);
            return running_.extract(info.order.serial);
        }();
        if (ended.empty() || info.faulted) return;
        const LaunchTrace& launch = ended.mapped();
        const Key key{record.rank, record.kernel, record.blocks};
        Times times;
        if (launch.store.failure() == 0) times = replay(launch, chip_, settings_.rates, has_room_for_timeline(key));
        if (const int failure = launch.store.failure(); failure != 0) {
            print_failure(record.kernel, failure);
            return;
        }
        record.task_us = times.task_us;
        for (auto use = times.cores.rbegin(); use != times.cores.rend(); ++use) {
            for (unsigned pipe = 0; pipe < kPipes; ++pipe) {
                if (use->busy_us[pipe] != 0) record.pipe_us[pipe] = use->busy_us[pipe];
            }
        }
        if (!count_launch(key, info.order.serial, times.task_us)) return;
        RawProfile raw = profile_of(launch, std::move(times), chip_, settings_.rates);
        if (settings_.wants_shares) raw.profile.shares_us = shares_of(launch);
        const std::lock_guard lock(mutex_);
        Kernel& kernel = kernels_.at(key);
        if (raw.profile.task_us > kernel.slowest.profile.task_us) kernel.slowest = std::move(raw);
    }

    void fill_in_report(report::Report& report) const override {
        const std::lock_guard lock(mutex_);
        report::Profile& profile = report.profile.emplace();
        profile.chip = chip_.soc_name;
        profile.launches_omitted = launches_omitted_;
        for (const chip::FittedConstant& constant : chip::fitted_constants()) {
            profile.constants.emplace(constant.name, settings_.rates.fitted.*constant.member);
        }
        std::map<std::pair<uint32_t, uint64_t>, report::KernelProfile> in_order;
        for (const auto& [key, kernel] : kernels_) {
            if (kernel.slowest.profile.task_us == 0) continue;  // the process is ending in the midst of it
            report::KernelProfile one = with_source_lines(kernel.slowest);
            std::tie(one.rank, one.kernel, one.blocks) = key;
            one.launches = kernel.launches;
            one.total_us = static_cast<double>(kernel.total_ps) / 1e6;
            in_order.emplace(std::pair(one.rank, kernel.first_serial), std::move(one));
        }
        for (auto& [order, one] : in_order) profile.kernels.push_back(std::move(one));
    }

private:
    using Key = std::tuple<uint32_t, std::string, uint32_t>;  // rank, kernel, blocks
    struct Kernel {
        uint64_t first_serial = UINT64_MAX;
        uint64_t launches = 0;
        int64_t total_ps = 0;
        bool has_timeline = false;
        RawProfile slowest;
    };

    static void print_failure(const std::string& kernel, int failure) {
        fmt::print(stderr,
                   "ascrig: note: {} has no modelled time: its trace does not fit a temporary file ({}); TMPDIR says "
                   "where that lies\n",
                   kernel, std::strerror(failure));
    }

    bool has_room_for_timeline(const Key& key) {
        if (!settings_.wants_timeline) return false;
        const std::lock_guard lock(mutex_);
        const auto known = kernels_.find(key);
        if (known != kernels_.end()) return known->second.has_timeline;
        return kernels_.size() < report::kMostTimelines && (kernels_[key].has_timeline = true);
    }

    // True if it is the slowest of its kernel so far.
    bool count_launch(const Key& key, uint64_t serial, double task_us) {
        const std::lock_guard lock(mutex_);
        if (kernels_.size() == report::kMostProfiledKernels && !kernels_.contains(key)) {
            ++launches_omitted_;
            return false;
        }
        Kernel& kernel = kernels_[key];
        kernel.first_serial = std::min(kernel.first_serial, serial);
        ++kernel.launches;
        kernel.total_ps += std::llround(task_us * 1e6);
        return task_us > kernel.slowest.profile.task_us;
    }

    std::map<std::string, double> shares_of(const LaunchTrace& launch) const {
        std::map<std::string, double> shares;
        for (const chip::FittedConstant& constant : chip::fitted_constants()) {
            const auto time_with = [&](double factor) {
                chip::Rates rates = settings_.rates;
                rates.fitted.*constant.member *= factor;
                return replay(launch, chip_, rates, false).task_us;
            };
            shares.emplace(constant.name, (time_with(1 + kNudge) - time_with(1 - kNudge)) / (2 * kNudge));
        }
        return shares;
    }

    const chip::Chip& chip_;
    const Settings settings_;
    mutable std::recursive_mutex mutex_;  // recursive, for a signal handler
    std::map<uint64_t, LaunchTrace> running_;
    std::map<Key, Kernel> kernels_;
    uint64_t launches_omitted_ = 0;
};

}  // namespace

std::shared_ptr<machine::Observer> make_timer(const chip::Chip& chip, const Settings& settings) {
    return std::make_shared<Timer>(chip, settings);
}

}  // namespace ascrig::timing
