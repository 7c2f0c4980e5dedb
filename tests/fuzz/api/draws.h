// Turns bytes into the arguments of calls. A zero byte, or none, gives the usual value, so short inputs are valid
// calls. Every value is one that the vendor's signatures can pass: each is drawn in the width that it has there.
#pragma once

#include <array>
#include <deque>
#include <initializer_list>
#include <span>
#include <string_view>

#include "ascrig/api/copies.h"

namespace ascrig::fuzz {

struct GlobalBuffers {
    TensorRef small;
    TensorRef large;  // only read; large enough for the machine to put off loads from it
};

class Draws {
public:
    static constexpr uint32_t kLocalBytes = 16 << 10;  // of UB and of L1 hold values at the start

    Draws(std::string_view bytes, const GlobalBuffers& global) : bytes_(bytes), global_(global) {}

    bool is_spent() const { return bytes_.empty(); }
    uint8_t byte();
    bool flag(bool usual = false) { return (byte() >= 192) != usual; }
    uint64_t number(uint64_t usual);
    uint8_t u8(uint8_t usual) { return number(usual); }
    uint16_t u16(uint16_t usual) { return number(usual); }
    uint32_t u32(uint32_t usual) { return number(usual); }
    int32_t i32(int32_t usual) { return static_cast<int32_t>(number(usual)); }
    int64_t i64(int64_t usual) { return static_cast<int64_t>(number(usual)); }
    uint64_t bits(ElementType type);

    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[byte() % choices.size()];
    }
    template <class Enum>
    Enum up_to(Enum last) {
        return static_cast<Enum>(byte() % (static_cast<unsigned>(last) + 1));
    }

    ElementType type(ElementType usual = ElementType::float16);
    // These last as long as this object, which is not on the stack that a stopped core abandons.
    const TensorRef& local(Memory usual = Memory::ub);
    const TensorRef& global(bool is_written);
    const TensorRef& tensor(Memory usual, bool is_written, bool is_free);
    const TensorRef& keep(const TensorRef& tensor) { return tensors_.emplace_back(tensor); }

    api::VectorArg vector(ElementType type);
    api::LaneSpec count() { return api::LaneSpec::first(i32(128)); }
    api::LaneSpec lanes();
    // Of a copy that usually joins these memories. Either end may be of the other class of tensor if `are_free`.
    api::CopyEnds ends(Memory destination, Memory source, bool are_free = false);

private:
    std::string_view bytes_;
    const GlobalBuffers& global_;
    std::deque<TensorRef> tensors_;
    std::array<uint64_t, 2> mask_{};
    unsigned next_place_ = 0;
};

// `InOrder{f, a, b}` is `f(a, b)`, with the arguments drawn from left to right by every compiler.
struct InOrder {
    template <class Function, class... Arguments>
    InOrder(Function function, const Arguments&... arguments) {
        function(arguments...);
    }
};

using Call = void (*)(Draws&);

// Saved inputs name a call by its place.
std::span<const Call> vector_calls();
std::span<const Call> copy_calls();
std::span<const Call> cube_calls();

}  // namespace ascrig::fuzz
