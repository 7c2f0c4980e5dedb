// Each statement is drawn blindly, and kept if the language accepts it and its result is small.
#include <fmt/core.h>

#include <random>

#include "harness.h"
#include "support/error.h"

namespace ascrig::test {
namespace {

using fuse::Names;

constexpr int64_t kMostElements = 6000;

const Names kFunctions{"abs", "-",     "~",    "exp",  "tanh",   "relu",     "sigmoid",  "silu",  "gelu",       "erf",
                       "sin", "floor", "rint", "sign", "square", "isfinite", "softplus", "expm1", "logical_not"};
const Names kOfPositives{"sqrt", "rsqrt", "log", "log1p"};
const Names kTypes{"float32", "float16", "bfloat16", "int8",  "uint8",  "int16",
                   "uint16",  "int32",   "uint32",   "int64", "uint64", "bool"};

class Generator {
public:
    explicit Generator(uint32_t seed) : random_(seed) {}

    RandomExpression run() {
        Names shape(1 + below(4));
        for (std::string& size : shape) size = any({"1", "2", "3", "4", "5", "6", "7", "8", "12", "16"});
        shape[below(shape.size())] = any({"9", "17", "32", "50", "64", "70"});
        if (below(5) == 0) {
            shape[below(shape.size())] = "S";
            result_.symbols = {static_cast<int64_t>(1 + below(20))};
        }
        for (size_t input = 0, count = 1 + below(3); input < count; ++input) {
            Names own(shape.begin() + static_cast<std::ptrdiff_t>(input == 0 ? 0 : below(shape.size() + 1)),
                      shape.end());
            for (std::string& size : own) size = input > 0 && below(3) == 0 ? "1" : size;
            const std::string type = below(3) > 0
                                         ? any({"f32", "f32", "f16", "bf16"})
                                         : any({"i8", "u8", "i16", "u16", "i32", "i32", "u32", "i64", "u64", "bool"});
            result_.inputs.push_back(fmt::format("x{}={}[{}]", input, type, fuse::join(own, ",")));
            names_.push_back(fmt::format("x{}", input));
        }
        for (const fuse::Tensor& input : parse_expression("z = x0", result_.inputs).graph.inputs)
            shapes_.push_back(input.shape);
        for (size_t wanted = names_.size() + 1 + below(7), tries = 0; names_.size() < wanted && tries < 200; ++tries)
            try_statement();
        if (result_.source.empty()) result_.source = "z = x0[..., :1]";
        return result_;
    }

private:
    size_t below(size_t bound) { return random_() % bound; }
    std::string any(const Names& choices) { return choices[below(choices.size())]; }
    std::string operand() { return below(4) == 0 ? any({"2", "0.5", "-3", "1", "0"}) : any(names_); }

    void try_statement() {
        const size_t subject = below(3) == 0 ? below(names_.size()) : names_.size() - 1;
        const std::string name = fmt::format("t{}", names_.size());
        const std::string value =
            below(2) == 0 ? element_wise(names_[subject]) : structural(names_[subject], shapes_[subject]);
        const std::string source =
            fmt::format("{}{}{} = {}", result_.source, result_.source.empty() ? "" : "; ", name, value);
        try {
            const fuse::Tensor output = parse_expression(source, result_.inputs).graph.outputs.back();
            const int64_t count = fuse::product_of(output.shape).evaluate(result_.symbols);
            if (count > kMostElements || output.shape.size() > 5 || (count == 0 && below(8) != 0)) return;
            shapes_.push_back(output.shape);
            names_.push_back(name);
            result_.source = source;
        } catch (const Error&) {
            return;
        }
    }

    std::string element_wise(const std::string& x) {
        const std::string y = operand();
        const std::string z = operand();
        switch (below(8)) {
            case 0: return fmt::format("{}({})", any(kFunctions), x);
            case 1: return fmt::format("{}(abs({}) + 1)", any(kOfPositives), x);
            case 2: return fmt::format("{}.astype({})", x, any(kTypes));
            case 3: {
                const std::string sign = any({"<", "<=", ">", ">=", "==", "!="});
                return fmt::format("where({} {} {}, {}, {})", x, sign, y, z, operand());
            }
            case 4: return fmt::format("{}({}, {})", any({"maximum", "minimum", "logical_and", "logical_xor"}), x, y);
            case 5: return fmt::format("{} {} {}", x, any({"//", "%", "&", "|", "^", "<<", ">>", "<", "==", "**"}), y);
            default:
                return fmt::format("{} {} {}", below(2) == 0 ? x : y, any({"+", "-", "*", "/"}),
                                   below(2) == 0 ? x : any(names_));
        }
    }

    std::string structural(const std::string& x, const fuse::Shape& shape) {
        if (shape.empty()) return "broadcast_to(" + x + ", (3, 10))";
        const size_t axis = below(shape.size());
        const std::string size = fmt::format("{}.shape[{}]", x, axis);
        const std::string other = any(names_);
        Names parts(shape.size());
        switch (below(10)) {
            case 0:
                for (size_t place = 0; place < parts.size(); ++place) {
                    parts[place] = std::to_string(place);
                    std::swap(parts[place], parts[below(place + 1)]);
                }
                return fmt::format("{}.transpose({})", x, fuse::join(parts));
            case 1:
                for (std::string& part : parts)
                    part = any({":", ":", ":", "1:", ":-1", "::2", "1::3", "::-1", "-2::-2", "0", ":, None", "::11"});
                return fmt::format("{}[{}]", x, fuse::join(parts));
            case 2:
                return fmt::format("{}.reshape({})", x,
                                   any({"-1", "2, -1", "-1, 2", "-1, 3", "3, -1, 2", "-1, 4, 1", "-1, " + size}));
            case 3:
                return fmt::format("{}([{}, {}], axis={})", any({"concatenate", "concatenate", "stack"}), x,
                                   any({x, other, "-" + x}), axis);
            case 4: return fmt::format("split({}, 2, axis={})[{}]", x, axis, below(2));
            case 5:
                return fmt::format("take({}, ({} * 7).astype({}) % {} - 1, axis={})", x, other, any({"int32", "int64"}),
                                   size, axis);
            case 6:
                return fmt::format("take_along_axis({}, ({} * 9).astype(int32) % {}, axis={})", x, other, size, axis);
            case 7:
                return any({fmt::format("softmax({}, axis={})", x, axis),
                            fmt::format("{0} - mean({0}, axis={1}, keepdims=True)", x, axis)});
            default: {
                const std::string axes =
                    any({"None", std::to_string(axis), std::to_string(axis), "(0, -1)", "(0, 1)", "(-2, -1)"});
                const std::string name = any({"sum", "sum", "mean", "max", "min", "prod", "any", "all"});
                return fmt::format("{}({}, axis={}, keepdims={})", name, x, axes, any({"True", "False"}));
            }
        }
    }

    std::mt19937 random_;
    RandomExpression result_;
    Names names_;
    std::vector<fuse::Shape> shapes_;
};

}  // namespace

RandomExpression random_expression(uint32_t seed) { return Generator(seed).run(); }

}  // namespace ascrig::test
