// The small functions of namespace op: names, shapes, types and the platform.
#include <fmt/format.h>

#include "graph/utils/type_utils.h"
#include "opdev/platform.h"
#include "opdev/shape_utils.h"
#include "project/graph_types.h"
#include "project/platform.h"
#include "runtime/session.h"

namespace op {
namespace {

using ascrig::runtime::session_chip;

// A type may be cast to one of the same kind, or of a later one.
enum class Kind { boolean, integer, real, complex };

Kind kind_of(DataType type) {
    if (type == ge::DT_BOOL) return Kind::boolean;
    return IsComplexType(type) ? Kind::complex : IsFloatingType(type) ? Kind::real : Kind::integer;
}

DataType part_of(DataType type) {
    return type == ge::DT_COMPLEX32    ? ge::DT_FLOAT16
           : type == ge::DT_COMPLEX64  ? ge::DT_FLOAT
           : type == ge::DT_COMPLEX128 ? ge::DT_DOUBLE
                                       : type;
}

bool mixes(DataType type) {
    return CheckType(part_of(type), {ge::DT_BOOL, ge::DT_UINT8, ge::DT_INT8, ge::DT_INT16, ge::DT_INT32, ge::DT_INT64,
                                     ge::DT_FLOAT16, ge::DT_BF16, ge::DT_FLOAT, ge::DT_DOUBLE});
}

}  // namespace

ge::AscendString ToString(DataType type) { return ge::TypeUtils::DataTypeToAscendString(type); }
ge::AscendString ToString(Format format) { return ge::GetFormatName(format); }
ge::AscendString ToString(const Shape& shape) { return ascrig::project::to_string(shape).c_str(); }
ge::AscendString ToString(const Strides& strides) { return fmt::format("[{}]", fmt::join(strides, ",")).c_str(); }

ge::AscendString ToString(const std::initializer_list<DataType>& types) {
    std::vector<std::string> names;
    for (const DataType type : types) names.push_back(ge::TypeUtils::DataTypeToSerialString(type));
    return fmt::format("[{}]", fmt::join(names, ",")).c_str();
}

void ToContiguousStrides(const Shape& shape, Strides& strides) {
    strides.assign(shape.GetDimNum(), 1);
    for (size_t axis = strides.size(); axis-- > 1;) ge::MulOverflow(strides[axis], shape[axis], strides[axis - 1]);
}

bool BroadcastInferShape(const Shape& first, const Shape& second, Shape& result) {
    const bool first_is_longer = first.GetDimNum() >= second.GetDimNum();
    Shape longer = first_is_longer ? first : second;
    const Shape& shorter = first_is_longer ? second : first;
    for (size_t axis = 0; axis < shorter.GetDimNum(); ++axis) {
        int64_t& extent = longer[longer.GetDimNum() - shorter.GetDimNum() + axis];
        if (extent == 1) extent = shorter[axis];
        if (shorter[axis] != 1 && shorter[axis] != extent) return false;
    }
    result = longer;
    return true;
}

bool IsContiguous(const aclTensor* tensor) {
    if (tensor == nullptr || tensor->IsEmpty() || IsPrivateFormat(tensor->storage_format)) return true;
    Strides dense;
    ToContiguousStrides(tensor->view_shape, dense);
    for (size_t axis = 0; axis < std::min(dense.size(), tensor->strides.size()); ++axis) {
        if (tensor->view_shape[axis] != 1 && tensor->strides[axis] != dense[axis]) return false;
    }
    return true;
}

bool Validate(const aclTensor* tensor) {
    if (tensor == nullptr || tensor->strides.size() != tensor->view_shape.GetDimNum()) return false;
    if (tensor->IsEmpty()) return true;
    __int128_t last = tensor->offset;
    for (size_t axis = 0; axis < tensor->strides.size(); ++axis) {
        if (tensor->strides[axis] < 0) return false;
        last += __int128_t{tensor->strides[axis]} * (tensor->view_shape[axis] - 1);
    }
    return tensor->offset >= 0 && last < tensor->storage_shape.GetShapeSize();
}

bool IsPrivateFormat(Format format) { return !ascrig::project::is_plain(GetPrimaryFormat(format)); }

bool CanCast(DataType from, DataType to) { return kind_of(from) <= kind_of(to); }

DataType PromoteType(DataType first, DataType second) {
    if (first == second) return first;
    if (!mixes(first) || !mixes(second)) return ge::DT_UNDEFINED;
    if (kind_of(first) < kind_of(second)) std::swap(first, second);
    if (kind_of(first) == Kind::complex && kind_of(second) >= Kind::real) {
        const DataType part = PromoteType(part_of(first), part_of(second));
        return part == ge::DT_FLOAT16 ? ge::DT_COMPLEX32 : part == ge::DT_FLOAT ? ge::DT_COMPLEX64 : ge::DT_COMPLEX128;
    }
    if (kind_of(first) != kind_of(second)) return first;
    if (TypeSize(first) != TypeSize(second)) return TypeSize(first) > TypeSize(second) ? first : second;
    return kind_of(first) == Kind::real ? ge::DT_FLOAT : ge::DT_INT16;
}

SocVersion PlatformInfo::GetSocVersion() const {
    const std::string unit = ascrig::project::compute_unit_of(session_chip());
    return unit == "ascend950"      ? SocVersion::ASCEND950
           : unit == "ascend910_93" ? SocVersion::ASCEND910_93
                                    : SocVersion::ASCEND910B;
}

const std::string& PlatformInfo::GetSocLongVersion() const {
    static const std::string kName(session_chip().soc_name);
    return kName;
}

NpuArch PlatformInfo::GetCurNpuArch() const { return static_cast<NpuArch>(session_chip().architecture.number); }
uint32_t PlatformInfo::GetCubeCoreNum() const { return session_chip().cube_cores; }
uint32_t PlatformInfo::GetVectorCoreNum() const { return session_chip().vector_cores; }

fe::PlatFormInfos* PlatformInfo::GetPlatformInfos() const {
    static fe::PlatFormInfos platform{session_chip()};
    return &platform;
}

const PlatformInfo& GetCurrentPlatformInfo() {
    static const PlatformInfo kPlatform;
    return kPlatform;
}

ge::AscendString ToString(SocVersion version) {
    constexpr const char* kNames[] = {"Ascend910",  "Ascend910B",    "Ascend910_93", "Ascend950",
                                      "Ascend910E", "Ascend310",     "Ascend310P",   "Ascend310B",
                                      "Ascend310C", "Ascend610Lite", "KirinX90",     "Kirin9030"};
    const auto index = static_cast<size_t>(version);
    return index < std::size(kNames) ? kNames[index] : "unknown";
}

}  // namespace op
