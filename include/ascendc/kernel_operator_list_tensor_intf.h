// An operator's input that is a list of tensors.
#pragma once

#include "kernel_operator.h"

namespace AscendC {

// The list's first word says at which byte its pointers start.
class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ListTensorDesc(void* data) { Init(data); }

    void Init(void* data) { words_.SetGlobalBuffer(static_cast<uint64_t*>(data)); }

    template <class T>
    T* GetDataPtr(uint32_t index) const {
        return reinterpret_cast<T*>(words_.GetValue(words_.GetValue(0) / sizeof(uint64_t) + index));
    }

    // These need the shapes that lie before the pointers.
    ListTensorDesc(void* data, uint32_t length, uint32_t shapeSize = ~0U) { Init(data, length, shapeSize); }
    static void Init(void* /*data*/, uint32_t /*length*/, uint32_t /*shapeSize*/ = ~0U) {
        ascrig::not_modelled("ListTensorDesc with a length");
    }
    static uint32_t GetSize() { ascrig::not_modelled("ListTensorDesc::GetSize"); }

private:
    GlobalTensor<uint64_t> words_;
};

}  // namespace AscendC
