// The bodies of the register API. A pointer to a Register is to two of them where the Form says so.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/registers.h"
#include "ascrig/rounding.h"

namespace ascrig::reg {

// What a call says in its template arguments. It fits one register of the host.
struct Form {
    Operation operation;
    ElementType type;    // of the first source
    ElementType result;  // for a gather or a scatter, that of the indices
    uint8_t variant;     // one of the constants below, or the value of the vendor's enumeration
    Rounding rounding;
    bool merges;   // inactive elements keep their value instead of becoming zero
    bool is_pair;  // RegTraitNumTwo: one register holds the elements' low halves, the next their high halves
    bool result_is_pair;
};

inline constexpr uint8_t kKeepsSubnormals = 1;  // Div, Exp, Sqrt and the logarithms
inline constexpr uint8_t kLayoutBits = 3;       // Cast, MulsCast and ExpSub: a RegLayout
inline constexpr uint8_t kSaturates = 4;        // Cast
inline constexpr uint8_t kAccumulates = 2;      // Histograms, beside the bin

union Second {
    const Register* lanes;
    uint64_t scalar;
};

extern const Mask kAllActive;

// Operations with one register as their result, by Operation and by the type of their first source.
using Kernel = void (*)(Form form, Register* dst, const Register* first, Second second, const Mask& mask);
extern const Kernel (*const kernels)[kElementTypeCount];

void assign(Register& dst, const Register& src);
void compare(Form form, Mask& dst, const Register* first, Second second, const Mask& mask);
void add_with_carry(Form form, Mask& carry, Register& dst, const Register& first, const Register& second,
                    const Mask* carry_in, const Mask& mask);
void multiply_wide(Form form, Register& low, Register& high, const Register& first, const Register& second,
                   const Mask& mask);
void interleave(Form form, Register* dst0, Register* dst1, const Register* first, const Register* second);

// `width` is the bytes of an element.
enum class Pattern : uint8_t {
    all,
    vl1,
    vl2,
    vl3,
    vl4,
    vl8,
    vl16,
    vl32,
    vl64,
    vl128,
    m3,
    m4,
    half,
    quarter,
    none = 15
};
void create_mask(Mask& dst, unsigned width, Pattern pattern);
void update_mask(Mask& dst, unsigned width, uint32_t count);
void read_vector_mask(Mask& dst, unsigned width);
void mask_from_register(Mask& dst, unsigned width, const Register& src, unsigned part);
void combine_masks(Operation operation, Mask& dst, const Mask& first, const Mask& second, const Mask& mask);
void repack_mask(Operation operation, Mask& dst, const Mask& src, bool high);
void interleave_masks(Operation operation, unsigned width, Mask& dst0, Mask& dst1, const Mask& first,
                      const Mask& second);

// How a load or a store lays bytes out. `width` is the bytes of an element in the register.
enum class Spread : uint8_t {
    normal,
    broadcast,    // of one element; a store takes only that
    block,        // one block, to every block
    to_blocks,    // eight elements, each to a block
    upsampled,    // every element twice
    downsampled,  // every other element
    halves,       // memory holds the low half of each element
    quarters,
    interleaved,  // memory holds the elements of two registers in turn
};
struct Transfer {
    Spread spread;
    uint8_t width;
};

// `second` is for Spread::interleaved. A store of a pair obeys its mask, and one of two registers has none.
extern void (*load)(Transfer transfer, Register& dst, Register* second, const void* address);
extern void (*store)(Transfer transfer, void* address, const Register& src, const Register* second, const Mask* mask);

void load_blocks(Register& dst, const void* address, uint32_t block_stride, const Mask& mask);
void store_blocks(unsigned width, void* address, const Register& src, uint32_t block_stride, const Mask& mask);
void load_mask(Spread spread, Mask& dst, const void* address);
void store_mask(Spread spread, void* address, const Mask& src);

// `form.type` is that of memory, and `form.variant` the bytes of an element in the register.
void gather(Form form, Register* dst, const void* base, const Register* indices, const Mask& mask);
void scatter(Form form, void* base, const Register* src, const Register* indices, const Mask& mask);
void gather_blocks(unsigned width, Register& dst, const void* base, const Register& offsets, const Mask& mask);

// What the device keeps of the block in which an unaligned access ends.
struct Unaligned {
    bool is_primed = false;
    const void* unfinished_end = nullptr;  // of a store whose last bytes wait for StoreUnAlignPost
};

// `width` is the bytes of an element of a pair, and otherwise 0. Without a `state`, the access stands alone.
void prime_unaligned(Unaligned& state);
void load_unaligned(unsigned width, Register* dst, Unaligned* state, const void* address);
void store_unaligned(unsigned width, void* address, const Register* src, Unaligned* state, uint64_t bytes);
void store_mask_unaligned(unsigned width, void* address, const Mask& src, Unaligned& state);
void store_squeezed(void* base, const Register& src, Unaligned& state, bool advances);
void finish_unaligned(Unaligned& state);

// What a LocalMemBar orders, as far as the vector pipes go.
struct Fence {
    bool store_to_load;
    bool load_to_store;
    bool store_to_store;
};
void fence(Fence orders);

void clear_address_register();
int64_t address_register();

void dump(const Register& src, ElementType type, uint32_t label, uint32_t count);

// What the driver binds an array declared __ubuf__ to. Its place in the source tells it from others.
void* place_array(size_t declaration, size_t bytes);
struct UbArray {
    size_t declaration;

    template <class Array>
    operator Array&() const {
        return *static_cast<Array*>(place_array(declaration, sizeof(Array)));
    }
};

// A register function runs while one of these lives. Inside another, it does nothing.
class Scope {
public:
    Scope();
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    // If not, the function is to be left out: this is a cube core, say.
    bool runs() const { return runs_; }

private:
    bool runs_ = true;
    bool is_outermost_ = false;
};

// If a wait has stalled the vector pipe, queues `run` there with a copy of `closure`, and returns true.
bool defer_if_stalled(void (*run)(void* closure), const void* closure, size_t bytes);

}  // namespace ascrig::reg
