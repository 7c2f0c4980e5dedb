// AscendC::Std::tuple. Like the vendor's, it is a chain of classes that users derive from and specialise on.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace AscendC::Std {

template <class... Elements>
class tuple {};

template <class First, class... Rest>
class tuple<First, Rest...> : public tuple<Rest...> {
public:
    constexpr tuple() : first_() {}
    constexpr tuple(const First& first, const Rest&... rest) : tuple<Rest...>(rest...), first_(first) {}

    template <
        class Other, class... Others,
        std::enable_if_t<sizeof...(Others) == sizeof...(Rest) && std::is_convertible_v<const Other&, First>, int> = 0>
    constexpr tuple(const tuple<Other, Others...>& other)
        : tuple<Rest...>(static_cast<const tuple<Others...>&>(other)), first_(other.first_) {}

    // It also assigns through the references that tie makes.
    template <class Other, class... Others>
    constexpr tuple& operator=(const tuple<Other, Others...>& other) {
        static_assert(sizeof...(Others) == sizeof...(Rest), "the tuples differ in length");
        first_ = other.first_;
        tuple<Rest...>::operator=(static_cast<const tuple<Others...>&>(other));
        return *this;
    }

    First first_;
};

template <class T>
struct tuple_size;
template <class... Elements>
struct tuple_size<tuple<Elements...>> : std::integral_constant<size_t, sizeof...(Elements)> {};
template <class T>
struct tuple_size<const T> : tuple_size<T> {};
template <class T>
inline constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t index, class T>
struct tuple_element;
template <size_t index, class First, class... Rest>
struct tuple_element<index, tuple<First, Rest...>> : tuple_element<index - 1, tuple<Rest...>> {};
template <class First, class... Rest>
struct tuple_element<0, tuple<First, Rest...>> {
    using type = First;
    using Holder = tuple<First, Rest...>;
};
template <size_t index, class T>
struct tuple_element<index, const T> {
    using type = const typename tuple_element<index, T>::type;
};
template <size_t index, class T>
using tuple_element_t = typename tuple_element<index, T>::type;

template <class T>
inline constexpr bool is_tuple_v = false;
template <class... Elements>
inline constexpr bool is_tuple_v<tuple<Elements...>> = true;
template <class T>
inline constexpr bool is_tuple_v<const T> = is_tuple_v<T>;

template <size_t index, class... Elements>
constexpr tuple_element_t<index, tuple<Elements...>>& get(tuple<Elements...>& t) noexcept {
    return static_cast<typename tuple_element<index, tuple<Elements...>>::Holder&>(t).first_;
}
template <size_t index, class... Elements>
constexpr const tuple_element_t<index, tuple<Elements...>>& get(const tuple<Elements...>& t) noexcept {
    return static_cast<const typename tuple_element<index, tuple<Elements...>>::Holder&>(t).first_;
}
template <size_t index, class... Elements>
constexpr tuple_element_t<index, tuple<Elements...>>&& get(tuple<Elements...>&& t) noexcept {
    return static_cast<tuple_element_t<index, tuple<Elements...>>&&>(Std::get<index>(t));
}

template <class... Elements>
constexpr tuple<std::decay_t<Elements>...> make_tuple(Elements&&... elements) {
    return {std::forward<Elements>(elements)...};
}

template <class... Elements>
constexpr tuple<Elements&...> tie(Elements&... elements) noexcept {
    return {elements...};
}

struct ignore_t {
    template <class T>
    constexpr const ignore_t& operator=(const T& /*unwanted*/) const {
        return *this;
    }
};
inline constexpr ignore_t ignore{};

}  // namespace AscendC::Std

// For structured bindings.
template <class... Elements>
struct std::tuple_size<AscendC::Std::tuple<Elements...>> : std::integral_constant<size_t, sizeof...(Elements)> {};
template <size_t index, class... Elements>
struct std::tuple_element<index, AscendC::Std::tuple<Elements...>>
    : AscendC::Std::tuple_element<index, AscendC::Std::tuple<Elements...>> {};
