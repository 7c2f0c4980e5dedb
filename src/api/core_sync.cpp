// Flags and barriers between cores, as channels of the machine.
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "api/contracts.h"
#include "api/core_state.h"
#include "ascrig/api/core_group.h"

namespace ascrig::api {
namespace {

using machine::Channel;
using machine::ChannelChoice;

constexpr uint16_t kFlagIds = 16;
constexpr uint8_t kAllCoresMode = 0;
constexpr uint8_t kVectorPairMode = 1;
constexpr uint8_t kGroupMode = 2;
constexpr uint8_t kOneVectorMode = 4;

// A key is a purpose in its top byte, and below it whatever tells that purpose's channels apart.
enum class Purpose : uint8_t {
    all_cores,
    vector_pair,
    group,
    one_vector,
    sync_all,
    software_barrier,
    block_flag,
    turn,
    core_group
};

uint64_t key_of(Purpose purpose, uint64_t detail) { return uint64_t{static_cast<uint8_t>(purpose)} << 56 | detail; }

struct Cores {
    uint32_t cubes_per_block;
    uint32_t vectors_per_block;
    uint32_t blocks;

    uint32_t per_block(CoreKind kind) const { return kind == CoreKind::cube ? cubes_per_block : vectors_per_block; }
    uint32_t all(CoreKind kind) const { return blocks * per_block(kind); }
};

Cores cores_of(const Core& core) {
    const BlockShape shape = shape_of(core.kernel().kind);
    return {shape.cube_cores, shape.vector_cores, core.identity().blocks};
}

CoreKind other_kind(CoreKind kind) { return kind == CoreKind::cube ? CoreKind::vector : CoreKind::cube; }

uint32_t core_index(const Core& core) {
    return core.identity().block * core.identity().sub_blocks + core.identity().sub_block;
}

// The channel of a hardware flag whose senders are of kind `sender`.
Channel flag_channel(const Core& core, uint8_t mode, CoreKind sender, uint16_t id, const char* api_name) {
    const Cores cores = cores_of(core);
    const CoreIdentity& self = core.identity();
    const uint64_t flag = (id % kFlagIds) * 2 + static_cast<unsigned>(sender);
    const uint64_t in_group = uint64_t{self.block} << 8 | flag;
    const auto channel = [&](Purpose purpose, uint64_t detail, uint32_t senders, uint32_t receivers) {
        return Channel{key_of(purpose, detail), api_name, Channel::Kind::hardware_flag, id, senders, receivers};
    };
    switch (mode) {
        case kAllCoresMode: return channel(Purpose::all_cores, flag, cores.all(sender), cores.all(sender));
        case kVectorPairMode: {
            // A vector-only kernel's blocks pair up as they lie on the chip.
            if (cores.cubes_per_block != 0) {
                return channel(Purpose::vector_pair, in_group, cores.vectors_per_block, cores.vectors_per_block);
            }
            const uint32_t pair = std::min(2U, self.blocks - self.block / 2 * 2);
            return channel(Purpose::vector_pair, uint64_t{self.block / 2} << 8 | flag, pair, pair);
        }
        case kGroupMode:
            return channel(Purpose::group, in_group, cores.per_block(sender), cores.per_block(other_kind(sender)));
        default: {
            const uint64_t vector = self.kind == CoreKind::cube ? id / kFlagIds % 2 : self.sub_block;
            return channel(Purpose::one_vector, in_group | vector << 7, 1, 1);
        }
    }
}

void check_mode(Core& core, const char* api_name, uint8_t mode, uint16_t id) {
    if (mode == kOneVectorMode) {
        require_feature(core, !core.architecture().cross_wait_blocks_issue, "cross-core flags of mode 4");
    } else {
        require_range(core, api_name, "modeId", mode, kAllCoresMode, kGroupMode);
    }
    const bool has_wide_ids = mode == kOneVectorMode && core.identity().kind == CoreKind::cube;
    if (id >= (has_wide_ids ? 2 : 1) * kFlagIds && core.is_checked()) {
        core.flag(Rule::parameter_range, report::Severity::warning,
                  fmt::format("{}: flagId {} is cut to its low bits", api_name, id), "");
    }
}

void warn_unless_mixed(Core& core, const char* api_name) {
    const KernelKind kind = core.kernel().kind;
    if (!core.is_checked() || (kind != KernelKind::vector && kind != KernelKind::cube)) return;
    core.flag(Rule::kernel_kind, fmt::format("{} is called from a kernel that is not a mixed one", api_name),
              kind == KernelKind::vector ? "the vendor's documents ask for __mix__(0, 1), or KERNEL_TYPE_MIX_AIV_1_0"
                                         : "the vendor's documents ask for __mix__(1, 0), or KERNEL_TYPE_MIX_AIC_1_0");
}

void meet(Core& core, Pipe trigger, Pipe waiter, const Channel& channel) {
    core.post(trigger, channel);
    core.receive(waiter, {{channel}, 1});
}

// Software syncs exist only on vector cores. This claims `slots` 32-byte flags, and gives null on a cube core.
const std::byte* claim(Core& core, const char* api_name, SyncWorkspace workspace, int64_t first_slot, int64_t slots,
                       int64_t ub_bytes) {
    if (core.identity().kind == CoreKind::cube) return nullptr;
    require_memory(core, api_name, "ubWorkspace", workspace.ub, Memory::ub);
    if (workspace.ub.bytes < ub_bytes) {
        core.flag(Rule::scratch_size, fmt::format("{}: ubWorkspace has {} bytes, and the device needs {}", api_name,
                                                  workspace.ub.bytes, ub_bytes));
    }
    const TensorRef flags = workspace.gm.advanced(first_slot * kBlockBytes);
    core.reserve_for_flags(flags, slots * kBlockBytes, api_name);
    return flags.address;
}

// The flags themselves are kept by the machine, so the workspace shows only what the kernel was given.
void expect_zero(Core& core, const char* api_name, const std::byte* flag, const char* parameter = "gmWorkspace") {
    int32_t value = 0;
    __builtin_memcpy(&value, flag, sizeof value);
    if (value == 0) return;
    core.flag(Rule::flag_misuse, fmt::format("{}: {} holds {}, and must start as zeros", api_name, parameter, value),
              "clear it from the host, with aclrtMemset");
}

uint64_t address_bits(const std::byte* address) { return reinterpret_cast<uintptr_t>(address) >> 2; }

// Nothing on a cube core.
std::optional<Channel> block_flag(Core& core, const char* api_name, SyncWorkspace workspace, int32_t block,
                                  int32_t event) {
    const int64_t vectors = cores_of(core).all(CoreKind::vector);
    require_range(core, api_name, "blockIdx", block, 0, vectors - 1);
    require_range(core, api_name, "eventID", event, 0, INT32_MAX);
    const std::byte* flag = claim(core, api_name, workspace, vectors * event + block, 1, kBlockBytes);
    if (flag == nullptr) return std::nullopt;
    expect_zero(core, api_name, flag);
    return Channel{key_of(Purpose::block_flag, address_bits(flag)), api_name, Channel::Kind::mailbox, event, 1, 1};
}

// The turn of a vector core, among those that go in order.
std::optional<Channel> turn_of(Core& core, const char* api_name, SyncWorkspace workspace, uint32_t index) {
    const uint32_t vectors = cores_of(core).all(CoreKind::vector);
    const int64_t blocks = core.identity().blocks;
    if (claim(core, api_name, workspace, 0, blocks, (blocks + 1) * kBlockBytes) == nullptr) return std::nullopt;
    return Channel{key_of(Purpose::turn, index % vectors), api_name, Channel::Kind::mailbox, -1, 1, 1};
}

// Nothing on a cube core.
std::optional<Channel> group_channel(Core& core, const char* api_name, const CoreGroup& group) {
    if (core.identity().kind == CoreKind::cube) return std::nullopt;
    const uint32_t vectors = cores_of(core).all(CoreKind::vector);
    require_range(core, api_name, "arriveSizeIn", group.arrivers, 1, vectors);
    require_range(core, api_name, "waitSizeIn", group.waiters, 1, vectors);
    auto* messages = reinterpret_cast<std::byte*>(group.workspace);
    core.reserve_for_flags({messages, messages, TensorRef::kUnsized, 0, 0, Memory::gm, 0},
                           group.waiters * CoreGroup::kMessageBytes, api_name);
    if (reinterpret_cast<uintptr_t>(messages) % CoreGroup::kMessageBytes != 0) {
        core.flag(Rule::misaligned, fmt::format("{}: groupWorkspace must lie at a multiple of 512 bytes", api_name));
    }
    expect_zero(core, api_name, messages, "groupWorkspace");
    return Channel{key_of(Purpose::core_group, address_bits(messages)),
                   api_name,
                   Channel::Kind::barrier,
                   -1,
                   group.arrivers,
                   group.waiters};
}

}  // namespace

void set_cross_core_flag(uint8_t mode, Pipe pipe, uint16_t id) {
    constexpr const char* kName = "CrossCoreSetFlag";
    Core& core = current_core();
    check_mode(core, kName, mode, id);
    warn_unless_mixed(core, kName);
    if (const uint32_t taken = state_of(core).matmul_flag_ids; id % kFlagIds < taken) {
        core.flag(Rule::flag_misuse, fmt::format("{}: flagId {} is one of Matmul's own, 0 to {}", kName, id, taken - 1),
                  "each object in REGIST_MATMUL_OBJ takes two ids: use one above them");
    }
    if (pipe == Pipe::all || (pipe == Pipe::s && mode != kOneVectorMode)) {
        core.flag(Rule::parameter_range, fmt::format("{} of mode {} does not take PIPE_{}", kName, mode, name_of(pipe)),
                  "name the pipe whose work the flag publishes, such as PIPE_MTE3");
    }
    core.post(pipe, flag_channel(core, mode, core.identity().kind, id, kName));
}

void wait_cross_core_flag(uint8_t mode, Pipe pipe, uint16_t id) {
    constexpr const char* kName = "CrossCoreWaitFlag";
    Core& core = current_core();
    if (core.architecture().cross_wait_blocks_issue) {
        mode = kAllCoresMode;
        pipe = Pipe::s;
    }
    check_mode(core, kName, mode, id);
    const CoreKind own = core.identity().kind;
    ChannelChoice choice{};
    const auto add = [&](uint8_t its_mode, CoreKind sender) {
        choice.channels[choice.count++] = flag_channel(core, its_mode, sender, id, kName);
    };
    if (mode == kOneVectorMode) {
        add(kOneVectorMode, other_kind(own));
    } else {
        add(kAllCoresMode, own);
        add(kGroupMode, other_kind(own));
        if (own == CoreKind::vector) add(kVectorPairMode, own);
    }
    core.receive(pipe, choice);
}

void sync_all(bool vector_cores_only, Pipe trigger, Pipe waiter) {
    Core& core = current_core();
    warn_unless_mixed(core, "SyncAll");
    if (vector_cores_only && core.identity().kind == CoreKind::cube) return;
    const Cores cores = cores_of(core);
    if (!vector_cores_only && (cores.cubes_per_block == 0 || cores.vectors_per_block == 0)) {
        core.stop(Rule::deadlock, "SyncAll<false> waits for both cube and vector cores, and this kernel has one kind",
                  "use SyncAll<true> in a vector kernel");
    }
    const uint32_t count = cores.all(CoreKind::vector) + (vector_cores_only ? 0 : cores.all(CoreKind::cube));
    const bool whole_core = core.architecture().cross_wait_blocks_issue;
    meet(core, whole_core ? Pipe::all : trigger, whole_core ? Pipe::all : waiter,
         {key_of(Purpose::sync_all, vector_cores_only ? 1 : 0), "SyncAll", Channel::Kind::barrier, -1, count, count});
}

void sync_all_in_software(SyncWorkspace workspace, int32_t used_cores) {
    constexpr const char* kName = "SyncAll";
    Core& core = current_core();
    const uint32_t vectors = cores_of(core).all(CoreKind::vector);
    require_range(core, kName, "usedCores", used_cores, 0, vectors);
    const uint32_t count = used_cores != 0 ? used_cores : vectors;
    const std::byte* flags = claim(core, kName, workspace, 0, count, int64_t{count} * kBlockBytes);
    if (flags == nullptr) return;
    const Channel channel{
        key_of(Purpose::software_barrier, address_bits(flags)), kName, Channel::Kind::barrier, -1, count, count};
    core.barrier(Pipe::all);
    if (core_index(core) < count) {
        if (!std::exchange(state_of(core).passed_software_barrier, true)) {
            expect_zero(core, kName, flags + core_index(core) * kBlockBytes);
        }
        meet(core, Pipe::all, Pipe::all, channel);
    } else {
        core.receive(Pipe::all, {{channel}, 1});
    }
}

void set_block_flag(SyncWorkspace workspace, int32_t block, int32_t event) {
    Core& core = current_core();
    if (const auto channel = block_flag(core, "IBSet", workspace, block, event)) core.post(Pipe::all, *channel);
}

void wait_block_flag(SyncWorkspace workspace, int32_t block, int32_t event) {
    Core& core = current_core();
    if (const auto channel = block_flag(core, "IBWait", workspace, block, event)) {
        core.barrier(Pipe::all);
        core.receive(Pipe::all, {{*channel}, 1});
    }
}

void init_block_order(SyncWorkspace workspace) {
    Core& core = current_core();
    if (turn_of(core, "InitDetermineComputeWorkspace", workspace, 0)) core.barrier(Pipe::all);
}

void wait_previous_block(SyncWorkspace workspace) {
    Core& core = current_core();
    const auto channel = turn_of(core, "WaitPreBlock", workspace, core_index(core));
    if (!channel) return;
    core.barrier(Pipe::all);
    if (state_of(core).turns_taken++ != 0 || core_index(core) != 0) core.receive(Pipe::all, {{*channel}, 1});
}

void notify_next_block(SyncWorkspace workspace) {
    Core& core = current_core();
    if (const auto channel = turn_of(core, "NotifyNextBlock", workspace, core_index(core) + 1)) {
        core.post(Pipe::all, *channel);
    }
}

void arrive_at_group(const CoreGroup& group, uint32_t index) {
    constexpr const char* kName = "GroupBarrier::Arrive";
    Core& core = current_core();
    if (const auto channel = group_channel(core, kName, group)) {
        require_range(core, kName, "arriveIndex", index, 0, group.arrivers - 1);
        core.post(Pipe::mte3, *channel);
    }
}

void wait_for_group(const CoreGroup& group, uint32_t index) {
    constexpr const char* kName = "GroupBarrier::Wait";
    Core& core = current_core();
    if (const auto channel = group_channel(core, kName, group)) {
        require_range(core, kName, "waitIndex", index, 0, group.waiters - 1);
        core.receive(Pipe::s, {{*channel}, 1});
    }
}

}  // namespace ascrig::api
