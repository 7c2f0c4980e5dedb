// The size of a communication domain, from its name.
#pragma once

#include <dlfcn.h>

#include <cstdint>

#include "hccl/hccl_types.h"

namespace mc2 {

// 0 if there is no such domain. HCCL's headers do not declare the function, so it is looked up.
inline int64_t ranks_in(const char* group) {
    using Query = HcclResult (*)(const char* group, uint32_t* size, uint32_t flag);
    static const Query query = [] {
        void* const library = dlopen("libhccl.so", RTLD_LAZY);
        return reinterpret_cast<Query>(dlsym(library != nullptr ? library : RTLD_DEFAULT, "HcomGetRankSizeEx"));
    }();
    uint32_t size = 0;
    return query != nullptr && query(group, &size, 0) == HCCL_SUCCESS ? size : 0;
}

}  // namespace mc2
