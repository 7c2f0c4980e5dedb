// TPipe, queues, pools and allocators.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/kernels.h"
#include "support/rig.h"

namespace ascrig::test {
namespace {

using namespace AscendC;
using testing::ElementsAre;
using testing::HasSubstr;

using InQueue = TQue<TPosition::VECIN, 1>;

template <class T>
uint64_t offset_of(const LocalTensor<T>& tensor) {
    return tensor.GetPhyAddr() % (1 << 20);
}

// Runs `steps` on a queue of two 64-byte buffers.
Outcome with_queue(const std::function<void(InQueue&)>& steps, const chip::Chip& chip = ascend_910b()) {
    return Rig(chip).run([&] {
        TPipe pipe;
        InQueue queue;
        pipe.InitBuffer(queue, 2, 40);
        steps(queue);
    });
}

TEST(Queues, BuffersGoRoundInOrderAndAreWholeBlocks) {
    const Outcome outcome = with_queue([](InQueue& queue) {
        std::vector<uint64_t> offsets;
        for (int pass = 0; pass < 5; ++pass) {
            auto tensor = queue.AllocTensor<float>();
            EXPECT_EQ(tensor.GetSize(), 16);
            tensor.SetUserTag(pass);
            EXPECT_TRUE(queue.VacantInQue());
            queue.EnQue(tensor);
            EXPECT_EQ(queue.GetTensorCountInQue(), 1);
            auto same = queue.DeQue<half>();
            EXPECT_EQ(same.GetUserTag(), pass);
            offsets.push_back(offset_of(same));
            queue.FreeTensor(same);
        }
        EXPECT_THAT(offsets, ElementsAre(0, 64, 0, 64, 0));
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Queues, ADeepQueueIsFirstInFirstOut) {
    const Outcome outcome = Rig().run([] {
        TPipe pipe;
        TQue<TPosition::VECIN, 3> queue;
        pipe.InitBuffer(queue, 3, 32);
        for (int index = 0; index < 3; ++index) queue.EnQue(queue.AllocTensor<float>());
        EXPECT_FALSE(queue.HasIdleBuffer());
        for (int index = 0; index < 3; ++index) EXPECT_EQ(offset_of(queue.DeQue<float>()), index * 32);
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Queues, EachMisuseIsNamed) {
    EXPECT_THAT(with_queue([](InQueue& queue) { queue.DeQue<float>(); }).text(), HasSubstr("empty queue"));
    EXPECT_THAT(with_queue([](InQueue&) { InQueue().AllocTensor<float>(); }).text(), HasSubstr("has no buffers"));
    EXPECT_THAT(with_queue([](InQueue& queue) { queue.FreeTensor(local<float>(0, 8)); }).text(),
                HasSubstr("no queue's"));
    EXPECT_THAT(with_queue([](InQueue&) { const TPipe second; }).text(), HasSubstr("second TPipe"));
    EXPECT_EQ(with_queue([](InQueue& queue) {
                  for (;;) queue.AllocTensor<float>();
              }).rules(),
              "deadlock");
    EXPECT_THAT(with_queue([](InQueue& queue) {
                    EXPECT_TRUE(queue.EnQue(queue.AllocTensor<float>()));
                    EXPECT_FALSE(queue.EnQue(queue.AllocTensor<float>()));
                }).text(),
                HasSubstr("full queue"));
    EXPECT_THAT(with_queue([](InQueue& queue) {
                    auto tensor = queue.AllocTensor<float>();
                    queue.FreeTensor(tensor);
                    queue.FreeTensor(tensor);
                }).text(),
                HasSubstr("freed already"));
    EXPECT_THAT(with_queue([](InQueue& queue) {
                    auto tensor = queue.AllocTensor<float>();
                    queue.EnQue(tensor);
                    queue.FreeTensor(tensor);
                    EXPECT_FALSE(queue.HasTensorInQue());
                }).text(),
                HasSubstr("still in the queue"));
    EXPECT_THAT(with_queue([](InQueue& queue) {
                    GetTPipePtr()->Reset();
                    queue.AllocTensor<float>();
                }).text(),
                HasSubstr("has no buffers"));
}

TEST(Queues, PendingHandoversTakeEventIdsOnlyWhereQueuesUseEvents) {
    const auto kernel = [] {
        TPipe pipe;
        InQueue queue;
        pipe.InitBuffer(queue, 9, 32);
        for (int index = 0; index < 9; ++index) queue.FreeTensor(queue.AllocTensor<float>());
        queue.FreeAllEvent();
        EXPECT_EQ(pipe.FetchEventID(HardEvent::V_MTE2), 0);
    };
    EXPECT_EQ(Rig(ascend_910b()).run(kernel).rules(), "queue-misuse");
    EXPECT_EQ(Rig(ascend_950()).run(kernel).rules(), "");
}

TEST(Pipe, AllOfTheFixpipeBufferMayBeClaimed) {
    const Outcome outcome = Rig().run([] {
        TPipe pipe;
        TBuf<TPosition::C2PIPE2GM> whole;
        pipe.InitBuffer(whole, 7 * 1024);
        EXPECT_EQ(whole.Get<uint8_t>().GetSize(), 2048U);
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Pipe, TooManyBytesListEveryBuffer) {
    const Outcome outcome = Rig(ascend_910b(), {.check = false}).run([] {
        TPipe pipe;
        InQueue queue;
        TBuf<> scratch;
        pipe.InitBuffer(queue, 2, 64 * 1024);     // @queue
        pipe.InitBuffer(scratch, 64 * 1024 + 1);  // @scratch
    });
    ASSERT_EQ(outcome.rules(), "capacity");
    EXPECT_THAT(marks_of(outcome.findings[0]), ElementsAre("scratch", "queue"));
    EXPECT_THAT(outcome.findings[0].message, HasSubstr("32 more than the 196608 of UB"));
}

TEST(Pipe, ResetAndPoolsReuseMemory) {
    const Outcome outcome = Rig().run([] {
        TPipe pipe;
        TBuf<> first;
        pipe.InitBuffer(first, 100);
        TBufPool<TPosition::VECCALC> pool;
        TBufPool<TPosition::VECCALC> twin;
        pipe.InitBufPool(pool, 1024);
        pipe.InitBufPool(twin, 512, pool);
        for (int stage = 0; stage < 200; ++stage) {
            auto& current = stage % 2 == 0 ? pool : twin;
            InQueue queue;
            current.InitBuffer(queue, 2, 256);
            auto tensor = queue.AllocTensor<float>();
            EXPECT_EQ(offset_of(tensor), 128);
            queue.FreeTensor(tensor);
            current.Reset();
        }
        LocalTensor<float> rest;
        EXPECT_TRUE((PopStackBuffer<float, TPosition::LCM>(rest)));
        EXPECT_EQ(offset_of(rest), 1152);
        pipe.Reset();
        pipe.InitBuffer(first, 64);
        EXPECT_EQ(offset_of(first.GetWithOffset<float>(8, 32)), 32);
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Pipe, AQueueMayChooseItsAddresses) {
    const Outcome outcome = Rig().run([] {
        TPipe pipe;
        InQueue queue;
        pipe.InitBuffer(queue, Std::make_tuple(1024, 64), Std::make_tuple(256, 64));
        EXPECT_EQ(offset_of(queue.AllocTensor<float>()), 1024);
        EXPECT_EQ(offset_of(queue.AllocTensor<float>()), 256);
    });
    EXPECT_EQ(outcome.text(), "");
}

TEST(Allocator, StaticTensorsCanReachThe950sReservedUb) {
    const Outcome outcome = Rig(ascend_950()).run([] { Duplicate(local<float>(255 * 1024, 256), 0.0F, 256); });
    ASSERT_EQ(outcome.rules(), "capacity");
    EXPECT_EQ(outcome.findings[0].severity, report::Severity::warning);
}

TEST(Pipe, BuffersCanReachThe950sReservedUbAndNoFurther) {
    const auto reserve = [](uint32_t bytes) {
        return Rig(ascend_950()).run([=] {
            TPipe pipe;
            TBuf<TPosition::VECCALC> buffer;
            pipe.InitBuffer(buffer, bytes);
            Duplicate(buffer.Get<float>(), 0.0F, 8);
        });
    };
    EXPECT_EQ(reserve(248 * 1024).text(), "");
    EXPECT_TRUE(reserve(256 * 1024).text().starts_with("ascrig: warning: a tensor of 262144 bytes"));
    EXPECT_TRUE(reserve(256 * 1024 + 32).text().starts_with("ascrig: error: the buffers need 262176 bytes"));
}

TEST(Allocator, LaysTensorsOnBlockBoundariesInEachOfItsForms) {
    const Outcome outcome = Rig().run([] {
        LocalMemAllocator<> allocator;
        EXPECT_EQ(offset_of(allocator.Alloc<float, 3>()), 0);
        EXPECT_EQ(offset_of(allocator.Alloc<half>(17)), 32);
        EXPECT_EQ(offset_of(allocator.Alloc<TPosition::VECIN, uint8_t, 1>()), 96);
        EXPECT_EQ(offset_of(allocator.Alloc<TPosition::VECOUT, uint8_t>(1)), 128);
        EXPECT_EQ(allocator.GetCurAddr(), 160);
        allocator.Alloc<uint8_t>(192 * 1024);
    });
    EXPECT_EQ(outcome.rules(), "capacity");
}

}  // namespace
}  // namespace ascrig::test
