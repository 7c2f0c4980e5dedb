#include "runtime/layers/host.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/session.h"
#include "tiling/library/layer_tilings.h"

namespace ascrig::runtime::layers {

const chip::Architecture& architecture() { return session_chip().architecture; }

uint32_t buffer_bytes(uint64_t need) { return std::clamp<uint64_t>(need, kBlockBytes, uint64_t{1} << 31); }

void give(ScratchNeed need, uint32_t& most, uint32_t& least) {
    least = buffer_bytes(need.least);
    most = buffer_bytes(need.most);
}

void refuse(const char* api_name, const std::string& reason) {
    end_session(Error(fmt::format("{}: {}", api_name, reason)));
}

bool decline(const char* api_name, const std::string& reason) {
    fmt::print(stderr, "ascrig: {}: {}\n", api_name, reason);
    return false;
}

std::string fault_of(const ge::Shape& shape, size_t least_rank, size_t most_rank) {
    const std::vector<int64_t> lengths = shape.GetDims();
    const std::string text = fmt::format("the shape [{}]", fmt::join(lengths, ", "));
    if (lengths.size() < least_rank) return fmt::format("{} has fewer than {} axes", text, least_rank);
    if (lengths.size() > most_rank) return fmt::format("{} has more than {} axes", text, most_rank);
    const bool fit = std::ranges::all_of(lengths, [](int64_t length) { return length >= 0 && length <= INT32_MAX; });
    return fit ? "" : fmt::format("{} has a length outside 0 to {}", text, INT32_MAX);
}

std::vector<uint32_t> lengths_of(const char* api_name, const ge::Shape& shape, size_t least_rank, size_t most_rank) {
    if (const std::string fault = fault_of(shape, least_rank, most_rank); !fault.empty()) refuse(api_name, fault);
    const std::vector<int64_t> lengths = shape.GetDims();
    return {lengths.begin(), lengths.end()};
}

api::layers::Size matrix_of(const char* api_name, const ge::Shape& shape) {
    api::layers::Size size{1, 1};
    for (const uint32_t length : lengths_of(api_name, shape, 0, SIZE_MAX))
        size = {api::layers::product_of({size.rows, size.columns}), length};
    return size;
}

uint64_t count_of(const char* api_name, const ge::Shape& shape) {
    const api::layers::Size size = matrix_of(api_name, shape);
    return api::layers::product_of({size.rows, size.columns});
}

uint32_t element_bytes(const char* api_name, ge::DataType type) {
    return element_bytes(api_name, static_cast<uint32_t>(ge::GetSizeByDataType(type)));
}

uint32_t element_bytes(const char* api_name, uint32_t type_size) {
    if (std::has_single_bit(type_size) && type_size <= sizeof(uint64_t)) return type_size;
    refuse(api_name, "an element must have 1, 2, 4 or 8 bytes");
}

}  // namespace ascrig::runtime::layers

void ascrig::tiling::save_layer_tiling(const char* name, const void* fields, size_t bytes, void* buffer,
                                       size_t capacity) {
    if (buffer == nullptr || capacity < bytes) {
        runtime::layers::refuse("SaveToBuffer", fmt::format("a {} takes {} bytes, and the buffer has {}", name, bytes,
                                                            buffer == nullptr ? 0 : capacity));
    }
    std::memcpy(buffer, fields, bytes);
}
