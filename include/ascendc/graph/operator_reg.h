// REG_OP declares an operator to the graph engine. No graph is built here, so the declaration is read and not kept.
#pragma once

#include "graph/tensor.h"
#include "graph/types.h"

namespace ascrig::project {
struct GraphDeclaration {
    const GraphDeclaration& part() const { return *this; }
};
}  // namespace ascrig::project

#define REG_OP(type) \
    [[maybe_unused]] static const auto ascrig_declared_##type = ::ascrig::project::GraphDeclaration {}
#define INPUT(...) part()
#define OPTIONAL_INPUT(...) part()
#define DYNAMIC_INPUT(...) part()
#define OUTPUT(...) part()
#define DYNAMIC_OUTPUT(...) part()
#define ATTR(...) part()
#define REQUIRED_ATTR(...) part()
#define DATATYPE(...) part()
#define OP_END_FACTORY_REG(type) part();
