#include <fmt/core.h>

#include "chip/chip.h"
#include "commands.h"

namespace ascrig::cli {

void print_chips() {
    constexpr std::string_view kRow = "{:<18}{:<8}{:<10}{:>5}{:>8}{:>7}{:>8}{:>8}{:>8}\n";
    fmt::print(kRow, "SoC", "alias", "arch", "cube", "vector", "MHz", "UB KiB", "L2 MiB", "GM GiB");
    for (const chip::Chip& chip : chip::all_chips()) {
        const chip::Architecture& architecture = chip.architecture;
        fmt::print(kRow, chip.soc_name, chip::find_chip(chip.fabric.family) == &chip ? chip.fabric.family : "",
                   fmt::format("dav-{}", architecture.number), chip.cube_cores, chip.vector_cores, chip.clock_mhz,
                   architecture.bytes_of(Memory::ub) >> 10, chip.l2_bytes >> 20, chip.gm_bytes >> 30);
    }
}

}  // namespace ascrig::cli
