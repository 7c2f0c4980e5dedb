// The host side of every benchmark: device tensors, and the timing of launches.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"

namespace harness {

inline void require(bool condition, const char* failure) {
    if (condition) return;
    std::fprintf(stderr, "%s\n", failure);
    std::exit(1);
}

inline uint64_t number(const char* text) { return std::strtoull(text, nullptr, 10); }

inline aclrtStream open_stream() {
    aclrtStream stream = nullptr;
    require(aclInit(nullptr) == ACL_SUCCESS && aclrtSetDevice(0) == ACL_SUCCESS &&
                aclrtCreateStream(&stream) == ACL_SUCCESS,
            "the device did not open");
    return stream;
}

// Tensors go to and from the host in pieces, so that the process holds no second copy of them.
constexpr uint64_t kPiece = 1 << 16;

template <class T>
uint8_t* filled(uint64_t count, float value) {
    void* address = nullptr;
    require(aclrtMalloc(&address, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST) == ACL_SUCCESS, "out of memory");
    const std::vector<T> piece(kPiece, static_cast<T>(value));
    for (uint64_t done = 0; done < count; done += kPiece) {
        const size_t bytes = (count - done < kPiece ? count - done : kPiece) * sizeof(T);
        aclrtMemcpy(static_cast<T*>(address) + done, bytes, piece.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    return static_cast<uint8_t*>(address);
}

template <class T>
void require_all(const uint8_t* tensor, uint64_t count, float value) {
    const std::vector<T> expected(kPiece, static_cast<T>(value));
    std::vector<T> piece(kPiece);
    for (uint64_t done = 0; done < count; done += kPiece) {
        const size_t bytes = (count - done < kPiece ? count - done : kPiece) * sizeof(T);
        aclrtMemcpy(piece.data(), bytes, tensor + done * sizeof(T), bytes, ACL_MEMCPY_DEVICE_TO_HOST);
        require(std::memcmp(piece.data(), expected.data(), bytes) == 0, "the result is wrong");
    }
}

// Prints the seconds of the fastest of `runs` launches, each from its call to the end of the wait for it.
template <class Launch>
void print_best_time(aclrtStream stream, uint64_t runs, Launch launch) {
    auto best = std::chrono::duration<double>::max();
    for (uint64_t run = 0; run < runs; ++run) {
        const auto start = std::chrono::steady_clock::now();
        launch();
        require(aclrtSynchronizeStream(stream) == ACL_SUCCESS, "the launch failed");
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        if (taken < best) best = taken;
    }
    std::printf("%.9f\n", best.count());
}

// Calls `run` with a value of the type that `name` stands for.
template <class Run>
void with_type(const char* name, Run run) {
    if (std::strcmp(name, "float32") == 0) return run(float{});
    if (std::strcmp(name, "float16") == 0) return run(half{});
    require(std::strcmp(name, "bfloat16") == 0, "the type is float32, float16 or bfloat16");
    run(bfloat16_t{});
}

template <class T>
__aicore__ AscendC::GlobalTensor<T> tensor(GM_ADDR address) {
    AscendC::GlobalTensor<T> result;
    result.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return result;
}

__aicore__ inline int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

// C = A B, all of half and by rows.
struct Product {
    int64_t m, k, n;
    GM_ADDR a;
    GM_ADDR b;
    GM_ADDR c;
};

// The whole of a program that multiplies by `launch(product, stream)`.
template <class Launch>
void time_product(int argc, char** argv, Launch launch) {
    require(argc == 5, "usage: RUNS M K N");
    const aclrtStream stream = open_stream();
    const int64_t m = number(argv[2]);
    const int64_t k = number(argv[3]);
    const int64_t n = number(argv[4]);
    const Product product{m, k, n, filled<half>(m * k, 0.5F), filled<half>(k * n, 0.25F), filled<half>(m * n, 0)};
    print_best_time(stream, number(argv[1]), [&] { launch(product, stream); });
    require_all<half>(product.c, m * n, k / 8.0F);
}

}  // namespace harness
