#include "exec/load/image.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "exec/copy/strided.h"
#include "exec/execute.h"
#include "exec/load/kernels.h"
#include "isa/loads.h"

namespace ascrig::exec {
namespace {

using isa::ImageDetails;
using isa::kFractalBytes;
using isa::kFractalRows;
using Fractal = std::array<std::byte, kFractalBytes>;

constexpr int64_t kBlock = kBlockBytes;
// Beyond every memory, and within a listed footprint's reach.
constexpr int64_t kFarthestOffset = int64_t{1} << 30;

// Calls visit(offset in the fractal, offset from the source's base, bytes) for all of a fractal of the selection that
// is not padding.
template <class Visit>
void for_each_piece(const ImageDetails& image, int64_t first_row, int64_t block, Visit&& visit) {
    const int64_t column = image.blocks.source_of(block);
    if (column < 0) return;
    const auto& [across, down] = std::pair(image.across, image.down);
    const int64_t taps = int64_t{across.filter} * down.filter;
    const int64_t in_tail = column - image.planes * taps;
    const int64_t bytes = in_tail < 0 ? kBlock : image.tail_bytes;
    if (bytes == 0) return;
    const int64_t plane = std::min<int64_t>(column / taps, image.planes) * across.pixels * down.pixels * kBlock;
    const int64_t first_tap = in_tail < 0 ? column % taps : in_tail * (kBlock / bytes);
    for (int64_t tap = first_tap; tap < std::min(taps, first_tap + kBlock / bytes); ++tap) {
        const int64_t left = tap % across.filter * across.dilation - across.padding;
        const int64_t top = tap / across.filter * down.dilation - down.padding;
        for (int64_t row = 0; row < kFractalRows; ++row) {
            const int64_t place = image.rows.source_of(first_row + row);
            if (place < 0 || place >= int64_t{across.places} * down.places) continue;
            const int64_t x = left + static_cast<int32_t>(place) % across.places * int64_t{across.stride};
            const int64_t y = top + static_cast<int32_t>(place) / across.places * int64_t{down.stride};
            if (x < 0 || x >= across.pixels || y < 0 || y >= down.pixels) continue;
            const int64_t offset = image.origin + plane + (y * across.pixels + x) * bytes;
            visit(row * kBlock + (tap - first_tap) * bytes, image.boundary != 0 ? offset % image.boundary : offset,
                  bytes);
        }
    }
}

class Expansion {
public:
    explicit Expansion(const Instruction& instruction)
        : instruction_(instruction),
          image_(instruction.details<ImageDetails>()),
          source_(instruction.operands[1].footprint) {}

    // Where the fractal is: in L1 if it lies there whole, and otherwise in `spare`.
    const std::byte* fractal(int64_t row_fractal, int64_t block, Fractal& spare) const {
        if (image_.is_plain && (row_fractal + 1) * kFractalBytes <= static_cast<int64_t>(source_.run) &&
            block < static_cast<int64_t>(source_.axes[0].count)) {
            return source_.base + block * source_.axes[0].stride + row_fractal * kFractalBytes;
        }
        fill_rows(spare.data(), reinterpret_cast<const std::byte*>(&instruction_.scalar),
                  std::max(bits_of(instruction_.operands[0].type) / 8, 1U), kFractalBytes, {1, 0, 0});
        for_each_piece(image_, row_fractal * kFractalRows, block, [&](int64_t to, int64_t from, int64_t bytes) {
            std::memcpy(spare.data() + to, source_.base + from, bytes);
        });
        return spare.data();
    }

private:
    const Instruction& instruction_;
    const ImageDetails& image_;
    const Footprint& source_;
};

}  // namespace

void resolve_load(Instruction& instruction, OffsetLists& lists) {
    const auto& image = instruction.details<ImageDetails>();
    Footprint& source = instruction.operands[1].footprint;
    const auto unit = static_cast<int64_t>(source.run);
    std::vector<uint32_t>& offsets = lists[1];
    offsets.clear();
    for (int64_t block = 0; block < image.blocks.size(); ++block) {
        for (int64_t row = 0; row < image.rows.size(); row += kFractalRows) {
            for_each_piece(image, row, block, [&](int64_t /*to*/, int64_t from, int64_t bytes) {
                for (int64_t done = 0; done < bytes; done += unit) {
                    offsets.push_back(std::min(from + done, kFarthestOffset));
                }
            });
        }
    }
    set_listed(source, offsets);
}

// The destination's axes are its rows and its columns of fractals.
void load_image(const Instruction& instruction) {
    const Footprint& destination = instruction.operands[0].footprint;
    if (destination.layout != Layout::strided) return;
    const auto rows = static_cast<int64_t>(destination.axes[0].count);
    const auto columns = static_cast<int64_t>(destination.axes[1].count);
    const Expansion expansion(instruction);
    std::array<Fractal, 3> spares;
    const auto target = [&](int64_t row, int64_t column) {
        if (row >= rows || column >= columns) return spares[2].data();
        return destination.base + row * destination.axes[0].stride + column * destination.axes[1].stride;
    };
    const unsigned bits = bits_of(instruction.operands[0].type);
    const bool transposes = instruction.details<ImageDetails>().transposes;
    for (int64_t column = 0; column < columns; column += transposes && bits == 32 ? 2 : 1) {
        for (int64_t row = 0; row < rows; row += transposes && bits == 8 ? 2 : 1) {
            if (!transposes) {
                move_blocks(target(row, column), expansion.fractal(row, column, spares[0]), kFractalBytes, {1, 0, 0},
                            {1, 0, 0});
                continue;
            }
            Square square{};
            for (int64_t part = 0; part < isa::fractals_per_square(instruction.operands[0].type); ++part) {
                if (bits == 32) {
                    square.destination[part] = target(row, column + part);
                    square.source[part] = expansion.fractal(column / 2, 2 * row + part, spares[part]);
                } else {
                    const int64_t stack = 16 / bits;
                    square.destination[part] = target(row + part, column);
                    square.source[part] = expansion.fractal(stack * column + part, row / stack, spares[part]);
                }
            }
            transpose_squares(square, bits, {1, 0, 0});
        }
    }
}

}  // namespace ascrig::exec
