// What a correct program, or one that only misuses ACL, can see from inside. test_endings.py has the rest.
#include <gmock/gmock.h>
#include <malloc.h>
#include <pthread.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <future>
#include <numeric>
#include <thread>

#include "acl/acl.h"
#include "runtime/options.h"
#include "runtime/platform.h"
#include "runtime/session.h"
#include "tikicpulib.h"
#include "tiling/platform/platform_ascendc.h"

namespace ascrig::runtime {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Options parse(const std::string& text) {
    setenv(kOptionsVariable, text.c_str(), 1);
    const auto unset = [](const char* variable) { unsetenv(variable); };
    const std::unique_ptr<const char, decltype(unset)> restore(kOptionsVariable, unset);
    return from_environment();
}

TEST(Options, ReadAShellsQuotesAndExpandNothing) {
    const Options options = parse(R"( --chip 910b --chip=950 --report "a \"b"/'$HOME *'\ c --cce-auto-sync off)");
    EXPECT_EQ(options.chip, "950");
    EXPECT_EQ(options.report_path, "a \"b/$HOME * c");
    EXPECT_EQ(options.auto_sync, false);
}

TEST(Options, SurviveTheEnvironment) {
    EXPECT_TRUE(rc::check([](const std::string& path, bool check, bool auto_sync, uint16_t milliseconds) {
        RC_PRE(path.find('\0') == std::string::npos);
        const Options back = parse(to_environment({"Ascend910B3", check, auto_sync, path, milliseconds / 1e3, 7}));
        return back.chip == "Ascend910B3" && back.check == check && back.auto_sync == auto_sync &&
               back.report_path == path && back.timeout_seconds == milliseconds / 1e3 && back.threads == 7;
    }));
}

TEST(Options, BadOnesAreNamed) {
    const std::pair<const char*, const char*> cases[] = {
        {"--chip 310p", "Ascend910B3"}, {"--timeout nan", "nan"},    {"--timeout=-1", "-1"},
        {"--timeout 2s", "2s"},         {"--threads 99999", "1024"}, {"--cce-auto-sync=maybe", "maybe"},
        {"--fast", "--fast"},           {"--report", "--report"},    {"--report 'a", "never closed"}};
    for (const auto& [text, cause] : cases) {
        EXPECT_THAT([text = text] { parse(text); }, ::testing::ThrowsMessage<Error>(HasSubstr(cause))) << text;
    }
}

TEST(Platform, DescribesEachChip) {
    using namespace platform_ascendc;
    const auto figures = [](const char* name) {
        fe::PlatFormInfos info{*chip::find_chip(name)};
        PlatformAscendC platform(&info);
        platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_32K);
        platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_8K);
        uint64_t ub = 0;
        uint64_t l0c = 0;
        platform.GetCoreMemSize(CoreMemType::UB, ub);
        platform.GetCoreMemSize(CoreMemType::L0_C, l0c);
        return std::vector<uint64_t>{platform.GetCoreNumAic(),
                                     platform.GetCoreNum(),
                                     ub / 1024,
                                     l0c / 1024,
                                     platform.GetVecRegLen(),
                                     static_cast<uint64_t>(platform.GetCurNpuArch()),
                                     platform.GetSocVersion() == SocVersion::ASCEND950};
    };
    EXPECT_THAT(figures("Ascend910B3"), ElementsAre(20, 40, 184, 128, 0, 2201, false));
    EXPECT_THAT(figures("950"), ElementsAre(32, 64, 240, 256, 256, 3510, true));

    const PlatformAscendC& own = *PlatformAscendCManager::GetInstance();
    EXPECT_EQ(own.GetCoreNumAiv(), 48);
    EXPECT_EQ(own.CalcTschNumBlocks(39, 20, 40), 20);
    EXPECT_EQ(own.CalcTschNumBlocks(39, 0, 40), 39);
}

