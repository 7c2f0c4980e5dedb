// Shapes, strides and coordinates as tuples, which may nest, and the Layout that turns a coordinate into an index.
#pragma once

#include "basic_api/std_tuple.h"

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define ASCRIG_TUPLE_KIND(Name)                        \
    template <class... Ts>                             \
    using Name = Std::tuple<Ts...>;                    \
    template <class... Ts>                             \
    constexpr Name<Ts...> Make##Name(const Ts&... t) { \
        return {t...};                                 \
    }
// NOLINTEND(bugprone-macro-parentheses)
ASCRIG_TUPLE_KIND(Shape)
ASCRIG_TUPLE_KIND(Stride)
ASCRIG_TUPLE_KIND(Coord)
#undef ASCRIG_TUPLE_KIND

namespace detail {

template <class T>
constexpr auto elements_in(const T& size) {
    return size;
}
template <class First, class... Rest>
constexpr auto elements_in(const Std::tuple<First, Rest...>& shape) {
    if constexpr (sizeof...(Rest) == 0) {
        return elements_in(shape.first_);
    } else {
        return elements_in(shape.first_) * elements_in(static_cast<const Std::tuple<Rest...>&>(shape));
    }
}

template <class First, class... Rest>
constexpr const Std::tuple<Rest...>& rest_of(const Std::tuple<First, Rest...>& axes) {
    return axes;
}

}  // namespace detail

// A number stands for a coordinate in several axes, of which the first moves fastest.
template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, [[maybe_unused]] const ShapeType& shape, const StrideType& stride) {
    using detail::rest_of;
    if constexpr (!Std::is_tuple_v<ShapeType>) {
        return coord * stride;
    } else if constexpr (Std::tuple_size_v<ShapeType> == 0) {
        return 0;
    } else if constexpr (Std::is_tuple_v<CoordType>) {
        return Crd2Idx(coord.first_, shape.first_, stride.first_) +
               Crd2Idx(rest_of(coord), rest_of(shape), rest_of(stride));
    } else if constexpr (Std::tuple_size_v<ShapeType> == 1) {
        return Crd2Idx(coord, shape.first_, stride.first_);
    } else {
        const auto size = detail::elements_in(shape.first_);
        return Crd2Idx(coord % size, shape.first_, stride.first_) +
               Crd2Idx(coord / size, rest_of(shape), rest_of(stride));
    }
}

template <class ShapeType, class StrideType>
class Layout {
public:
    constexpr Layout(const ShapeType& shape = {}, const StrideType& stride = {}) : shape_(shape), stride_(stride) {}

    constexpr const Layout& layout() const { return *this; }
    constexpr const ShapeType& GetShape() const { return shape_; }
    constexpr const StrideType& GetStride() const { return stride_; }

    template <class CoordType>
    constexpr auto operator()(const CoordType& coord) const {
        return Crd2Idx(coord, shape_, stride_);
    }

private:
    ShapeType shape_;
    StrideType stride_;
};

template <class ShapeType, class StrideType>
constexpr Layout<ShapeType, StrideType> MakeLayout(const ShapeType& shape, const StrideType& stride) {
    return {shape, stride};
}

template <class CoordType, class ShapeType, class StrideType>
constexpr auto Crd2Idx(const CoordType& coord, const Layout<ShapeType, StrideType>& layout) {
    return layout(coord);
}

template <class T>
struct is_layout : std::false_type {};
template <class ShapeType, class StrideType>
struct is_layout<Layout<ShapeType, StrideType>> : std::true_type {};

}  // namespace AscendC
