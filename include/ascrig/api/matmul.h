// The bodies behind Matmul and MatmulImpl, whose template arguments arrive here as a Description.
#pragma once

#include <cstdint>

#include "ascrig/element_type.h"
#include "ascrig/tensor_ref.h"

namespace ascrig::api::matmul {

enum class Format : uint8_t { nd, nd_align, nz, column_major, vector, other };
enum class BatchLayout : uint8_t { none, bsngd, sbngd, bngs1s2, normal };
enum class Policy : uint8_t { plain, upper_triangle, lower_triangle, scaled, split_m, split_n };

enum class Input : uint8_t { a, b, bias, scale_a, scale_b, sparse_index, quantisers };
inline constexpr unsigned kInputCount = static_cast<unsigned>(Input::quantisers) + 1;

// The calls that a MatmulConfig can compile out.
enum class Call : uint8_t {
    end,
    get_tensor_c,
    set_org_shape,
    set_bias,
    set_tail,
    set_quant,
    set_define_data,
    iterate,
    iterate_all,
    iterate_batch,
    iterate_n_batch,
};

struct MatrixType {
    ElementType type;
    Memory memory;
    Format format;
    BatchLayout layout;
    bool may_transpose;
    bool is_shared;  // by the two vector cores of a group
};

// As the vendor's DataCopyOutParams.
struct StoreFacts {
    uint16_t bursts;
    uint16_t burst_length;
    uint16_t source_stride;
    uint32_t destination_stride;
    uint16_t columns;
    uint64_t quantiser;
    uint64_t quantisers_address;
};

struct UserData {
    uint64_t info;  // SetUserDefInfo
    uint64_t data;  // SetSelfDefineData
};

using LoadCallback = void (*)(const TensorRef& l1, const void* gm, int row, int column, int rows, int columns,
                              UserData user);
using StoreCallback = void (*)(const void* gm, const TensorRef& l0c, const StoreFacts& facts, UserData user);

struct Description {
    MatrixType inputs[kInputCount];
    MatrixType c;
    Policy policy;
    bool is_sparse;
    bool loads_whole_steps;  // MDL; otherwise L1 is filled one base block at a time
    bool has_long_rows;      // intrinsicsCheck
    bool uses_unit_flag;
    bool has_bias_per_batch;
    bool outputs_partial_sums;
    bool splits_channels;
    bool applies_relu;
    bool is_dual_master;
    bool is_outer_product;
    bool sums_across_clients;
    uint32_t shared_l0c_bytes;  // 0 unless isCO1Shared
    uint32_t disabled_calls;    // a bit for each Call
    LoadCallback load_a;
    LoadCallback load_b;
    StoreCallback store_c;
    bool has_constant_tiling;

    constexpr const MatrixType& operator[](Input input) const { return inputs[static_cast<unsigned>(input)]; }
};

struct Shape {
    int32_t m;
    int32_t n;
    int32_t k;
};

// The whole matrices, which give the pitches in GM.
struct WholeShape {
    int32_t m;
    int32_t n;
    int32_t ka;
    int32_t kb;
    int32_t c_columns;  // 0: as n
};

// A batch's axes: batch, sequence, heads, group and head size.
struct BatchAxes {
    int32_t b;
    int32_t s;
    int32_t n;
    int32_t g;
    int32_t d;
};

// How one factor passes through L1 and L0, in base blocks.
struct Staging {
    int32_t depth;
    int32_t step;  // along M for A, along N for B
    int32_t step_k;
    int32_t l0_buffers;
};

struct Tiling {
    WholeShape whole;
    Shape single;
    Shape base;
    Staging a;
    Staging b;
    int32_t l0c_buffers;
    int32_t order;
    int32_t has_bias;
    int32_t batches;
    BatchAxes a_axes;
    BatchAxes b_axes;
    BatchAxes c_axes;
};

struct Source {
    enum class Kind : uint8_t { unset, tensor, scalar };

    TensorRef tensor;
    uint64_t scalar = 0;
    Kind kind = Kind::unset;
    bool is_transposed = false;
};

// How far Iterate has come.
struct Progress {
    uint64_t product = 0;  // tells this pass over the blocks from all others; 0 before it has begun
    int64_t next_block = 0;
    int64_t current_block = -1;  // the one that GetTensorC gives; negative if there is none
    bool is_taken = false;
    bool is_ahead = false;     // Iterate<false>: each GetTensorC steps on by itself
    bool is_buffered = false;  // and the cube core writes all blocks to the workspace
    uint64_t next_answer = 0;  // that of the next block or batch in the workspace
    int64_t next_offset = 0;   // and where that lies, in elements
    int64_t rounds = 0;        // of IterateNBatch, which `next_block` then counts
    bool is_packed = false;    // and its enSequentialWrite
};

// What a Matmul object holds. Only the library reads or writes it.
struct Object {
    Object(const Description& its_description, bool needs_registration)
        : description(&its_description), is_for_clients(needs_registration) {}

    const Description* description;
    bool is_for_clients;
    uint64_t session = 0;  // the REGIST_MATMUL_OBJ that named it
    uint64_t id = 0;       // 0 until Init
    Tiling tiling{};
    Source sources[kInputCount];
    TensorRef workspace;
    UserData user{};
    uint8_t sub_block = 0;
    bool uses_hf32 = false;
    bool hf32_ties_away = false;
    int32_t batch_a = 0;
    int32_t batch_b = 0;
    Progress progress;
};

// REGIST_MATMUL_OBJ. True on a cube core that has served its clients to their end, and has no more to do.
bool open_session(const void* workspace, Object* const* objects, uint32_t count);
void close_session();

void init(Object& object, const Tiling& tiling);
void set_whole_shape(Object& object, WholeShape shape);
void set_single_shape(Object& object, Shape shape, bool is_tail);  // in a tail, -1 keeps an axis
void set_tensor(Object& object, Input input, const TensorRef& tensor, bool is_transposed);
void set_scalar(Object& object, Input input, uint64_t bits);
void clear_bias(Object& object);
void set_hf32(Object& object, bool enabled, int32_t rounding);
void set_user_data(Object& object, uint64_t data);
void set_batches(Object& object, int32_t batch_a, int32_t batch_b);
void end(Object& object);

enum class Wait : uint8_t { now, later, never };

struct Target {
    const TensorRef* tensor;
    uint8_t atomic;  // numbered as enAtomic is
    bool is_sequential;
};

// `l0c` is null unless the kernel manages L0C itself.
bool iterate(Object& object, bool is_synchronous, bool accumulates, const TensorRef* l0c);
// `also` is null, or a tensor in UB that gets the block too.
void take_block(Object& object, bool is_synchronous, Target target, const TensorRef* also);
TensorRef take_buffered_block(Object& object);
void wait_for_taken_block(Object& object);
void iterate_all(Object& object, Wait wait, Target target, bool is_fake);
void wait_for_product(Object& object, const char* api_name);

// SetLocalWorkspace, whose scratch changes no result.
void note_local_workspace();

struct Batches {
    uint32_t a;
    uint32_t b;
    uint32_t stride_a;  // elements between matrices; 0: as the layout has it
    uint32_t stride_b;
};

void iterate_batch(Object& object, Wait wait, Target target, Batches batches, bool accumulates);
void iterate_n_batch(Object& object, Wait wait, uint32_t rounds, Batches batches, bool is_sequential);
// `ub` is null, or a tensor that gets a copy.
TensorRef take_batch(Object& object, Batches batches, const TensorRef* ub);

}  // namespace ascrig::api::matmul
