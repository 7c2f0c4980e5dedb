// Inputs that are the same on every host, and the file that takes the results. comparison.py reads it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "ascrig/element_type.h"

namespace ascrig::test {

inline constexpr int kChunkLanes = 1024;
inline constexpr int kMostChunks = 64;
inline constexpr int kSampleOperands = 3;

// Chunk 0 pairs every edge value of one operand with every one of the others.
inline constexpr int kEdgeChunk = 0;
// The others take turns: any bits, numbers from -20 to 20, from -1 to 1, and from 0 to 1.
inline constexpr int kSignedChunk = 3;
inline constexpr int kPositiveChunk = 4;
inline constexpr int kKindsOfChunk = 4;

constexpr size_t chunk_bytes(ElementType type) { return size_t{kChunkLanes} * bits_of(type) / 8; }

const std::byte* samples(ElementType type, int operand, int chunk);

// Writes a line "family, name, type, bytes" with tabs to standard output, and then the bytes.
void save(const char* family, const std::string& name, ElementType type, const std::byte* data, size_t bytes);

}  // namespace ascrig::test
