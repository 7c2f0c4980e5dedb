#include "project/tiling_data.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/session.h"
#include "support/rounding.h"

namespace {

struct Binding {
    const optiling::TilingDef* definition;
    void* buffer;
};

// A plain array, since static definitions are destroyed after the thread's own objects.
constexpr size_t kMostBindings = 64;
thread_local Binding bindings[kMostBindings];

Binding* binding_of(const optiling::TilingDef* definition) {
    Binding* found = std::ranges::find(bindings, definition, &Binding::definition);
    return found == std::end(bindings) ? nullptr : found;
}

}  // namespace

namespace optiling {

bool TilingDef::add(Field field, const void* member) {
    field.place = static_cast<const char*>(member) - reinterpret_cast<const char*>(this);
    field.offset = ascrig::round_up(end_, field.alignment);
    end_ = field.offset + field.bytes;
    fields_.push_back(field);
    return true;
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
    if (buffer == nullptr || capacity < GetDataSize()) {
        ascrig::runtime::end_session(ascrig::Error(fmt::format("{}::SaveToBuffer needs {} bytes, and its buffer has {}",
                                                               name_, GetDataSize(), buffer == nullptr ? 0 : capacity),
                                                   ascrig::Verdict::failed));
    }
    for (const Field& field : fields_) {
        field.save(ascrig_member(field), static_cast<char*>(buffer) + field.offset, field.bytes);
    }
}

void TilingDef::SetDataPtr(void* buffer) {
    Binding* binding = binding_of(this) != nullptr ? binding_of(this) : binding_of(nullptr);
    if (binding == nullptr) {
        ascrig::runtime::end_session(
            ascrig::Error(fmt::format("more than {} tiling objects use SetDataPtr at once", kMostBindings),
                          ascrig::Verdict::unsupported));
    }
    *binding = buffer == nullptr ? Binding{} : Binding{this, buffer};
}

void TilingDef::ascrig_flush() const {
    Binding* binding = binding_of(this);
    if (binding == nullptr) return;
    SaveToBuffer(binding->buffer, GetDataSize());
    *binding = {};
}

}  // namespace optiling

namespace ascrig::project {

void add_kernel_struct(const optiling::TilingDef& definition, std::vector<KernelStruct>& structs) {
    const std::string name = definition.GetTilingClassName();
    if (std::ranges::count(structs, name, &KernelStruct::name) != 0) return;
    std::string members;
    for (const optiling::TilingDef::Field& field : definition.ascrig_fields()) {
        std::string_view type = field.type;
        if (field.as_definition != nullptr) {
            const optiling::TilingDef& inner = *field.as_definition(definition.ascrig_member(field));
            add_kernel_struct(inner, structs);
            type = inner.GetTilingClassName();
        }
        if (constexpr std::string_view kHosts = "optiling::"; type.starts_with(kHosts))
            type.remove_prefix(kHosts.size());
        // `::` lets a field have the name of its type.
        members += fmt::format("    alignas({}) {}{} {}{};\n", field.alignment, type == field.name ? "::" : "", type,
                               field.name, field.count == 0 ? "" : fmt::format("[{}]", field.count));
    }
    structs.push_back({name, fmt::format("struct alignas(8) {} {{\n{}}};\n", name, members)});
}

void flush_tiling_data() {
    for (const Binding& binding : bindings) {
        if (binding.definition != nullptr) binding.definition->ascrig_flush();
    }
}

}  // namespace ascrig::project
