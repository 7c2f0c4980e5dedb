// How a softmax's rows are cut into rounds that fit its scratch, on the host or in a kernel.
#pragma once

#include <cstdint>

#include "ascrig/api/layers/softmax.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC::detail {

inline constexpr uint32_t kBasicBlockRows = 8;
inline constexpr uint32_t kBasicBlockColumns = 64;

template <class Tiling>
constexpr Tiling split_softmax(uint32_t rows, uint32_t columns, uint32_t statistic_columns, uint64_t row_bytes,
                               uint32_t scratch_bytes) {
    const uint64_t fitting = row_bytes == 0 ? rows : scratch_bytes / row_bytes;
    uint32_t round = fitting < rows ? static_cast<uint32_t>(fitting) : rows;
    if (round < rows && round > kBasicBlockRows) round -= round % kBasicBlockRows;
    if (round == 0) round = 1;
    const uint32_t tail = rows % round;
    return {rows,
            columns,
            rows * columns,
            rows,
            statistic_columns,
            rows * statistic_columns,
            round,
            columns,
            round * columns,
            round,
            statistic_columns,
            round * statistic_columns,
            rows / round,
            tail,
            tail * columns,
            tail * statistic_columns};
}

constexpr uint32_t elements_in_block(uint32_t element_bytes) {
    return element_bytes == 0 ? 0 : ascrig::kBlockBytes / element_bytes;
}

}  // namespace AscendC::detail
