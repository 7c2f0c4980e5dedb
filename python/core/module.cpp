// ascrig._core: takes tensors through DLPack, and moves their elements to and from a worker's memory.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <optional>

#include "arena.h"
#include "strided.h"

namespace ascrig::python {
namespace {

namespace nb = nanobind;

using Readable = nb::ndarray<nb::ro, nb::device::cpu>;
using Writable = nb::ndarray<nb::device::cpu>;

template <class Array>
Strided elements_of(const Array& array) {
    std::vector<Strided::Axis> axes(array.ndim());
    for (size_t axis = 0; axis < axes.size(); ++axis) {
        axes[axis] = {static_cast<int64_t>(array.shape(axis)),
                      array.stride(axis) * static_cast<int64_t>(array.itemsize())};
    }
    return {const_cast<void*>(static_cast<const void*>(array.data())), array.itemsize(), axes};
}

nb::tuple tuple_of(const int64_t* numbers, size_t count) {
    nb::list list;
    for (size_t at = 0; at < count; ++at) list.append(numbers[at]);
    return nb::tuple(list);
}

// Taking the lock back costs more than a short copy.
template <class Action>
auto letting_threads_run(const Strided& elements, const Action& action) {
    constexpr size_t kLongCopy = 1 << 20;
    std::optional<nb::gil_scoped_release> released;
    if (elements.bytes() >= kLongCopy) released.emplace();
    return action();
}

void put(Arena& arena, size_t offset, const Readable& view) {
    const Strided elements = elements_of(view);
    letting_threads_run(elements, [&] { elements.pack(arena.range(offset, elements.bytes())); });
}

bool holds(Arena& arena, size_t offset, const Readable& view) {
    const Strided elements = elements_of(view);
    return letting_threads_run(elements, [&] { return elements.equals(arena.range(offset, elements.bytes())); });
}

bool get(Arena& arena, size_t offset, nb::handle tensor) {
    Writable array;
    if (!nb::try_cast(tensor, array, false)) return false;
    const Strided elements = elements_of(array);
    if (elements.repeats_elements()) return false;
    letting_threads_run(elements, [&] { elements.unpack(arena.range(offset, elements.bytes())); });
    return true;
}

struct View {
    Readable array;
};

void define(nb::module_& module) {
    nb::class_<View>(module, "View")
        .def(nb::init<Readable>(), nb::arg("tensor").noconvert())
        .def_prop_ro("shape", [](const View& view) { return tuple_of(view.array.shape_ptr(), view.array.ndim()); })
        .def_prop_ro("strides", [](const View& view) { return tuple_of(view.array.stride_ptr(), view.array.ndim()); })
        .def_prop_ro("address", [](const View& view) { return reinterpret_cast<uintptr_t>(view.array.data()); })
        .def_prop_ro("bytes", [](const View& view) { return view.array.nbytes(); })
        .def_prop_ro("element",
                     [](const View& view) { return nb::make_tuple(view.array.dtype().code, view.array.dtype().bits); });
    nb::class_<Arena>(module, "Arena")
        .def(nb::init<>())
        .def_prop_ro("descriptor", &Arena::descriptor)
        .def("reserve", [](Arena& arena, size_t bytes) { arena.range(0, bytes); })
        .def("put", [](Arena& arena, size_t offset, const View& view) { put(arena, offset, view.array); })
        .def("holds", [](Arena& arena, size_t offset, const View& view) { return holds(arena, offset, view.array); })
        .def("get", get)
        .def("trim", &Arena::trim);
}

}  // namespace
}  // namespace ascrig::python

NB_MODULE(_core, module) {  // NOLINT: the macro's own code
    // Workers that are kept for the next call live until the interpreter ends.
    nanobind::set_leak_warnings(false);
    ascrig::python::define(module);
}
