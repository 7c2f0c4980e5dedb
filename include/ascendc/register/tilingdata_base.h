// BEGIN_TILING_DATA_DEF: tiling data that the host declares field by field, and from which the kernel's struct is made.
#pragma once

// More than this needs: production tilings count on the vendor's header to bring the containers.
#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "ascrig/element_type.h"
#include "graph/tensor.h"
// Hosts also include this header for the tiling classes of the high-level APIs.
#include "tiling/library/all.h"

namespace optiling {

// Numbers lie at multiples of their size, and structs at multiples of 8 bytes. So does the end.
class TilingDef {
public:
    struct Field {
        const char* name;
        const char* type;  // as a kernel spells it
        size_t count;      // 0 unless it is an array
        size_t alignment;
        ptrdiff_t place;  // in the host's object
        size_t bytes;     // these two are for the kernel's struct
        size_t offset;
        void (*save)(const void* member, void* destination, size_t bytes);
        const TilingDef* (*as_definition)(const void* member);  // null unless the type is a TilingDef
    };

    explicit TilingDef(const char* name) : name_(name) {}

    size_t GetDataSize() const { return (end_ + kStructAlignment - 1) / kStructAlignment * kStructAlignment; }
    // A buffer that is too small ends the program.
    void SaveToBuffer(void* buffer, size_t capacity) const;
    // The fields reach `buffer` when this object or the tiling function ends.
    void SetDataPtr(void* buffer);

    const char* GetTilingClassName() const { return name_; }
    const std::vector<Field>& ascrig_fields() const { return fields_; }
    const void* ascrig_member(const Field& field) const { return reinterpret_cast<const char*>(this) + field.place; }
    void ascrig_flush() const;

protected:
    static constexpr size_t kStructAlignment = 8;

    // These are called as each member's marker is initialised.
    template <class T>
    bool ascrig_add_numbers(const char* name, const char* spelling, const T* member, size_t count) {
        using Number = typename std::conditional_t<std::is_enum_v<T>, std::underlying_type<T>, std::decay<T>>::type;
        constexpr ascrig::ElementType kElement = ascrig::kElementType<Number>;
        const char* type = kElement == ascrig::ElementType::opaque ? spelling : ascrig::name_of(kElement);
        return add({name, type, count, alignof(T), 0, sizeof(T) * (count == 0 ? 1 : count), 0, copy, nullptr}, member);
    }

    template <class T>
    bool ascrig_add_struct(const char* name, const char* spelling, T* member) {
        Field field{name, spelling, 0, kStructAlignment, 0, sizeof(T), 0, copy, nullptr};
        if constexpr (decltype(saves_itself(member))::value) {
            field.bytes = member->GetDataSize();
            field.save = [](const void* object, void* destination, size_t bytes) {
                static_cast<T*>(const_cast<void*>(object))->SaveToBuffer(destination, bytes);
            };
        }
        if constexpr (std::is_base_of_v<TilingDef, T>) {
            field.as_definition = [](const void* object) -> const TilingDef* { return static_cast<const T*>(object); };
        }
        return add(field, member);
    }

private:
    template <class T>
    static auto saves_itself(T* object) -> decltype(object->GetDataSize(), std::true_type{});
    static std::false_type saves_itself(...);

    static void copy(const void* member, void* destination, size_t bytes) { std::memcpy(destination, member, bytes); }
    bool add(Field field, const void* member);

    const char* name_;
    std::vector<Field> fields_;
    size_t end_ = 0;
};

}  // namespace optiling

namespace ascrig::project {

// A definition's last member, and so the first to be destroyed.
class TilingFlusher {
public:
    explicit TilingFlusher(const optiling::TilingDef* owner)
        : distance_(reinterpret_cast<const char*>(this) - reinterpret_cast<const char*>(owner)) {}
    TilingFlusher(const TilingFlusher&) = default;
    TilingFlusher& operator=(const TilingFlusher&) = default;
    ~TilingFlusher() {
        reinterpret_cast<const optiling::TilingDef*>(reinterpret_cast<const char*>(this) - distance_)->ascrig_flush();
    }

private:
    ptrdiff_t distance_;
};

// `owner` is an operator's type, that and "_KEY", or for a struct inside another, its name and "Op".
bool register_tiling_class(const char* owner, std::shared_ptr<optiling::TilingDef> (*make)());

}  // namespace ascrig::project

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and the names of declarations.
#define BEGIN_TILING_DATA_DEF(Class)               \
    class Class : public ::optiling::TilingDef {   \
    public:                                        \
        Class() : ::optiling::TilingDef(#Class) {} \
        explicit Class(void* buffer) : Class() { SetDataPtr(buffer); }

#define TILING_DATA_FIELD_DEF(Type, name)                 \
    void set_##name(Type value) { name##_field = value; } \
    Type get_##name() const { return name##_field; }      \
    Type name##_field{};                                  \
    bool name##_marker = ascrig_add_numbers(#name, #Type, &name##_field, 0);

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                                 \
    void set_##name(const Type* values) { std::memmove(name##_field, values, sizeof name##_field); } \
    Type* get_##name() const { return name##_field; }                                                \
    mutable Type name##_field[count] = {};                                                           \
    bool name##_marker = ascrig_add_numbers(#name, #Type, name##_field, count);

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
    Type name{};                                 \
    bool name##_marker = ascrig_add_struct(#name, #Type, &name);

#define END_TILING_DATA_DEF                                \
    ::ascrig::project::TilingFlusher ascrig_flusher{this}; \
    }                                                      \
    ;

#define REGISTER_TILING_DATA_CLASS(owner, Class)                                                                \
    [[maybe_unused]] static const bool ascrig_tiling_##owner##Class = ::ascrig::project::register_tiling_class( \
        #owner, []() -> std::shared_ptr<::optiling::TilingDef> { return std::make_shared<Class>(); });
// NOLINTEND(bugprone-macro-parentheses)
