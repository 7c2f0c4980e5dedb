// The float16 in which tiling code reads an input's values.
#pragma once

#include "op_common/op_host/util/float16_formats.h"

namespace Ops::Base {

struct fp16_t : detail::HostFloat16<fp16_t, ascrig::Float16> {
    fp16_t() = default;
    template <class T, detail::IfNumber<T> = 0>
    fp16_t(T number) : val(ascrig::Float16(number).bits()) {}
    fp16_t(uint16_t bits) : val(bits) {}

    float toFloat() const { return *this; }
    double toDouble() const { return toFloat(); }

    uint16_t val = 0;
};

}  // namespace Ops::Base
