// The 950's forms of LoadData and SetFmatrix whose parameters are packed as in the instruction.
#pragma once

#include <cstdint>

#include "basic_api/cube_loads/fractals.h"
#include "basic_api/cube_loads/images.h"

namespace AscendC {
namespace detail {

struct PackedLoad {
    uint64_t GetConfig0() const { return config0; }
    uint64_t GetConfig1() const { return config1; }

    uint64_t config0 = 0;
    uint64_t config1 = 0;
};

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define ASCRIG_BIT_FIELD(Name, Type, word, first, bits)                                           \
    Type Get##Name() const { return static_cast<Type>(word >> first & ((1ULL << bits) - 1)); }    \
    void Set##Name(Type value) {                                                                  \
        word ^= ((word >> first ^ static_cast<uint64_t>(value)) & ((1ULL << bits) - 1)) << first; \
    }
// NOLINTEND(bugprone-macro-parentheses)

struct Load2DBitModeParam : detail::PackedLoad {
    Load2DBitModeParam() = default;
    Load2DBitModeParam(const LoadData2DParamsV2& params) : ifTranspose(params.ifTranspose) {
        SetMStartPosition(params.mStartPosition);
        SetKStartPosition(params.kStartPosition);
        SetMStep(params.mStep);
        SetKStep(params.kStep);
        SetSrcStride(params.srcStride);
        SetDstStride(params.dstStride);
    }

    ASCRIG_BIT_FIELD(MStartPosition, uint32_t, config0, 0, 16)
    ASCRIG_BIT_FIELD(KStartPosition, uint32_t, config0, 16, 16)
    ASCRIG_BIT_FIELD(MStep, uint16_t, config0, 32, 8)
    ASCRIG_BIT_FIELD(KStep, uint16_t, config0, 40, 8)
    ASCRIG_BIT_FIELD(SrcStride, int32_t, config1, 0, 16)
    ASCRIG_BIT_FIELD(DstStride, uint16_t, config1, 16, 16)

    bool GetIfTranspose() const { return ifTranspose; }
    void SetIfTranspose(bool value) { ifTranspose = value; }

    bool ifTranspose = false;
};

struct Load3DBitModeParam : detail::PackedLoad {
    Load3DBitModeParam() = default;
    template <class T>
    Load3DBitModeParam(const LoadData3DParamsV2<T>& params) {
        SetKExtension(params.kExtension);
        SetMExtension(params.mExtension);
        SetKStartPt(params.kStartPt);
        SetMStartPt(params.mStartPt);
        SetStrideW(params.strideW);
        SetStrideH(params.strideH);
        SetFilterW(params.filterW);
        SetFilterH(params.filterH);
        SetDilationFilterW(params.dilationFilterW);
        SetDilationFilterH(params.dilationFilterH);
        SetFilterSizeW(params.filterSizeW);
        SetFilterSizeH(params.filterSizeH);
        SetTranspose(params.enTranspose);
        SetFmatrixCtrl(params.fMatrixCtrl);
        SetChannelSize(params.channelSize);
    }

    ASCRIG_BIT_FIELD(KExtension, uint16_t, config0, 0, 16)
    ASCRIG_BIT_FIELD(MExtension, uint16_t, config0, 16, 16)
    ASCRIG_BIT_FIELD(KStartPt, uint16_t, config0, 32, 16)
    ASCRIG_BIT_FIELD(MStartPt, uint16_t, config0, 48, 16)
    ASCRIG_BIT_FIELD(StrideW, uint8_t, config1, 0, 6)
    ASCRIG_BIT_FIELD(StrideH, uint8_t, config1, 6, 6)
    ASCRIG_BIT_FIELD(FilterW, uint8_t, config1, 12, 8)
    ASCRIG_BIT_FIELD(FilterH, uint8_t, config1, 20, 8)
    ASCRIG_BIT_FIELD(DilationFilterW, uint8_t, config1, 28, 8)
    ASCRIG_BIT_FIELD(DilationFilterH, uint8_t, config1, 36, 8)
    ASCRIG_BIT_FIELD(FilterSizeW, bool, config1, 44, 1)
    ASCRIG_BIT_FIELD(FilterSizeH, bool, config1, 45, 1)
    ASCRIG_BIT_FIELD(Transpose, bool, config1, 46, 1)
    ASCRIG_BIT_FIELD(FmatrixCtrl, bool, config1, 47, 1)
    ASCRIG_BIT_FIELD(ChannelSize, uint16_t, config1, 48, 16)
};

struct SetFMatrixBitModeParams : detail::PackedLoad {
    SetFMatrixBitModeParams() = default;
    template <class T>
    SetFMatrixBitModeParams(const LoadData3DParamsV2<T>& params) {
        SetL1H(params.l1H);
        SetL1W(params.l1W);
        SetPadList(params.padList);
    }

    ASCRIG_BIT_FIELD(L1H, uint16_t, config0, 0, 16)
    ASCRIG_BIT_FIELD(L1W, uint16_t, config0, 16, 16)
    ASCRIG_BIT_FIELD(Pads, uint32_t, config0, 32, 32)

    void SetPadList(const uint8_t padList[PAD_SIZE]) {
        SetPads(padList[0] | padList[1] << 8 | padList[2] << 16 | uint32_t{padList[3]} << 24);
    }
};

#undef ASCRIG_BIT_FIELD

template <TPosition Dst, TPosition Src, class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load2DBitModeParam& loadDataParams) {
    const Load2DBitModeParam& params = loadDataParams;
    LoadData(
        dst, src,
        LoadData2DParamsV2(params.GetMStartPosition(), params.GetKStartPosition(), params.GetMStep(), params.GetKStep(),
                           params.GetSrcStride(), params.GetDstStride(), params.ifTranspose, 0));
}

template <TPosition Dst, TPosition Src, class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load3DBitModeParam& loadDataParams) {
    const Load3DBitModeParam& params = loadDataParams;
    ascrig::api::require_grid_loads("LoadData with Load3DBitModeParam");
    ascrig::api::load_image(detail::copy_ends(dst, src),
                            {params.GetChannelSize(), params.GetKStartPt(), params.GetKExtension(),
                             params.GetMStartPt(), params.GetMExtension(),
                             detail::image_filter(params.GetFilterW(), params.GetFilterSizeW(), params.GetStrideW(),
                                                  params.GetDilationFilterW()),
                             detail::image_filter(params.GetFilterH(), params.GetFilterSizeH(), params.GetStrideH(),
                                                  params.GetDilationFilterH()),
                             params.GetTranspose(), false, params.GetFmatrixCtrl()});
}

inline void SetFmatrix(const SetFMatrixBitModeParams& param, const FmatrixMode& fmatrixMode) {
    ascrig::api::require_grid_loads("SetFmatrix with SetFMatrixBitModeParams");
    uint8_t padList[PAD_SIZE];
    for (int side = 0; side < PAD_SIZE; ++side) padList[side] = static_cast<uint8_t>(param.GetPads() >> 8 * side);
    SetFmatrix(param.GetL1H(), param.GetL1W(), padList, fmatrixMode);
}

}  // namespace AscendC
