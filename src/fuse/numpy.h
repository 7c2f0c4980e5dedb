// What NumPy's calls, attributes and subscripts mean, apart from their syntax.
#pragma once

#include "fuse/builder.h"

namespace ascrig::fuse {

// What a Python expression can stand for.
struct Object {
    enum class Form : uint8_t { none, value, word, list, slice, ellipsis };

    Form form = Form::none;
    Value value = 0;
    std::string word{};           // a string, or the name of a type
    std::vector<Object> items{};  // of a list; a slice has three

    static Object of(const Value& value) { return {Form::value, value}; }
    static Object list_of(std::vector<Object> items) { return {.form = Form::list, .items = std::move(items)}; }

    // These throw Error if it is something else.
    const Value& as_value() const;
    int64_t as_integer() const;
};

struct Argument {
    std::string keyword;  // empty for one by position
    Object object;
};

// All throw Error. A method's object is its first argument.
std::optional<Object> numpy_constant(std::string_view name);
Object numpy_call(Builder& builder, const std::string& name, std::vector<Argument> arguments, bool is_method);
Object numpy_attribute(Builder& builder, const Object& object, std::string_view name);
Object numpy_subscript(Builder& builder, const Object& object, const std::vector<Object>& subscripts);

}  // namespace ascrig::fuse
