#include "scenario.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <tuple>

#include "lib/matmul_intf.h"
#include "matrices.h"
#include "tiling/tiling_api.h"

namespace ascrig::test {
namespace {

using AscendC::LocalTensor;
using AscendC::TPosition;

constexpr int64_t kScaleGroup = 32;
constexpr uint64_t kSignedQuantiser = uint64_t{1} << 46;

int64_t round_up(int64_t size, int64_t part) { return (size + part - 1) / part * part; }
int64_t per_block(ElementType type) { return 256 / bits_of(type); }

matmul_tiling::DataType host_type(ElementType type) {
    using enum matmul_tiling::DataType;
    switch (type) {
        case ElementType::float16: return DT_FLOAT16;
        case ElementType::bfloat16: return DT_BF16;
        case ElementType::int4: return DT_INT4;
        case ElementType::int8: return DT_INT8;
        case ElementType::int32: return DT_INT32;
        case ElementType::hifloat8: return DT_HIFLOAT8;
        case ElementType::float8_e4m3: return DT_FLOAT8_E4M3FN;
        case ElementType::float8_e5m2: return DT_FLOAT8_E5M2;
        case ElementType::float4x2_e2m1: return DT_FLOAT4_E2M1;
        default: return DT_FLOAT;
    }
}

TCubeTiling tiling_for(const Scenario& scenario, const chip::Chip& chip) {
    const auto bytes = [&](Memory memory) { return uint64_t{chip.architecture.bytes_of(memory)}; };
    using platform_ascendc::SocVersion;
    matmul_tiling::MultiCoreMatmulTiling tiler(
        matmul_tiling::PlatformInfo{scenario.on_950 ? SocVersion::ASCEND950 : SocVersion::ASCEND910B, bytes(Memory::l1),
                                    bytes(Memory::l0c), bytes(Memory::ub), bytes(Memory::l0a), bytes(Memory::l0b)});
    constexpr auto kGm = matmul_tiling::TPosition::GM;
    constexpr auto kNd = matmul_tiling::CubeFormat::ND;
    const auto [m, n, k] = scenario.shape;
    tiler.SetDim(scenario.cores);
    tiler.SetAType(kGm, kNd, host_type(scenario.a.type), scenario.a.is_transposed);
    tiler.SetBType(kGm, kNd, host_type(scenario.b.type), scenario.b.is_transposed);
    tiler.SetCType(kGm, kNd, host_type(scenario.c.type));
    if (scenario.bias) tiler.SetBiasType(kGm, kNd, host_type(scenario.bias->type));
    if (scenario.scales) tiler.SetMadType(matmul_tiling::MatrixMadType::MXMODE);
    tiler.EnableBias(scenario.bias.has_value());
    tiler.SetShape(m, n, k);
    tiler.SetOrgShape(m, n, k);

    TCubeTiling tiling;
    tiler.GetTiling(tiling);
    if (scenario.base.m < 0) return tiling;
    std::tie(tiling.baseM, tiling.baseN, tiling.baseK) = std::tuple(scenario.base.m, scenario.base.n, scenario.base.k);
    tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = tiling.dbL0A = tiling.dbL0B = tiling.dbL0C = 2;
    tiling.depthA1 = tiling.depthB1 = 8;
    return tiling;
}

mm::Description description_of(const Scenario& scenario) {
    const auto type_of = [](const Side& side) {
        return mm::MatrixType{side.type, side.memory, side.format, mm::BatchLayout::none, true, false};
    };
    const Side scales = scenario.scales.value_or(Side{.memory = Memory::none});
    mm::Description description{};
    std::ranges::transform(std::initializer_list<Side>{scenario.a,
                                                       scenario.b,
                                                       scenario.bias.value_or(Side{}),
                                                       scales,
                                                       scales,
                                                       {ElementType::uint8},
                                                       {ElementType::uint64}},
                           description.inputs, type_of);
    description.c = type_of(scenario.c);
    description.policy = scenario.scales ? mm::Policy::scaled : mm::Policy::plain;
    description.is_sparse = scenario.is_sparse;
    description.loads_whole_steps = scenario.is_mdl;
    description.uses_unit_flag = !scenario.is_mdl;
    if (scenario.amend != nullptr) scenario.amend(description);
    return description;
}

// An input in GM, from where the kernel may first copy it to `memory`.
struct Stored {
    mm::Input input;
    Memory memory;
    bool is_transposed;
    TensorRef tensor;
    int64_t bits_per_row;  // of C, and so on
    int64_t bits_per_column;
};

class Run {
public:
    explicit Run(const Scenario& scenario)
        : scenario_(scenario),
          rig_(scenario.on_950 ? ascend_950() : ascend_910b(), {.observe = true}),
          tiling_(tiling_for(scenario, scenario.on_950 ? ascend_950() : ascend_910b())),
          description_(description_of(scenario)) {}

