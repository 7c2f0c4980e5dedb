// What the host's functions for the library's layers share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "api/layers/scratch.h"
#include "graph/tensor.h"
#include "graph/types.h"

namespace ascrig::runtime::layers {

using api::ScratchNeed;

const chip::Architecture& architecture();

// Never less than a block, since kernels hand it to InitBuffer.
uint32_t buffer_bytes(uint64_t need);
void give(ScratchNeed need, uint32_t& most, uint32_t& least);

// A function that returns nothing cannot refuse its arguments, so these end the program. The others use `decline`.
[[noreturn]] void refuse(const char* api_name, const std::string& reason);
bool decline(const char* api_name, const std::string& reason);

// Why a shape is not `least_rank` to `most_rank` lengths that each fit 31 bits; empty if it is.
std::string fault_of(const ge::Shape& shape, size_t least_rank, size_t most_rank);
std::vector<uint32_t> lengths_of(const char* api_name, const ge::Shape& shape, size_t least_rank, size_t most_rank);
// The last axis, and all others as one.
api::layers::Size matrix_of(const char* api_name, const ge::Shape& shape);
uint64_t count_of(const char* api_name, const ge::Shape& shape);

uint32_t element_bytes(const char* api_name, ge::DataType type);
uint32_t element_bytes(const char* api_name, uint32_t type_size);

}  // namespace ascrig::runtime::layers
