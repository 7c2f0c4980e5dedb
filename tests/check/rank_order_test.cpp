// What a launch has heard from other ranks reaches the tasks that follow it.
#include "check/rank_order.h"

#include <gtest/gtest.h>

namespace ascrig::test {
namespace {

TEST(RankOrder, WhatALaunchHeardOutlastsManyStreams) {
    const check::CoreId peer{1, {}, 1};
    check::RankOrder order;
    const auto run = [&](uint64_t stream, const machine::EndedTasks& after, const check::Horizon& heard) {
        machine::LaunchInfo launch;
        launch.order = {stream, stream, after};
        check::Horizon known = order.at_start_of(launch);
        known.join(heard);
        order.core_ended(launch, known);
        order.end_launch(launch);
    };
    const auto heard_on = [&](uint64_t stream) { return order.inherited_by({stream, 1000, {}}).of(peer)[0]; };

    run(2, {}, check::Horizon{}.with(peer, {7}));
    EXPECT_EQ(heard_on(2), 7U);
    EXPECT_EQ(heard_on(999), 0U);
    for (uint64_t stream = 3; stream < 600; ++stream) run(stream, {stream - 1, {{peer.stream, 0}}}, {});
    EXPECT_EQ(heard_on(2), 7U);
    order.settle();
    EXPECT_EQ(heard_on(2), 0U);
}

}  // namespace
}  // namespace ascrig::test