// Counts the cores of each kind that ran, and leaves the tiling key.
void census(std::atomic<int>* cores, uint64_t* key) {
    ++cores[static_cast<int>(api::core_identity().kind)];
    if (api::core_identity().block == 0) std::atomic_ref(*key).store(api::core_identity().tiling_key);
}

TEST(CpuDebug, RunsAPlainFunctionOnTheChosenCoresAndWaits) {
    const std::tuple<KernelMode, int, int> cases[] = {
        {KernelMode::AIV_MODE, 0, 3}, {KernelMode::AIC_MODE, 3, 0}, {KernelMode::MIX_MODE, 3, 6}};
    for (const auto& [mode, cubes, vectors] : cases) {
        auto* key = static_cast<uint64_t*>(AscendC::GmAlloc(sizeof(uint64_t)));
        EXPECT_EQ(*key, 0);
        std::atomic<int> cores[2] = {0, 0};
        int evaluations = 0;
        AscendC::SetKernelMode(mode);
        ICPU_SET_TILING_KEY(10000000000ULL + cubes);
        ICPU_RUN_KF(census, 3, cores, (++evaluations, key));
        EXPECT_THAT((std::vector<int>{cores[0], cores[1], evaluations}), ElementsAre(cubes, vectors, 1));
        EXPECT_EQ(*key, 10000000000ULL + cubes);
        AscendC::GmFree(key);
    }
    EXPECT_EQ(session_machine().report().launches.back().kernel, "census");
}

TEST(CpuDebug, AWorkspaceIsAllTheUsers) {
    auto* workspace = static_cast<uint8_t*>(AscendC::GmAlloc(32));
    const auto mark = [](uint8_t* whole) { *AscendC::GetUserWorkspace(whole) = 7; };
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_RUN_KF(mark, 1, workspace);
    EXPECT_EQ(*workspace, 7);
    EXPECT_NE(AscendC::GetUserWorkspace(workspace), workspace);
    AscendC::GmFree(workspace);
}

class Acl : public ::testing::Test {
protected:
    static constexpr size_t kBytes = 64;

