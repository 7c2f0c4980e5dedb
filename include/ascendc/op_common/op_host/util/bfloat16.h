// The bfloat16 in which tiling code reads an input's values.
#pragma once

#include "op_common/op_host/util/float16_formats.h"

namespace Ops::Base {

struct bfloat16 : detail::HostFloat16<bfloat16, ascrig::BFloat16> {
    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }

    bfloat16() = default;
    template <class T, detail::IfNumber<T> = 0>
    bfloat16(T number) : value(ascrig::BFloat16(number).bits()) {}
    constexpr bfloat16(uint16_t bits, from_bits_t /*tag*/) : value(bits) {}

    uint16_t value = 0;
};

}  // namespace Ops::Base
