// LoadData in three dimensions, and the registers that it reads.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "api/load/lowering.h"
#include "ascrig/launch.h"
#include "isa/footprints.h"
#include "isa/loads.h"
#include "support/rounding.h"

namespace ascrig::api {
namespace {

using isa::ImageDetails;
using isa::kFractalBytes;
using isa::kFractalRows;

constexpr const char* kLoadImage = "LoadData";
constexpr int64_t kMostPixels = 32767;
constexpr int64_t kLongestFilterStride = 63;
constexpr uint32_t kLeastBoundary = 1024;

// Returns whether the load transposes, as one into L0B always does.
bool check_form(Core& core, const CopyEnds& ends, const ImageWindow& window) {
    require_type(core, "LoadData in three dimensions", ends.type,
                 isa::describe(Op::load_image).types[core.architecture().index]);
    require_l1_to_l0(core, kLoadImage, ends);
    require_feature(core, !window.has_small_k, "LoadData with enSmallK");
    const bool transposes = window.transposes || ends.destination->memory == Memory::l0b;
    if (transposes && !core.architecture().has_grid_loads) {
        require_type(core, "LoadData in three dimensions, transposing or into L0B,", ends.type, isa::k16And32Bits);
    }
    expect_range(core, kLoadImage, "mStartPt", window.m_start, 0, kMostPixels);
    expect_range(core, kLoadImage, "strideW", window.across.stride, 0, kLongestFilterStride);
    expect_range(core, kLoadImage, "strideH", window.down.stride, 0, kLongestFilterStride);
    return transposes;
}

ImageDetails::Direction direction(Core& core, const char* side, int32_t pixels, int32_t before, int32_t after,
                                  const ImageWindow::Filter& filter) {
    if (filter.stride == 0) not_modelled("LoadData with a strideW or strideH of 0");
    const auto size = static_cast<int32_t>(filter.size);
    const auto stride = static_cast<int32_t>(filter.stride);
    const auto dilation = static_cast<int32_t>(filter.dilation);
    const int32_t span = (size - 1) * dilation + 1;
    const int32_t padded = before + pixels + after;
    if (span > padded) {
        core.stop(Rule::parameter_range, fmt::format("LoadData: the filter's {0} is {1}, and the padded feature map's "
                                                     "{0} only {2}",
                                                     side, span, padded));
    }
    return {pixels, before, (padded - span) / stride + 1, size, stride, dilation};
}

void set_channels(Core& core, ImageDetails& image, uint32_t channels, ElementType type) {
    const uint32_t per_block = isa::fractal_columns(type);
    const uint32_t least = bits_of(type) == 4 ? 8 : 4;
    const uint32_t tail = channels % per_block;
    if (tail != 0 && (tail < least || !std::has_single_bit(tail))) {
        core.stop(Rule::parameter_range,
                  fmt::format("LoadData: channelSize is {}, and for {} must be a multiple of {}, or exceed one by a "
                              "power of two from {} on",
                              channels, name_of(type), per_block, least),
                  "round it up, as DataCopy from ND to NZ does");
    }
    image.planes = static_cast<int32_t>(channels / per_block);
    image.tail_bytes = static_cast<int32_t>(tail * bits_of(type) / 8);
}

void expect_whole_fractals(Core& core, const char* parameter, int64_t start, int64_t extent, int64_t unit,
                           int64_t size) {
    if (extent % unit == 0 || start + parts_of(extent, unit) * unit >= size) return;
    core.flag(Rule::parameter_range, report::Severity::warning,
              fmt::format("LoadData: {} is {}, and must be a multiple of {} unless it reaches the last fractal",
                          parameter, extent, unit),
              "round it up");
}

void select(Core& core, ImageDetails& image, const ImageWindow& window, ElementType type) {
    const ImageRepeats& repeats = core.registers.image.repeats;
    const uint32_t per_block = isa::fractal_columns(type);
    if (window.k_start % per_block != 0) {
        core.stop(Rule::parameter_range, fmt::format("LoadData: kStartPt is {}, and for {} must be a multiple of {}",
                                                     window.k_start, name_of(type), per_block));
    }
    expect_whole_fractals(core, "kExtension", window.k_start, window.k_extent, per_block,
                          int64_t{window.channels} * window.across.size * window.down.size);
    if (bits_of(type) != 32) {
        expect_whole_fractals(core, "mExtension", window.m_start, window.m_extent, kFractalRows,
                              int64_t{image.across.places} * image.down.places);
    }
    const auto selection = [&](int64_t start, int64_t extent, int64_t unit, bool is_repeated, int64_t stride_unit) {
        return ImageDetails::Selection{static_cast<int32_t>(start), static_cast<int32_t>(extent),
                                       static_cast<int32_t>(parts_of(extent, unit) * unit),
                                       is_repeated ? repeats.count : 1,
                                       static_cast<int32_t>(repeats.stride * stride_unit)};
    };
    const int64_t row_unit = image.transposes ? std::min<int64_t>(per_block, kFractalRows) : kFractalRows;
    image.rows = selection(window.m_start, window.m_extent, row_unit, !repeats.along_k, kFractalRows);
    image.blocks = selection(window.k_start / per_block, parts_of(window.k_extent, per_block), 1, repeats.along_k, 1);
}

void add_destination(Core& core, Instruction& instruction, const CopyEnds& ends, const ImageDetails& image) {
    const int64_t per_block = isa::fractal_columns(ends.type);
    const int64_t rows = parts_of(image.transposes ? image.blocks.size() * per_block : image.rows.size(), kFractalRows);
    const int64_t columns = image.transposes ? parts_of(image.rows.size(), per_block) : image.blocks.size();
    int64_t row_step = 1;
    int64_t column_step = rows;
    if (core.architecture().has_grid_loads) {
        if (const uint32_t stride = core.registers.image.repeats.destination_stride; stride != 0) {
            column_step = stride;
        } else if (columns > 1) {
            core.flag(Rule::parameter_range, report::Severity::warning,
                      fmt::format("LoadData: the {} needs a dstStride, and none was set", core.architecture().family),
                      fmt::format("call SetLoadDataRepeat with the fractals in one column of dst: {} here", rows));
        }
    } else if (ends.destination->memory == Memory::l0a) {
        // Transposed 32-bit rows are whole squares long, which is what Mmad's kDirectionAlign is for.
        row_step = image.transposes && ends.element_bits == 32 ? parts_of(columns, 2) * 2 : columns;
        column_step = 1;
    }
    Operand& destination = instruction.add("dst", *ends.destination, ends.type, Role::write, kFractalBytes);
    destination.alignment = kFractalBytes;
    isa::add_axes(destination.footprint, {{static_cast<uint64_t>(rows), row_step * kFractalBytes},
                                          {static_cast<uint64_t>(columns), column_step * kFractalBytes}});
}

bool is_identity(const ImageDetails::Direction& direction) {
    return direction.filter == 1 && direction.stride == 1 && direction.places == direction.pixels;
}

void add_source(Core& core, Instruction& instruction, const CopyEnds& ends, ImageDetails& image) {
    const int64_t pixels = int64_t{image.across.pixels} * image.down.pixels;
    const int64_t plane_bytes = pixels * kBlockBytes;
    TensorRef source = *ends.source;
    if (const uint32_t boundary = core.registers.image.boundary; boundary != 0) {
        const TensorRef l1 = core.memory(Memory::l1);
        const int64_t start = source.address - l1.address;
        require_range(core, kLoadImage, "the offset of src, which must lie below SetLoadDataBoundary's value,", start,
                      0, int64_t{boundary} - 1);
        if (start + image.planes * plane_bytes + pixels * image.tail_bytes > boundary) {
            source = l1;
            image.origin = start;
            image.boundary = boundary;
        }
    }
    Operand& operand =
        instruction.add("src", source, ends.type, Role::read, image.tail_bytes != 0 ? image.tail_bytes : kBlockBytes);
    image.is_plain = is_identity(image.across) && is_identity(image.down) && image.tail_bytes == 0 &&
                     image.boundary == 0 && core.registers.image.repeats.count == 1;
    operand.late = !image.is_plain;
    if (operand.late) return;
    image.origin = -(image.blocks.start * plane_bytes + int64_t{image.rows.start} * kBlockBytes);
    operand.footprint.base = source.advanced(-image.origin).address;
    operand.footprint.run = std::clamp<int64_t>(pixels - image.rows.start, 0, image.rows.extent) * kBlockBytes;
    const uint64_t planes = std::clamp(image.planes - image.blocks.start, 0, image.blocks.extent);
    isa::add_axes(operand.footprint, {{planes, plane_bytes}});
}

}  // namespace

void set_feature_map(const FeatureMap& map, bool is_right) {
    Core& core = current_core();
    expect_range(core, "the feature map", "l1H", map.height, 0, kMostPixels);
    expect_range(core, "the feature map", "l1W", map.width, 0, kMostPixels);
    core.registers.image.maps[is_right ? 1 : 0] = map;
}

void set_image_padding(uint64_t value) { current_core().registers.image.padding = value; }

void set_image_repeats(const ImageRepeats& repeats) {
    Core& core = current_core();
    require_feature(core, repeats.destination_stride == 0 || core.architecture().has_grid_loads,
                    "SetLoadDataRepeat with a dstStride");
    core.registers.image.repeats = repeats;
}

void set_image_boundary(uint32_t boundary) {
    Core& core = current_core();
    require_feature(core, !core.architecture().has_grid_loads, "SetLoadDataBoundary");
    if (boundary != 0)
        require_range(core, "SetLoadDataBoundary", "boundaryValue", boundary, kLeastBoundary, UINT32_MAX);
    if (boundary % kBlockBytes != 0) not_modelled("SetLoadDataBoundary within a 32-byte block");
    core.registers.image.boundary = boundary;
}

void load_image(const CopyEnds& ends, const ImageWindow& window) {
    Core& core = current_core();
    const machine::ImageRegisters& registers = core.registers.image;
    ImageDetails image{};
    image.transposes = check_form(core, ends, window);
    const std::optional<FeatureMap>& map = registers.maps[window.uses_right_map ? 1 : 0];
    if (!map) {
        core.stop(Rule::parameter_range, "LoadData reads a feature map that was never set",
                  "call SetFmatrix first, with the mode that fMatrixCtrl names");
    }
    Instruction instruction(Op::load_image, Pipe::mte1);
    if (std::min<uint32_t>({map->height, map->width, window.channels, window.k_extent, window.m_extent,
                            window.across.size, window.down.size, registers.repeats.count}) == 0) {
        add_ends(instruction, ends, isa::Transfer(0));
    } else {
        image.across = direction(core, "width", map->width, map->padding[0], map->padding[1], window.across);
        image.down = direction(core, "height", map->height, map->padding[2], map->padding[3], window.down);
        set_channels(core, image, window.channels, ends.type);
        select(core, image, window, ends.type);
        add_destination(core, instruction, ends, image);
        add_source(core, instruction, ends, image);
        expect_distinct_runs(core, instruction, false);
    }
    instruction.scalar = ends.element_bits == 4 ? (registers.padding & 0xf) * 0x11 : registers.padding;
    instruction.set_details(image);
    core.issue(instruction);
}

void require_grid_loads(const char* form) {
    Core& core = current_core();
    require_feature(core, core.architecture().has_grid_loads, form);
}

void refuse_load(const char* form) { require_feature(current_core(), false, form); }

}  // namespace ascrig::api
