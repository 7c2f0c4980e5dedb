// The host's side of an operator project, and its README.
#include <fmt/core.h>

#include <algorithm>

#include "fuse/emit.h"
#include "support/error.h"

namespace ascrig::fuse {
namespace {

std::string graph_type(ElementType type) {
    if (type == ElementType::boolean) return "ge::DT_BOOL";
    if (is_integer(type)) return fmt::format("ge::DT_{}INT{}", is_unsigned(type) ? "U" : "", bits_of(type));
    return type == ElementType::float32   ? "ge::DT_FLOAT"
           : type == ElementType::float16 ? "ge::DT_FLOAT16"
                                          : "ge::DT_BF16";
}

std::string size_readers(const Graph& graph) {
    const Names fields = field_names(graph, "data.");
    std::string text;
    Names checks;
    std::vector<bool> is_read(fields.size());
    for (size_t index = 0; index < graph.inputs.size(); ++index) {
        const Shape& shape = graph.inputs[index].shape;
        for (size_t symbol = 0; symbol < fields.size(); ++symbol) {
            const auto axis = std::ranges::find(shape, Size::symbol(symbol)) - shape.begin();
            if (axis == std::ssize(shape) || is_read[symbol]) continue;
            text += fmt::format("    {} = shape_of({}).GetDim({});\n", fields[symbol], index, axis);
            is_read[symbol] = true;
        }
        checks.push_back(fmt::format("has_shape(shape_of({}), {{{}}})", index, to_text(shape, fields)));
    }
    return text + fmt::format("    return {};\n", join(checks, " &&\n           "));
}

std::string host_text(const Graph& graph, const OperatorName& name, const std::string& compute_unit) {
    const Names fields = field_names(graph, "data.");
    std::string definitions;
    std::string shapes;
    std::string types;
    Names wanted;
    const auto define = [&](const char* side, const Tensor& tensor) {
        definitions +=
            fmt::format("        this->{}(\"{}\").ParamType(REQUIRED).DataType({{{}}}).Format({{ge::FORMAT_ND}});\n",
                        side, tensor.name, graph_type(tensor.type));
    };
    for (const Tensor& input : graph.inputs) {
        define("Input", input);
        wanted.push_back(fmt::format("{} [{}]", input.name, to_text(input.shape, graph.symbols)));
    }
    for (size_t index = 0; index < graph.outputs.size(); ++index) {
        const Tensor& output = graph.outputs[index];
        define("Output", output);
        shapes +=
            fmt::format("    set_shape(*context->GetOutputShape({}), {{{}}});\n", index, to_text(output.shape, fields));
        types += fmt::format("    context->SetOutputDataType({}, {});\n", index, graph_type(output.type));
    }
    return fmt::format(R"(// The definition of {0}, its inference and its tiling.
#include <cstdio>
#include <initializer_list>

#include "{1}_plan.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {{

constexpr const char* kWrongShapes = "the inputs must have the shapes {2}";

ge::graphStatus refuse(const char* reason) {{
    std::fprintf(stderr, "{0}: %s\n", reason);
    return ge::GRAPH_FAILED;
}}

bool has_shape(const gert::Shape& shape, std::initializer_list<int64_t> sizes) {{
    bool is_equal = shape.GetDimNum() == sizes.size();
    for (size_t axis = 0; is_equal && axis < sizes.size(); ++axis) is_equal = shape.GetDim(axis) == sizes.begin()[axis];
    return is_equal;
}}

void set_shape(gert::Shape& shape, std::initializer_list<int64_t> sizes) {{
    shape.SetDimNum(0);
    for (const int64_t size : sizes) shape.AppendDim(size);
}}

// False unless the inputs have the shapes that the kernel was made for.
template <class ShapeOf>
bool read_sizes([[maybe_unused]] {0}Tiling& data, const ShapeOf& shape_of) {{
{3}}}

ge::graphStatus infer_shapes(gert::InferShapeContext* context) {{
    {0}Tiling data{{}};
    if (!read_sizes(data, [&](size_t input) {{ return *context->GetInputShape(input); }})) return refuse(kWrongShapes);
{4}    return ge::GRAPH_SUCCESS;
}}

ge::graphStatus infer_types(gert::InferDataTypeContext* context) {{
{5}    return ge::GRAPH_SUCCESS;
}}

ge::graphStatus tile(gert::TilingContext* context) {{
    auto& data = *context->GetTilingData<{0}Tiling>();
    if (!read_sizes(data, [&](size_t input) {{ return context->GetInputShape(input)->GetOriginShape(); }})) {{
        return refuse(kWrongShapes);
    }}
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const fusion::Launch launch = plan_{1}(data, platform.GetCoreNumAiv());
    if (launch.refusal != nullptr) return refuse(launch.refusal);
    context->SetBlockDim(launch.blocks);
    context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + launch.workspace_bytes;
    return ge::GRAPH_SUCCESS;
}}

}}  // namespace

namespace ops {{

class {0} : public OpDef {{
public:
    explicit {0}(const char* name) : OpDef(name) {{
{6}
        this->SetInferShape(infer_shapes).SetInferDataType(infer_types);
        this->AICore().SetTiling(tile);
        this->AICore().AddConfig("{7}");
    }}
}};

OP_ADD({0});

}}  // namespace ops
)",
                       name.camel, name.snake, join(wanted), size_readers(graph), shapes, types, definitions,
                       compute_unit);
}

std::string readme_text(const Compiled& compiled, const OperatorName& name, const Names& statements) {
    const Program& program = compiled.program;
    std::string tensors;
    for (size_t index = 0; index < program.parameter_count(); ++index) {
        const Tensor& tensor = program.tensors[index];
        tensors +=
            fmt::format("| `{}` | {} | `{}` |\n", tensor.name, index < program.graph.inputs.size() ? "input" : "output",
                        describe(tensor.type, tensor.shape, program.graph.symbols));
    }
    return fmt::format(R"md(# {0}

An Ascend C operator project for the {2}, generated from:

```python
{3}
```

| Tensor | Role | Type |
|---|---|---|
{4}
```sh
python3 tests/test_{1}.py    # needs NumPy, and ascrig on the PATH

eval "$(ascrig env)"    # or CANN's set_env.sh
cmake -B build && cmake --build build
```

| File | Job |
|---|---|
| `op_host/{1}.cpp` | The definition, inference and tiling |
| `op_host/{1}_plan.h` | The schedule, tile and cores for each size |
| `op_kernel/{1}_tiling.h` | What the tiling passes to the kernel |
| `op_kernel/{1}.cpp` | The kernel |
| `op_kernel/fusion/` | Its tiles, copies and events, which are the same for every expression |
| `tests/test_{1}.py` | The NumPy reference |
)md",
                       name.camel, name.snake, compiled.target.chip->soc_name, join(statements, "\n"), tensors);
}

}  // namespace

Files emit_project(const Compiled& compiled, const OperatorName& name, const Names& statements,
                   const std::string& compute_unit) {
    if (compiled.program.graph.inputs.empty()) throw Error("--emit: an operator needs an input");
    Files files = emit_kernel(compiled, name, statements);
    files[fmt::format("op_host/{}.cpp", name.snake)] = host_text(compiled.program.graph, name, compute_unit);
    files[fmt::format("tests/test_{}.py", name.snake)] = test_text(compiled, name, statements);
    files["README.md"] = readme_text(compiled, name, statements);
    return files;
}

}  // namespace ascrig::fuse