    std::string faults() {
        const auto [m, n, k] = scenario_.shape;
        Matrix a = random_matrix(m, k, scenario_.a.type, 1);
        Matrix b = random_matrix(n, k, scenario_.b.type, 2);
        add_factor(mm::Input::a, a, scenario_.a, scenario_.a.is_transposed);
        add_factor(mm::Input::b, scenario_.is_sparse ? thinned(b) : b, scenario_.b, !scenario_.b.is_transposed);
        if (scenario_.scales) {
            add_scales(mm::Input::scale_a, a);
            add_scales(mm::Input::scale_b, b);
        }
        Matrix exact = product(a, transposed(b));
        finish(exact);

        const Side& c = scenario_.c;
        const int64_t strip = description_.splits_channels ? 8 : std::max<int64_t>(16, per_block(c.type));
        pitch_ = c.format == mm::Format::nd_align ? round_up(n, per_block(c.type)) : n;
        Placement place = c.format == mm::Format::nz ? by_strips(m, strip) : by_rows(pitch_);
        if (c.format == mm::Format::column_major)
            place = [rows = m](int64_t row, int64_t column) { return column * rows + row; };
        const int64_t elements = c.format == mm::Format::nz ? round_up(m, 16) * round_up(n, strip) : m * pitch_;
        c_ = upload(std::vector<uint8_t>(elements * bits_of(c.type) / 8));
        workspace_ = scenario_.has_clients ? rig_.allocate<uint8_t>(AscendC::RESERVED_WORKSPACE) : nullptr;

        const int blocks = scenario_.has_clients ? (tiling_.usedCoreNum + 1) / 2 : tiling_.usedCoreNum;
        const Outcome outcome = rig_.run(
            blocks, [this] { kernel(); }, scenario_.has_clients ? KernelKind::mix_1_2 : KernelKind::cube);
        if (!outcome.findings.empty()) return outcome.text();
        // Sums of k numbers within -1 to 1, rounded to float at each step.
        const double slack = c.type == ElementType::int8 ? 0.501 : c.type == ElementType::int32 ? 0 : k * 0x1p-21;
        return difference(decode(c_.address, m, n, c.type, place), exact, c.type, slack);
    }

private:
    TensorRef upload(std::vector<uint8_t> bytes, int64_t multiple = 1) {
        bytes.resize(round_up(static_cast<int64_t>(bytes.size()), multiple));
        AscendC::GlobalTensor<uint8_t> tensor;
        tensor.SetGlobalBuffer(rig_.upload(bytes), bytes.size());
        return tensor.ref();
    }

    // `lines` has a row for each m or n.
    void add_factor(mm::Input input, const Matrix& lines, const Side& side, bool has_k_outermost) {
        has_k_outermost ^= side.format == mm::Format::column_major;
        const Matrix stored = has_k_outermost ? transposed(lines) : lines;
        const int64_t block = per_block(side.type);
        const int64_t height = round_up(stored.rows, 16);
        const int64_t pitch = round_up(stored.columns, side.memory == Memory::ub ? block : 1);
        const bool is_nz = side.format == mm::Format::nz;
        const int64_t line_bits = bits_of(side.type) * (has_k_outermost ? 1 : pitch);
        const TensorRef tensor = upload(encode(stored, side.type, is_nz ? by_strips(height, block) : by_rows(pitch)),
                                        is_nz                       ? height * 32
                                        : side.memory == Memory::gm ? 1
                                                                    : 32);
        const bool is_left = input == mm::Input::a;
        inputs_.push_back(
            {input, side.memory, side.is_transposed, tensor, is_left ? line_bits : 0, is_left ? 0 : line_bits});
    }

