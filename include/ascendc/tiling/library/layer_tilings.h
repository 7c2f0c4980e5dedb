// The host's view of the layers' tilings. Each is the kernel's struct too, so one function fills in either.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernel_tiling/kernel_tiling.h"

namespace ascrig::tiling {
// A buffer that is too small ends the program.
void save_layer_tiling(const char* name, const void* fields, size_t bytes, void* buffer, size_t capacity);
}  // namespace ascrig::tiling

namespace optiling {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and the names of declarations
#define ASCRIG_FIELD(type, name)             \
    type get_##name() const { return name; } \
    void set_##name(type value) { name = value; }
#define ASCRIG_TILING(Name, fields)                                                         \
    struct Name : AscendC::tiling::Name {                                                   \
        fields size_t GetDataSize() const { return sizeof *this; }                          \
        void SaveToBuffer(void* buffer, size_t capacity) const {                            \
            ascrig::tiling::save_layer_tiling(#Name, this, sizeof *this, buffer, capacity); \
        }                                                                                   \
    };
// NOLINTEND(bugprone-macro-parentheses)
#include "kernel_tiling/layer_tilings.def"
#undef ASCRIG_TILING
#undef ASCRIG_FIELD

}  // namespace optiling
