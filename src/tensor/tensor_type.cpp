#include "tensor/tensor_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "support/error.h"
#include "support/parsing.h"

namespace ascrig::tensor {
namespace {

struct TypeNames {
    ElementType type;
    std::string_view brief;
    std::string_view numpy;  // or ml_dtypes
};

constexpr TypeNames kTypeNames[] = {
    {ElementType::boolean, "bool", "bool"},
    {ElementType::int4, "i4", "int4"},
    {ElementType::int8, "i8", "int8"},
    {ElementType::uint8, "u8", "uint8"},
    {ElementType::int16, "i16", "int16"},
    {ElementType::uint16, "u16", "uint16"},
    {ElementType::int32, "i32", "int32"},
    {ElementType::uint32, "u32", "uint32"},
    {ElementType::int64, "i64", "int64"},
    {ElementType::uint64, "u64", "uint64"},
    {ElementType::float16, "f16", "float16"},
    {ElementType::bfloat16, "bf16", "bfloat16"},
    {ElementType::float32, "f32", "float32"},
    {ElementType::float64, "f64", "float64"},
    {ElementType::hifloat8, "hif8", "hifloat8"},
    {ElementType::float8_e4m3, "f8e4m3", "float8_e4m3fn"},
    {ElementType::float8_e5m2, "f8e5m2", "float8_e5m2"},
    {ElementType::float8_e8m0, "f8e8m0", "float8_e8m0fnu"},
    {ElementType::float4x2_e2m1, "f4e2m1", "float4_e2m1fn"},
    {ElementType::float4x2_e1m2, "f4e1m2", "float4_e1m2fn"},
    {ElementType::complex32, "c32", "complex32"},
    {ElementType::complex64, "c64", "complex64"},
};

uint64_t parse_extent(std::string_view text) {
    if (text.ends_with('L')) text.remove_suffix(1);  // as Python 2 wrote it
    uint64_t extent = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), extent);
    if (error == std::errc::result_out_of_range) throw Error(fmt::format("the extent {} overflows 64 bits", text));
    if (error != std::errc() || end != text.data() + text.size()) {
        throw Error(fmt::format("'{}' is not an extent: write a whole number, 0 or more", text));
    }
    return extent;
}

}  // namespace

uint64_t TensorType::count() const {
    // The other extents of an empty tensor must fit too, since strides are made from them.
    int64_t bits = bits_of(element);
    for (const uint64_t extent : shape) {
        if (extent != 0 && __builtin_mul_overflow(bits, extent, &bits)) {
            throw Error(fmt::format("the size of {} overflows", to_string(*this)));
        }
    }
    return std::find(shape.begin(), shape.end(), 0) != shape.end() ? 0 : bits / bits_of(element);
}

uint64_t TensorType::bytes() const { return (count() * bits_of(element) + 7) / 8; }

std::optional<ElementType> find_element_type(std::string_view name) {
    for (const TypeNames& names : kTypeNames) {
        if (name == names.brief || name == names.numpy || name == name_of(names.type)) return names.type;
    }
    return std::nullopt;
}

std::string_view short_name(ElementType type) {
    for (const TypeNames& names : kTypeNames) {
        if (names.type == type) return names.brief;
    }
    return name_of(type);
}

std::string all_short_names() {
    std::string text;
    for (const TypeNames& names : kTypeNames) text.append(text.empty() ? "" : ", ").append(names.brief);
    return text;
}

Shape parse_extents(std::string_view text) {
    Shape shape;
    while (!(text = trimmed(text)).empty()) {
        if (shape.size() == kMaxRank) throw Error(fmt::format("the shape has more than {} axes", kMaxRank));
        const size_t comma = std::min(text.find(','), text.size());
        shape.push_back(parse_extent(trimmed(text.substr(0, comma))));
        text.remove_prefix(std::min(comma + 1, text.size()));
    }
    return shape;
}

std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ",")); }

std::string to_string(const TensorType& type) { return std::string(short_name(type.element)) + to_string(type.shape); }

}  // namespace ascrig::tensor
