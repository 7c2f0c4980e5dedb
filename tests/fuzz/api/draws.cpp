#include "draws.h"

#include "ascrig/api/core_access.h"
#include "basic_api/positions.h"
#include "machine/core.h"

namespace ascrig::fuzz {

uint8_t Draws::byte() {
    if (bytes_.empty()) return 0;
    const auto first = static_cast<uint8_t>(bytes_[0]);
    bytes_.remove_prefix(1);
    return first;
}

uint64_t Draws::number(uint64_t usual) {
    const unsigned code = byte();
    if (code < 96) return usual;
    if (code < 128) return 0;
    if (code < 176) return (code - 128) % 24;
    if (code < 208) return uint64_t{code - 175} * 16;
    if (code < 224) return byte();
    if (code < 248) {
        // Near a power of two, of either sign.
        const uint64_t near_power = (uint64_t{1} << byte() % 64) - 1 + code % 3;
        return code < 242 ? near_power : -near_power;
    }
    if (code == 248) return UINT64_MAX;
    uint64_t value = 0;
    for (unsigned left = code < 253 ? 2 : code < 255 ? 4 : 8; left > 0; --left) value = value << 8 | byte();
    return value;
}

uint64_t Draws::bits(ElementType type) { return number(1) & UINT64_MAX >> (64 - bits_of(type)); }

ElementType Draws::type(ElementType usual) {
    const unsigned code = byte();
    return code < 128 ? usual : static_cast<ElementType>(code % kElementTypeCount);
}

const TensorRef& Draws::local(Memory usual) {
    using AscendC::TPosition;
    constexpr TPosition kPositions[] = {TPosition::VECCALC, TPosition::A1, TPosition::A2,       TPosition::B2,
                                        TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
    constexpr uint32_t kSpacing = 2048;
    const unsigned code = byte();
    if (code == 255) return keep({});
    const Memory memory = code < 240 ? usual : up_to(Memory::fixpipe);
    const uint32_t size = machine::current_core().architecture().bytes_of(memory);
    const uint32_t bytes = code % 16 == 15 ? u32(64) : size;
    const TensorRef whole =
        api::place_tensor(memory, static_cast<uint8_t>(kPositions[static_cast<unsigned>(memory)]), 0, bytes);
    if (code < 128) return keep(whole.advanced(size < kLocalBytes ? 0 : next_place_++ * kSpacing % kLocalBytes));
    if (code < 176) return keep(whole.advanced(code % 8 * kSpacing));
    if (code < 192) return keep(whole.advanced(size - number(16) * kBlockBytes));
    return keep(whole.advanced(number(0) * (code < 224 ? kBlockBytes : 1)));
}

const TensorRef& Draws::global(bool is_written) {
    const unsigned code = byte();
    if (code == 255) return keep({});
    const TensorRef& whole = code % 2 == 1 && !is_written ? global_.large : global_.small;
    if (code < 160) return whole;
    return keep(whole.advanced(code < 224 ? number(0) : whole.bytes - number(512)));
}

const TensorRef& Draws::tensor(Memory usual, bool is_written, bool is_free) {
    if ((usual == Memory::gm) != (is_free && flag())) return global(is_written);
    return local(usual == Memory::gm ? Memory::ub : usual);
}

api::VectorArg Draws::vector(ElementType type) { return {&local(), type, u8(1), u8(kBlocksPerRepeat)}; }

api::LaneSpec Draws::lanes() {
    using Form = api::LaneSpec::Form;
    const Form form = up_to(Form::bits);
    if (form == Form::count) return {form, flag(true), 0, i32(128), nullptr};
    mask_ = {number(0x5555), form == Form::bits ? number(0) : 0};
    if (form == Form::bits) return {form, flag(true), i32(2), 0, mask_.data()};
    return {form, flag(true), i32(2), static_cast<int64_t>(mask_[0]), nullptr};
}

api::CopyEnds Draws::ends(Memory destination, Memory source, bool are_free) {
    const ElementType element = type();
    return {&tensor(destination, true, are_free), &tensor(source, false, are_free), element,
            element == ElementType::opaque ? 8U * (byte() + 1) : bits_of(element)};
}

}  // namespace ascrig::fuzz
