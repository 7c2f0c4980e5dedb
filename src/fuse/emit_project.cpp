// The host's side of an operator project, and its test.
#include <fmt/core.h>

#include <algorithm>

#include "fuse/compiler.h"
#include "support/error.h"
#include "tensor/tensor_type.h"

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

std::string test_text(const Compiled& compiled, const OperatorName& name, const Names& statements) {
    const Graph& graph = compiled.program.graph;
    Names fields;
    for (const std::string& symbol : graph.symbols) fields.push_back(fmt::format("sizes[\"{}\"]", symbol));
    std::string inputs;
    for (int index = 0; index < std::ssize(graph.inputs); ++index) {
        const Tensor& input = graph.inputs[index];
        const std::optional<Size> length = indexed_length(graph, index);
        inputs += fmt::format("        \"{}\": (\"{}\", [{}], {}),\n", input.name, tensor::short_name(input.type),
                              to_text(input.shape, fields), length.value_or(100).text(fields));
    }
    Names outputs;
    for (const Tensor& output : graph.outputs)
        outputs.push_back(fmt::format(R"("{}": "{}")", output.name, tensor::short_name(output.type)));
    Names cases;
    for (const int size : graph.symbols.empty() ? std::vector{0} : std::vector{1, 7, 130}) {
        Names sizes;
        for (const std::string& symbol : graph.symbols)
            sizes.push_back(fmt::format("\"{}\": {}", symbol, size + sizes.size()));
        cases.push_back("{" + join(sizes) + "}");
    }
    const std::string expression = join(statements, "\n");
    const bool names_bfloat16 = expression.find("bfloat16") != std::string::npos;
    return fmt::format(
        R"py("""Runs {0} under ascrig, and compares its results with NumPy's. ASCRIG names the program."""

import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
{7}
PROJECT = Path(__file__).resolve().parents[1]
EXPRESSION = """
{3}
"""
OUTPUTS = {{{4}}}
SIZES = [{5}]
TOLERANCES = {{"f32": 1e-4, "f16": 4e-3, "bf16": 2e-2}}


def inputs_for(sizes):
    """The type and the shape of each, and a bound for integers."""
    return {{
{6}    }}


def softmax(x, axis):
    powers = np.exp(x - np.max(x, axis, keepdims=True))
    return powers / np.sum(powers, axis, keepdims=True)


def gelu(x, approximate="none"):
    inner = np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)) if approximate == "tanh" else erf(x / math.sqrt(2))
    return x / 2 * (1 + inner)


erf = np.vectorize(math.erf, otypes=[np.float32])
FUNCTIONS = {{
    **vars(np),
    **dict(np=np, numpy=np, abs=np.abs, max=np.max, min=np.min, round=np.round, pow=np.power, bool=np.bool_{8}),
    **dict(asin=np.arcsin, acos=np.arccos, atan=np.arctan, asinh=np.arcsinh, acosh=np.arccosh, atanh=np.arctanh),
    **dict(concat=np.concatenate, softmax=softmax, gelu=gelu, erf=erf, erfc=np.vectorize(math.erfc, [np.float32])),
    "astype": lambda x, dtype: np.asarray(x).astype(dtype),
    "gelu_tanh": lambda x: gelu(x, "tanh"),
    "leaky_relu": lambda x, negative_slope=0.01: np.where(x < 0, x * negative_slope, x),
    "relu": lambda x: np.maximum(x, 0),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "swish": lambda x: x / (1 + np.exp(-x)),
    "softplus": lambda x: np.logaddexp(0, x),
}}


def draw(random, kind, shape, bound):
    """Random values as a file holds them; bfloat16 is the upper half of a float32."""
    if kind == "bool":
        return np.asarray(random.random(shape) < 0.5)
    if kind[0] in "iu":
        dtype = np.dtype(f"{{kind[0]}}{{int(kind[1:]) // 8}}")
        return np.asarray(random.integers(0, min(bound, np.iinfo(dtype).max), shape), dtype)
    values = np.asarray(random.uniform(-1, 1, shape), np.float16 if kind == "f16" else np.float32)
    return np.asarray(values.view(np.uint32) >> 16, np.uint16) if kind == "bf16" else values


def widened(array, kind):
    if kind == "bf16":
        return np.asarray(array.view(np.uint16).astype(np.uint32) << np.uint32(16)).view(np.float32)
    return array.astype(np.float32) if kind == "f16" else array


class Test{0}(unittest.TestCase):
    def check(self, sizes, folder):
        random = np.random.default_rng(42)
        names = {{**FUNCTIONS, **sizes}}
        command = [os.environ.get("ASCRIG", "ascrig"), "op", "{1}", "--project", PROJECT, "--chip", "{2}"]
        for name, (kind, shape, bound) in inputs_for(sizes).items():
            values = draw(random, kind, shape, bound)
            np.save(f"{{folder}}/{{name}}.npy", values)
            names[name] = widened(values, kind)
            command += ["--in", f"{{name}}={{folder}}/{{name}}.npy:{{kind}}"]
        for name in OUTPUTS:
            command += ["--out", f"{{name}}={{folder}}/{{name}}.npy"]
        subprocess.run(command, check=True)

        with np.errstate(all="ignore"):
            exec(EXPRESSION, names)
        for name, kind in OUTPUTS.items():
            result, expected = widened(np.load(f"{{folder}}/{{name}}.npy"), kind), np.asarray(names[name])
            self.assertEqual(result.shape, expected.shape)
            if kind in TOLERANCES:
                expected = expected.astype(np.float64)
                scale = np.abs(expected[np.isfinite(expected)]).mean() if np.isfinite(expected).any() else 0
                np.testing.assert_allclose(result, expected, TOLERANCES[kind], TOLERANCES[kind] * scale)
            else:
                np.testing.assert_array_equal(result, expected)

    def test_equals_numpy(self):
        for sizes in SIZES:
            with tempfile.TemporaryDirectory() as folder:
                self.check(sizes, folder)


if __name__ == "__main__":
    unittest.main()
)py",
        name.camel, name.snake, compiled.target.chip->soc_name, expression, join(outputs), join(cases), inputs,
        names_bfloat16 ? "from ml_dtypes import bfloat16\n" : "", names_bfloat16 ? ", bfloat16=bfloat16" : "");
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

std::optional<Size> indexed_length(const Graph& graph, int input) {
    std::optional<Size> least;
    for (const Node& node : graph.nodes) {
        if (node.kind != Kind::gather) continue;
        int indices = node.operands[1];
        while (graph.nodes[indices].is_view()) indices = graph.nodes[indices].operands[0];
        if (graph.nodes[indices].tensor == input && (!least || least->is_surely_at_least(node.length)))
            least = node.length;
    }
    return least;
}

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
