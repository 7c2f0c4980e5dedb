#include <gmock/gmock.h>

#include "report/diagnosis.h"
#include "report/profile_forms.h"

namespace ascrig::report {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr uint8_t kVec = 1;
constexpr uint8_t kMte2 = 4;

// 100 us, of which the cores run for 98 and their vector pipes for 95.
KernelProfile busy_kernel(uint32_t rank = 0) {
    KernelProfile kernel;
    kernel.kernel = "k";
    kernel.rank = rank;
    kernel.blocks = 48;
    kernel.launches = 1;
    kernel.task_us = kernel.total_us = 100;
    kernel.cores = {{"AIV", 48, 48, 98, 98, {1, 95, 0, 0, 30}}};
    kernel.lines = {{{{"k.asc", 7, "k"}}, "Exp", 0, kVec, 480, 48 * 95},
                    {{{"k.asc", 6, "k"}}, "DataCopy", 0, kMte2, 4800, 48 * 30, 0, 480000, 4800, 4800}};
    kernel.roofline = {1e6, 1e6, 0, 1e6, 1e6, 4e6, 1e8, 1e7, 512};
    kernel.timeline = {{0, 3, kVec, {{0.1, 2.5F, 2.25F, 1, 7}, {1e7, 1e-3F, 0, 0, UINT32_MAX}}}};
    return kernel;
}

Report report_of(std::vector<KernelProfile> kernels, const char* chip = "Ascend910B1") {
    Report report;
    report.profile = Profile{chip, {{"l2_latency", 200}}, std::move(kernels)};
    return report;
}

TEST(Bound, IsWhatTakesLongest) {
    KernelProfile kernel = busy_kernel();
    EXPECT_EQ(bound_of(kernel).name, "AIV vec");
    kernel.roofline.requested_bytes = 3.5e8;
    EXPECT_EQ(bound_of(kernel).name, "AIV vec");
    kernel.cores[0].busy_us[kMte2] = 97;
    EXPECT_EQ(bound_of(kernel).name, "L2");
    kernel.roofline.hbm_bytes = 9e7;
    EXPECT_EQ(bound_of(kernel).name, "HBM");
    kernel.cores[0].busy_us = {1, 10, 0, 0, 10};
    EXPECT_EQ(bound_of(kernel).name, "waits");
    kernel.communication_us = 70;
    EXPECT_EQ(bound_of(kernel).name, "the links");
    kernel.task_us = 300;
    EXPECT_EQ(bound_of(kernel).name, "launch cost");
    EXPECT_EQ(bound_of({}).name, "launch cost");
}

TEST(Advice, PassesOverBadCopiesThatABusierPipeHides) {
    KernelProfile kernel = busy_kernel();
    EXPECT_TRUE(advice_for(kernel, bound_of(kernel)).empty());
    kernel.cores[0].busy_us[kMte2] = 96;
    kernel.lines[1].busy_us = 48 * 96;
    const std::vector<Advice> advice = advice_for(kernel, bound_of(kernel));
    ASSERT_EQ(advice.size(), 2U);
    EXPECT_THAT(advice[0].text, HasSubstr("DataCopy moves 100 B a call, 4800 times"));
    EXPECT_EQ(advice[1].topic, "unaligned-copies");
}

TEST(Advice, BlamesTheMostCalledLineForABusyScalarPipe) {
    KernelProfile kernel = busy_kernel();
    kernel.cores[0].busy_us = {96, 10, 0, 0, 10};
    const std::vector<Advice> advice = advice_for(kernel, bound_of(kernel));
    ASSERT_EQ(advice.size(), 1U);
    EXPECT_EQ(advice[0].line, 1U);
    EXPECT_THAT(advice[0].text, HasSubstr("96.0 us on each core to issue 110 instructions"));
}

TEST(Advice, NamesCommunicationOnlyIfWorkCouldHideIt) {
    KernelProfile kernel = busy_kernel();
    kernel.cores[0].busy_us = {1, 45};
    kernel.cores.push_back({"server", 1, 6, 98, 98, {0, 0, 0, 0, 0, 0, 0, 50}});
    kernel.communication_us = 50;
    const std::vector<Advice> advice = advice_for(kernel, bound_of(kernel));
    ASSERT_EQ(advice.size(), 1U);
    EXPECT_EQ(advice[0].topic, "exposed-communication");
    kernel.hidden_us = 40;
    EXPECT_TRUE(advice_for(kernel, bound_of(kernel)).empty());
    EXPECT_THAT(communication_of(kernel), HasSubstr("40.0 us (80%) is hidden"));
}

TEST(ProfileText, PrintsRanksThatAreAlikeOnce) {
    std::vector<KernelProfile> kernels(8);
    for (uint32_t rank = 0; rank < 8; ++rank) kernels[rank] = busy_kernel(rank);
    kernels[2].task_us = 150;
    kernels[5].task_us = 101;
    const std::string text = profile_text(report_of(kernels));
    EXPECT_THAT(text, HasSubstr("k, 48 blocks, rank 2: 150 us modelled\n"));
    EXPECT_THAT(text, HasSubstr("ranks 0-1, 3-7: 101 us modelled on rank 5, and 100 us on the fastest\n"));
}

TEST(ProfileJson, KeepsEverythingAndTheTimelineOnlyIfAsked) {
    Report report = report_of({busy_kernel()});
    report.launches = {{"k", 0, 48, 100, {1, 95}}, {"untimed", 0, 1}};
    const Report copy = from_json(to_json_with_timelines(report));
    EXPECT_EQ(to_html(copy), to_html(report));
    EXPECT_EQ(to_trace(copy), to_trace(report));
    EXPECT_EQ(copy.launches.at(0).pipe_us, report.launches[0].pipe_us);
    EXPECT_FALSE(copy.launches.at(1).task_us);
    EXPECT_THAT(to_json(report), Not(HasSubstr("timeline")));

    KernelProfile damaged = busy_kernel();
    damaged.lines.pop_back();
    EXPECT_THROW(from_json(to_json_with_timelines(report_of({damaged}))), Error);
}

TEST(Merge, KeepsTheSlowestLaunchAndBoundsTheTimelines) {
    Report all;
    for (uint32_t rank = 20; rank-- > 0;) merge(all, report_of({busy_kernel(rank)}));
    KernelProfile slower = busy_kernel();
    slower.task_us = slower.total_us = 120;
    merge(all, report_of({slower}));
    merge(all, report_of({busy_kernel(19)}, "Ascend910B3"));
    merge(all, {});
    const std::vector<KernelProfile> kernels = all.profile.value_or(Profile{}).kernels;
    ASSERT_EQ(kernels.size(), 21U);
    EXPECT_EQ(std::tuple(kernels[0].task_us, kernels[0].total_us, kernels[0].launches), std::tuple(120, 220, 2));
    EXPECT_EQ(kernels[20].kernel, "k on the Ascend910B3");
    for (size_t at = 0; at < kernels.size(); ++at) EXPECT_EQ(kernels[at].timeline.empty(), at >= kMostTimelines);
}

}  // namespace
}  // namespace ascrig::report
