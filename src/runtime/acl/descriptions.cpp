#include <vector>

#include "runtime/acl/calls.h"

struct aclDataBuffer {
    void* data;
    size_t size;
};

struct aclTensorDesc {
    aclDataType type;
    aclFormat format;
    std::vector<int64_t> extents;
};

namespace ascrig::runtime::acl {
extern "C" {

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) { return new aclDataBuffer{data, size}; }

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
    return call(__func__, [&] { delete non_null(dataBuffer, "dataBuffer"); });
}

aclError aclUpdateDataBuffer(aclDataBuffer* dataBuffer, void* data, size_t size) {
    return call(__func__, [&] { *non_null(dataBuffer, "dataBuffer") = {data, size}; });
}

void* aclGetDataBufferAddr(const aclDataBuffer* dataBuffer) {
    return dataBuffer == nullptr ? nullptr : dataBuffer->data;
}
size_t aclGetDataBufferSizeV2(const aclDataBuffer* dataBuffer) { return dataBuffer == nullptr ? 0 : dataBuffer->size; }

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat format) {
    if (numDims < 0 || (numDims > 0 && dims == nullptr)) return nullptr;
    return new aclTensorDesc{dataType, format, {dims, dims + numDims}};
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) { delete desc; }
aclDataType aclGetTensorDescType(const aclTensorDesc* desc) { return desc == nullptr ? ACL_DT_UNDEFINED : desc->type; }
aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
    return desc == nullptr ? ACL_FORMAT_UNDEFINED : desc->format;
}
size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) { return desc == nullptr ? 0 : desc->extents.size(); }

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
    return call(__func__, [&] {
        require(index < non_null(desc, "desc")->extents.size(), ACL_ERROR_INVALID_PARAM, "the tensor has no axis {}",
                index);
        *non_null(dimSize, "dimSize") = desc->extents[index];
    });
}

// 0 if an extent is unknown.
size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
    if (desc == nullptr) return 0;
    size_t count = 1;
    for (const int64_t extent : desc->extents) {
        if (extent < 0 || __builtin_mul_overflow(count, extent, &count)) return 0;
    }
    return count;
}

size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
    return aclGetTensorDescElementCount(desc) * aclDataTypeSize(aclGetTensorDescType(desc));
}

}  // extern "C"
}  // namespace ascrig::runtime::acl