    void SetUp() override {
        aclrtSetDevice(0);
        aclrtCreateStream(&stream);
        aclrtMalloc(&device, kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMallocHost(&pinned, kBytes);
    }
    void TearDown() override {
        aclrtResetDeviceForce(0);
        aclrtGetLastError(ACL_RT_THREAD_LEVEL);
        aclGetRecentErrMsg();
    }

    // Holds the stream until `gate` is opened.
    void close_gate() {
        aclrtLaunchHostFunc(
            stream, [](void* promise) { static_cast<std::promise<void>*>(promise)->get_future().wait(); }, &gate);
    }

    aclrtStream stream = nullptr;
    uint8_t* device = nullptr;
    uint8_t* pinned = nullptr;
    std::array<uint8_t, kBytes> pageable{};
    std::promise<void> gate;
};

TEST_F(Acl, MisuseGivesTheVendorsCodeAndAMessage) {
    const auto expect = [](aclError got, aclError code, const char* cause) {
        EXPECT_EQ(got, code) << cause;
        EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), code) << cause;
        EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr(cause));
        EXPECT_EQ(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), ACL_SUCCESS);
        EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
    };
    void* memory = nullptr;
    float elapsed = 0;
    aclrtEvent event = nullptr;
    aclrtCreateEvent(&event);
    expect(aclrtSetDevice(8), 107001, "no device 8");
    expect(aclInit("/no/such/acl.json"), 100003, "acl.json");
    expect(aclrtCreateStream(nullptr), 100000, "stream is null");
    expect(aclrtMalloc(&memory, 0, ACL_MEM_MALLOC_HUGE_FIRST), 100000, "size is 0");
    expect(aclrtMalloc(&memory, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST), 207001, "no room");
    expect(aclrtMallocHost(&memory, SIZE_MAX), 207001, "no room");
    expect(aclrtMemcpy(device, 8, pinned, 9, ACL_MEMCPY_HOST_TO_DEVICE), 107000, "destMax is only 8");
    expect(aclrtMemcpy(device, 8, nullptr, 8, ACL_MEMCPY_HOST_TO_DEVICE), 100000, "src is null");
    expect(aclrtMemset(pinned, 1 << 20, 0, 1 << 20), 107000, "64-byte aclrtMallocHost buffer");
    expect(aclrtMemcpyAsync(pinned, 8, device, 8, ACL_MEMCPY_HOST_TO_DEVICE, stream), 107000, "say device to host");
    expect(aclrtMemcpyAsync(pinned, 8, pageable.data(), 8, ACL_MEMCPY_HOST_TO_HOST, stream), 207000, "host to host");
    expect(aclrtMemcpy2d(device, 4, pinned, 8, 5, 2, ACL_MEMCPY_HOST_TO_DEVICE), 100000, "dpitch");
    expect(aclrtMemcpy2d(device, SIZE_MAX, pinned, 8, 8, 3, ACL_MEMCPY_HOST_TO_DEVICE), 100000, "overflow");
    expect(aclrtEventElapsedTime(&elapsed, event, event), 107006, "record both");
    expect(aclrtRecordEvent(event, event), 107003, "stream was never created");
    expect(aclrtLaunchCallback([](void*) {}, nullptr, ACL_CALLBACK_BLOCK, stream), 107015, "aclrtSubscribeReport");
    expect(aclrtFree(pinned), 107000, "did not come from aclrtMalloc,");
    expect(aclrtFreeHost(device), 107000, "did not come from aclrtMallocHost");

    EXPECT_THAT(
        (std::vector{aclrtFree(device), aclrtFreeHost(pinned), aclrtDestroyEvent(event), aclrtDestroyStream(stream)}),
        Each(ACL_SUCCESS));
    expect(aclrtFree(device), 107000, "has been freed");
    expect(aclrtFreeHost(pinned), 107000, "has been freed");
    expect(aclrtSynchronizeEvent(event), 107017, "has been destroyed");
    expect(aclrtSynchronizeStream(stream), 107003, "has been destroyed");
}

TEST_F(Acl, EachThreadHasItsOwnContextAndErrors) {
    aclrtContext context = nullptr;
    int32_t device_id = -1;
    aclrtCreateContext(&context, 5);
    std::thread([&] {
        EXPECT_EQ(aclrtGetDevice(&device_id), ACL_ERROR_RT_CONTEXT_NULL);
        aclrtSetCurrentContext(context);
        aclrtGetDevice(&device_id);
        aclrtSetDevice(2);
    }).join();
    EXPECT_EQ(device_id, 5);
    EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), ACL_SUCCESS);
    aclrtDestroyContext(context);
    aclrtGetDevice(&device_id);
    EXPECT_EQ(device_id, 0);
}

TEST_F(Acl, AThreadsErrorsEndWithIt) {
    constexpr size_t kThreads = 500;
    const auto heap_bytes_after = [](size_t threads) {
        for (size_t count = 0; count < threads; ++count) std::thread(aclGetRecentErrMsg).join();
        return mallinfo2().uordblks;
    };
    const size_t before = heap_bytes_after(1);
    EXPECT_LT(heap_bytes_after(kThreads), before + kThreads * sizeof(std::string));
}

TEST_F(Acl, TheLastResetOfADeviceDestroysItsStreams) {
    aclrtSetDevice(0);
    aclrtResetDevice(0);
    EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
    aclrtResetDevice(0);
    EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_CONTEXT);
}

TEST_F(Acl, CopiesRowsAndFills) {
    std::iota(pinned, pinned + kBytes, 0);
    aclrtMemsetAsync(device, kBytes, 99, kBytes, stream);
    aclrtMemcpy2dAsync(device, 3, pinned, 10, 2, 3, ACL_MEMCPY_HOST_TO_DEVICE, stream);
    aclrtMemcpyAsync(pageable.data(), kBytes, device, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, stream);
    // With no synchronisation, since the destination is pageable.
    EXPECT_THAT(std::vector(pageable.begin(), pageable.begin() + 9), ElementsAre(0, 1, 99, 10, 11, 99, 20, 21, 99));
}

