// A core's mode registers. The scalar program sets them, and an instruction captures them when it is issued.
#pragma once

#include <cstdint>
#include <optional>

#include "ascrig/api/loads.h"
#include "ascrig/instruction.h"

namespace ascrig::machine {

struct MaskRegisters {
    uint64_t low = ~uint64_t{0};
    uint64_t high = ~uint64_t{0};
    bool counts = false;  // counter mode: `low` is the number of elements
};

struct CopyRegisters {
    // The two outer loops that SetLoopModePara puts round a copy. Strides are in bytes.
    struct Loop {
        uint64_t count = 1;
        uint64_t source_stride = 0;
        uint64_t destination_stride = 0;
    };

    AtomicOp atomic = AtomicOp::none;
    ElementType atomic_type = ElementType::opaque;
    uint16_t store_atomic_type = 0;  // SetStoreAtomicConfig
    std::optional<uint64_t> pad_value;
    Loop loops_in[2];
    Loop loops_out[2];
};

struct ConversionRegisters {
    // Which form of SetDeqScale was called last.
    enum class Scale : uint8_t { unset, factor, quantiser, table };

    // Bits of the CTRL register.
    static constexpr uint64_t kFloatsOverflow = uint64_t{1} << 48;
    static constexpr uint64_t kFloat8KeepsNan = uint64_t{1} << 50;
    static constexpr uint64_t kIntegerArithmeticSaturates = uint64_t{1} << 53;
    static constexpr uint64_t kIntegerCastsWrap = uint64_t{1} << 59;
    static constexpr uint64_t kModesAreGlobal = uint64_t{1} << 60;

    Scale scale = Scale::unset;
    uint64_t dequantisation = 0x3c00;  // the DEQSCALE register; a half's 1.0 until it is set
    TensorRef table;
    uint64_t control = kFloatsOverflow | kModesAreGlobal;

    bool float_arithmetic_saturates() const {
        return (control & (kFloatsOverflow | kModesAreGlobal)) == kModesAreGlobal;
    }
    bool cube_saturates() const { return (control & kFloatsOverflow) == 0; }
    bool integer_arithmetic_saturates() const { return (control & kIntegerArithmeticSaturates) != 0; }
};

struct CubeRegisters {
    // SetFixpipeNz2ndFlag, in its own units.
    struct Matrices {
        uint32_t count;
        uint32_t source_stride;
        uint32_t destination_stride;
    };

    bool hf32 = false;
    bool hf32_ties_to_even = true;
    uint64_t quantiser = 0;
    TensorRef quantisers;
    std::optional<Matrices> matrices;
};

// For LoadData in three dimensions.
struct ImageRegisters {
    std::optional<api::FeatureMap> maps[2];  // left and right
    uint64_t padding = 0;
    api::ImageRepeats repeats{0, 1, false, 0};
    uint32_t boundary = 0;
};

struct Registers {
    MaskRegisters mask;
    CopyRegisters copy;
    ImageRegisters image;
    ConversionRegisters conversion;
    CubeRegisters cube;
};

// Offsets in Memory::results, of the registers that instructions write as they execute.
namespace result_register {
inline constexpr uint32_t kCompareMask = 0;      // 32 bytes
inline constexpr uint32_t kReducedSum = 32;      // 8 bytes
inline constexpr uint32_t kReducedExtreme = 64;  // 16 bytes: a value and its index
inline constexpr uint32_t kGatheredCount = 96;   // 8 bytes
inline constexpr uint32_t kMergedCounts = 128;   // 8 bytes
}  // namespace result_register

}  // namespace ascrig::machine
