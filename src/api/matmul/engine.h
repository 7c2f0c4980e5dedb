// Multiplies on a cube core, one base block of C at a time: through L1, L0A and L0B into L0C, and out by Fixpipe.
#pragma once

#include <cstdint>

#include "api/matmul/plan.h"
#include "api/matmul/product.h"
#include "api/matmul/ring.h"
#include "ascrig/instruction.h"
#include "machine/core.h"

namespace ascrig::api::matmul {

// A rectangle within a block, and where it goes.
struct Delivery {
    int64_t row;
    int64_t column;
    Extent size;
    View view;  // from the rectangle's first element on
    AtomicOp atomic;
};

class Engine {
public:
    explicit Engine(machine::Core& core);

    // Takes from the TPipe the part of L1 that the product needs. All products of a core share that part.
    void reserve(const Product& product);
    // A serving core has no use for L1 but Matmul's, and the top `bytes`, which its clients' TSCM takes. Gives all of
    // L1.
    TensorRef lend_l1(int64_t bytes);

    // Leaves the block in L0C for the product's owner, or in `l0c` if that is not null.
    void multiply(const Product& product, const Block& block, bool accumulates, const TensorRef* l0c = nullptr);
    void store(const Product& product, const Block& block, const Delivery& delivery);

    // Each filling pipe waits until its buffers have been used, so that other code may have the memories.
    void release();

private:
    struct Path {
        Ring l1;
        Ring l0;
        std::optional<unsigned> used_l1{};
    };

    void adopt(const Product& product);
    void reshape_l1(const Plan& plan);
    unsigned held_result(const Product& product, const char* what);

    // Each gives a buffer of the ring that the data ends in.
    unsigned fetch_factor(const Product& product, bool is_left, int64_t line, int64_t lines, int64_t k, int64_t depth);
    unsigned fetch_bias(const Product& product, const Block& block);
    unsigned fetch_row(Ring& ring, const Product& product, const View& row, const Block& block);

    machine::Core& core_;
    bool is_serving_ = false;
    int64_t lent_bytes_ = 0;
    uint64_t last_serial_ = 0;
    Plan plan_;
    Path a_;
    Path b_;
    Ring bias_;
    Ring quantisers_;
    Ring bias_table_;
    Ring l0c_;
};

}  // namespace ascrig::api::matmul
