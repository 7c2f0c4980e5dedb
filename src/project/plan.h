// A call of an operator, from its tensors to its launch: inference, the choice of a column, tiling and the kernel.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ascrig/operator_entry.h"
#include "machine/machine.h"
#include "project/columns.h"
#include "project/kernel_order.h"

namespace ascrig::project {

struct Operator {
    Definition definition;
    KernelSource kernel;
};

// These run the project's own functions, if it has them, and Follow. Types that are given stay. They throw Refusal.
void infer_types(const Definition& definition, Call& call);
// False if nothing says what the outputs' shapes are.
bool infer_shapes(const Definition& definition, Call& call);

struct Plan {
    std::shared_ptr<const Operator> op;
    Call call;  // its tensors' addresses may change until the launch
    Column column;
    bool launches = false;  // not if every output is empty
    uint32_t blocks = 0;
    uint64_t tiling_key = 0;
    uint64_t workspace_bytes = 0;
    std::vector<std::byte> tiling_data;
    KernelEntry kernel = nullptr;
    std::optional<ops::HcclServerType> server_type;
};

// Runs the tiling function. Throws Refusal.
Plan make_plan(std::shared_ptr<const Operator> op, Call call);

KernelOrder order_for(const Operator& op, const Column& column, const chip::Chip& chip, uint64_t tiling_key);

// Compiles the plan's kernel, or finds it compiled. Throws Error.
void load_kernel(Plan& plan);

}  // namespace ascrig::project
