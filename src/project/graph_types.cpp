#include "project/graph_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "ascrig/float16.h"
#include "graph/utils/type_utils.h"
#include "tensor/tensor_type.h"

namespace ge {
namespace {

struct TypeRow {
    DataType type;
    const char* name;
    int bits;
};
constexpr TypeRow kTypes[] = {
#define ASCRIG_DATA_TYPE(name, number, bits) {DT_##name, "DT_" #name, bits},
#include "graph/data_types.def"
#undef ASCRIG_DATA_TYPE
};

constexpr const char* kFormatNames[] = {
#define ASCRIG_FORMAT(name, number) #name,
#include "graph/formats.def"
#undef ASCRIG_FORMAT
};

const TypeRow& row_of(DataType type) {
    const auto* row = std::ranges::find(kTypes, type, &TypeRow::type);
    return row == std::end(kTypes) ? row_of(DT_UNDEFINED) : *row;
}

}  // namespace

int GetSizeByDataType(DataType type) {
    const int bits = row_of(type).bits;
    return bits == 0 ? -1 : bits % 8 == 0 ? bits / 8 : kDataTypeSizeBitOffset + bits;
}

int64_t GetSizeInBytes(int64_t count, DataType type) {
    int64_t bits = row_of(type).bits;
    if (bits == 0 || count < 0 || MulOverflow(count, bits, bits)) return -1;
    return bits / 8 + (bits % 8 == 0 ? 0 : 1);
}

const char* GetFormatName(Format format) {
    const size_t index = GetPrimaryFormat(format);
    return index < std::size(kFormatNames) ? kFormatNames[index] : "UNKNOWN";
}

std::string TypeUtils::DataTypeToSerialString(DataType type) { return row_of(type).name; }

DataType TypeUtils::SerialStringToDataType(const std::string& name) {
    const auto* row = std::ranges::find(kTypes, name, &TypeRow::name);
    return row == std::end(kTypes) ? DT_UNDEFINED : row->type;
}

std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }

Format TypeUtils::SerialStringToFormat(const std::string& name) {
    const auto* found = std::ranges::find(kFormatNames, name);
    return found == std::end(kFormatNames) ? FORMAT_RESERVED : static_cast<Format>(found - kFormatNames);
}

}  // namespace ge

namespace ascrig::project {
namespace {

// In the order of ElementType.
constexpr ge::DataType kGraphTypes[kElementTypeCount] = {
    ge::DT_UNDEFINED,   ge::DT_BOOL,          ge::DT_INT4,        ge::DT_INT8,        ge::DT_UINT8,
    ge::DT_INT16,       ge::DT_UINT16,        ge::DT_INT32,       ge::DT_UINT32,      ge::DT_INT64,
    ge::DT_UINT64,      ge::DT_FLOAT16,       ge::DT_BF16,        ge::DT_FLOAT,       ge::DT_DOUBLE,
    ge::DT_HIFLOAT8,    ge::DT_FLOAT8_E4M3FN, ge::DT_FLOAT8_E5M2, ge::DT_FLOAT8_E8M0, ge::DT_FLOAT4_E2M1,
    ge::DT_FLOAT4_E1M2, ge::DT_COMPLEX32,     ge::DT_COMPLEX64};

// Calls `use` with a value of the C++ type; false if there is none.
template <class Use>
bool with_number_type(ge::DataType type, Use use) {
    switch (type) {
        case ge::DT_BOOL: return use(bool{});
        case ge::DT_INT8: return use(int8_t{});
        case ge::DT_UINT8: return use(uint8_t{});
        case ge::DT_INT16: return use(int16_t{});
        case ge::DT_UINT16: return use(uint16_t{});
        case ge::DT_INT32: return use(int32_t{});
        case ge::DT_UINT32: return use(uint32_t{});
        case ge::DT_INT64: return use(int64_t{});
        case ge::DT_UINT64: return use(uint64_t{});
        case ge::DT_FLOAT16: return use(Float16{});
        case ge::DT_BF16: return use(BFloat16{});
        case ge::DT_FLOAT: return use(float{});
        case ge::DT_DOUBLE: return use(double{});
        default: return false;
    }
}

}  // namespace

ElementType element_of(ge::DataType type) {
    const auto* found = std::ranges::find(kGraphTypes, type);
    return found == std::end(kGraphTypes) ? ElementType::opaque : static_cast<ElementType>(found - kGraphTypes);
}

ge::DataType graph_type_of(ElementType element) { return kGraphTypes[static_cast<unsigned>(element)]; }

std::string to_string(ge::DataType type) {
    const ElementType element = element_of(type);
    return element == ElementType::opaque ? ge::TypeUtils::DataTypeToSerialString(type)
                                          : std::string(tensor::short_name(element));
}

std::string to_string(const gert::Shape& shape) {
    std::string text;
    for (size_t axis = 0; axis < std::min(shape.GetDimNum(), gert::Shape::kMaxDimNum); ++axis) {
        text += fmt::format("{}{}", axis == 0 ? "" : ",", shape[axis]);
    }
    return "[" + text + "]";
}

bool is_plain(ge::Format format) {
    constexpr ge::Format kPlain[] = {ge::FORMAT_ND,    ge::FORMAT_NCHW,  ge::FORMAT_NHWC,
                                     ge::FORMAT_HWCN,  ge::FORMAT_NCDHW, ge::FORMAT_NDHWC,
                                     ge::FORMAT_DHWCN, ge::FORMAT_NCL,   ge::FORMAT_NC};
    return std::ranges::count(kPlain, format) != 0;
}

bool store_number(long double value, ge::DataType type, void* destination) {
    return with_number_type(type, [&]<class T>(T number) {
        if constexpr (std::is_class_v<T>) {
            number = T(static_cast<float>(value));
        } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
            // Through 128 bits, so that a value out of range wraps as an integer's cast does.
            number = value > -0x1p127L && value < 0x1p127L ? static_cast<T>(static_cast<__int128_t>(value)) : 0;
        } else {
            number = static_cast<T>(value);
        }
        std::memcpy(destination, &number, sizeof number);
        return true;
    });
}

std::optional<long double> load_number(ge::DataType type, const void* source) {
    std::optional<long double> value;
    with_number_type(type, [&]<class T>(T number) {
        std::memcpy(static_cast<void*>(&number), source, sizeof number);
        value = static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(number);
        return true;
    });
    return value;
}

}  // namespace ascrig::project
