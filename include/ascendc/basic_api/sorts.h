// Sort32, MrgSort and GetMrgSortResult.
#pragma once

#include <cstdint>

#include "ascrig/api/shuffles.h"
#include "basic_api/tensors.h"

namespace AscendC {

template <class T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
            int32_t repeatTime) {
    ascrig::api::sort_runs(dst.ref(), src0.ref(), src1.ref(), ascrig::kElementType<PrimT<T>>, repeatTime);
}

inline constexpr int32_t MRG_SORT_ELEMENT_LEN = ascrig::api::kMergeWays;

template <class T>
struct MrgSortSrcList {
    MrgSortSrcList() = default;
    MrgSortSrcList(const LocalTensor<T>& src1In, const LocalTensor<T>& src2In, const LocalTensor<T>& src3In,
                   const LocalTensor<T>& src4In)
        : src1(src1In), src2(src2In), src3(src3In), src4(src4In) {}

    LocalTensor<T> src1;
    LocalTensor<T> src2;
    LocalTensor<T> src3;
    LocalTensor<T> src4;
};

struct MrgSort4Info {
    MrgSort4Info() = default;
    MrgSort4Info(const uint16_t elementLengthsIn[MRG_SORT_ELEMENT_LEN], bool ifExhaustedSuspensionIn,
                 uint16_t validBitIn, uint16_t repeatTimesIn)
        : elementLengths{elementLengthsIn[0], elementLengthsIn[1], elementLengthsIn[2], elementLengthsIn[3]},
          ifExhaustedSuspension(ifExhaustedSuspensionIn),
          validBit(validBitIn),
          repeatTimes(repeatTimesIn) {}

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint16_t repeatTimes = 1;
};

template <class T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
    ascrig::api::merge_runs(dst.ref(), ascrig::kElementType<PrimT<T>>,
                            {{&src.src1.ref(), &src.src2.ref(), &src.src3.ref(), &src.src4.ref()},
                             params.elementLengths,
                             params.validBit,
                             params.repeatTimes,
                             params.ifExhaustedSuspension});
}

inline void GetMrgSortResult(uint16_t& mrgSortList1, uint16_t& mrgSortList2, uint16_t& mrgSortList3,
                             uint16_t& mrgSortList4) {
    mrgSortList1 = ascrig::api::merged_count(0);
    mrgSortList2 = ascrig::api::merged_count(1);
    mrgSortList3 = ascrig::api::merged_count(2);
    mrgSortList4 = ascrig::api::merged_count(3);
}

}  // namespace AscendC
