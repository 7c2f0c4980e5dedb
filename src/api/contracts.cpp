#include "api/contracts.h"

#include <fmt/core.h>

namespace ascrig::api::detail {
namespace {

std::string range_message(const char* api_name, const char* parameter, int64_t value, int64_t least, int64_t most) {
    return fmt::format("{}: {} is {}, outside its range of {} to {}", api_name, parameter, value, least, most);
}

}  // namespace

void stop_for_type(Core& core, const char* api_name, ElementType type, isa::TypeSet supported) {
    if (supported.empty()) stop_for_chip(core, api_name);
    core.stop(Rule::chip_lacks_type,
              fmt::format("{} does not take {} on the {}", api_name, name_of(type), core.architecture().family),
              fmt::format("it takes {}", supported.names()));
}

void stop_for_chip(Core& core, const char* what) {
    core.stop(Rule::chip_lacks_api, fmt::format("the {} does not have {}", core.chip().fabric.family, what),
              "choose the chip with --chip or --npu-arch");
}

void stop_for_memory(Core& core, const char* api_name, const char* parameter, Memory actual, Memory wanted) {
    if (actual == Memory::none) {
        core.stop(Rule::wrong_memory, fmt::format("{}: {} was never given an address", api_name, parameter));
    }
    core.stop(Rule::wrong_memory,
              fmt::format("{}: {} is in {}, and must be in {}", api_name, parameter, name_of(actual), name_of(wanted)));
}

void stop_for_range(Core& core, const char* api_name, const char* parameter, int64_t value, int64_t least,
                    int64_t most) {
    core.stop(Rule::parameter_range, range_message(api_name, parameter, value, least, most));
}

void flag_range(Core& core, const char* api_name, const char* parameter, int64_t value, int64_t least, int64_t most) {
    if (core.is_checked()) core.flag(Rule::parameter_range, range_message(api_name, parameter, value, least, most));
}

}  // namespace ascrig::api::detail
