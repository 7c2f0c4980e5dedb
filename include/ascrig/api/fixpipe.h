// The bodies of Fixpipe, of DataCopy out of L0C, and of their registers.
#pragma once

#include <cstdint>

#include "ascrig/api/mmad.h"

namespace ascrig::api {

// The vendor's QuantMode_t, whose enumerators are global names.
namespace quant_modes {
enum QuantMode_t : uint8_t {
    NoQuant,
    F322F16,
    F322BF16,
    DEQF16,
    VDEQF16,
    QF322B8_PRE,
    VQF322B8_PRE,
    REQ8,
    VREQ8,
    QF322FP8_PRE,
    VQF322FP8_PRE,
    QF322HIF8_PRE,
    VQF322HIF8_PRE,
    QF322HIF8_PRE_HYBRID,
    VQF322HIF8_PRE_HYBRID,
    QS322BF16_PRE,
    VQS322BF16_PRE,
    QF322F16_PRE,
    VQF322F16_PRE,
    QF322BF16_PRE,
    VQF322BF16_PRE,
    QF322F32_PRE,
    VQF322F32_PRE,
};
}  // namespace quant_modes

// In the order of the vendor's CO2Layout.
enum class OutputLayout : uint8_t { nz, row_major, column_major };

// Source strides count rows of 16 accumulators, and destination strides count elements.
struct FixpipeSpec {
    uint32_t n = 0;
    uint32_t m = 0;
    uint32_t source_stride = 0;       // between strips of 16 columns
    uint32_t destination_stride = 0;  // between rows, columns or strips, by the layout
    OutputLayout layout = OutputLayout::row_major;
    bool nz_stride_in_blocks = false;  // as all but FixpipeParamsArch3510 have it
    quant_modes::QuantMode_t quantisation = quant_modes::NoQuant;
    uint64_t quantiser = 0;  // deqScalar
    bool relu = false;
    bool splits_channels = false;
    uint8_t unit_flag = 0;
    uint32_t matrices = 1;              // not for NZ
    uint32_t source_matrix_stride = 0;  // on the 910B, in fractals
    uint32_t destination_matrix_stride = 0;
    uint32_t source_row_stride = 1;  // only for column_major
    // Only into UB.
    uint8_t dual_destination = 0;
    uint8_t sub_block = 0;
};

// `quantisers` is in L1 and has one for each column; null if the mode needs none.
void fixpipe(const MatrixArg& destination, const MatrixArg& source, const TensorRef* quantisers,
             const FixpipeSpec& spec);

// DataCopy: the registers below give the quantisers and the matrices' count and strides.
void copy_accumulator(const MatrixArg& destination, const MatrixArg& source, FixpipeSpec spec);

void set_fixpipe_quantiser(uint64_t quantiser);
void set_fixpipe_quantisers(const TensorRef& quantisers, bool clears_unit_flags);
void set_fixpipe_matrices(uint32_t count, uint32_t source_stride, uint32_t destination_stride);

}  // namespace ascrig::api
