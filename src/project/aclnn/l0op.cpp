#include "aclnn_kernels/contiguous.h"
#include "ascrig/launch.h"
#include "project/aclnn/status.h"
#include "project/aclnn/work.h"

namespace l0op {
namespace {

using namespace ascrig::aclnn;

template <class Body>
const aclTensor* result_of(const char* function, const aclTensor* x, aclOpExecutor* executor, const Body& body) {
    const aclTensor* result = nullptr;
    guarded(function, [&] {
        non_null(x, "the tensor");
        non_null(executor, "executor");
        result = body();
    });
    return result;
}

}  // namespace

const aclTensor* Contiguous(const aclTensor* x, aclOpExecutor* executor) {
    return result_of("l0op::Contiguous", x, executor, [&]() -> const aclTensor* {
        if (op::IsPrivateFormat(x->storage_format)) return x;
        const aclTensor& dense = *made_contiguous(x, *executor);
        return executor->CreateView(&dense, dense.view_shape, dense.offset);
    });
}

const aclTensor* ViewCopy(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor) {
    return result_of("l0op::ViewCopy", x, executor, [&] {
        require(x->type == non_null(y, "the destination").type, "{} cannot be copied to {}", x->ToString().GetString(),
                y->ToString().GetString());
        const bool is_there = x->storage == y->storage && x->offset == y->offset && x->strides == y->strides;
        if (!is_there) add_copy(*x, *y, *executor->work);
        return y;
    });
}

const aclTensor* Cast(const aclTensor* self, op::DataType dstDtype, aclOpExecutor* executor) {
    return result_of("l0op::Cast", self, executor, [&]() -> const aclTensor* {
        if (self->type == dstDtype) return self;
        const aclTensor* result = executor->AllocTensor(self->view_shape, dstDtype, self->view_format);
        add_copy(*self, *result, *executor->work);
        return result;
    });
}

const aclTensor* Reshape(const aclTensor* x, const op::Shape& shape, aclOpExecutor* executor) {
    return result_of("l0op::Reshape", x, executor, [&] {
        op::ShapeVector extents = op::ToShapeVector(shape);
        op::Shape settled;
        if (const auto free = std::ranges::find(extents, -1); free != extents.end()) {
            *free = 1;
            op::ToShape(extents, settled);
            if (settled.GetShapeSize() > 0) *free = x->Size() / settled.GetShapeSize();
        }
        op::ToShape(extents, settled);
        require(settled.GetShapeSize() == x->Size() &&
                    std::ranges::none_of(extents, [](int64_t extent) { return extent < 0; }),
                "{} cannot become {}", x->ToString().GetString(), op::ToString(shape).GetString());
        const aclTensor& dense = *made_contiguous(x, *executor);
        return executor->CreateView(&dense, settled, dense.offset);
    });
}

const aclTensor* Reshape(const aclTensor* x, const aclIntArray* shape, aclOpExecutor* executor) {
    return result_of("l0op::Reshape", x, executor, [&] {
        require(non_null(shape, "shape").Size() <= op::MAX_DIM_NUM, "the shape has {} axes", shape->Size());
        op::Shape extents;
        op::ToShape(shape->GetData(), shape->Size(), extents);
        return Reshape(x, extents, executor);
    });
}

const aclTensor* Transpose(const aclTensor* x, const aclIntArray* perm, aclOpExecutor* executor) {
    return result_of("l0op::Transpose", x, executor, [&] {
        const auto rank = static_cast<int64_t>(x->strides.size());
        aclTensor* view = executor->make<aclTensor>(*x);
        std::set<int64_t> taken;
        require(non_null(perm, "perm").Size() == x->strides.size(), "perm has {} axes, and the tensor {}", perm->Size(),
                rank);
        for (int64_t axis = 0; axis < rank; ++axis) {
            const int64_t from = (*perm)[axis] + ((*perm)[axis] < 0 ? rank : 0);
            require(from >= 0 && from < rank && taken.insert(from).second, "perm is no order of {} axes", rank);
            view->view_shape[axis] = x->view_shape[from];
            view->strides[axis] = x->strides[from];
        }
        return Contiguous(view, executor);
    });
}

const aclTensor* Slice(const aclTensor* x, const aclIntArray* offsets, const aclIntArray* size,
                       aclOpExecutor* executor) {
    return result_of("l0op::Slice", x, executor, [&] {
        const size_t rank = x->strides.size();
        require(non_null(offsets, "offsets").Size() == rank && non_null(size, "size").Size() == rank,
                "offsets and size need {} items each", rank);
        aclTensor* view = executor->make<aclTensor>(*x);
        for (size_t axis = 0; axis < rank; ++axis) {
            const int64_t first = (*offsets)[axis];
            require(first >= 0 && first <= x->view_shape[axis] && (*size)[axis] >= -1 &&
                        (*size)[axis] <= x->view_shape[axis] - first,
                    "the slice leaves axis {} of {}", axis, x->ToString().GetString());
            view->view_shape[axis] = (*size)[axis] == -1 ? x->view_shape[axis] - first : (*size)[axis];
            view->offset += first * x->strides[axis];
        }
        return Contiguous(view, executor);
    });
}

// With no executor to hold a view, the tensor itself changes.
const aclTensor* ReFormat(const aclTensor* x, const op::Format& format, aclOpExecutor* executor) {
    if (x == nullptr) return nullptr;
    aclTensor* view = executor == nullptr ? const_cast<aclTensor*>(x) : executor->make<aclTensor>(*x);
    view->view_format = view->storage_format = view->original_format = format;
    return view;
}

const aclTensor* TransData(const aclTensor* x, op::Format dstPrimaryFormat, int64_t /*groups*/,
                           aclOpExecutor* executor) {
    return result_of("l0op::TransData", x, executor, [&] {
        if (op::GetPrimaryFormat(x->storage_format) == dstPrimaryFormat) return x;
        const bool renames = x->storage_format == ge::FORMAT_ND || dstPrimaryFormat == ge::FORMAT_ND;
        if (renames && !op::IsPrivateFormat(x->storage_format) && !op::IsPrivateFormat(dstPrimaryFormat))
            return ReFormat(x, dstPrimaryFormat, executor);
        ascrig::not_modelled(fmt::format("l0op::TransData from {} to {}", ge::GetFormatName(x->storage_format),
                                         ge::GetFormatName(dstPrimaryFormat))
                                 .c_str());
    });
}

}  // namespace l0op
