// An emitted project's test, which runs the expression in NumPy.
#include "fuse/emit.h"

#include <fmt/core.h>

#include "tensor/tensor_type.h"

namespace ascrig::fuse {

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

}  // namespace ascrig::fuse
