#include "isa/operations.h"

#include <atomic>
#include <cstdlib>

namespace ascrig::isa {

template <Op op, int row>
constexpr const char* in_its_row(const char* api_name) {
    static_assert(static_cast<int>(op) == row, "the families must be in the order of the Op enumeration");
    return api_name;
}

constexpr int kFirstRow = __COUNTER__ + 1;
constexpr unsigned kMostOperations = 1024;
constinit Operation operations[kMostOperations] = {
#define ASCRIG_OP(identifier, api_name, flow, types_2201, types_3510) \
    {in_its_row<Op::identifier, __COUNTER__ - kFirstRow>(api_name),   \
     Family::ASCRIG_FAMILY,                                           \
     Flow::flow,                                                      \
     {types_2201, types_3510}},
#define ASCRIG_FAMILY collective
#include "ascrig/ops/collective.def"
#undef ASCRIG_FAMILY
#define ASCRIG_FAMILY conversion
#include "ascrig/ops/conversion.def"
#undef ASCRIG_FAMILY
#define ASCRIG_FAMILY copy
#include "ascrig/ops/copy.def"
#undef ASCRIG_FAMILY
#define ASCRIG_FAMILY elementwise
#include "ascrig/ops/elementwise.def"
#undef ASCRIG_FAMILY
#define ASCRIG_FAMILY fixpipe
#include "ascrig/ops/fixpipe.def"
#undef ASCRIG_FAMILY
#define ASCRIG_FAMILY load
#include "ascrig/ops/load.def"
#undef ASCRIG_FAMILY
#define ASCRIG_FAMILY matrix
#include "ascrig/ops/matrix.def"
#undef ASCRIG_FAMILY
#define ASCRIG_FAMILY reduction
#include "ascrig/ops/reduction.def"
#undef ASCRIG_FAMILY
#define ASCRIG_FAMILY scalar
#include "ascrig/ops/scalar.def"
#undef ASCRIG_FAMILY
#define ASCRIG_FAMILY shuffle
#include "ascrig/ops/shuffle.def"
#undef ASCRIG_FAMILY
#undef ASCRIG_OP
};
constexpr unsigned kRows = __COUNTER__ - kFirstRow;

Op define_library_function(const char* api_name, Flow flow, TypeSet types_2201, TypeSet types_3510, Body body) {
    static constinit std::atomic<unsigned> next_row = kRows;
    const unsigned row = next_row++;
    if (row >= kMostOperations) std::abort();
    operations[row] = {api_name, Family::library, flow, {types_2201, types_3510}, body};
    return static_cast<Op>(row);
}

}  // namespace ascrig::isa
