// Sources: [api], [guide] and [ex] are the reference, the guide and the examples of cannmirror/asc-devkit; [ini] the
// platform files of hicann/runtime; [kpp] the curves of Ascend/mskpp; [msm] Ascend/msmodeling; [vf]
// tilesim/VfSimulator; [mc2] the collectives' cost model in hicann/ops-transformer. mNNN is a row of
// data/device-measurements.tsv from whose pipe times the value was read.
#include "chip/rates.h"

namespace ascrig::chip {
namespace {

constexpr Rates kRates2201{
    .cycles_per_us = 0,
    .nominal_hbm_bytes_per_us = 1.8e6,  // [ex]
    .nominal_l2_bytes_per_us = 5.2e6,
    .l2_bytes = 0,
    // The stages that hicann/cann-samples lists; task less core time in m002 and m006.
    .launch = {.fixed_us = 1.2, .us_per_block = 0.04},
    // m002; queue_step and line_miss are assumed; m309 and m310, m022, m025.
    .scalar = {.call = 4,
               .sync = 1.5,
               .queue_step = 10,
               .line_miss = 200,
               .matmul_product = 2000,
               .matmul_block = 330,
               .matmul_static_block = 150},
    .sync = {.between_pipes = 10, .between_cores = 300, .message = 1500},  // assumed
    // m093; [guide].
    .vector = {.head = 23, .bank_groups = 16, .has_registers = false, .function_head = 0, .window = 0},
    // The rates are [api]'s, the latencies from m018 and m019.
    .cube = {.float_depth = 4,
             .latency = 62,
             .left_bytes_per_cycle = 256,
             .right_bytes_per_cycle = 128,
             .load_latency = 45,
             .fixpipe_bytes_per_cycle = 128},
    // [ini], [ini], [kpp], [guide].
    .path = {.ub_load_bytes_per_cycle = 110,
             .ub_store_bytes_per_cycle = 86,
             .cube_store_bytes_per_cycle = 131,
             .line_bytes = 512},
    .link = {},
    .fitted =
#include "chip/fitted_2201.def"
};

constexpr Rates kRates3510{
    .cycles_per_us = 0,
    .nominal_hbm_bytes_per_us = 1.6e6,  // [ex]
    .nominal_l2_bytes_per_us = 5.2e6,
    .l2_bytes = 0,
    // As above; the empty kernels of [ex] simd_simt_grid_dim_config.
    .launch = {.fixed_us = 1.2, .us_per_block = 0.01},
    // As above; m033, m034.
    .scalar = {.call = 4,
               .sync = 1.5,
               .queue_step = 10,
               .line_miss = 200,
               .matmul_product = 2000,
               .matmul_block = 290,
               .matmul_static_block = 155},
    .sync = {.between_pipes = 10, .between_cores = 300, .message = 1500},  // assumed
    // m009 and m011; [guide]; the vendor's fusion compiler; [vf].
    .vector = {.head = 31, .bank_groups = 8, .has_registers = true, .function_head = 20, .window = 84},
    // The rates are [api]'s, the latencies from m027 and m028.
    .cube = {.float_depth = 1,
             .latency = 92,
             .left_bytes_per_cycle = 256,
             .right_bytes_per_cycle = 256,
             .load_latency = 27,
             .fixpipe_bytes_per_cycle = 150},
    // [kpp], and the vendor's tiling.
    .path = {.ub_load_bytes_per_cycle = 113,
             .ub_store_bytes_per_cycle = 79,
             .cube_store_bytes_per_cycle = 153,
             .line_bytes = 128},
    .link = {},
    .fitted =
#include "chip/fitted_3510.def"
};

LinkRates links_of(const Fabric& fabric) {
    // [mc2], and [msm] for the latencies. The 910B's rate is that of the one AllReduce that [guide] has measured.
    if (fabric.family == "910b") return {.start_us = 9, .bytes_per_us = 15.9e3, .is_ring = false, .latency_us = 0.5};
    if (fabric.family == "910_93") return {.start_us = 124, .bytes_per_us = 161e3, .is_ring = true, .latency_us = 0.5};
    return {.start_us = 2.9, .bytes_per_us = 101e3, .is_ring = false, .latency_us = 1.5};
}

#define ASCRIG_FITTED(name) \
    { #name, &FittedRates::name }
constexpr FittedConstant kFitted[] = {
    ASCRIG_FITTED(hbm_read_ns_per_kib), ASCRIG_FITTED(hbm_write_ns_per_kib), ASCRIG_FITTED(l2_ns_per_kib),
    ASCRIG_FITTED(uncached_row_ns),     ASCRIG_FITTED(crowded_ns_per_kib),   ASCRIG_FITTED(unaligned_share),
    ASCRIG_FITTED(hbm_latency),         ASCRIG_FITTED(loaded_latency),       ASCRIG_FITTED(l2_latency),
    ASCRIG_FITTED(copy_issue),          ASCRIG_FITTED(cube_load_per_kib),    ASCRIG_FITTED(row_cycles),
    ASCRIG_FITTED(missed_row_cycles),   ASCRIG_FITTED(scalar_access),        ASCRIG_FITTED(wide_division)};
#undef ASCRIG_FITTED
static_assert(sizeof(FittedRates) == std::size(kFitted) * sizeof(double));

}  // namespace

Rates rates_of(const Chip& chip) {
    Rates rates = chip.architecture.has_register_api ? kRates3510 : kRates2201;
    rates.cycles_per_us = chip.clock_mhz;
    rates.l2_bytes = chip.l2_bytes;
    rates.link = links_of(chip.fabric);
    // The measured parts are the defaults. HBM's rate goes with its size: so says [ini] of the 950, and [msm] of the
    // 910B.
    const double hbm_share =
        static_cast<double>(chip.gm_bytes) / static_cast<double>(default_chip(chip.architecture.number)->gm_bytes);
    rates.nominal_hbm_bytes_per_us *= hbm_share;
    rates.fitted.hbm_read_ns_per_kib /= hbm_share;
    rates.fitted.hbm_write_ns_per_kib /= hbm_share;
    return rates;
}

std::span<const FittedConstant> fitted_constants() { return kFitted; }

}  // namespace ascrig::chip
