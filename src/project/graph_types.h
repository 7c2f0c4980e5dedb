// Between the graph engine's names for types and shapes, and ascrig's.
#pragma once

#include <optional>
#include <string>

#include "ascrig/element_type.h"
#include "exe_graph/runtime/tensor.h"

namespace ascrig::project {

// ElementType::opaque and DT_UNDEFINED stand for what the other side lacks.
ElementType element_of(ge::DataType type);
ge::DataType graph_type_of(ElementType element);

std::string to_string(ge::DataType type);  // "f16"
std::string to_string(const gert::Shape& shape);

// Whether elements lie in plain row-major order, whatever the axes are called.
bool is_plain(ge::Format format);

// Writes a number as one element. False if the type is none of C++'s, half or bfloat16.
bool store_number(long double value, ge::DataType type, void* destination);
std::optional<long double> load_number(ge::DataType type, const void* source);

}  // namespace ascrig::project
