"""`ascrig fuse` against NumPy. With FUSE_FULL=1, all the workloads run at their full sizes on both chips."""

import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
ASCRIG = Path(os.environ.get("ASCRIG_BUILD_DIR", ROOT / "build")) / "bin" / "ascrig"
FULL = os.environ.get("FUSE_FULL") == "1"
WORKLOADS = [line.split("\t")[:3] for line in (ROOT / "benchmarks/fusion_workloads.tsv").read_text().splitlines()[1:]]
SMALLER = {
    "4096": "96",
    "2048": "40",
    "22016": "600",
    "8192": "50",
    "3072": "300",
    "512": "24",
    "224": "20",
    "197": "37",
}
SMALLER |= {"1024": "33", "56": "5", "687440": "68744"}
TOLERANCES = {"f32": 1e-5, "f16": 1e-3, "bf16": 8e-3}


def erf(x):
    grid = np.linspace(-6, 6, 120001)
    return np.interp(x, grid, [math.erf(point) for point in grid]).astype(np.float32)


def softmax(x, axis):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


NUMPY = {**vars(np), "abs": np.abs, "max": np.max, "min": np.min, "bfloat16": np.float32, "softmax": softmax, "np": np}
NUMPY |= {"relu": lambda x: np.maximum(x, 0), "silu": lambda x: x / (1 + np.exp(-x)), "rsqrt": lambda x: x**-0.5}
NUMPY |= {"gelu": lambda x: x / 2 * (1 + erf(x / math.sqrt(2)))}