TEST_F(Acl, AQueuedCopyOutlivesItsPinnedSource) {
    pinned[0] = 7;
    close_gate();
    aclrtMemcpyAsync(device, kBytes, pinned, kBytes, ACL_MEMCPY_HOST_TO_DEVICE, stream);
    aclrtFreeHost(pinned);
    gate.set_value();
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(pageable.data(), kBytes, device, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
    EXPECT_EQ(pageable[0], 7);
}

TEST_F(Acl, AnEventOrdersTwoStreams) {
    aclrtEvent start = nullptr;
    aclrtEvent filled = nullptr;
    aclrtCreateEvent(&start);
    aclrtCreateEventExWithFlag(&filled, ACL_EVENT_SYNC);
    aclrtRecordEvent(start, stream);
    close_gate();
    aclrtMemsetAsync(device, kBytes, 5, kBytes, stream);
    aclrtRecordEvent(filled, stream);
    aclrtStreamWaitEvent(nullptr, filled);
    aclrtMemcpyAsync(pinned, kBytes, device, kBytes, ACL_MEMCPY_DEVICE_TO_HOST, nullptr);

    aclrtStreamStatus stream_status{};
    aclrtEventRecordedStatus event_status{};
    aclrtStreamQuery(nullptr, &stream_status);
    aclrtQueryEventStatus(filled, &event_status);
    EXPECT_EQ(stream_status, ACL_STREAM_STATUS_NOT_READY);
    EXPECT_EQ(event_status, ACL_EVENT_RECORDED_STATUS_NOT_READY);
    EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(stream, 1), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
    EXPECT_EQ(aclrtSynchronizeEventWithTimeout(filled, 1), ACL_ERROR_RT_EVENT_SYNC_TIMEOUT);

    gate.set_value();
    float elapsed = 0;
    EXPECT_EQ(aclrtSynchronizeDevice(), ACL_SUCCESS);
    EXPECT_EQ(pinned[kBytes - 1], 5);
    EXPECT_EQ(aclrtEventElapsedTime(&elapsed, start, filled), ACL_SUCCESS);
    EXPECT_GT(elapsed, 0);
}

TEST_F(Acl, ASubscribedThreadHearsOfItsCallbacks) {
    int32_t device_id = -1;
    aclrtSubscribeReport(pthread_self(), stream);
    EXPECT_EQ(aclrtProcessReport(1), ACL_ERROR_RT_REPORT_TIMEOUT);
    aclrtLaunchCallback([](void* id) { aclrtGetDevice(static_cast<int32_t*>(id)); }, &device_id, ACL_CALLBACK_BLOCK,
                        stream);
    EXPECT_EQ(aclrtProcessReport(-1), ACL_SUCCESS);
    EXPECT_EQ(device_id, 0);
    EXPECT_EQ(aclrtUnSubscribeReport(pthread_self(), stream), ACL_SUCCESS);
}

TEST_F(Acl, DescribesTheDeviceAndItsTypes) {
    int64_t cores = 0;
    size_t before = 0;
    size_t after = 0;
    size_t total = 0;
    aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &cores);
    aclrtGetMemInfo(ACL_HBM_MEM, &before, &total);
    aclrtFree(device);
    aclrtGetMemInfo(ACL_HBM_MEM, &after, &total);
    EXPECT_EQ(cores, 48);
    EXPECT_EQ(after - before, kBytes);
    EXPECT_EQ(total, size_t{64} << 30);
    EXPECT_STREQ(aclrtGetSocName(), "Ascend910B1");
    EXPECT_EQ(aclDataTypeSize(ACL_BF16), 2);
    EXPECT_EQ(aclFloatToFloat16(-1.5f), 0xBE00);
    EXPECT_EQ(aclFloat16ToFloat(0x7BFF), 65504.0f);
}

}  // namespace
}  // namespace ascrig::runtime
