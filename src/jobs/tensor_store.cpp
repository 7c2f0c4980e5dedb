#include "jobs/tensor_store.h"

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
