// The vendor's formulas. Their letters are explained in docs/nddma-cost.md.
#include <array>
#include <bit>

#include "cost/nddma.h"
#include "cost/nddma_tables.h"

namespace ascrig::cost {
namespace {

constexpr double kLineBytes = 128;
constexpr double kFewCores = 2;

template <class Number>
bool is_surely_at_most(const Number& value, double bound) {
    const std::optional<double> known = constant_of(value);
    return known && *known <= bound;
}

template <class Number>
Number bytes_of(uint32_t element_bytes, Axes<Number> axes) {
    Number bytes(element_bytes);
    for (const auto& axis : axes) bytes = bytes * axis.actual_size;
    return bytes;
}

// For up to two cores, and for more.
template <class Number>
struct Regimes {
    Number few;
    Number many;

    Regimes operator+(const Regimes& other) const { return {few + other.few, many + other.many}; }
    Number on(const Number& cores) const { return if_at_most(cores, Number(kFewCores), few, many); }
};

template <class Number>
class VendorFormula {
public:
    VendorFormula(const NddmaCall<Number>& call, bool is_later)
        : call_(call),
          column_(std::countr_zero(call.element_bytes)),
          is_later_(is_later),
          bytes_(bytes_of(call.element_bytes, call.axes)) {}

    NddmaCost<Number> cost() const {
        std::array<const isa::ViewAxis<Number>*, kHighestNddmaRank> moving{};
        size_t count = 0;
        for (const auto& axis : call_.axes) {
            if (axis.actual_size != Number(1)) moving[count++] = &axis;
        }
        if (is_later_ && count == 2 && is_transpose(*moving[1], *moving[0])) return transpose(*moving[1], *moving[0]);
        return {general().on(call_.cores), call_.axes.size() == 1 ? "NDDMA_1D_MULTICORE_V2" : "NDDMA_ND_MULTICORE_V1"};
    }

private:
    using Axis = isa::ViewAxis<Number>;

    Regimes<Number> stream() const {
        const tables::Stream& rates = tables::kStreams[column_];
        return {bytes_ / rates.t1 + rates.h1, bytes_ / rates.t2 + rates.h2};
    }

    Regimes<Number> level(const Number& bytes, const Number& source_jump, const Number& destination_jump) const {
        const tables::Level& k = (is_later_ ? tables::kLaterLevels : tables::kBaseLevels)[column_];
        const Number s = min(source_jump * call_.element_bytes, Number(kLineBytes));
        const Number g = min(Number(1), destination_jump - 1);
        const Number alone = (k.a1 + k.a2 * bytes) * s + (k.b1 + k.b2 * s + (k.b3 + k.b4 * s) * bytes) * g;
        return {alone, alone * (k.c1 + k.c2 * s + g * (k.c3 + k.c4 * s))};
    }

    Regimes<Number> general() const {
        Regimes<Number> total = stream();
        Number source_span(0);
        Number destination_span(0);
        bool is_first = true;
        for (size_t index = 0; index < call_.axes.size(); ++index) {
            const Axis& axis = call_.axes[index];
            if (is_later_ && axis.actual_size == Number(1)) continue;
            const auto jump = [&](const Number& stride, const Number& span) {
                return is_first ? stride : abs(stride - span) + 1;
            };
            total =
                total + level(bytes_of(call_.element_bytes, call_.axes.subspan(index)),
                              jump(axis.source_stride, source_span), jump(axis.destination_stride, destination_span));
            source_span = source_span + axis.actual_size * axis.source_stride;
            destination_span = destination_span + axis.actual_size * axis.destination_stride;
            is_first = false;
        }
        return total;
    }

    static bool is_transpose(const Axis& rows, const Axis& columns) {
        return is_surely_below(rows.source_stride, columns.source_stride) && columns.destination_stride == Number(1) &&
               rows.destination_stride == columns.actual_size;
    }

    NddmaCost<Number> transpose(const Axis& rows, const Axis& columns) const {
        const tables::Transpose& k = tables::kTransposes[column_];
        const Number& m = rows.actual_size;
        const Number factor = (k.g10 + k.g11 * m) * rows.source_stride + k.g00 + k.g01 * m;
        const Regimes<Number> row = level(columns.actual_size * call_.element_bytes, columns.source_stride, 1);
        Regimes<Number> total = stream() + Regimes<Number>{row.few * factor, row.many * factor};
        const bool is_dense = rows.source_stride == Number(1) && is_surely_at_most(m - columns.source_stride, 0) &&
                              column_ < std::size(tables::kDenseTransposes) &&
                              !is_surely_at_most(call_.cores, kFewCores);
        if (!is_dense && is_surely_at_most(factor, 0)) return {};
        if (is_dense) total.many = dense_transpose(rows, columns);
        return {total.on(call_.cores), is_dense ? "NDDMA_ND_MULTICORE_NG2_V2" : "NDDMA_ND_MULTICORE_NG2"};
    }

