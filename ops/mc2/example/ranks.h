// What the example programs share: a thread to a rank, tensors of half, and the two phases of an aclnn call.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "../host/shapes.h"
#include "acl/acl.h"
#include "aclnn/acl_meta.h"
#include "hccl/hccl.h"

namespace mc2::example {

// Other ranks may be waiting for this one, so a failure ends the process at once.
inline void check(int status, const char* call) {
    if (status == 0) return;
    std::fprintf(stderr, "%s failed with %d\n", call, status);
    std::_Exit(EXIT_FAILURE);
}

// Element `index` of a tensor on `rank`: -1, 0 or 1, so that every sum is exact.
inline float pattern(int64_t rank, int64_t index) {
    return static_cast<float>(static_cast<uint32_t>((index + 1) * (index + rank + 3) * 2654435761U) / 256 % 3) - 1;
}

class Tensor {
public:
    // Without `value`, it is left unwritten.
    explicit Tensor(const Shape& shape, const std::function<float(int64_t)>& value = nullptr) {
        Shape strides(shape.size());
        for (size_t axis = shape.size(); axis-- > 0; count_ *= shape[axis]) strides[axis] = count_;
        check(aclrtMalloc(&address_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST), "aclrtMalloc");
        tensor_ = aclCreateTensor(shape.data(), shape.size(), ACL_FLOAT16, strides.data(), 0, ACL_FORMAT_ND,
                                  shape.data(), shape.size(), address_);
        if (!value) return;
        std::vector<aclFloat16> values(count_);
        for (int64_t i = 0; i < count_; ++i) values[i] = aclFloatToFloat16(value(i));
        check(aclrtMemcpy(address_, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE), "aclrtMemcpy");
    }
    ~Tensor() {
        aclDestroyTensor(tensor_);
        aclrtFree(address_);
    }
    Tensor(const Tensor&) = delete;
    Tensor& operator=(const Tensor&) = delete;

    aclTensor* get() const { return tensor_; }

    int64_t count_wrong(const std::function<float(int64_t)>& expected) const {
        std::vector<aclFloat16> values(count_);
        check(aclrtMemcpy(values.data(), bytes(), address_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST), "aclrtMemcpy");
        int64_t wrong = 0;
        for (int64_t i = 0; i < count_; ++i) wrong += aclFloat16ToFloat(values[i]) != expected(i) ? 1 : 0;
        return wrong;
    }

private:
    size_t bytes() const { return count_ * sizeof(aclFloat16); }

    int64_t count_ = 1;
    void* address_ = nullptr;
    aclTensor* tensor_ = nullptr;
};

struct Rank {
    int64_t id = 0;
    int64_t count = 0;
    char group[128] = {};
    aclrtStream stream = nullptr;

    // The second phase of an aclnn pair, and the wait for it.
    template <class Launch>
    void execute(Launch launch, uint64_t workspace_bytes, aclOpExecutor* executor) const {
        constexpr int32_t kTimeoutMs = 600000;
        void* workspace = nullptr;
        if (workspace_bytes != 0) {
            check(aclrtMalloc(&workspace, workspace_bytes, ACL_MEM_MALLOC_HUGE_FIRST), "aclrtMalloc");
        }
        check(launch(workspace, workspace_bytes, executor, stream), "the operator");
        check(aclrtSynchronizeStreamWithTimeout(stream, kTimeoutMs), "aclrtSynchronizeStreamWithTimeout");
        if (workspace != nullptr) check(aclrtFree(workspace), "aclrtFree");
    }
};

// The whole of a program. `work` runs on each rank's own thread, and returns how many elements it found wrong.
inline int run_ranks(int64_t count, const std::function<int64_t(const Rank&)>& work) {
    if (count < 1 || count > 64) {
        std::fputs("the argument is the number of ranks, such as 2 or 8\n", stderr);
        return EXIT_FAILURE;
    }
    check(aclInit(nullptr), "aclInit");
    std::vector<int32_t> devices(count);
    std::iota(devices.begin(), devices.end(), 0);
    for (const int32_t device : devices) check(aclrtSetDevice(device), "aclrtSetDevice");
    std::vector<HcclComm> comms(count);
    check(HcclCommInitAll(count, devices.data(), comms.data()), "HcclCommInitAll");

    std::vector<int64_t> wrong(count);
    std::vector<std::thread> threads;
    threads.reserve(count);
    for (const int32_t device : devices) {
        threads.emplace_back([&, device] {
            Rank rank{device, count};
            check(aclrtSetDevice(device), "aclrtSetDevice");
            check(aclrtCreateStream(&rank.stream), "aclrtCreateStream");
            check(HcclGetCommName(comms[device], rank.group), "HcclGetCommName");
            wrong[device] = work(rank);
            check(aclrtDestroyStream(rank.stream), "aclrtDestroyStream");
        });
    }
    for (std::thread& thread : threads) thread.join();

    for (const int32_t device : devices) {
        check(HcclCommDestroy(comms[device]), "HcclCommDestroy");
        check(aclrtResetDevice(device), "aclrtResetDevice");
    }
    check(aclFinalize(), "aclFinalize");
    const int64_t total = std::accumulate(wrong.begin(), wrong.end(), int64_t{0});
    if (total != 0) std::printf("%lld elements are wrong\n", static_cast<long long>(total));
    return total == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

// Element (row, column) of x1 x2 + bias, where each input holds the pattern of the rank that is given for it.
inline float product_at(int64_t x1_rank, int64_t weights_rank, int64_t row, int64_t column, int64_t k, int64_t n) {
    float sum = pattern(weights_rank, column);
    for (int64_t i = 0; i < k; ++i) sum += pattern(x1_rank, row * k + i) * pattern(weights_rank, i * n + column);
    return sum;
}

}  // namespace mc2::example
