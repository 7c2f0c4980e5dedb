// Which cores a kernel takes: what its source states, or else what the code that it can reach calls for.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/kernels.h"

namespace ascrig::driver {

// What basic_api/kernel_tiling.h makes of KERNEL_TASK_TYPE_DEFAULT and KERNEL_TASK_TYPE.
inline constexpr std::string_view kTaskType = "__ascrig_task_type";
inline constexpr std::string_view kKeyedTaskType = "__ascrig_keyed_task_type";

class KindFinder {
public:
    // `own_headers` is the folder of ascrig's headers, which declare every API and are no clue. `cube_side` has read
    // the same source as the cube core sees it.
    KindFinder(const Tokens& tokens, const Outline& outline, std::string own_headers,
               const KindFinder* cube_side = nullptr);

    // A C++ expression, which may depend on the tiling key.
    std::string kind_of(const Kernel& kernel) const;

    bool uses_cube_cores() const;       // any kernel
    bool states_no_cube_cores() const;  // every kernel

private:
    struct Clues {
        bool of_cube = false;
        bool of_vector = false;
        bool of_meeting = false;  // of a sync between cores
    };

    std::string unselected_kind(const Kernel& kernel) const;
    std::string stated_kind(const Kernel& kernel) const;  // empty if none is
    void gather_clues(const Kernel& kernel, Clues& clues) const;

    const Tokens& tokens_;
    const Outline& outline_;
    std::string own_headers_;
    const KindFinder* cube_side_;
    std::vector<TokenRange> task_types_;
};

}  // namespace ascrig::driver
