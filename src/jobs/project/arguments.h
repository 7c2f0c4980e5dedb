// From the command line's words to an operator's attributes, formats and literal inputs.
#pragma once

#include <string>
#include <vector>

#include "project/registry.h"

namespace ascrig::jobs {

// NAME=TEXT
struct NamedText {
    std::string name;
    std::string text;
};

// All of these throw Error.
NamedText parse_named_text(const char* option, const std::string& text);

// One for each attribute of the definition.
std::vector<project::AttributeValue> attribute_values(const project::Definition& definition,
                                                      const std::vector<NamedText>& given);

// "NZ", or with the shape that the tensor has before it is put in that format, "NZ[30,64]".
void apply_format(const NamedText& format, gert::Tensor& tensor);

// "3" or "[0,2]", as a tensor whose elements are put in `storage`.
gert::Tensor literal_tensor(const NamedText& value, const project::Parameter& parameter, ge::DataType wanted,
                            std::vector<std::byte>& storage);

}  // namespace ascrig::jobs