    Number dense_transpose(const Axis& rows, const Axis& columns) const {
        const tables::DenseTranspose& k = tables::kDenseTransposes[column_];
        const Number h = max(call_.cores - 32, Number(0)) / 24;
        const Number x = bytes_ / 16384;
        const Number short_rows = k.p0 + k.p1 * x + k.p2 * max(x - 1, Number(0)) + k.p3 * h * x;
        const Number long_rows =
            k.q0 + x / 4 * (k.q1 + k.q2 * h + k.q3 * h * min(Number(1), columns.source_stride - rows.actual_size));
        return if_at_most(columns.actual_size * call_.element_bytes, Number(kLineBytes - 1), short_rows, long_rows);
    }

    const NddmaCall<Number>& call_;
    const size_t column_;
    const bool is_later_;
    const Number bytes_;
};

// What the legacy formula adds for the gaps of the source.
template <class Number>
Number legacy_stride_cycles(const NddmaCall<Number>& call) {
    constexpr double kLargestGap = 4096;
    std::vector<isa::ViewAxis<Number>> axes{call.axes[0]};
    std::ranges::copy_if(call.axes.subspan(1), std::back_inserter(axes), [](const auto& axis) {
        return axis.actual_size != Number(1) || axis.source_stride != Number(0);
    });
    const auto& last = axes[0];
    const bool is_alone = axes.size() == 1;
    const Number gap = is_alone ? max(last.source_stride - 1, Number(0)) * last.actual_size
                                : if_at_most(last.source_stride, Number(1),
                                             abs(axes[1].source_stride - last.actual_size), last.source_stride);
    Number gap_bytes = gap * call.element_bytes;
    if (constant_of(gap_bytes)) gap_bytes = min(gap_bytes, Number(kLargestGap));
    const Number rows = bytes_of<Number>(1, Axes<Number>(axes).subspan(is_alone ? 0 : 1));
    return (0.005 * rows + (is_alone ? 0 : 4.0 * static_cast<double>(axes.size() - 2))) * gap_bytes;
}

}  // namespace

std::string_view name_of(Fallback fallback) {
    constexpr std::string_view kNames[] = {"none",          "codegen_mismatch", "dtype_unsupported",
                                           "no_descriptor", "schema_mismatch",  "rank_unsupported",
                                           "stride_invalid"};
    return kNames[static_cast<size_t>(fallback)];
}

template <class Number>
Fallback find_fault(const NddmaCall<Number>& call) {
    if (call.axes.empty() || call.axes.size() > kHighestNddmaRank) return Fallback::rank_unsupported;
    for (const auto& axis : call.axes) {
        if (std::ranges::count(call.axes, axis.id, &isa::ViewAxis<Number>::id) != 1) return Fallback::codegen_mismatch;
    }
    for (const auto& axis : call.axes) {
        if (is_surely_at_most(axis.actual_size, 0) || is_surely_at_most(axis.source_stride, -1) ||
            is_surely_at_most(axis.destination_stride, 0)) {
            return Fallback::stride_invalid;
        }
    }
    if (!std::has_single_bit(call.element_bytes) || call.element_bytes > 8) return Fallback::dtype_unsupported;
    const bool overflows = constant_of(bytes_of(call.element_bytes, call.axes)).value_or(0) >= 0x1p64;
    return overflows || is_surely_at_most(call.cores, 0) ? Fallback::schema_mismatch : Fallback::none;
}

template <class Number>
std::optional<Number> legacy_cycles(const NddmaCall<Number>& call) {
    const auto is_empty = [](const auto& axis) { return is_surely_at_most(axis.actual_size, 0); };
    if (call.element_bytes == 0 || call.axes.empty() || is_surely_at_most(call.cores, 0) ||
        std::ranges::any_of(call.axes, is_empty))
        return std::nullopt;
    std::vector<isa::ViewAxis<Number>> merged(call.axes.begin(), call.axes.end());
    merged.resize(isa::make_effective_view<Number>(merged), call.axes[0]);
    const size_t inner = std::min(merged.size(), kHighestNddmaRank);
    const Number bytes = bytes_of(call.element_bytes, Axes<Number>(merged).first(inner));
    const Number calls = bytes_of(1, Axes<Number>(merged).subspan(inner));
    return calls * (bytes / (7.61 + 6.39 / call.cores) + 418.9789 + legacy_stride_cycles(call));
}

template <class Number>
NddmaCost<Number> vendor_cost(const NddmaCall<Number>& call, NddmaModel model) {
    Fallback fault = model == NddmaModel::legacy ? Fallback::none : find_fault(call);
    if (model != NddmaModel::legacy && fault == Fallback::none) {
        NddmaCost<Number> cost = VendorFormula<Number>(call, model == NddmaModel::later).cost();
        if (cost.cycles && !is_surely_at_most(*cost.cycles, 0)) return cost;
        fault = Fallback::schema_mismatch;
    }
    std::optional<Number> cycles = legacy_cycles(call);
    return {cycles, "legacy", cycles || fault != Fallback::none ? fault : find_fault(call)};
}

template Fallback find_fault(const NddmaCall<double>&);
template Fallback find_fault(const NddmaCall<Formula>&);
template std::optional<double> legacy_cycles(const NddmaCall<double>&);
template std::optional<Formula> legacy_cycles(const NddmaCall<Formula>&);
template NddmaCost<double> vendor_cost(const NddmaCall<double>&, NddmaModel);
template NddmaCost<Formula> vendor_cost(const NddmaCall<Formula>&, NddmaModel);

}  // namespace ascrig::cost
