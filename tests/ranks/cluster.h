// Several ranks on one rig, and what their test kernels share.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "comm/member.h"
#include "field_bugs/twins.h"
#include "tiling/hccl/hccl_tiling.h"

namespace ascrig::test {

using hccl_commands::HcclCMDType;

inline const chip::Chip& ascend_910_93() { return *chip::find_chip("910_93"); }

struct Tiling {
    Mc2InitTiling init;
    Mc2CcTiling collectives[2];
};

struct ClusterOptions {
    uint32_t ranks = 2;
    const chip::Chip* chip = &ascend_910b();
    uint64_t window_megabytes = 1;
    uint32_t ranks_per_server = 8;
    unsigned domains = 1;
    unsigned threads = 2;
};

class Cluster : public Rig {
public:
    using Kernel = std::function<void(uint32_t rank)>;
    using Configure = std::function<void(AscendC::Mc2CcTilingConfig&)>;

    explicit Cluster(const ClusterOptions& options = {});
    ~Cluster();

    // Describes one or two collectives in `tiling`.
    void describe(std::initializer_list<HcclCMDType> commands, const Configure& configure = {});

    void launch_on(uint32_t rank, uint32_t blocks, const Kernel& kernel, KernelKind kind = KernelKind::mix_0_1);
    void launch_all(uint32_t blocks, const Kernel& kernel, KernelKind kind = KernelKind::mix_0_1);
    Outcome run_all(uint32_t blocks, const Kernel& kernel, KernelKind kind = KernelKind::mix_0_1);
    Outcome finish();
    // Waits for the rank's stream, and gives it a new one.
    void renew_stream(uint32_t rank);

    // A buffer on each rank, whose element i on rank r is value(r, i).
    template <class T, class Value>
    std::vector<T*> buffers(size_t count, const Value& value) {
        std::vector<T*> all;
        for (uint32_t rank = 0; rank < ranks; ++rank) {
            std::vector<T> values(count);
            for (size_t index = 0; index < count; ++index) values[index] = static_cast<T>(value(rank, index));
            all.push_back(upload(values));
        }
        return all;
    }
    template <class T>
    std::vector<T*> zeros(size_t count) {
        return buffers<T>(count, [](uint32_t, size_t) { return 0; });
    }
    template <class T>
    T* window(uint32_t rank) {
        return reinterpret_cast<T*>(members_[0]->domain().window(rank, comm::WindowKind::input));
    }

    // In a kernel.
    template <class Hccl>
    ASCRIG_AT_CALLER void start(Hccl& hccl, uint8_t* context = AscendC::GetHcclContext<0>()) const {
        hccl.InitV2(context, &tiling);
        for (size_t index = 0; index < described_; ++index) {
            hccl.SetCcTilingV2(offsetof(Tiling, collectives) + index * sizeof(Mc2CcTiling));
        }
    }

    const uint32_t ranks;
    Tiling tiling;
    bool gives_contexts = true;

private:
    std::vector<std::shared_ptr<comm::Member>> members_;  // by domain, and then by rank
    std::vector<std::shared_ptr<machine::Stream>> streams_;
    size_t described_ = 0;
};

template <class T>
uint8_t* gm(T* address) {
    return reinterpret_cast<uint8_t*>(address);
}

// Stores `count` equal values, and waits for that.
template <class T>
ASCRIG_AT_CALLER void store(T* destination, T value, uint32_t count = kBlockBytes / sizeof(T)) {
    const auto staged = local<T>(0, count);
    AscendC::Duplicate(staged, value, count);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopy(global(destination), staged, count);
    AscendC::PipeBarrier<PIPE_ALL>();
}

// Loads `count` values, and returns the first.
template <class T>
ASCRIG_AT_CALLER T load(T* source, uint32_t count = kBlockBytes / sizeof(T)) {
    const auto staged = local<T>(32768, count);
    AscendC::DataCopy(staged, global(source), count);
    AscendC::PipeBarrier<PIPE_ALL>();
    const T first = staged.GetValue(0);
    AscendC::PipeBarrier<PIPE_ALL>();
    return first;
}

ASCRIG_AT_CALLER void await_value(int32_t* flag, int32_t value) {
    while (load(flag) != value) continue;
}

using RankTwins = std::function<Outcome(Cluster& cluster, bool mended)>;

void expect_rank_twins(const ClusterOptions& options, const RankTwins& twins, const std::vector<Expected>& expected);

}  // namespace ascrig::test
