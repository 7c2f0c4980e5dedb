// Ops::Base, small questions that tilings ask.
#pragma once

#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

// Whether the chip has the register API. The context is a tiling's, or that of its compile info.
template <class Context>
bool IsRegbaseSocVersion(const Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetVecRegLen() != 0;
}

inline const gert::Shape& EnsureNotScalar(const gert::Shape& inShape) {
    static const gert::Shape kOneElement{1};
    return inShape.IsScalar() ? kOneElement : inShape;
}

}  // namespace Ops::Base