    void add_scales(mm::Input input, Matrix& lines) {
        if (!scenario_.scales) return;
        const Side& side = *scenario_.scales;
        const int64_t pairs = round_up(lines.columns, 2 * kScaleGroup) / (2 * kScaleGroup);
        const Matrix scales =
            random_matrix(lines.rows, 2 * pairs, ElementType::float8_e8m0, static_cast<uint64_t>(input));
        for (int64_t line = 0; line < lines.rows; ++line) {
            for (int64_t k = 0; k < lines.columns; ++k) lines.at(line, k) *= scales.at(line, k / kScaleGroup);
        }
        const Placement place = [&](int64_t line, int64_t group) {
            if (side.format == mm::Format::nz)
                return ((line / 16 * pairs + group / 2) * 16 + line % 16) * 2 + group % 2;
            return side.is_transposed ? (group / 2 * lines.rows + line) * 2 + group % 2 : line * 2 * pairs + group;
        };
        const bool is_transposed = (input == mm::Input::scale_a) == side.is_transposed;
        inputs_.push_back(
            {input, side.memory, is_transposed, upload(encode(scales, ElementType::float8_e8m0, place), 32), 0, 0});
    }

    // Keeps two of each four along k, and gives those. An index counts the zeros before its element, pair by pair.
    Matrix thinned(Matrix& lines) {
        Matrix dense(lines.rows, lines.columns / 2);
        Matrix indices(lines.rows, lines.columns / 8);
        for (int64_t line = 0; line < lines.rows; ++line) {
            for (int64_t four = 0; four < lines.columns / 4; ++four) {
                const int64_t first = (line + four) % 3;
                const int64_t second = first + 1 + (line * four) % (3 - first);
                for (int64_t index = 0; index < 4; ++index) {
                    double& value = lines.at(line, four * 4 + index);
                    if (index == first || index == second) dense.at(line, four * 2 + (index == second ? 1 : 0)) = value;
                    if (index != first && index != second) value = 0;
                }
                indices.at(line, four / 2) += static_cast<double>((first | (second - 1) << 2) << (four % 2 * 4));
            }
        }
        inputs_.push_back({mm::Input::sparse_index, Memory::gm, false,
                           upload(encode(indices, ElementType::uint8, by_strips(round_up(lines.rows, 16), 8))), 0, 0});
        return dense;
    }

    // Adds the bias and applies the quantisers, to the reference and to the kernel's inputs.
    void finish(Matrix& exact) {
        Matrix bias(1, exact.columns);
        if (const std::optional<Side>& side = scenario_.bias) {
            bias = random_matrix(1, exact.columns, side->type, 3);
            const TensorRef tensor = upload(encode(bias, side->type, by_rows(0)), side->memory == Memory::gm ? 1 : 64);
            inputs_.push_back({mm::Input::bias, side->memory, false, tensor, 0, bits_of(side->type)});
        }
        std::vector<uint8_t> quantisers;
        for (int64_t column = 0; column < exact.columns; ++column) {
            const bool varies = scenario_.quantisers == Quantisers::each_column;
            const float scale = scenario_.quantisers == Quantisers::none ? 1
                                : varies && column % 3 == 0              ? 0.0625F
                                                                         : 0.125F;
            quantiser_ = kSignedQuantiser | std::bit_cast<uint32_t>(scale);
            for (int byte = 0; byte < 8; ++byte) quantisers.push_back(quantiser_ >> 8 * byte);
            for (int64_t row = 0; row < exact.rows; ++row) {
                double& value = exact.at(row, column);
                value = (value + bias.at(0, column)) * scale;
                if (description_.applies_relu) value = std::max(value, 0.0);
                if (scenario_.c.type == ElementType::int8) value = std::clamp(value, -128.0, 127.0);
                const int64_t above = column / tiling_.baseN - row / tiling_.baseM;
                if (description_.policy == (above < 0 ? mm::Policy::upper_triangle : mm::Policy::lower_triangle) &&
                    above != 0)
                    value = 0;
            }
        }
        if (scenario_.quantisers != Quantisers::each_column) return;
        inputs_.push_back({mm::Input::quantisers, Memory::gm, false, upload(quantisers), 0, 64});
    }

