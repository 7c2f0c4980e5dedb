// A product on the cube. Every type is widened to float, which holds each element, and each sum of kMostSteps integer
// products, exactly.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <memory>

#include "ascrig/narrow_types.h"
#include "exec/execute.h"
#include "exec/matrix/panels.h"
#include "isa/type_set.h"

namespace ascrig::exec {
namespace {

using isa::kStripColumns;
using isa::kStripRowBytes;

// Along k: a panel of the right factor then stays in the first-level cache.
constexpr int64_t kMostSteps = 256;
constexpr int64_t kMostRows = 264;  // packed at once; a multiple of each micro-kernel's
constexpr int64_t kMostLines = MicroKernel::kMostLines;
constexpr int64_t kLongestRowBytes = 4096 * sizeof(float);

struct alignas(64) Workspace {
    float left[kMostRows * kMostSteps + Panel::kSlack];
    float right[kMostLines * kMostSteps + Panel::kSlack];
    float tile[kMostLines * kMostLines];
    float scales[kMostSteps / isa::kElementsPerScale * kMostLines];
    std::byte row[kLongestRowBytes + 2 * kBlockBytes];  // of a GEMV: packing reads two blocks at a time
};

Workspace& workspace() {
    thread_local const auto space = std::make_unique_for_overwrite<Workspace>();
    return *space;
}

const float* values_of(ElementType type) {
    static const auto tables = [] {
        std::array<std::array<float, 256>, kElementTypeCount> values{};
        for (unsigned index = 0; index < kElementTypeCount; ++index) {
            const auto narrow = static_cast<ElementType>(index);
            if (!(isa::kF8 | isa::kF4).contains(narrow)) continue;
            for (unsigned code = 0; code < 256; ++code) values[index][code] = decode_narrow_float(narrow, code);
        }
        return values;
    }();
    return tables[static_cast<unsigned>(type)].data();
}

// Turns one factor into panels.
class Packer {
public:
    Packer(const Instruction& instruction, bool is_left, int64_t width, Workspace& space)
        : details_(instruction.details<isa::MatrixDetails>()),
          factor_(is_left ? details_.left : details_.right),
          operand_(instruction.operands[is_left ? 1 : 2]),
          base_(operand_.footprint.base),
          width_(width),
          pack_(panel_kernels(operand_.type).pack),
          space_(space) {
        if (instruction.op == Op::mmad_mx) scales_ = instruction.operands[is_left ? 3 : 4].footprint.base;
        if (instruction.op == Op::mmad_sparse && !is_left) indices_ = instruction.operands[3].footprint.base;
        if (factor_.lines == 1) {
            std::memcpy(space.row, base_, operand_.footprint.run);
            base_ = space.row;
        }
    }

    void pack(int64_t first_line, int64_t first_step, int64_t steps, float* packed) const {
        if (indices_ != nullptr) return spread(first_line, first_step, steps, packed);
        const int64_t per_block = kBlockBytes * 8 / bits_of(operand_.type);
        const bool is_narrow = (isa::kF8 | isa::kF4).contains(operand_.type);
        if (is_narrow) gather_scales(first_line, first_step, steps);
        pack_({base_ + first_step / per_block * factor_.depth_stride, &factor_, first_line, width_,
               (steps + per_block - 1) / per_block, is_narrow ? values_of(operand_.type) : nullptr, space_.scales,
               &details_},
              packed);
    }

private:
    void gather_scales(int64_t first_line, int64_t first_step, int64_t steps) const {
        std::ranges::fill(space_.scales, 1.0F);
        if (scales_ == nullptr) return;
        const float* const values = values_of(ElementType::float8_e8m0);
        for (int64_t line = 0; line < std::min(width_, factor_.lines - first_line); ++line) {
            for (int64_t group = 0; group * isa::kElementsPerScale < steps; ++group) {
                const int64_t offset =
                    factor_.scale_offset_of(first_line + line, first_step / isa::kElementsPerScale + group);
                space_.scales[group * kMostLines + line] = values[static_cast<uint8_t>(scales_[offset])];
            }
        }
    }

