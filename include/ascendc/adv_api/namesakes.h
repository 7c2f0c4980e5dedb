// High-level functions that share a name with a basic one. Left out, they would fail as a page of overloads.
#pragma once

#include "ascrig/launch.h"
#include "basic_api/tensors.h"

namespace AscendC {

template <class T, bool isReuseSource = false, class... Rest>
void Ceil(const LocalTensor<T>& /*dst*/, const LocalTensor<T>& /*src*/, const Rest&... /*rest*/) {
    ascrig::not_modelled("Ceil of a tensor (the high-level library)");
}

template <class T, uint8_t taylorExpandLevel, bool isReuseSource = false, class... Rest,
          std::enable_if_t<(sizeof...(Rest) <= 2), int> = 0>
void Exp(const LocalTensor<T>& /*dst*/, const LocalTensor<T>& /*src*/, const Rest&... /*rest*/) {
    ascrig::not_modelled("Exp with a taylorExpandLevel (the high-level library)");
}

}  // namespace AscendC
