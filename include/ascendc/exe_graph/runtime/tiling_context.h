// The contexts in which an operator chooses its tiling.
#pragma once

// Production tilings count on <array> and <set>.
#include <array>
#include <cstring>
#include <set>
#include <type_traits>
#include <vector>

#include "exe_graph/runtime/extended_kernel_context.h"
#include "exe_graph/runtime/stride.h"
#include "platform/platform_infos_def.h"

// Headers that a tiling shares with its kernel say `using namespace AscendC`.
namespace AscendC {}

namespace gert {

// The bytes that the kernel gets as its last argument.
class TilingData {
public:
    TilingData(void* data, size_t capacity) : data_(data), capacity_(capacity) {}

    void* GetData() { return data_; }
    const void* GetData() const { return data_; }
    size_t GetCapacity() const { return capacity_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }

    // Room for `bytes` more; null if there is none.
    void* Expand(size_t bytes) {
        if (size_ > capacity_ || bytes > capacity_ - size_) return nullptr;
        size_ += bytes;
        return static_cast<char*>(data_) + size_ - bytes;
    }

    template <class T>
    ge::graphStatus Append(const T* items, size_t count) {
        void* place = count <= capacity_ ? Expand(count * sizeof(T)) : nullptr;
        if (place == nullptr) return ge::GRAPH_FAILED;
        std::memcpy(place, items, count * sizeof(T));
        return ge::GRAPH_SUCCESS;
    }
    template <class T>
    ge::graphStatus Append(const T& item) {
        return Append(&item, 1);
    }

private:
    void* data_;
    size_t capacity_;
    size_t size_ = 0;
};

// The context of TilingParse, which fills in the operator's compile info before its tiling runs.
class TilingParseContext : public ExtendedKernelContext {
public:
    TilingParseContext(ComputeNodeInfo& node, fe::PlatFormInfos* platform, void* compile_info)
        : ExtendedKernelContext(node), platform_(platform), compile_info_(compile_info) {}

    fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
    const char* GetCompiledJson() const { return "{}"; }
    template <class T>
    T* GetCompiledInfo() const {
        return static_cast<T*>(compile_info_);
    }

private:
    fe::PlatFormInfos* platform_;
    void* compile_info_;
};

// A setting that tiling makes, and may read back.
#define ASCRIG_TILING_SETTING(Type, Name, member) \
    Type Get##Name() const { return member; }     \
    ge::graphStatus Set##Name(Type value) {       \
        (member) = value;                         \
        return ge::GRAPH_SUCCESS;                 \
    }

class TilingContext : public ExtendedKernelContext {
public:
    TilingContext(ComputeNodeInfo& node, fe::PlatFormInfos* platform, const void* compile_info, TilingData data,
                  int32_t deterministic)
        : ExtendedKernelContext(node),
          platform_(platform),
          compile_info_(compile_info),
          data_(data),
          deterministic_(deterministic) {}

    ASCRIG_INPUT_GETTERS(const StorageShape*, Shape, shape_of)
    ASCRIG_INPUT_GETTERS(const Tensor*, Tensor, itself)
    const StorageShape* GetOutputShape(size_t index) const { return shape_of(output(index)); }

    // Every input is contiguous.
    static bool InputIsView(size_t /*index*/) { return false; }
    static const Stride* GetInputStride(size_t /*index*/) { return nullptr; }

    fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
    int32_t GetDeterministic() const { return deterministic_; }
    int32_t GetDeterministicLevel() const { return deterministic_; }
    const void* GetCompileInfo() const { return compile_info_; }
    template <class T>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(compile_info_);
    }

    TilingData* GetRawTilingData() { return &data_; }
    // The struct starts as zeros; no constructor runs.
    template <class T>
    T* GetTilingData() {
        if (sizeof(T) > data_.GetCapacity()) return nullptr;
        data_.SetDataSize(sizeof(T));
        return static_cast<T*>(data_.GetData());
    }

    size_t GetWorkspaceNum() const { return workspace_count_; }
    size_t* GetWorkspaceSizes(size_t count) {
        if (count > kMostWorkspaces) return nullptr;
        workspace_count_ = count;
        return workspace_sizes_;
    }

    ASCRIG_TILING_SETTING(uint64_t, TilingKey, key_)
    ASCRIG_TILING_SETTING(uint32_t, BlockDim, blocks_)
    ASCRIG_TILING_SETTING(uint32_t, SimdNumBlocks, blocks_)
    // These have no bearing on what a kernel computes here.
    ASCRIG_TILING_SETTING(uint32_t, AicpuBlockDim, ai_cpu_blocks_)
    ASCRIG_TILING_SETTING(uint32_t, AicpuNumBlocks, ai_cpu_blocks_)
    ASCRIG_TILING_SETTING(uint32_t, ScheduleMode, schedule_mode_)
    ASCRIG_TILING_SETTING(uint32_t, LocalMemorySize, local_memory_bytes_)
    ASCRIG_TILING_SETTING(uint32_t, DynUBufSize, local_memory_bytes_)
    ASCRIG_TILING_SETTING(int32_t, TilingCond, condition_)
    ASCRIG_TILING_SETTING(bool, NeedAtomic, needs_atomic_)
    bool NeedAtomic() const { return needs_atomic_; }

private:
    static constexpr size_t kMostWorkspaces = 16;

    static const StorageShape* shape_of(const Tensor* tensor) { return tensor ? &tensor->GetShape() : nullptr; }

    fe::PlatFormInfos* platform_;
    const void* compile_info_;
    TilingData data_;
    int32_t deterministic_;
    size_t workspace_sizes_[kMostWorkspaces] = {};
    size_t workspace_count_ = 0;
    uint64_t key_ = 0;
    uint32_t blocks_ = 0;
    uint32_t ai_cpu_blocks_ = 0;
    uint32_t schedule_mode_ = 0;
    uint32_t local_memory_bytes_ = 0;
    int32_t condition_ = 0;
    bool needs_atomic_ = false;
};

#undef ASCRIG_TILING_SETTING

}  // namespace gert
