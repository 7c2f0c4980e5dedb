// Prints tensors and time stamps in the vendor's formats.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string>

#include "api/contracts.h"
#include "ascrig/api/debug.h"
#include "ascrig/float16.h"
#include "ascrig/narrow_types.h"
#include "basic_api/tensors.h"
#include "support/error.h"
#include "support/files.h"

namespace ascrig::api {
namespace {

constexpr uint64_t kMostDumpedBytes = 30 * 1024;
constexpr uint64_t kMostShapedValues = uint64_t{1} << 24;
constexpr uint32_t kValuesPerLine = 30;

constexpr isa::TypeSet kDumpedTypes = isa::kBool | isa::kIntegers | isa::kF16 | isa::kBF16 | isa::kF32;
constexpr isa::TypeSet kDumpedTypesByChip[] = {kDumpedTypes, kDumpedTypes | isa::kF8};

template <class T>
T element(const std::byte* values, uint64_t index) {
    T value;
    std::memcpy(&value, values + index * sizeof(T), sizeof(T));
    return value;
}

std::string text_of(ElementType type, const std::byte* values, uint64_t index) {
    const auto real = [](double value) { return fmt::format("{:f}", value); };
    const auto nibble = [&] {
        return static_cast<uint8_t>((element<uint8_t>(values, index / 2) >> (index % 2 * 4)) & 0xf);
    };
    switch (type) {
        case ElementType::int4: return fmt::to_string(static_cast<int>(Int4(nibble())));
        case ElementType::int8: return fmt::to_string(element<int8_t>(values, index));
        case ElementType::int16: return fmt::to_string(element<int16_t>(values, index));
        case ElementType::uint16: return fmt::to_string(element<uint16_t>(values, index));
        case ElementType::int32: return fmt::to_string(element<int32_t>(values, index));
        case ElementType::uint32: return fmt::to_string(element<uint32_t>(values, index));
        case ElementType::int64: return fmt::to_string(element<int64_t>(values, index));
        case ElementType::uint64: return fmt::to_string(element<uint64_t>(values, index));
        case ElementType::float16: return real(element<Float16>(values, index));
        case ElementType::bfloat16: return real(element<BFloat16>(values, index));
        case ElementType::float32: return real(element<float>(values, index));
        case ElementType::float64: return real(element<double>(values, index));
        case ElementType::complex32:
        case ElementType::complex64: {
            const ElementType part = type == ElementType::complex32 ? ElementType::float16 : ElementType::float32;
            return fmt::format("({},{})", text_of(part, values, 2 * index), text_of(part, values, 2 * index + 1));
        }
        default: break;
    }
    if (isa::kF4.contains(type)) return real(decode_narrow_float(type, nibble()));
    const auto byte = element<uint8_t>(values, index);
    return isa::kF8.contains(type) ? real(decode_narrow_float(type, byte)) : fmt::to_string(byte);
}

// As NumPy spells it, which is what the vendor's dumps do.
std::string dumped_name(ElementType type) {
    if (type == ElementType::float16) return "float16";
    if (type == ElementType::float32) return "float32";
    const std::string name = name_of(type);
    return name.ends_with("_t") ? name.substr(0, name.size() - 2) : name;
}

const char* dumped_name(Memory memory) {
    if (memory == Memory::bias) return "BIAS";
    return memory == Memory::fixpipe ? "FIXBUF" : name_of(memory);
}

// The device's dump waits for every pipe before it reads.
const std::byte* read_settled(Core& core, const TensorRef& tensor, uint64_t bytes, const char* api_name) {
    core.finish(Pipe::all);
    return core.peek(tensor, bytes, api_name);
}

std::string as_list(ElementType type, const std::byte* values, uint32_t count) {
    std::string text = "[";
    for (uint32_t index = 0; index < count; ++index) {
        text += text_of(type, values, index);
        if (index + 1 < count) text += index != 0 && index % kValuesPerLine == 0 ? ",\n" : ", ";
    }
    return text + "]\n";
}

std::string in_shape(Core& core, ElementType type, const std::byte* values, uint32_t count,
                     std::span<const uint32_t> shape) {
    uint64_t size = 1;
    for (const uint32_t length : shape) size = std::min(size * length, kMostShapedValues + 1);
    require_range(core, "DumpTensor", "the size of shapeInfo", static_cast<int64_t>(size), 0, kMostShapedValues);
    std::string text;
    if (size != count) {
        text = fmt::format("shape is [{}], dumpSize is {}, {}.\n", fmt::join(shape, ", "), count,
                           size < count ? "dumpSize is greater than shapeSize" : "data is not enough");
    }
    text.append(shape.size(), '[');
    for (uint64_t index = 0; index < size; ++index) {
        size_t ended = 0;
        for (uint64_t rest = index; rest != 0 && rest % shape[shape.size() - 1 - ended] == 0; ++ended) {
            rest /= shape[shape.size() - 1 - ended];
        }
        if (index != 0) text.append(ended, ']').append(ended != 0 ? ",\n" : ",").append(ended, '[');
        text += index < count ? text_of(type, values, index) : "-";
    }
    return text.append(shape.size(), ']') + "\n";
}

Memory memory_holding(Core& core, const std::byte* address) {
    for (const Memory memory : {Memory::ub, Memory::l1, Memory::l0c}) {
        const TensorRef all = core.memory(memory);
        if (address >= all.address && address < all.address + all.bytes) return memory;
    }
    return Memory::gm;
}

}  // namespace

void dump_tensor(const char* api_name, const TensorRef& tensor, ElementType type, uint32_t label, uint32_t count,
                 const uint32_t* shape, uint32_t rank) {
    Core& core = current_core();
    require_type(core, api_name, type, kDumpedTypesByChip[core.architecture().index]);
    require_range(core, api_name, "the rank of shapeInfo", rank, 0, AscendC::K_MAX_DIM);
    const uint64_t bytes = uint64_t{count} * bits_of(type) / 8;
    // The vendor's examples rely on a dump to order the cube's pipes.
    if (core.identity().kind == CoreKind::cube) core.barrier(Pipe::all);
    const std::byte* values = read_settled(core, tensor, bytes, api_name);
    auto address = reinterpret_cast<uintptr_t>(tensor.address);
    if (tensor.memory != Memory::gm) {
        address -= reinterpret_cast<uintptr_t>(core.memory(tensor.memory).address);
        if (address % kBlockBytes != 0) {
            core.flag(Rule::misprint, fmt::format("{}: the tensor does not start on a 32-byte boundary", api_name));
        }
    }
    if (tensor.memory == Memory::l0a || tensor.memory == Memory::l0b) {
        core.flag(Rule::misprint, fmt::format("{}: the device cannot print {}", api_name, name_of(tensor.memory)),
                  "dump the matrix in L1");
    }
    if (bytes > kMostDumpedBytes) {
        core.flag(Rule::misprint,
                  fmt::format("{}: {} bytes are more than the 30 KB that the device prints", api_name, bytes),
                  "dump the tensor in parts");
    }
    core.print(fmt::format("DumpTensor: desc={}, addr={:#x}, data_type={}, position={}, dump_size={}\n", label, address,
                           dumped_name(type), dumped_name(tensor.memory), count));
    core.print(rank == 0 ? as_list(type, values, count) : in_shape(core, type, values, count, {shape, rank}));
}

void dump_register(const std::byte* values, ElementType type, uint32_t label, uint32_t count) {
    Core& core = current_core();
    require_type(core, "asc_dump_reg", type, kDumpedTypesByChip[core.architecture().index]);
    count = std::min(count, kRepeatBytes * 8 / bits_of(type));
    core.print(fmt::format("DumpTensor: desc={}, addr=0, data_type={}, position=REG, dump_size={}\n", label,
                           dumped_name(type), count));
    core.print(as_list(type, values, count));
}

void dump_memory(Memory memory, const void* address, ElementType type, uint32_t label, uint32_t count) {
    auto* first = static_cast<std::byte*>(const_cast<void*>(address));
    if (memory == Memory::none) memory = memory_holding(current_core(), first);
    const TensorRef tensor = memory == Memory::gm ? TensorRef{first, first, TensorRef::kUnsized, 0, 0, Memory::gm, 0}
                                                  : tensor_at(memory, reinterpret_cast<uintptr_t>(address));
    dump_tensor("asc_dump", tensor, type, label, count);
}

void print_tensor(const TensorRef& tensor, ElementType type, uint64_t count) {
    Core& core = current_core();
    const std::byte* values = read_settled(core, tensor, (count * bits_of(type) + 7) / 8, "Print");
    const uint64_t per_block = kBlockBytes * 8 / bits_of(type);
    for (uint64_t first = 0; first < count; first += per_block) {
        std::string line = fmt::format("{:04}:", first);
        for (uint64_t index = first; index < std::min(count, first + per_block); ++index)
            line += " " + text_of(type, values, index);
        core.print(line + "\n");
    }
}

int32_t write_tensor_file(const TensorRef& tensor, const char* path) {
    Core& core = current_core();
    const auto bytes = static_cast<uint64_t>(std::max<int64_t>(tensor.bytes, 0));
    const std::byte* values = read_settled(core, tensor, bytes, "ToFile");
    try {
        write_file(path, {reinterpret_cast<const char*>(values), bytes});
        return 0;
    } catch (const Error& error) {
        core.flag(Rule::misprint, fmt::format("ToFile: {}", error.what()));
        return -1;
    }
}

void print_time_stamp(uint32_t label) {
    current_core().print(
        fmt::format("descId is {}, rsv is 0, timeStamp is {}, pcPtr is 0, entry is 0.\n", label, system_cycle()));
}

}  // namespace ascrig::api
