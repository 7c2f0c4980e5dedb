// How a definition describes one input, output or attribute.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "exe_graph/runtime/runtime_attrs.h"
#include "graph/ascend_string.h"
#include "graph/types.h"

namespace ops {

enum Option { IGNORE = 0, OPTIONAL = 1, REQUIRED = 2, DYNAMIC = 3, VIRTUAL = 4 };
enum class DependScope : uint32_t { ALL = 0, TILING = 1 };
enum class FollowType : uint32_t { ALL = 0, DTYPE = 1, FORMAT = 2, SHAPE = 3 };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
    ScalarVar() = default;
    template <class Number>
    ScalarVar(ScalarType type, Number number) : scalar_type(type), value(number) {}

    ScalarType scalar_type = ScalarType::UINT64;
    long double value = 0;  // holds every 64-bit integer
};

}  // namespace ops

namespace ascrig::project {

// What a parameter allows: one value for each column of the definition, or any of a list in every column.
template <class T>
struct Choices {
    std::vector<T> values;
    bool is_list = false;
    std::string follows{};  // the input whose value it takes instead
};

struct Parameter {
    enum class Form : uint8_t { tensor, scalar, scalar_list };
    enum class Strides : uint8_t { unsaid, made_contiguous, ignored };

    std::string name;
    ops::Option presence = ops::REQUIRED;
    Choices<ge::DataType> types{};
    Choices<ge::Format> formats{};
    std::string shape_follows{};
    Form form = Form::tensor;
    ge::DataType scalar_type = ge::DT_UNDEFINED;  // what a scalar is converted to,
    std::string scalar_type_of{};                 // or the input whose type that is
    Strides strides = Strides::unsaid;
    bool is_read_by_host = false;
    bool kernel_gives_shape = false;
    std::vector<ops::ScalarVar> initial_values{};  // one, or one for each column
    uint32_t version = 0;
};

struct Attribute {
    enum class Kind : uint8_t { boolean, integer, real, text, booleans, integers, reals, integer_lists };

    std::string name;
    Kind kind = Kind::integer;
    bool is_required = true;
    AttributeValue default_value{};
    uint32_t version = 0;
};

}  // namespace ascrig::project

namespace ops {

class OpParamDef {
    using Parameter = ascrig::project::Parameter;

public:
    explicit OpParamDef(const char* name) : spec{name} {}

    OpParamDef& ParamType(Option presence) { return set(spec.presence, presence); }
    OpParamDef& DataType(std::vector<ge::DataType> types) { return set(spec.types, {std::move(types), false}); }
    OpParamDef& DataTypeList(std::vector<ge::DataType> types) { return set(spec.types, {std::move(types), true}); }
    OpParamDef& Format(std::vector<ge::Format> formats) { return set(spec.formats, {std::move(formats), false}); }
    OpParamDef& FormatList(std::vector<ge::Format> formats) { return set(spec.formats, {std::move(formats), true}); }
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL) {
        if (what == FollowType::ALL || what == FollowType::DTYPE) spec.types.follows = input;
        if (what == FollowType::ALL || what == FollowType::FORMAT) spec.formats.follows = input;
        if (what == FollowType::ALL || what == FollowType::SHAPE) spec.shape_follows = input;
        return *this;
    }

    OpParamDef& ValueDepend(Option option, DependScope /*scope*/ = DependScope::ALL) {
        return set(spec.is_read_by_host, option != IGNORE);
    }
    OpParamDef& Scalar() { return set(spec.form, Parameter::Form::scalar); }
    OpParamDef& ScalarList() { return set(spec.form, Parameter::Form::scalar_list); }
    OpParamDef& To(ge::DataType type) { return set(spec.scalar_type, type); }
    OpParamDef& To(const char* input) { return set(spec.scalar_type_of, input); }
    OpParamDef& AutoContiguous() { return set(spec.strides, Parameter::Strides::made_contiguous); }
    OpParamDef& IgnoreContiguous() { return set(spec.strides, Parameter::Strides::ignored); }
    OpParamDef& OutputShapeDependOnCompute() { return set(spec.kernel_gives_shape, true); }
    OpParamDef& InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT64, value)); }
    OpParamDef& InitValue(const ScalarVar& value) { return set(spec.initial_values, {value}); }
    OpParamDef& InitValue(const std::vector<ScalarVar>& values) { return set(spec.initial_values, values); }
    OpParamDef& Version(uint32_t version) { return set(spec.version, version); }

    // What only a graph, or the vendor's choice among ready binaries, uses.
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*formats*/) { return *this; }
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>& /*types*/) { return *this; }
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>& /*formats*/) { return *this; }
    OpParamDef& Comment(const char* /*text*/) { return *this; }

    Parameter spec;

private:
    template <class T>
    OpParamDef& set(T& member, std::decay_t<T> value) {
        member = std::move(value);
        return *this;
    }
};

class OpAttrDef {
public:
    explicit OpAttrDef(const char* name) : spec{name} {}

    OpAttrDef& AttrType(Option presence) {
        spec.is_required = presence != OPTIONAL;
        return *this;
    }
    OpAttrDef& Version(uint32_t version) {
        spec.version = version;
        return *this;
    }
    OpAttrDef& Comment(const char* /*text*/) { return *this; }
    ge::AscendString GetName() const { return spec.name.c_str(); }
    bool IsRequired() const { return spec.is_required; }

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define ASCRIG_ATTRIBUTE_KIND(Name, Value, its_kind)                          \
    OpAttrDef& Name() {                                                       \
        spec.kind = ascrig::project::Attribute::Kind::its_kind;               \
        return *this;                                                         \
    }                                                                         \
    OpAttrDef& Name(Value default_value) {                                    \
        spec.default_value = ascrig::project::attribute_value(default_value); \
        return Name();                                                        \
    }
    // NOLINTEND(bugprone-macro-parentheses)
    ASCRIG_ATTRIBUTE_KIND(Bool, bool, boolean)
    ASCRIG_ATTRIBUTE_KIND(Int, int64_t, integer)
    ASCRIG_ATTRIBUTE_KIND(Float, float, real)
    ASCRIG_ATTRIBUTE_KIND(String, const char*, text)
    ASCRIG_ATTRIBUTE_KIND(ListBool, const std::vector<bool>&, booleans)
    ASCRIG_ATTRIBUTE_KIND(ListInt, const std::vector<int64_t>&, integers)
    ASCRIG_ATTRIBUTE_KIND(ListFloat, const std::vector<float>&, reals)
    ASCRIG_ATTRIBUTE_KIND(ListListInt, const std::vector<std::vector<int64_t>>&, integer_lists)
#undef ASCRIG_ATTRIBUTE_KIND

    ascrig::project::Attribute spec;
};

}  // namespace ops
