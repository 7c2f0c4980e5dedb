// Sources: the platform files of hicann/runtime (src/platform/platform_config) for cores, clocks and L2 and GM
// sizes; the Ascend C programming guide and API reference (cannmirror/asc-devkit) for the rest.
#include "chip/chip.h"

#include <algorithm>
#include <cctype>
#include <string>

namespace ascrig::chip {
namespace {

constexpr uint32_t kKiB = 1024;
constexpr uint64_t kMiB = uint64_t{1} << 20;
constexpr uint64_t kGiB = uint64_t{1} << 30;
constexpr uint32_t kResultRegisterBytes = 256;

constexpr Architecture kDav2201{
    .number = 2201,
    .index = 0,
    .family = "910b",
    .aicore_version = 220,
    .memory_bytes = {192 * kKiB, 512 * kKiB, 64 * kKiB, 64 * kKiB, 128 * kKiB, kKiB, 2 * kKiB, 0, 0, 16 * kKiB,
                     kResultRegisterBytes},
    .reserved_ub_bytes = 0,
    .system_cycle_mhz = 50,
    .ai_cpu_cores = 6,
    .l2_bytes_per_cycle = 110,
    .bias_burst_bytes = 64,
    .quantiser_burst_bytes = 128,
    .has_nddma = false,
    .has_copy_modes = false,
    .copies_l1_to_gm = true,
    .writes_l0_directly = true,
    .has_grid_loads = false,
    .has_register_api = false,
    .has_mutex = false,
    .orders_vector_pipe = false,
    .cross_wait_blocks_issue = true,
    .cube = {.left_is_nz = false,
             .can_disable_gemv = false,
             .has_extended_fixpipe = false,
             .has_scalar_events = false,
             .hf32_mantissa_bits = 11},
};

constexpr Architecture kDav3510{
    .number = 3510,
    .index = 1,
    .family = "950",
    .aicore_version = 310,
    .memory_bytes = {248 * kKiB, 512 * kKiB, 64 * kKiB, 64 * kKiB, 256 * kKiB, 4 * kKiB, 4 * kKiB, 4 * kKiB, 4 * kKiB,
                     0, kResultRegisterBytes},
    .reserved_ub_bytes = 8 * kKiB,
    .system_cycle_mhz = 1000,
    .ai_cpu_cores = 6,
    .l2_bytes_per_cycle = 100,
    .bias_burst_bytes = 32,
    .quantiser_burst_bytes = 64,
    .has_nddma = true,
    .has_copy_modes = true,
    .copies_l1_to_gm = false,
    .writes_l0_directly = false,
    .has_grid_loads = true,
    .has_register_api = true,
    .has_mutex = true,
    .orders_vector_pipe = true,
    .cross_wait_blocks_issue = false,
    .cube = {.left_is_nz = true,
             .can_disable_gemv = true,
             .has_extended_fixpipe = true,
             .has_scalar_events = true,
             .hf32_mantissa_bits = 10},
};

constexpr Fabric kA2{
    .family = "910b",
    .context_has_peer_records = false,
    .is_served_by_ccu = false,
    .has_all_to_all_v = false,
    .has_queues_and_steps = false,
    .can_skip_own_piece = true,
    .atomic_window_bytes = 0,
};
constexpr Fabric kA3{
    .family = "910_93",
    .context_has_peer_records = true,
    .is_served_by_ccu = false,
    .has_all_to_all_v = true,
    .has_queues_and_steps = true,
    .can_skip_own_piece = false,
    .atomic_window_bytes = 512,
};
constexpr Fabric kA5{
    .family = "950",
    .context_has_peer_records = false,
    .is_served_by_ccu = true,
    .has_all_to_all_v = true,
    .has_queues_and_steps = false,
    .can_skip_own_piece = true,
    .atomic_window_bytes = 0,
};

constexpr Chip kChips[] = {
    {"Ascend910B1", kDav2201, 24, 48, 1850, 192 * kMiB, 64 * kGiB, 32, kA2},
    {"Ascend910B2", kDav2201, 24, 48, 1800, 192 * kMiB, 64 * kGiB, 32, kA2},
    {"Ascend910B2C", kDav2201, 24, 48, 1800, 192 * kMiB, 64 * kGiB, 32, kA2},
    {"Ascend910B3", kDav2201, 20, 40, 1800, 192 * kMiB, 64 * kGiB, 32, kA2},
    {"Ascend910B4", kDav2201, 20, 40, 1500, 96 * kMiB, 32 * kGiB, 32, kA2},
    {"Ascend910B4-1", kDav2201, 20, 40, 1500, 168 * kMiB, 32 * kGiB, 32, kA2},
    {"Ascend910_9391", kDav2201, 24, 48, 1850, 192 * kMiB, 64 * kGiB, 32, kA3},
    {"Ascend950PR_9589", kDav3510, 32, 64, 1650, 128 * kMiB, 128 * kGiB, 31, kA5},
    {"Ascend950PR_9579", kDav3510, 28, 56, 1650, 128 * kMiB, 128 * kGiB, 31, kA5},
    {"Ascend950PR_957b", kDav3510, 28, 56, 1650, 112 * kMiB, 112 * kGiB, 27, kA5},
    {"Ascend950PR_958b", kDav3510, 32, 64, 1650, 112 * kMiB, 112 * kGiB, 27, kA5},
    {"Ascend950PR_9599", kDav3510, 36, 72, 1800, 128 * kMiB, 128 * kGiB, 31, kA5},
};

std::string canonical(std::string_view name) {
    std::string lower(name);
    std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
    constexpr std::string_view kBrand = "ascend";
    return lower.starts_with(kBrand) ? lower.substr(kBrand.size()) : lower;
}

}  // namespace

std::span<const Chip> all_chips() { return kChips; }

const Chip* find_chip(std::string_view name) {
    const std::string wanted = canonical(name);
    for (const Chip& chip : kChips) {
        if (wanted == chip.fabric.family || wanted == canonical(chip.soc_name) ||
            wanted == "dav-" + std::to_string(chip.architecture.number)) {
            return &chip;
        }
    }
    return nullptr;
}

const Chip* default_chip(uint32_t architecture) {
    for (const Chip& chip : kChips) {
        if (chip.architecture.number == architecture) return &chip;
    }
    return nullptr;
}

const Chip& ascend_910b() { return *default_chip(kDav2201.number); }
const Chip& ascend_950() { return *default_chip(kDav3510.number); }

}  // namespace ascrig::chip
