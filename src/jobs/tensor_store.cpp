#include "jobs/tensor_store.h"

#include <fmt/core.h>
#include <sys/sysinfo.h>

#include "runtime/session.h"
#include "support/shortage.h"

namespace ascrig::jobs {

PlacedTensor FileTensors::input(const tensor::Spec& spec, unsigned rank) {
    tensor::Input opened(spec, rank);
    return {opened.type(), load_into_gm(opened, rank)};
}

void* FileTensors::output(const std::string& name, const tensor::TensorType& type, unsigned rank) {
    return allocate_in_gm(runtime::session_machine(), type.bytes(), "output " + name, rank);
}

// GM is mapped as it is touched, so a host that is too small would otherwise show only by killing the process.
void check_room(const chip::Chip& chip, const std::vector<tensor::TensorType>& tensors) {
    constexpr double kGibibyte = 1 << 30;
    double needed = 0;
    for (const tensor::TensorType& type : tensors) needed += type.bytes();
    const auto require = [&](double available, std::string_view memory) {
        if (needed <= available) return;
        throw Error(fmt::format("the tensors take {:.1f} GiB, which exceeds the {:.1f} GiB of {}", needed / kGibibyte,
                                available / kGibibyte, memory));
    };
    require(chip.gm_bytes, fmt::format("GM on the {}", chip.soc_name));
    struct sysinfo host {};
    if (sysinfo(&host) == 0) require(1.0 * (host.totalram + host.totalswap) * host.mem_unit, "memory on this host");
}

void* allocate_in_gm(machine::Machine& machine, uint64_t bytes, const std::string& label, unsigned device) {
    void* address = machine.allocate(device, std::max<uint64_t>(bytes, 1), label);
    if (address == nullptr) throw no_room_for(bytes, label);
    return address;
}

void* load_into_gm(tensor::Input& input, unsigned device) {
    machine::Machine& machine = runtime::session_machine();
    void* address = allocate_in_gm(machine, input.type().bytes(), "input " + input.name(), device);
    input.read(address);
    machine.note_host_write(address, input.type().bytes());
    return address;
}

}  // namespace ascrig::jobs
