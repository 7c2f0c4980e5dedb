// Any calls with any parameters end in a result or a finding, and the same with the checker as without it.
// The first byte picks the chip and the kind of kernel. Each call is a byte that names it, and then its arguments.
#include <algorithm>
#include <cstring>
#include <optional>

#include "../target.h"
#include "ascrig/api/core_access.h"
#include "ascrig/api/sync.h"
#include "draws.h"
#include "machine/core.h"
#include "support/rig.h"

namespace ascrig::fuzz {
namespace {

constexpr unsigned kMostCalls = 12;
constexpr size_t kSeedArguments = 20;
constexpr uint32_t kSmallBytes = 32 << 10;  // whole pages, so that the guards touch both ends
constexpr uint32_t kLargeBytes = 4 << 20;

struct Setting {
    explicit Setting(uint8_t code)
        : is_950(code % 2 != 0),
          kind(code / 2 % 4 == 3   ? KernelKind::mix_1_2
               : code / 2 % 4 == 2 ? KernelKind::cube
                                   : KernelKind::vector),
          checks_plain_run(code / 8 % 2 != 0) {}

    bool is_950;
    KernelKind kind;
    bool checks_plain_run;  // one of the two runs forbids the machine's shortcuts
};

// In turns of 2 KB: any bits, and small multiples of 32, which are valid offsets.
std::vector<uint32_t> starting_values() {
    std::vector<uint32_t> words(kSmallBytes / 4);
    uint32_t state = 1;
    for (size_t index = 0; index < words.size(); ++index) {
        state = state * 1664525 + 1013904223;
        words[index] = index / 512 % 2 == 1 ? state ^ state >> 16 : state >> 27 << 5;
    }
    return words;
}

Call pick_call(uint8_t code, KernelKind kind) {
    const bool is_cube = kind == KernelKind::cube ? code < 224 : code >= (kind == KernelKind::vector ? 248 : 160);
    const std::span<const Call> calls = is_cube ? cube_calls() : code < 96 ? vector_calls() : copy_calls();
    return calls[code % calls.size()];
}

struct Result {
    unsigned ended_cores = 0;
    bool has_race = false;  // between cores, whose result may follow the schedule
    std::string memories;
    std::string stops;  // the rules of the findings that stopped a core
};

// Making a machine takes longer than running on one, so each serves every input.
class Bench {
public:
    Bench(const chip::Chip& chip, bool is_checked) : rig_(chip, {.check = is_checked, .observe = is_checked}) {
        global_ = {allocate(kSmallBytes), allocate(kLargeBytes)};
        rig_.machine().fill(global_.large.address, 1, kLargeBytes);
        rig_.machine().copy(global_.large.address, values_.data(), kSmallBytes);
    }

    Result run(std::string_view program, KernelKind kind, bool is_plain) {
        machine::Machine& machine = rig_.machine();
        machine.copy(global_.small.address, values_.data(), kSmallBytes);
        Result result;
        std::deque<Draws> each_core;
        rig_.launch(
            rig_.stream(), 1, [&] { run_core(each_core.emplace_back(program, global_), kind, is_plain, result); },
            kind);
        const bool has_faulted = machine.synchronize(rig_.stream()) == machine::StreamStatus::faulted;
        for (const report::Finding& finding : machine.take_report().findings) {
            require(!finding.message.empty(), "a finding has a message");
            result.has_race |= finding.rule == report::Rule::core_race;
            if (finding.stopped) result.stops.append(report::describe(finding.rule).name).append(" ");
        }
        // A word that is read twice may be taken for a polled flag, whose first read gets the old bytes and is no race.
        result.has_race |=
            kind == KernelKind::mix_1_2 && std::memcmp(global_.small.address, values_.data(), kSmallBytes) != 0;
        require(has_faulted == !result.stops.empty(), "a launch faults if and only if a finding stops it",
                result.stops);
        require(has_faulted || result.ended_cores == each_core.size(), "a core ends or is stopped");
        if (!has_faulted) result.memories.append(reinterpret_cast<const char*>(global_.small.address), kSmallBytes);
        return result;
    }

private:
    TensorRef allocate(uint32_t bytes) {
        auto* address = rig_.allocate<std::byte>(bytes);
        return {.address = address, .origin = address, .bytes = bytes, .memory = Memory::gm};
    }

    void run_core(Draws& draws, KernelKind kind, bool is_plain, Result& result) const {
        machine::Core& core = machine::current_core();
        const bool is_cube = core.identity().kind == CoreKind::cube;
        if (is_plain) api::expose_memories();
        const TensorRef own = core.memory(is_cube ? Memory::l1 : Memory::ub);
        api::copy_elements({&own, &global_.large, ElementType::uint8, 8}, Draws::kLocalBytes);
        api::pipe_barrier(Pipe::all);
        for (unsigned call = 0; call < kMostCalls && !draws.is_spent(); ++call) pick_call(draws.byte(), kind)(draws);
        api::pipe_barrier(Pipe::all);
        api::expose_memories();
        for (const Memory memory : {Memory::ub, Memory::l1, Memory::l0a, Memory::l0b, Memory::l0c}) {
            if (is_cube == (memory == Memory::ub)) continue;
            const std::byte* bytes = core.peek(core.memory(memory), Draws::kLocalBytes, "the comparison");
            result.memories.append(reinterpret_cast<const char*>(bytes), Draws::kLocalBytes);
        }
        ++result.ended_cores;
    }

    test::Rig rig_;
    const std::vector<uint32_t> values_ = starting_values();
    GlobalBuffers global_;
};

Bench& bench_for(bool is_950, bool is_checked) {
    static std::optional<Bench> benches[2][2];
    std::optional<Bench>& bench = benches[is_950][is_checked];
    return bench ? *bench : bench.emplace(is_950 ? chip::ascend_950() : chip::ascend_910b(), is_checked);
}

bool run_api(std::string_view input) {
    if (input.empty()) return false;
    const Setting setting(input[0]);
    const Result checked = bench_for(setting.is_950, true).run(input.substr(1), setting.kind, setting.checks_plain_run);
    const Result unchecked =
        bench_for(setting.is_950, false).run(input.substr(1), setting.kind, !setting.checks_plain_run);
    if (checked.has_race) return checked.stops.empty();
    require(checked.stops == unchecked.stops, "the checker stops nothing itself",
            checked.stops + "/ " + unchecked.stops);
    if (checked.memories != unchecked.memories) {
        const auto first = std::ranges::mismatch(checked.memories, unchecked.memories).in1 - checked.memories.begin();
        require(false, "neither the checker nor a shortcut changes a result", "compared byte " + std::to_string(first));
    }
    return checked.stops.empty();
}

// Each call alone with its usual arguments, on a chip that has it.
std::vector<std::string> api_seeds() {
    std::vector<std::string> seeds;
    const auto add = [&](char setting, size_t first, size_t count) {
        for (size_t code = first; code < first + count; ++code) {
            seeds.push_back(std::string{setting, static_cast<char>(code)}.append(kSeedArguments, '\0'));
        }
    };
    add(0, 0, vector_calls().size());
    add(1, 96, 3);
    seeds.push_back({1, 99, 0, 0, 0, 0, 0, 0, 0, 2, 4, 5, 15});  // a buffer's way through a queue
    add(1, 100, copy_calls().size() - 4);
    add(4, 0, 2);
    add(7, 164, 1);
    add(4, 3, 1);
    add(5, 4, 1);
    add(4, 5, cube_calls().size() - 5);
    return seeds;
}

const Target kApi("api", run_api, api_seeds(), "");

}  // namespace
}  // namespace ascrig::fuzz
