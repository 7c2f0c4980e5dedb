// What the template arguments of a Matmul say of its matrices, its callbacks and its policy.
#pragma once

#include <cstdint>

#include "ascrig/api/matmul.h"
#include "basic_api/tensors.h"

namespace AscendC {

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };

template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false, LayoutMode LAYOUT = LayoutMode::NONE,
          bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
    using T = TYPE;
    static constexpr TPosition pos = POSITION;
    static constexpr CubeFormat format = FORMAT;
    static constexpr bool isTrans = ISTRANS;
    static constexpr LayoutMode layout = LAYOUT;
    static constexpr bool ibShare = IBSHARE;
    static constexpr TPosition srcPos = SRCPOS;
};

template <TPosition POSITION, TPosition SCALE_POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          TPosition SRCPOS = TPosition::GM, CubeFormat SCALE_FORMAT = FORMAT, bool SCALE_ISTRANS = ISTRANS,
          TPosition SCALE_SRCPOS = SRCPOS>
struct MatmulTypeWithScale : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LayoutMode::NONE, false, SRCPOS> {
    static constexpr TPosition scalePosition = SCALE_POSITION;
    static constexpr CubeFormat scaleFormat = SCALE_FORMAT;
    static constexpr bool isScaleTrans = SCALE_ISTRANS;
    static constexpr TPosition srcScalePos = SCALE_SRCPOS;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LAYOUT, IBSHARE> {
    static constexpr TPosition indexPosition = INDEX_POSITION;
};

// The type in which L0C accumulates products of T.
template <class T>
struct GetMmDstType {
    using Type = float;
};
template <>
struct GetMmDstType<int8_t> {
    using Type = int32_t;
};
template <>
struct GetMmDstType<int4b_t> {
    using Type = int32_t;
};

struct MatrixOffset {
    int32_t offset;
    int32_t row;
    int32_t col;
    int32_t height;
    int32_t width;
};

struct DataCopyOutParams {
    uint16_t cBurstNum = 0;
    uint16_t burstLen = 0;
    uint16_t srcStride = 0;
    uint32_t dstStride = 0;
    uint16_t oriNSize = 0;
    bool enUnitFlag = false;
    uint64_t quantScalar = 0;
    uint64_t cbufWorkspaceAddr = 0;
};

namespace detail {

using MatmulStoreFunction = void (*)(const void* gm, const LocalTensor<int8_t>& co1Local, const void* dataCopyOutParams,
                                     uint64_t tilingPtr, uint64_t dataPtr);
using MatmulLoadFunction = void (*)(const LocalTensor<int8_t>& matrix, const void* gm, int row, int col, int useRows,
                                    int useCols, uint64_t tilingPtr, uint64_t dataPtr);

template <MatmulLoadFunction function>
struct MatmulLoader {
    static void call(const ascrig::TensorRef& l1, const void* gm, int row, int column, int rows, int columns,
                     ascrig::api::matmul::UserData user) {
        function(LocalTensor<int8_t>(l1), gm, row, column, rows, columns, user.info, user.data);
    }
};
template <>
struct MatmulLoader<nullptr> {
    static constexpr ascrig::api::matmul::LoadCallback call = nullptr;
};

template <MatmulStoreFunction function>
struct MatmulStorer {
    static void call(const void* gm, const ascrig::TensorRef& l0c, const ascrig::api::matmul::StoreFacts& facts,
                     ascrig::api::matmul::UserData user) {
        const DataCopyOutParams params{
            facts.bursts, facts.burst_length, facts.source_stride,     facts.destination_stride, facts.columns,
            false,        facts.quantiser,    facts.quantisers_address};
        function(gm, LocalTensor<int8_t>(l0c), &params, user.info, user.data);
    }
};
template <>
struct MatmulStorer<nullptr> {
    static constexpr ascrig::api::matmul::StoreCallback call = nullptr;
};

template <ascrig::api::matmul::Policy policy>
struct MatmulPolicyOf {
    static constexpr ascrig::api::matmul::Policy kPolicy = policy;
};

}  // namespace detail

template <detail::MatmulStoreFunction DataCopyOut = nullptr, detail::MatmulLoadFunction CopyA1 = nullptr,
          detail::MatmulLoadFunction CopyB1 = nullptr>
struct MatmulCallBackFunc {
    static constexpr ascrig::api::matmul::StoreCallback kStoreC = detail::MatmulStorer<DataCopyOut>::call;
    static constexpr ascrig::api::matmul::LoadCallback kLoadA = detail::MatmulLoader<CopyA1>::call;
    static constexpr ascrig::api::matmul::LoadCallback kLoadB = detail::MatmulLoader<CopyB1>::call;
};

namespace Impl::Detail {

#define ASCRIG_MATMUL_POLICY(Name, policy)  \
    template <const auto& MM_CFG, class...> \
    struct Name : detail::MatmulPolicyOf<ascrig::api::matmul::Policy::policy> {};

ASCRIG_MATMUL_POLICY(MatmulPolicy, plain)
ASCRIG_MATMUL_POLICY(NBuffer33MatmulPolicy, plain)
ASCRIG_MATMUL_POLICY(TrianUpperMatmulPolicy, upper_triangle)
ASCRIG_MATMUL_POLICY(TrianLowerMatmulPolicy, lower_triangle)
ASCRIG_MATMUL_POLICY(MatmulWithScalePolicy, scaled)
ASCRIG_MATMUL_POLICY(SplitMMatmulPolicy, split_m)
ASCRIG_MATMUL_POLICY(SplitNMatmulPolicy, split_n)
#undef ASCRIG_MATMUL_POLICY

}  // namespace Impl::Detail
}  // namespace AscendC

using AscendC::CubeFormat;
using AscendC::LayoutMode;

#define MATMUL_POLICY_DEFAULT_OF(DEFAULT) \
    template <const auto&, typename...>   \
    class MATMUL_POLICY = AscendC::Impl::Detail::DEFAULT
