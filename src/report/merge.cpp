#include <algorithm>

#include "report/profile_forms.h"

namespace ascrig::report {
namespace {

void add_kernel(Profile& all, KernelProfile kernel) {
    const auto same = std::ranges::find_if(all.kernels, [&](const KernelProfile& known) {
        return known.rank == kernel.rank && known.blocks == kernel.blocks && known.kernel == kernel.kernel;
    });
    if (same != all.kernels.end()) {
        if (kernel.task_us > same->task_us) std::swap(*same, kernel);
        same->launches += kernel.launches;
        same->total_us += kernel.total_us;
    } else if (all.kernels.size() < kMostProfiledKernels) {
        all.kernels.push_back(std::move(kernel));
    } else {
        all.launches_omitted += kernel.launches;
    }
}

void add_profile(Profile& all, Profile one) {
    all.launches_omitted += one.launches_omitted;
    for (KernelProfile& kernel : one.kernels) {
        // A script may run programs for several chips. The profile names one, and has only that one's constants.
        if (one.chip != all.chip) kernel.kernel += " on the " + one.chip;
        if (one.constants != all.constants) kernel.shares_us.clear();
        add_kernel(all, std::move(kernel));
    }
    std::ranges::stable_sort(all.kernels, {}, &KernelProfile::rank);
    size_t timelines = 0;
    for (KernelProfile& kernel : all.kernels) {
        if (!kernel.timeline.empty() && ++timelines > kMostTimelines) kernel.timeline.clear();
    }
}

}  // namespace

void merge(Report& all, Report one) {
    all.findings.insert(all.findings.end(), one.findings.begin(), one.findings.end());
    all.launches.insert(all.launches.end(), one.launches.begin(), one.launches.end());
    all.suppressed += one.suppressed;
    all.launches_omitted += one.launches_omitted;
    all.verdict = std::max(all.verdict, one.verdict);
    if (all.message.empty()) all.message = one.message;
    if (!one.profile) return;
    if (all.profile && !all.profile->kernels.empty()) {
        add_profile(*all.profile, std::move(*one.profile));
    } else {
        all.profile = std::move(one.profile);
    }
}

}  // namespace ascrig::report
