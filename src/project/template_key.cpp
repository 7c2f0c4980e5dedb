#include "ascrig/template_key.h"

#include <fmt/format.h>

#include "runtime/ending.h"

namespace ascrig::key {
namespace {

uint64_t refuse(const std::string& reason) {
    runtime::print_note("GET_TPL_TILING_KEY gives no key: " + reason);
    return kInvalid;
}

uint64_t code_of(const List& list, uint64_t value) {
    if (list.role != Role::number) return value;
    uint64_t place = 0;
    list.any_run([&](uint64_t first, uint64_t last) {
        const bool inside = first <= value && value <= last;
        place += (inside ? value : last + 1) - first;
        return inside;
    });
    return place;
}

}  // namespace

uint64_t encode_all(Lists declared, const Selections& selections, std::initializer_list<uint64_t> arguments) {
    if (arguments.size() != declared.size()) {
        return refuse(fmt::format("it has {} arguments, and ASCENDC_TPL_ARGS_DECL declares {}", arguments.size(),
                                  declared.size()));
    }
    uint64_t key = 0;
    unsigned used = 0;
    const uint64_t* value = arguments.begin();
    for (const List& list : declared) {
        if (!list.has(*value) && !list.has(kOfTensor)) {
            return refuse(fmt::format("{} is {}, which is not among its declared values", list.name, *value));
        }
        const uint64_t code = code_of(list, *value++);
        if (used + list.bits > 64 || (list.bits < 64 && code >> list.bits != 0)) {
            return refuse(fmt::format("{} does not fit its {} bits, or the key's 64", list.name, list.bits));
        }
        key |= code << used;
        used += list.bits;
    }
    if (selection_of(declared, selections, key) != nullptr) return key;
    return refuse(fmt::format("no ASCENDC_TPL_ARGS_SEL allows ({})", fmt::join(arguments, ", ")));
}

}  // namespace ascrig::key
