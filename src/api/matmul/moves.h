// The copies and loads that a Matmul issues, by the shapes of its matrices.
#pragma once

#include <cstdint>

#include "api/matmul/view.h"
#include "machine/core.h"

namespace ascrig::api::matmul {

// Between two views of one format.
void copy_matrix(machine::Core& core, Pipe pipe, const View& destination, const View& source, Extent size);

// `value` has the view's type.
void fill_l1(const View& destination, int64_t bytes, uint64_t value);

// From GM into a tile, which is NZ.
void load_l1(machine::Core& core, const Panel& tile, const Panel& source, int64_t lines, int64_t k);

// From L1 into L0A or L0B, as Mmad reads them; the second form with MX scales or sparse indices.
void load_l0(machine::Core& core, const TensorRef& l0, const Panel& data, int64_t lines, int64_t k);
void load_l0(machine::Core& core, const TensorRef& l0, const Panel& data, const Panel& companion, int64_t lines,
             int64_t k);

void load_bias_table(machine::Core& core, const View& table, const View& bias, int64_t columns);

}  // namespace ascrig::api::matmul
