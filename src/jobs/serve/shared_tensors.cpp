#include "jobs/serve/shared_tensors.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "jobs/serve/message.h"
#include "runtime/session.h"
#include "support/rounding.h"

namespace ascrig::jobs {
namespace {

constexpr uint64_t kDeviceAlignment = 512;
constexpr uint64_t kLargeBytes = 64 << 20;
const uint64_t kPageBytes = sysconf(_SC_PAGESIZE);

void require(bool succeeded, const std::string& label) {
    if (!succeeded) throw Error(fmt::format("cannot share {} with Python: {}", label, std::strerror(errno)));
}

}  // namespace

void SharedTensors::end_call() {
    machine::Machine& machine = runtime::session_machine();
    std::erase_if(mappings_,
                  [&](const auto& entry) { return !entry.second.is_used && machine.release(entry.second.address); });
    for (auto& [offset, mapping] : mappings_) {
        machine.renew(mapping.address);
        mapping.is_used = false;
    }
    machine.synchronize_all();
}

PlacedTensor SharedTensors::input(const tensor::Spec& spec, unsigned rank) {
    const tensor::TensorType type = spec.declared_type();
    void* address = map(number_in(spec.path), type.bytes(), rank, "input " + spec.name);
    runtime::session_machine().note_host_write(address, type.bytes());
    return {type, address};
}

void* SharedTensors::output(const std::string& name, const tensor::TensorType& type, unsigned rank) {
    const std::string label = "output " + name;
    const uint64_t bytes = type.bytes();
    if (bytes > kLargeBytes) check_room(runtime::session_chip(), {type});
    // As the machine places an allocation: its end is next to the guard.
    const uint64_t padded = round_up(std::max<uint64_t>(bytes, 1), kDeviceAlignment);
    end_ += round_up(padded, kPageBytes);
    struct stat status {};
    require(fstat(descriptor_, &status) == 0, label);
    const auto present = static_cast<uint64_t>(status.st_size);
    require(present >= end_ || ftruncate(descriptor_, static_cast<off_t>(end_)) == 0, label);
    void* address = map(end_ - padded, bytes, rank, label);
    if (present > end_ - padded) std::memset(address, 0, bytes);
    return address;
}

uint64_t SharedTensors::offset_of(const void* address) const {
    return std::ranges::find_if(mappings_, [&](const auto& entry) { return entry.second.address == address; })->first;
}

void* SharedTensors::map(uint64_t offset, uint64_t bytes, unsigned device, const std::string& label) {
    machine::Machine& machine = runtime::session_machine();
    if (const auto found = mappings_.find(offset); found != mappings_.end()) {
        Mapping& kept = found->second;
        kept.is_used |= kept.bytes == bytes && kept.device == device && kept.label == label;
        if (kept.is_used) return kept.address;
        machine.release(kept.address);
        mappings_.erase(found);
    }
    auto* const address = static_cast<std::byte*>(allocate_in_gm(machine, bytes, label, device));
    mappings_[offset] = {address, bytes, device, label, true};
    const uint64_t lead = offset % kPageBytes;
    if (reinterpret_cast<uintptr_t>(address) % kPageBytes != lead)
        throw Error("the Python package and its worker are of different releases: install ascrig again");
    require(mmap(address - lead, lead + std::max<uint64_t>(bytes, 1), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                 descriptor_, static_cast<off_t>(offset - lead)) != MAP_FAILED,
            label);
    return address;
}

}  // namespace ascrig::jobs
