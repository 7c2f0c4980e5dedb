// Turns a Matmul's template arguments and its tiling into the plain forms that the library takes.
#pragma once

#include <cstdint>

#include "adv_api/matmul/config.h"
#include "adv_api/matmul/types.h"
#include "ascrig/api/matmul.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC::detail {

namespace mm = ascrig::api::matmul;

constexpr mm::Format matmul_format(CubeFormat format) {
    switch (format) {
        case CubeFormat::ND: return mm::Format::nd;
        case CubeFormat::NZ: return mm::Format::nz;
        case CubeFormat::ND_ALIGN: return mm::Format::nd_align;
        case CubeFormat::COLUMN_MAJOR: return mm::Format::column_major;
        case CubeFormat::SCALAR:
        case CubeFormat::VECTOR: return mm::Format::vector;
        default: return mm::Format::other;
    }
}

template <class Matrix>
constexpr mm::MatrixType matrix_type() {
    return {ascrig::kElementType<typename Matrix::T>,     memory_of(Matrix::pos), matmul_format(Matrix::format),
            static_cast<mm::BatchLayout>(Matrix::layout), Matrix::isTrans,        Matrix::ibShare};
}

// For what accompanies a matrix. One that the types do not have is in Memory::none.
constexpr mm::MatrixType side_type(ascrig::ElementType type, ascrig::Memory memory, mm::Format format = mm::Format::nd,
                                   bool may_transpose = false) {
    return {type, memory, format, mm::BatchLayout::none, may_transpose, false};
}

template <class Matrix, class = void>
inline constexpr mm::MatrixType kScaleType = side_type(ascrig::ElementType::float8_e8m0, ascrig::Memory::none);
template <class Matrix>
inline constexpr mm::MatrixType kScaleType<Matrix, decltype(void(Matrix::scalePosition))> =
    side_type(ascrig::ElementType::float8_e8m0, memory_of(Matrix::scalePosition), matmul_format(Matrix::scaleFormat),
              Matrix::isScaleTrans);

template <class Matrix, class = void>
inline constexpr ascrig::Memory kIndexMemory = ascrig::Memory::none;
template <class Matrix>
inline constexpr ascrig::Memory kIndexMemory<Matrix, decltype(void(Matrix::indexPosition))> =
    memory_of(Matrix::indexPosition);

constexpr uint32_t disabled_matmul_calls(const MatmulConfig& config) {
    const auto bit = [](mm::Call call, bool is_enabled) { return is_enabled ? 0 : 1U << static_cast<unsigned>(call); };
    const auto has = [&](IterateMode mode) { return (config.iterateMode & mode) != 0; };
    return bit(mm::Call::end, config.enableEnd) | bit(mm::Call::get_tensor_c, config.enableGetTensorC) |
           bit(mm::Call::set_org_shape, config.enableSetOrgShape) | bit(mm::Call::set_bias, config.enableSetBias) |
           bit(mm::Call::set_tail, config.enableSetTail) | bit(mm::Call::set_quant, config.enableQuantVector) |
           bit(mm::Call::set_define_data, config.enableSetDefineData) |
           bit(mm::Call::iterate, has(ITERATE_MODE_NORMAL)) | bit(mm::Call::iterate_all, has(ITERATE_MODE_ALL)) |
           bit(mm::Call::iterate_batch, has(ITERATE_MODE_BATCH)) |
           bit(mm::Call::iterate_n_batch, has(ITERATE_MODE_N_BATCH) && config.isNBatch);
}

template <class A, class B, class C, class Bias, class Callbacks>
constexpr mm::Description describe_matmul(const MatmulConfig& config, mm::Policy policy, bool has_constant_tiling) {
    return {{matrix_type<A>(), matrix_type<B>(), matrix_type<Bias>(), kScaleType<A>, kScaleType<B>,
             side_type(ascrig::ElementType::uint8, kIndexMemory<B>, mm::Format::nz),
             side_type(ascrig::ElementType::uint64, ascrig::Memory::gm)},
            matrix_type<C>(),
            policy,
            kIndexMemory<B> != ascrig::Memory::none,
            config.doMultiDataLoad || config.doSpecialMDL,
            config.intrinsicsCheck,
            config.enUnitFlag,
            config.isBiasBatch,
            config.isPartialOutput,
            config.isEnableChannelSplit,
            config.enableRelu,
            config.enableMixDualMaster,
            config.scheduleType == ScheduleType::OUTER_PRODUCT,
            config.intraBlockPartSum,
            config.isCO1Shared ? config.sharedCO1BufferSize : 0,
            disabled_matmul_calls(config),
            Callbacks::kLoadA,
            Callbacks::kLoadB,
            Callbacks::kStoreC,
            has_constant_tiling};
}

inline void apply_constants(TCubeTiling& /*tiling*/, const MatmulConfig& /*config*/) {}
inline void apply_constants(TCubeTiling& tiling, const MatmulApiStaticTiling& constants) {
#define ASCRIG_CUBE_TILING_FIELD(name) \
    if (constants.name != -1) tiling.name = constants.name;
#include "kernel_tiling/cube_tiling_fields.def"
#undef ASCRIG_CUBE_TILING_FIELD
}

template <class Config>
mm::Tiling matmul_tiling_of(const TCubeTiling* given, const Config& config) {
    TCubeTiling all = given != nullptr ? *given : TCubeTiling{};
    apply_constants(all, config);
    return {{all.M, all.N, all.Ka, all.Kb, 0},
            {all.singleCoreM, all.singleCoreN, all.singleCoreK},
            {all.baseM, all.baseN, all.baseK},
            {all.depthA1, all.stepM, all.stepKa, all.dbL0A},
            {all.depthB1, all.stepN, all.stepKb, all.dbL0B},
            all.dbL0C,
            all.iterateOrder,
            all.isBias,
            all.BatchNum,
            {all.ALayoutInfoB, all.ALayoutInfoS, all.ALayoutInfoN, all.ALayoutInfoG, all.ALayoutInfoD},
            {all.BLayoutInfoB, all.BLayoutInfoS, all.BLayoutInfoN, all.BLayoutInfoG, all.BLayoutInfoD},
            {all.CLayoutInfoB, all.CLayoutInfoS1, all.CLayoutInfoN, all.CLayoutInfoG, all.CLayoutInfoS2}};
}

}  // namespace AscendC::detail