    template <TPosition position>
    static TensorRef scratch(AscendC::TPipe& pipe, int64_t bytes) {
        AscendC::TBuf<position> buffer;
        pipe.InitBuffer(buffer, bytes);
        return buffer.template Get<uint8_t>().ref();
    }

    static TensorRef brought_in(AscendC::TPipe& pipe, const Stored& stored) {
        if (stored.memory == Memory::gm) return stored.tensor;
        const int64_t bytes = stored.tensor.bytes;
        const LocalTensor<uint8_t> local(stored.memory == Memory::ub ? scratch<TPosition::VECOUT>(pipe, bytes)
                                                                     : scratch<TPosition::TSCM>(pipe, bytes));
        AscendC::DataCopy(local, AscendC::GlobalTensor<uint8_t>(stored.tensor), bytes);
        AscendC::PipeBarrier<PIPE_ALL>();
        return local.ref();
    }

    void multiply(AscendC::TPipe& pipe, mm::Object& object) const {
        const int64_t cores_along_m = (tiling_.M + tiling_.singleCoreM - 1) / tiling_.singleCoreM;
        const int64_t row = AscendC::GetBlockIdx() % cores_along_m * tiling_.singleCoreM;
        const int64_t column = AscendC::GetBlockIdx() / cores_along_m * tiling_.singleCoreN;
        if (column >= tiling_.N) return;
        mm::init(object, AscendC::detail::matmul_tiling_of(&tiling_, CFG_NORM));
        mm::set_single_shape(object,
                             {std::min<int32_t>(tiling_.singleCoreM, tiling_.M - row),
                              std::min<int32_t>(tiling_.singleCoreN, tiling_.N - column), -1},
                             true);
        for (const Stored& stored : inputs_) {
            const int64_t bits = row * stored.bits_per_row + column * stored.bits_per_column;
            mm::set_tensor(object, stored.input, brought_in(pipe, stored).advanced(bits / 8), stored.is_transposed);
        }
        if (scenario_.quantisers == Quantisers::one) mm::set_scalar(object, mm::Input::quantisers, quantiser_);

        const bool is_in_ub = scenario_.c.memory == Memory::ub;
        const TensorRef c = is_in_ub ? scratch<TPosition::VECIN>(pipe, c_.bytes)
                                     : c_.advanced((row * pitch_ + column) * bits_of(scenario_.c.type) / 8);
        if (scenario_.goes_by_blocks) {
            while (mm::iterate(object, true, false, nullptr)) mm::take_block(object, true, {&c, 0, false}, nullptr);
        } else {
            mm::iterate_all(object, mm::Wait::now, {&c, 0, false}, false);
        }
        mm::end(object);
        if (is_in_ub) AscendC::DataCopy(AscendC::GlobalTensor<uint8_t>(c_), LocalTensor<uint8_t>(c), c_.bytes);
    }

    void kernel() const {
        AscendC::TPipe pipe;
        mm::Object object(description_, scenario_.has_clients);
        mm::Object* const objects[] = {&object};
        if (!mm::open_session(workspace_, objects, 1)) multiply(pipe, object);
        mm::close_session();
    }

    const Scenario& scenario_;
    Rig rig_;
    TCubeTiling tiling_;
    mm::Description description_;
    std::vector<Stored> inputs_;
    uint64_t quantiser_ = 0;
    TensorRef c_;
    int64_t pitch_ = 0;
    uint8_t* workspace_ = nullptr;
};

}  // namespace

std::string faults_of(const Scenario& scenario) { return Run(scenario).faults(); }

}  // namespace ascrig::test
