#include "api/matmul/stores.h"

#include <algorithm>

#include "api/contracts.h"
#include "ascrig/api/fixpipe.h"

namespace ascrig::api::matmul {
namespace {

using isa::kFractalRows;
using namespace quant_modes;

int64_t strip_of_c(const Description& description) {
    const MatrixType& c = description.c;
    if (c.format != Format::nz) return 0;
    const int64_t per_block = elements_per_block(c.type);
    return description.splits_channels ? per_block : std::max(kFractalRows, per_block);
}

// The mode with one quantiser for all columns. The next in QuantMode_t has one for each.
QuantMode_t scaling_mode(ElementType sum, ElementType c) {
    const bool is_integer = sum == ElementType::int32;
    switch (c) {
        case ElementType::int8:
        case ElementType::uint8: return is_integer ? REQ8 : QF322B8_PRE;
        case ElementType::float16: return is_integer ? DEQF16 : QF322F16_PRE;
        case ElementType::bfloat16: return is_integer ? QS322BF16_PRE : QF322BF16_PRE;
        case ElementType::float8_e4m3: return QF322FP8_PRE;
        case ElementType::hifloat8: return QF322HIF8_PRE;
        case ElementType::float32: return QF322F32_PRE;
        default: return NoQuant;
    }
}

QuantMode_t quant_mode(const Core& core, const Product& product) {
    const ElementType sum = product.sum_type();
    const ElementType c = product.description->c.type;
    // Only the newer chip can also scale a result that it merely rounds, and only that of 8-bit floats.
    const bool may_scale = core.architecture().cube.has_extended_fixpipe && bits_of(product.a.data.view.type) <= 8;
    if (needs_quantiser(sum, c) ||
        (may_scale && sum != ElementType::int32 && (product.quantiser || product.quantisers))) {
        return static_cast<QuantMode_t>(scaling_mode(sum, c) + (product.quantisers ? 1 : 0));
    }
    return c == sum ? NoQuant : c == ElementType::float16 ? F322F16 : F322BF16;
}

void call_back(Core& core, const Product& product, const View& result, const TensorRef* quantisers,
               const Delivery& delivery) {
    const View& view = delivery.view;
    const Extent size = delivery.size;
    const int64_t burst = view.is_nz() ? bytes_of(size.rows * kFractalRows, view.type) / kBlockBytes : size.rows;
    const StoreFacts facts{
        .bursts = static_cast<uint16_t>(parts_of(size.columns, kFractalRows)),
        .burst_length = static_cast<uint16_t>(burst),
        .source_stride = static_cast<uint16_t>(result.pitch),
        .destination_stride = static_cast<uint32_t>(view.is_nz() ? view.stride_bytes() / kBlockBytes : view.pitch),
        .columns = static_cast<uint16_t>(size.columns),
        .quantiser = product.quantiser.value_or(0),
        .quantisers_address = quantisers != nullptr ? reinterpret_cast<uintptr_t>(quantisers->address) : 0,
    };
    const machine::SiteLoan own_lines(core, 0);
    product.description->store_c(view.tensor.address, result.tensor, facts, product.user);
}

}  // namespace

int64_t pitch_of_c(const Description& description, Extent size) {
    switch (description.c.format) {
        case Format::nz: return padded_to(size.rows, kFractalRows);
        case Format::column_major: return size.rows;
        case Format::nd_align: return padded_to(size.columns, elements_per_block(description.c.type));
        default: return size.columns;
    }
}

Delivery delivery_of(const Product& product, const Block& block, const Sheet& sheet, unsigned half) {
    const Description& description = *product.description;
    Delivery delivery{0, 0, {block.rows, product.stored_columns(block)}, {}, sheet.atomic};
    int64_t row = block.row;
    int64_t column = block.column;
    if (sheet.is_halved) {
        const bool halves_columns = description.policy == Policy::split_n;
        int64_t& size = halves_columns ? delivery.size.columns : delivery.size.rows;
        const int64_t first = std::min(size, padded_to(parts_of(size, 2), halves_columns ? kFractalRows : 1));
        (halves_columns ? delivery.column : delivery.row) = half * first;
        (halves_columns ? column : row) /= 2;
        size = half == 0 ? first : size - first;
    }
    const bool is_packed = sheet.pitch == 0;
    delivery.view = {sheet.tensor, description.c.type, is_packed ? pitch_of_c(description, delivery.size) : sheet.pitch,
                     strip_of_c(description)};
    if (description.c.format == Format::column_major) std::swap(row, column);
    if (!is_packed) delivery.view = delivery.view.from(row, column);
    return delivery;
}

Extent stored_extent(const Product& product, const Delivery& delivery) {
    const Extent size = delivery.size;
    return product.description->c.format == Format::column_major ? Extent{size.columns, size.rows} : size;
}

int64_t packed_elements(const Product& product, const Block& block) {
    const Delivery delivery = delivery_of(product, block, {});
    const Extent size = stored_extent(product, delivery);
    return delivery.view.pitch * (delivery.view.is_nz() ? padded_to(size.columns, delivery.view.strip) : size.rows);
}

bool needs_quantiser(ElementType sum, ElementType c) {
    return c != sum && (sum == ElementType::int32 || bits_of(c) == 8);
}

void store_result(Core& core, const Product& product, const View& result, const TensorRef* quantisers,
                  const Delivery& delivery) {
    const Description& description = *product.description;
    const View& view = delivery.view;
    machine::CopyRegisters& modes = core.registers.copy;
    const machine::CopyRegisters earlier = modes;
    if (delivery.atomic != AtomicOp::none) {
        modes.atomic = delivery.atomic;
        modes.atomic_type = view.type;
    }
    if (description.store_c != nullptr) {
        call_back(core, product, result, quantisers, delivery);
    } else {
        const bool is_column_major = description.c.format == Format::column_major;
        fixpipe({&view.tensor, view.type}, {&result.tensor, result.type}, quantisers,
                {.n = static_cast<uint32_t>(delivery.size.columns),
                 .m = static_cast<uint32_t>(delivery.size.rows),
                 .source_stride = static_cast<uint32_t>(result.pitch),
                 .destination_stride = static_cast<uint32_t>(view.is_nz() ? view.pitch * view.strip : view.pitch),
                 .layout = view.is_nz()      ? OutputLayout::nz
                           : is_column_major ? OutputLayout::column_major
                                             : OutputLayout::row_major,
                 .quantisation = quant_mode(core, product),
                 .quantiser = product.quantiser.value_or(0),
                 .relu = description.applies_relu,
                 .splits_channels = description.splits_channels});
    }
    modes = earlier;
}

}  // namespace ascrig::api::matmul