    // Two stored elements stand for four steps. The first's index counts from the first step, the second's from the
    // second.
    void spread(int64_t first_line, int64_t first_step, int64_t steps, float* packed) const {
        std::fill_n(packed, (steps + 3) / 4 * 4 * width_, 0.0F);
        for (int64_t line = 0; line < std::min(width_, factor_.lines - first_line); ++line) {
            for (int64_t stored = 0; stored < (steps + 1) / 2; ++stored) {
                const int64_t along = first_step / 2 + stored;
                const int64_t offset = factor_.offset_of(first_line + line) +
                                       along / kBlockBytes * factor_.depth_stride + along % kBlockBytes;
                const int64_t index = static_cast<uint8_t>(indices_[offset / 4]) >> (offset % 4 * 2) & 3;
                const int64_t step = stored / 2 * 4 + std::min<int64_t>(index + stored % 2, 3);
                packed[step * width_ + line] += static_cast<int8_t>(base_[offset]);
            }
        }
    }

    const isa::MatrixDetails& details_;
    const isa::Factor& factor_;
    const Operand& operand_;
    const std::byte* base_;
    const std::byte* scales_ = nullptr;
    const std::byte* indices_ = nullptr;
    int64_t width_;
    void (*pack_)(const Panel& panel, float* packed);
    Workspace& space_;
};

// Calls visit(first_column, row) for each row of each strip of the result.
template <class Visit>
void for_each_strip_row(const Instruction& instruction, Visit visit) {
    const auto& details = instruction.details<isa::MatrixDetails>();
    std::byte* strip = instruction.operands[0].footprint.base;
    for (int64_t column = 0; column < details.right.lines; column += kStripColumns, strip += details.strip_stride) {
        for (int64_t row = 0, rows = details.left.lines; row < rows; ++row) visit(column, strip + row * kStripRowBytes);
    }
}

void start_with_bias(const Instruction& instruction) {
    const Footprint& bias = isa::bias_of(instruction).footprint;
    std::byte* const padded = workspace().row;
    std::memcpy(padded, bias.base, bias.run);
    std::memset(padded + bias.run, 0, kStripRowBytes);
    for_each_strip_row(instruction, [&](int64_t column, std::byte* row) {
        std::memcpy(row, padded + column * isa::kAccumulatorBytes, kStripRowBytes);
    });
}

void saturate(int64_t /*column*/, std::byte* row) {
    constexpr float kLargest = std::numeric_limits<float>::max();
    auto* const values = reinterpret_cast<float*>(row);
    std::transform(values, values + kStripColumns, values,
                   [&](float value) { return std::isnan(value) ? 0 : std::clamp(value, -kLargest, kLargest); });
}

void add_product(const Instruction& instruction) {
    const PanelKernels kernels = panel_kernels(instruction.operands[1].type);
    const MicroKernel& kernel = kernels.micro_kernel;
    const auto& details = instruction.details<isa::MatrixDetails>();
    Workspace& space = workspace();
    const Packer left(instruction, true, kernel.rows, space);
    const Packer right(instruction, false, kernel.columns, space);
    for (int64_t step = 0; step < details.left.depth; step += kMostSteps) {
        const int64_t steps = std::min(kMostSteps, details.left.depth - step);
        for (int64_t first_row = 0; first_row < details.left.lines; first_row += kMostRows) {
            const int64_t rows = std::min(kMostRows, details.left.lines - first_row);
            for (int64_t row = 0; row < rows; row += kernel.rows) {
                left.pack(first_row + row, step, steps, space.left + row * steps);
            }
            for (int64_t column = 0; column < details.right.lines; column += kernel.columns) {
                right.pack(column, step, steps, space.right);
                std::byte* const strip = instruction.operands[0].footprint.base +
                                         column / kStripColumns * details.strip_stride + first_row * kStripRowBytes;
                const int64_t strips = std::min(kernel.columns, details.right.lines - column) / kStripColumns;
                for (int64_t row = 0; row < rows; row += kernel.rows) {
                    kernel.multiply(steps, space.left + row * steps, space.right, space.tile);
                    kernels.accumulate({space.tile, kernel.columns, std::min(kernel.rows, rows - row), strips,
                                        strip + row * kStripRowBytes, details.strip_stride});
                }
            }
        }
    }
}

}  // namespace

void execute_matrix(const Instruction& instruction) {
    const auto& details = instruction.details<isa::MatrixDetails>();
    if (details.left.depth == 0) return;
    if (details.addend == api::Addend::bias) start_with_bias(instruction);
    if (details.addend == api::Addend::zero) {
        for_each_strip_row(instruction, [](int64_t, std::byte* row) { std::memset(row, 0, kStripRowBytes); });
    }
    add_product(instruction);
    if (details.saturates) for_each_strip_row(instruction, saturate);
}

}  // namespace ascrig::exec
