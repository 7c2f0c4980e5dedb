// Copies between views, which the host does in the stream's order. They stand for the vendor's own kernels.
#include <cstring>

#include "ascrig/launch.h"
#include "project/aclnn/status.h"
#include "project/aclnn/work.h"
#include "project/graph_types.h"
#include "runtime/session.h"

namespace ascrig::aclnn {
namespace {

// Calls `visit` with the place, in elements, of each index of the first `rank` axes, in row-major order.
template <class Visit>
void walk(const aclTensor& view, size_t rank, Visit visit) {
    std::vector<int64_t> index(rank);
    for (int64_t place = 0;;) {
        visit(place);
        size_t axis = rank;
        for (; axis > 0 && ++index[axis - 1] == view.view_shape[axis - 1]; --axis) {
            place -= view.strides[axis - 1] * (index[axis - 1] - 1);
            index[axis - 1] = 0;
        }
        if (axis == 0) return;
        place += view.strides[axis - 1];
    }
}

void convert(const std::byte* from, ge::DataType from_type, std::byte* to, ge::DataType to_type, size_t width) {
    if (from_type == to_type) {
        std::memcpy(to, from, width);
    } else {
        project::store_number(project::load_number(from_type, from).value_or(0), to_type, to);
    }
}

void require_in_gm(const std::byte* address, const aclTensor& tensor) {
    const auto allocation = runtime::session_machine().find_allocation(address);
    require(allocation && span_of(tensor) <= allocation->bytes - (address - allocation->base),
            "the tensor {} does not lie within one allocation of aclrtMalloc", tensor.ToString().GetString());
}

// Whether the view's elements fill its span, in some order.
bool is_dense(const aclTensor& view) {
    return span_of(view) == view.Size() * op::TypeSize(view.type) && std::ranges::count(view.strides, 0) == 0;
}

// The result is put together on the host and then copied, so that the checker sees exactly which bytes are written.
void copy(const aclTensor& from, const aclTensor& to, Run& run) {
    machine::Machine& machine = runtime::session_machine();
    machine::Stream& stream = run.queue().stream();
    const std::byte* source = run.address_of(from);
    std::byte* destination = run.address_of(to);
    require_in_gm(source, from);
    require_in_gm(destination, to);
    if (from.type == to.type && op::IsContiguous(&from) && op::IsContiguous(&to)) {
        machine.copy(destination, source, span_of(from), &stream);
        return;
    }
    const size_t width = op::TypeSize(to.type);
    const auto staged = std::make_shared<std::vector<std::byte>>(span_of(to));
    machine.call(stream, [=] {
        std::vector<std::byte> packed(to.Size() * width);
        std::byte* next = packed.data();
        walk(from, from.strides.size(), [&](int64_t place) {
            convert(source + place * op::TypeSize(from.type), from.type, next, to.type, width);
            next += width;
        });
        next = packed.data();
        walk(to, to.strides.size(),
             [&](int64_t place) { std::memcpy(&(*staged)[place * width], std::exchange(next, next + width), width); });
    });
    size_t outer = is_dense(to) ? 0 : to.strides.size();
    int64_t row = is_dense(to) ? to.Size() : 1;
    for (; outer > 0 && to.strides[outer - 1] == row; --outer) row *= to.view_shape[outer - 1];
    walk(to, outer, [&](int64_t place) {
        machine.copy(destination + place * width, &(*staged)[place * width], row * width, &stream);
    });
    machine.call(stream, [staged] {});
}

}  // namespace

void add_copy(const aclTensor& from, const aclTensor& to, Work& work) {
    require(from.Size() == to.Size(), "{} cannot be copied to {}", from.ToString().GetString(),
            to.ToString().GetString());
    if (from.IsEmpty()) return;
    const std::byte zeros[16] = {};
    const bool is_plain_copy = from.type == to.type && op::IsContiguous(&from) && op::IsContiguous(&to);
    const bool converts =
        from.type == to.type || (project::load_number(from.type, zeros) && project::load_number(to.type, zeros));
    const bool has_places = op::TypeSize(from.type) <= sizeof zeros && !op::IsPrivateFormat(from.storage_format) &&
                            !op::IsPrivateFormat(to.storage_format);
    if (!is_plain_copy && !(converts && has_places)) {
        not_modelled(fmt::format("a strided copy or a cast from {} in {} to {}", project::to_string(from.type),
                                 ge::GetFormatName(from.storage_format), project::to_string(to.type))
                         .c_str());
    }
    work.steps.emplace_back([from = work.use(from), to = work.use(to)](Run& run) { copy(from, to, run); });
}

const aclTensor* made_contiguous(const aclTensor* tensor, aclOpExecutor& executor) {
    if (op::IsContiguous(tensor)) return tensor;
    const aclTensor* dense = executor.AllocTensor(tensor->view_shape, tensor->type, tensor->view_format);
    add_copy(*tensor, *dense, *executor.work);
    return dense;
}

}  // namespace ascrig::aclnn
