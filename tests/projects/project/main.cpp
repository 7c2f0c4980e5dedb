// Calls the package as a user's program would. The argument names a scenario, which prints what it gets.
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "aclnn_affine.h"
#include "aclnn_echo.h"
#include "aclnn_keyed.h"
#include "aclnn_sum_of_ranks.h"
#include "hccl/hccl.h"

namespace {

using Extents = std::vector<int64_t>;

// Its memory holds first, first + 1, ...
template <class T>
struct Tensor {
    Tensor(aclDataType type, const Extents& shape, int64_t its_count, const Extents& strides = {}, T first = 0)
        : count(its_count) {
        std::vector<T> values(count);
        for (T& value : values) value = first++;
        aclrtMalloc(&address, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(address, count * sizeof(T), values.data(), count * sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE);
        handle = aclCreateTensor(shape.data(), shape.size(), type, strides.empty() ? nullptr : strides.data(), 0,
                                 ACL_FORMAT_ND, &count, 1, address);
    }

    void print(int64_t shown = -1) const {
        std::vector<T> values(shown < 0 ? count : shown);
        aclrtMemcpy(values.data(), values.size() * sizeof(T), address, values.size() * sizeof(T),
                    ACL_MEMCPY_DEVICE_TO_HOST);
        std::string line;
        for (const T value : values) line += std::to_string(static_cast<int64_t>(value)) + " ";
        std::puts(line.c_str());
    }

    int64_t count;
    void* address = nullptr;
    aclTensor* handle;
};

struct Call {
    aclnnStatus run(decltype(aclnnAffine) second) {
        if (bytes > 0) aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
        const aclnnStatus status = second(workspace, bytes, executor, nullptr);
        return status != 0 ? status : aclrtSynchronizeStream(nullptr);
    }

    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    void* workspace = nullptr;
};

int affine() {
    const Tensor<float> x(ACL_FLOAT, {4, 4}, 16, {1, 4});
    const Tensor<float> y(ACL_FLOAT, {4, 4}, 20, {5, 1}, -100);
    Call call;
    if (const aclnnStatus status =
            aclnnAffineGetWorkspaceSize(x.handle, nullptr, 10, y.handle, &call.bytes, &call.executor)) {
        return std::printf("%d\n", status);
    }
    aclDestroyTensor(x.handle);
    const aclnnStatus status = call.run(aclnnAffine);
    y.print();
    return status;
}

int features() {
    const Tensor<int32_t> first(ACL_INT32, {2, 2}, 4, {}, 11);
    const Tensor<int32_t> second(ACL_INT32, {}, 1, {}, 22);
    const aclTensor* parts[] = {first.handle, second.handle};
    const aclTensorList* list = aclCreateTensorList(parts, 2);
    const int64_t axes[] = {-4, 8};
    const Tensor<int64_t> seen(ACL_INT64, {64}, 64);
    const Tensor<int32_t> filled(ACL_INT32, {3}, 3);
    Call call;
    int status = aclnnEchoGetWorkspaceSize(list, nullptr, aclCreateIntArray(axes, 2), true, nullptr,
                                           aclCreateIntArray(axes + 1, 1), seen.handle, filled.handle, &call.bytes,
                                           &call.executor);
    status |= call.run(aclnnEcho) | aclDestroyTensorList(list);
    int64_t* shape = nullptr;
    uint64_t rank = 0;
    aclGetViewShape(seen.handle, &shape, &rank);
    seen.print(shape[0]);
    delete[] shape;
    filled.print();

    const Tensor<int32_t> state(ACL_INT32, {2}, 2);
    const Tensor<int32_t> other(ACL_INT32, {2}, 2, {}, 100);
    status |= aclnnKeyedGetWorkspaceSize(state.handle, 11, &call.bytes, &call.executor);
    status |= aclSetAclOpExecutorRepeatable(call.executor);
    for (int round = 0; round < 3; ++round) {
        if (round == 2) status |= aclSetInputTensorAddr(call.executor, 0, state.handle, other.address);
        status |= call.run(aclnnKeyed);
    }
    state.print();
    other.print();

    const Tensor<int16_t> x(ACL_INT16, {16}, 32, {2});
    const Tensor<int64_t> y(ACL_INT64, {16}, 16);
    status |= aclDestroyAclOpExecutor(call.executor);
    status |= aclnnTwiceGetWorkspaceSize(x.handle, y.handle, &call.bytes, &call.executor);
    status |= call.run(aclnnTwice);
    y.print();
    return status;
}

int refusals() {
    const Tensor<float> x(ACL_FLOAT, {16}, 16);
    const Tensor<float> odd(ACL_FLOAT, {3}, 3);
    const Tensor<int32_t> integers(ACL_INT32, {16}, 16);
    Call call;
    const auto prepare = [&](const aclTensor* input) {
        return aclnnAffineGetWorkspaceSize(input, nullptr, 1, x.handle, &call.bytes, &call.executor);
    };
    for (const aclTensor* input : {static_cast<aclTensor*>(nullptr), integers.handle, odd.handle})
        std::printf("%d ", prepare(input));
    prepare(x.handle);
    std::printf("%d ", aclnnAffine(nullptr, call.bytes, call.executor, nullptr));
    prepare(x.handle);
    std::printf("%d ", aclnnAffine(x.address, 64, call.executor, nullptr));
    std::printf("%d ", call.run(aclnnAffine));

    int32_t device = 0;
    HcclComm communicator = nullptr;
    char group[COMM_NAME_MAX_LENGTH] = {};
    HcclCommInitAll(1, &device, &communicator);
    HcclGetCommName(communicator, group);
    for (const bool on_ccu : {false, true}) {
        aclnnSumOfRanksGetWorkspaceSize(integers.handle, on_ccu ? group : "nobody", on_ccu, integers.handle,
                                        &call.bytes, &call.executor);
        std::printf("%d ", call.run(aclnnSumOfRanks));
    }
    std::fputs(aclGetRecentErrMsg(), stderr);
    return HcclCommDestroy(communicator);
}

int ranks() {
    int32_t devices[] = {0, 1, 2, 3};
    HcclComm communicators[4];
    HcclCommInitAll(4, devices, communicators);
    std::vector<std::thread> threads;
    for (const int32_t rank : devices) {
        threads.emplace_back([&, rank] {
            aclrtSetDevice(rank);
            char group[COMM_NAME_MAX_LENGTH] = {};
            HcclGetCommName(communicators[rank], group);
            const Tensor<int32_t> x(ACL_INT32, {3}, 3, {}, 10 * rank);
            const Tensor<int32_t> y(ACL_INT32, {3}, 3);
            Call call;
            aclnnSumOfRanksGetWorkspaceSize(x.handle, group, false, y.handle, &call.bytes, &call.executor);
            if (call.run(aclnnSumOfRanks) == 0) y.print();
        });
    }
    for (std::thread& thread : threads) thread.join();
    return 0;
}

}  // namespace

int main(int /*count*/, char** arguments) {
    aclnnInit(nullptr);
    aclrtSetDevice(0);
    const std::string scenario = arguments[1];
    const int status = scenario == "affine"     ? affine()
                       : scenario == "features" ? features()
                       : scenario == "refusals" ? refusals()
                                                : ranks();
    return status == 0 ? aclnnFinalize() : 1;
}