def fuse(folder, *arguments, code=0):
    done = subprocess.run(
        [ASCRIG, "fuse", *arguments, "--report", "r.json"], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == code, done.stderr
    done.report = json.loads((folder / "r.json").read_text())
    return done


def as_floats(array):
    if array.dtype.kind == "V":
        return (array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return array.astype(np.float32) if array.dtype == np.float16 else array


def draw(random, kind, shape):
    if kind == "bool":
        return random.random(shape) < 0.7
    if kind[0] in "iu":
        return random.integers(-100 if kind[0] == "i" else 0, 100, shape, f"{kind[0]}{int(kind[1:]) // 8}")
    values = np.asarray(random.random(shape, np.float32) * 4 - 2, np.float16 if kind == "f16" else np.float32)
    return (values.view(np.uint32) >> 16).astype(np.uint16).view("V2") if kind == "bf16" else values


def check(folder, expression, specs, chips, size=7):
    """Returns the results, which have NumPy's shapes and values. NumPy computes halves as float32."""
    random = np.random.default_rng(1)
    names, options = dict(NUMPY), []
    for spec in specs.split():
        name, kind, *shape = re.findall(r"\w+", spec)
        values = draw(random, kind, [size if one == "S" else int(one) for one in shape])
        np.save(folder / f"{name}.npy", values)
        names[name] = as_floats(values)
        options += ["--in", spec.replace("=", f"={name}.npy:")]
    with np.errstate(all="ignore"):
        exec(expression, names)
    outputs = re.findall(r"\b(z\d*) =", expression)
    options += [word for name in outputs for word in ("--out", f"{name}={name}.npy")]
    for chip in chips:
        report = fuse(folder, expression, *options, "--chip", chip, "--cce-auto-sync=off").report
        assert report["findings"] == []
        assert len(report["launches"]) == 1
        results = {name: np.load(folder / f"{name}.npy") for name in outputs}
        for name, result in results.items():
            expected = np.asarray(names[name])
            assert result.shape == expected.shape, name
            if result.dtype.kind in "iub":
                assert result.dtype == expected.dtype, name
                assert np.array_equal(result, expected), name
            else:
                assert expected.dtype.kind == "f", name
                tolerance = TOLERANCES[{"V": "bf16", "e": "f16", "f": "f32"}[result.dtype.char]]
                slack = 1e-5 * np.abs(expected).max(initial=1, where=np.isfinite(expected))
                assert np.allclose(as_floats(result), expected, tolerance, slack, equal_nan=True), name
    for path in folder.glob("*.npy"):
        path.unlink()
    return results


@pytest.mark.skipif(not FULL, reason="takes minutes")
@pytest.mark.parametrize(("name", "expression", "specs"), WORKLOADS, ids=[row[0] for row in WORKLOADS])
def test_workload(tmp_path, name, expression, specs):
    for size in (0, 1, 7, 4096) if "S" in specs else (0,):
        check(tmp_path, expression, specs, ["910b", "950"], size)


@pytest.mark.parametrize("chip", ["910b", "950"])
def test_all_workloads_in_one_small_kernel(tmp_path, chip):
    statements, inputs = [], []
    for number, (_, expression, specs) in enumerate(WORKLOADS):
        names = "|".join(["z", *(spec.split("=")[0] for spec in specs.split())])
        statements.append(re.sub(rf"\b({names})\b", rf"\g<1>{number}", expression))
        smaller = re.sub(r"\b\d+\b", lambda size: SMALLER.get(size[0], size[0]), specs)
        inputs.append(smaller.replace("=", f"{number}="))
    check(tmp_path, "; ".join(statements), " ".join(inputs), [chip])


def test_the_language_means_what_numpy_does(tmp_path):
    values = """
        i // j; i % j; i * i * 3; -u; ~i; i ^ u; u >> 2; i << (u % 5); i ** 2; abs(i) + u; i / 4; (i > 0) + m; n * i - 1
        x // 0.3; x % -0.7; sign(x) * rint(x * 2); clip(x, None, 0.5); log1p(abs(x)) + expm1(x); 2 ** x; -x ** 2
        where(m & (i != j), x, inf); x.astype(int16); i.astype(uint16); (x * 9).astype(float16); logical_xor(x > 0, j)
        x[::-2, None, -5:1:-3]; x[..., 2].T; x.reshape(-1, 3).T.ravel(); stack([x, -x], -1); flip(x, 0).swapaxes(0, 1)
        concatenate([i, j[None], u[:2]]); array_split(x, 4, 1)[2]; x[:, j % 9 - 9]; take(x, u % 50); x[n % 6 - 3].sum(1)
        i.sum(0); u.max(); m.sum(); x.prod(1); x.var(1, keepdims=True); i.mean(); m.any(0); (x < 1.9).all(-1)
        x[:0].sum(0); log2(abs(x)) + log10(abs(x)); cos(x) + tan(x / 2) + arctan(x); sinh(x) + cosh(x) + arcsinh(x)
        arcsin(x / 2) + 2 * arccos(x / 2) + arctanh(x / 3) + arccosh(x + 4); ceil(x) + 3 * trunc(x) + fmod(x, 0.7)
    """
    expression = "\n".join(f"z{n} = {value.strip()}" for n, value in enumerate(re.split("[;\n]", values.strip())))
    results = check(tmp_path, expression, "x=f32[6,9] i=i8[6,9] j=i8[9] u=u8[6,9] m=bool[6,9] n=i64[6,1]", ["910b"])
    assert [results[name].dtype for name in ("z10", "z23")] == [np.float32, np.float16]


def test_a_named_size_need_not_fit_the_type_that_it_is_compared_with(tmp_path):
    expression = "z0 = i < i.size; z1 = i < i.size // 7 * 4; z2 = u == u.size - 512; z3 = -u.size < u"
    results = check(tmp_path, expression, "i=i8[S] u=u8[S]", ["910b"], size=300)
    assert [int(result.sum()) for result in results.values()] == [300, 300, 0, 300]


def test_uint64_is_compared_exactly_with_signed_integers(tmp_path):
    signed = [-(2**63), -1, 0, 2**24, 2**62 + 1, 2**63 - 1]
    unsigned = [0, 2**24 + 1, 2**62, 2**62 + 1, 2**63, 2**64 - 1]
    np.save(tmp_path / "i.npy", np.array(signed, np.int64)[:, None])
    np.save(tmp_path / "u.npy", np.array(unsigned, np.uint64))
    tests = ["i < u", "i <= u", "i == u", "u < i", "u <= i", "u != i"]
    fuse(tmp_path, f"z = stack([{', '.join(tests)}])", "--in", "i=i.npy", "--in", "u=u.npy", "--out", "z=z.npy")
    expected = [[[eval(test, {"i": i, "u": u}) for u in unsigned] for i in signed] for test in tests]
    assert np.load(tmp_path / "z.npy").tolist() == expected


def test_an_emitted_project_serves_every_size_and_passes_its_test(tmp_path):
    source = "\ufeff# RMSNorm\r\nz = x * rsqrt(mean(x * x,  # squares\r\n axis=-1, keepdims=True) + 1e-6) * g\r\n"
    source += "n = sum(x, 0)\r\n"
    (tmp_path / "the norm.py").write_text(source, newline="")
    options = [
        "the norm.py",
        "--in",
        "x=bf16[S,256]",
        "--in",
        "g=f16[256]",
        "--chip",
        "950",
        "--emit",
        "my work/my_norm",
    ]
    assert "candidates" in fuse(tmp_path, *options, "--explain").stderr
    project = tmp_path / "my work/my_norm"
    assert not [path for path in project.glob("op_*/**/*.*") if "ascrig" in path.read_text().lower()]
    test = [sys.executable, "-B", project / "tests/test_my_norm.py"]
    done = subprocess.run(test, env={**os.environ, "ASCRIG": str(ASCRIG)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "auto-sync is off" in done.stderr
    assert "warning" not in done.stderr
    assert "already exists" in fuse(tmp_path, *options, code=2).stderr


def test_a_profile_names_the_files_of_the_emitted_project(tmp_path):
    profile = fuse(tmp_path, "z = exp(x)", "--in", "x=f32[64,512]", "--profile", "--emit", "power").stderr
    places = re.findall(r"% +(\S+):(\d+).*\n +\| (.*)", profile)
    assert places
    for file, line, quoted in places:
        assert not Path(file).is_absolute()
        assert quoted.startswith((tmp_path / "power" / file).read_text().splitlines()[int(line) - 1].strip())


def test_explain_names_the_nddma_model(tmp_path):
    options = ["z = x.T", "--in", "x=f32[S,64]", "--chip", "950", "--explain", "--path", "nddma"]
    assert re.search(r"NDDMA of x: dims .* cycles by NDDMA_MECHANISM", fuse(tmp_path, *options).stderr)
    assert "by NDDMA_ND_MULTICORE_V1" in fuse(tmp_path, *options, "--model", "base").stderr


def test_the_planner_prices_with_a_chip_file(tmp_path):
    chip = {"schema": 1, "chip": "950", "constants": {"hbm_read_ns_per_kib": 50}}
    (tmp_path / "chip.json").write_text(json.dumps(chip))

    def estimate(*options):
        text = fuse(tmp_path, "z = x + 1", "--in", "x=f32[S,4096]", "--explain", *options).stderr
        return float(re.search(r"([\d.]+) us", text)[1])

    # 16 MiB are read at S = 1024.
    assert estimate("--chip-file", "chip.json") == pytest.approx(16384 * 50 / 1000, rel=0.2)
    assert estimate("--chip", "950") < 100


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["z = x +* 1", "--in", "x=f32[4]"], 2, "expression:1:8"),
        (["z = x", "--in", "x=f32[S]"], 2, "give --size S=N"),
        (["z = x", "--in", "x=f32[4]", "--size", "S=1"], 2, "no input has the size S"),
        (["z = x", "--in", "x=f32[4]", "--out", "w=w.npy"], 2, "nothing is assigned to w"),
        (["z = x", "--in", "x=f32[4]", "--out", "z=z.npy:f16"], 2, "z is f32[4]"),
        (["z = x", "--in", "x=f32[4]", "--path", "nddma"], 2, "cannot serve"),
        (["z = x + x.T", "--in", "x=f32[1,4000000]"], 2, "exceeds"),
        (["missing.py"], 2, "missing.py"),
        (["z = cumsum(x)", "--in", "x=f32[4]"], 4, "cumsum is not supported"),
    ],
)
def test_refusals(tmp_path, arguments, code, message):
    assert message in fuse(tmp_path, *arguments, code=code).stderr
    assert not list(tmp_path.glob("*.npy"))
