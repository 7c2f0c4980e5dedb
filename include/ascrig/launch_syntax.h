// What the driver's rewriting of <<<>>> and of a kernel's qualifiers expands to. Programs do not name it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <typeinfo>

#include "ascrig/api/core_access.h"
#include "ascrig/api/workspace.h"
#include "ascrig/launch.h"

namespace ascrig::syntax {

template <int kCubeCores, int kVectorCores>
constexpr KernelKind mixed_kind() {
    static_assert((kCubeCores == 1 && kVectorCores >= 0 && kVectorCores <= 2) || (kCubeCores == 0 && kVectorCores == 1),
                  "__mix__ takes (1, 0), (0, 1), (1, 1) or (1, 2)");
    if (kCubeCores == 0) return KernelKind::mix_0_1;
    return kVectorCores == 0 ? KernelKind::mix_1_0 : kVectorCores == 1 ? KernelKind::mix_1_1 : KernelKind::mix_1_2;
}

// From the vendor's KernelMetaType.
template <unsigned kTaskType>
constexpr KernelKind task_kind() {
    constexpr KernelKind kKinds[] = {KernelKind::vector,  KernelKind::cube,    KernelKind::mix_0_1,
                                     KernelKind::mix_1_0, KernelKind::mix_1_1, KernelKind::mix_1_2};
    static_assert(kTaskType < sizeof kKinds / sizeof kKinds[0], "the 910B and the 950 do not have this kernel type");
    return kKinds[kTaskType];
}

// What a tiling key selects comes before all else, if it is a type that these chips have.
template <unsigned kTaskType>
constexpr KernelKind selected_kind([[maybe_unused]] KernelKind otherwise) {
    if constexpr (kTaskType <= static_cast<unsigned>(KernelKind::mix_1_2)) {
        return task_kind<kTaskType>();
    } else {
        return otherwise;
    }
}

inline bool tiling_key_is(uint64_t key) { return api::core_identity().tiling_key == key; }

inline bool on_cube_core() { return api::core_identity().kind == CoreKind::cube; }

#ifdef __cpp_rtti
struct CubeSideOffer {
    CubeSideOffer(const char* key, AnyKernel kernel) { offer_cube_side(key, kernel); }
};

// Joins the two compilations of one kernel. Its address differs between them, and its mangled name does not.
template <uint64_t kSource, class Function, Function* kKernel>
struct Sides {
    static CubeSideOffer offer;
    static Function* cube_side() { return reinterpret_cast<Function*>(find_cube_side(typeid(Sides).name())); }
};

template <uint64_t kSource, class Function, Function* kKernel>
CubeSideOffer Sides<kSource, Function, kKernel>::offer
    __attribute__((init_priority(kCubeSidePriority))){typeid(Sides).name(), reinterpret_cast<AnyKernel>(kKernel)};
#endif

// The second item between the chevrons. Older programs pass a pointer there, which has no effect.
struct DynamicUb {
    template <class T, std::enable_if_t<std::is_convertible_v<T, uint64_t>, int> = 0>
    DynamicUb(T size) : bytes(static_cast<uint64_t>(size)) {}
    DynamicUb(const void*) {}

    uint64_t bytes = 0;
};

struct Configuration {
    uint64_t blocks;
    uint64_t dynamic_ub_bytes;
    void* stream;

    template <class Function, class... Values>
    void start(Function function, Values... values) const {
        launch_kernel(blocks, dynamic_ub_bytes, stream, bind_kernel([=] { function(values...); }));
    }
};

// The launcher of ascendc_library() takes a struct by its address on the host.
template <class Parameter, class Argument>
Parameter from_host(Argument argument) {
    if constexpr (std::is_pointer_v<Argument> && !std::is_pointer_v<Parameter>) {
        return *static_cast<const Parameter*>(argument);
    } else {
        return (Parameter)argument;
    }
}

template <class... Parameters, class... Arguments>
void launch_for_host(void (*kernel)(Parameters...), const Configuration& configuration, Arguments... arguments) {
    configuration.start(kernel, from_host<std::decay_t<Parameters>>(arguments)...);
}

// The value that stands for an argument when the parameter's type is not known: a copy, or for an object that owns
// device memory, the pointer that it converts to.
template <class T>
auto value_of(T& argument) {
    using Value = std::decay_t<T>;
    if constexpr (std::is_class_v<Value> && std::is_convertible_v<T&, const void*>) {
        return +argument;
    } else {
        return Value(argument);
    }
}

// Takes the arguments of a kernel that is overloaded, or whose template arguments they decide.
template <class Call>
struct DeducedLaunch {
    Call call;
    Configuration configuration;

    template <class... Arguments>
    void operator()(Arguments&&... arguments) const {
        configuration.start(call, value_of(arguments)...);
    }
};

// A pointer parameter also takes the void* that aclrtMalloc gives.
template <class T>
struct PointerArgument {
    template <class From,
              std::enable_if_t<std::is_convertible_v<From, T*> || std::is_same_v<std::decay_t<From>, void*>, int> = 0>
    PointerArgument(From&& from) : pointer(static_cast<T*>(from)) {}
    PointerArgument(std::nullptr_t = nullptr) {}
    operator T*() const { return pointer; }

    T* pointer = nullptr;
};

template <class T>
using ArgumentFor = std::conditional_t<std::is_pointer_v<T>, PointerArgument<std::remove_pointer_t<T>>, T>;

// Takes the arguments of one known function, and converts them there and then, as a call would.
template <class Call, class... Parameters>
struct TypedLaunch {
    void (*kernel)(Parameters...);
    DeducedLaunch<Call> by_name;

    void operator()(ArgumentFor<std::decay_t<Parameters>>... arguments) const {
        by_name.configuration.start(kernel, static_cast<std::decay_t<Parameters>>(arguments)...);
    }

    // Default arguments belong to the name, not to the pointer.
    template <class... Arguments, std::enable_if_t<(sizeof...(Arguments) < sizeof...(Parameters)), int> = 0>
    void operator()(Arguments&&... arguments) const {
        by_name(arguments...);
    }
};

template <class Call, class... Parameters>
TypedLaunch<Call, Parameters...> typed_launch(void (*kernel)(Parameters...), const DeducedLaunch<Call>& by_name) {
    return {kernel, by_name};
}

struct AddressProbe {
    template <class Function>
    Function* operator()(Function* function) const {
        return function;
    }
};

// `address` accepts an AddressProbe only if the kernel's name stands for one function. `call` calls it by name.
template <class Address, class Call>
auto launch(Address address, Call call, uint64_t blocks, DynamicUb ub = 0, void* stream = nullptr) {
    const DeducedLaunch<Call> by_name{call, {blocks, ub.bytes, stream}};
    if constexpr (std::is_invocable_v<Address, AddressProbe>) {
        return typed_launch(address(AddressProbe{}), by_name);
    } else {
        (void)address;
        return by_name;
    }
}

template <class Address, class Call, class Grid, class Threads>
DeducedLaunch<Call> launch(Address, Call, Grid, Threads, DynamicUb, void*) {
    not_modelled("a SIMT launch (four items between <<< and >>>)");
}

}  // namespace ascrig::syntax
