// Copies between GM and UB, and the queues and flags that order them.
#include "ascrig/api/core_access.h"
#include "ascrig/api/global_stores.h"
#include "ascrig/api/queues.h"
#include "basic_api/positions.h"
#include "draws.h"

namespace ascrig::fuzz {
namespace {

using namespace api;

CopyEnds any_ends(Draws& d) {
    return d.flag() ? d.ends(Memory::gm, Memory::ub, true) : d.ends(Memory::ub, Memory::gm, true);
}

Bursts wide_bursts(Draws& d) { return {d.u16(2), d.u32(40), d.i64(0), d.i64(0)}; }

void set_copy_modes(Draws& d) {
    const ElementType type = d.type();
    const auto loop = [&] { return CopyLoop{d.u32(2), d.number(256), d.number(256)}; };
    switch (d.byte() % 6) {
        case 0: return set_atomic_add(type);
        case 1: return set_atomic_max(type);
        case 2: return set_atomic_min(type);
        case 3: return disable_atomics();
        case 4: return set_pad_value(type, d.bits(type));
        default: InOrder{set_copy_loops, d.flag(), loop(), loop()};
    }
}

void call_copy(Draws& d) {
    const CopyEnds ends = any_ends(d);
    if (!d.flag()) return copy_elements(ends, d.u32(1024));
    copy_bursts(ends, {d.u16(2), d.u16(2), d.u16(0), d.u16(0)});
}

void call_padded_load(Draws& d) {
    InOrder{load_padded, d.ends(Memory::ub, Memory::gm), wide_bursts(d),
            Padding{d.flag(), d.u8(0), d.u8(0), d.number(0)}, d.flag()};
}

void call_padded_store(Draws& d) { InOrder{store_padded, d.ends(Memory::gm, Memory::ub), wide_bursts(d), d.flag()}; }

void call_nddma(Draws& d) {
    constexpr uint32_t kMostAxes = 5;
    CopyEnds ends = d.ends(Memory::ub, Memory::gm);
    if (ends.element_bits > 64) ends.element_bits = 64;  // a wider `constantValue` does not compile
    const uint32_t rank = d.byte() % kMostAxes + 1;
    uint64_t source_strides[kMostAxes];
    uint32_t destination_strides[kMostAxes];
    uint32_t sizes[kMostAxes];
    uint8_t left[kMostAxes];
    uint8_t right[kMostAxes];
    for (uint32_t axis = 0, stride = 1; axis < rank; ++axis) {
        sizes[axis] = d.u32(3);
        source_strides[axis] = d.number(stride);
        destination_strides[axis] = d.u32(stride);
        left[axis] = d.u8(0);
        right[axis] = d.u8(0);
        stride *= sizes[axis] + left[axis] + right[axis];
    }
    load_nddma(ends, {rank, source_strides, destination_strides, sizes, left, right, d.u16(NddmaLoops::kPerAxis),
                      d.u16(NddmaLoops::kPerAxis), d.flag(), d.bits(ends.type)});
}

void call_slices(Draws& d) {
    const CopyEnds ends = any_ends(d);
    const uint32_t rank = d.u32(2);
    Slice source[kMaxSliceRank]{};
    Slice destination[kMaxSliceRank]{};
    for (uint32_t axis = 0; axis < rank && axis < kMaxSliceRank; ++axis) {
        const uint32_t size = axis == 0 ? 32 : 2;
        const Slice& from = source[axis] = {d.u32(0), d.u32(size - 1), d.u32(0), d.u32(1), d.u32(size)};
        destination[axis] = {d.u32(from.first), d.u32(from.last), d.u32(from.gap), d.u32(from.burst), d.u32(from.size)};
    }
    copy_slices(ends, destination, source, rank);
}

void call_layout_change(Draws& d) {
    if (d.flag()) {
        InOrder{store_as_nd, d.ends(Memory::gm, Memory::ub),
                Matrices{d.u16(1), d.u16(4), d.u16(32), d.u16(1), d.u16(32), d.u16(1), d.u16(4), 1}};
    } else {
        InOrder{load_as_nz, d.ends(Memory::ub, Memory::gm, true),
                Matrices{d.u16(1), d.u16(4), d.u32(32), d.number(0), d.number(32), d.u32(0), d.u16(4), d.u16(1)},
                d.flag()};
    }
}

void call_scalar(Draws& d) {
    const ElementType type =
        d.one_of({ElementType::int32, ElementType::uint8, ElementType::float16, ElementType::int64});
    const uint32_t bytes = bits_of(type) / 8;
    uint64_t value = d.bits(type);
    switch (d.byte() % 3) {
        case 0:
            return void(
                InOrder{load_scalar, d.tensor(Memory::ub, false, true), d.number(0) * bytes, type, bytes, &value});
        case 1:
            return void(
                InOrder{store_scalar, d.tensor(Memory::ub, true, true), d.number(0) * bytes, type, bytes, &value});
        default: InOrder{fill_global, "Fill", d.global(true), type, d.number(64), value};
    }
}

void call_flags(Draws& d) {
    const PipePair event = d.one_of<PipePair>({{Pipe::mte2, Pipe::v},
                                               {Pipe::v, Pipe::mte3},
                                               {Pipe::mte3, Pipe::mte2},
                                               {Pipe::v, Pipe::s},
                                               {Pipe::s, Pipe::v},
                                               {Pipe::v, Pipe::mte2},
                                               {Pipe::mte1, Pipe::m},
                                               {Pipe::m, Pipe::fix}});
    const int32_t id = d.i32(0);
    switch (d.byte() % 10) {
        case 0: return set_flag(event, id);
        case 1: return wait_flag(event, id);
        case 2: return pipe_barrier(d.up_to(Pipe::all));
        case 3: return void(find_event_id(event, d.flag(true)));
        case 4: return release_event_id(event, id);
        case 5: return lock_mutex(event.from, id);
        case 6: return unlock_mutex(event.from, id);
        case 7: return set_cross_core_flag(d.u8(2), event.from, id);
        case 8: return wait_cross_core_flag(d.u8(2), event.to, id);
        default: release_mutex_id(d.u8(reserve_mutex_id()));
    }
}

void use_queues(Draws& d) {
    using AscendC::TPosition;
    constexpr unsigned kMostSteps = 24;
    Queue queues[] = {
        {{Pipe::mte2, Pipe::v}, Memory::ub, static_cast<uint8_t>(TPosition::VECIN), d.one_of({1, 2, 0, 4})},
        {{Pipe::v, Pipe::mte3}, Memory::ub, static_cast<uint8_t>(TPosition::VECOUT), d.one_of({1, 2, 0, 4})}};
    Pool pool{Memory::ub, 4};
    TensorRef held[3];
    open_pipe(&pool);
    for (Queue& queue : queues)
        InOrder{[&](uint8_t count, uint32_t bytes) { init_queue(nullptr, queue, count, bytes); }, d.u8(2), d.u32(256)};
    for (unsigned step = 0; step < kMostSteps && !d.is_spent(); ++step) {
        const unsigned code = d.byte();
        Queue& queue = queues[code / 16 % 2];
        TensorRef& tensor = held[code / 32 % 3];
        switch (code % 16) {
            case 0:
            case 1: tensor = alloc_tensor(queue); break;
            case 2:
            case 3: enqueue(queue, tensor, queue.pipes); break;
            case 4: tensor = dequeue(queue); break;
            case 5: free_tensor(queue, tensor); break;
            case 6: copy_elements({&tensor, &d.global(false), ElementType::float32, 32}, 64); break;
            case 7: copy_elements({&d.global(true), &tensor, ElementType::float32, 32}, 64); break;
            case 8: free_all_events(queue); break;
            case 9: reset_pipe(); break;
            case 10: init_pool(nullptr, pool, d.u32(4096), nullptr); break;
            case 11: reset_pool(pool); break;
            case 12: init_queue(code >= 128 ? &pool : nullptr, queue, 2, d.u32(256)); break;
            case 13:
                tensor = init_scratch(code >= 128 ? &pool : nullptr, Memory::ub, queue.position, d.u32(256));
                break;
            case 14: tensor = tensor.advanced(d.number(32)); break;
            default: step = kMostSteps;
        }
    }
    close_pipe(&pool, true);
}

}  // namespace

std::span<const Call> copy_calls() {
    static constexpr Call kCalls[] = {set_copy_modes, call_copy,   call_padded_load,   call_padded_store,
                                      call_nddma,     call_slices, call_layout_change, call_scalar,
                                      call_flags,     use_queues};
    return kCalls;
}

}  // namespace ascrig::fuzz
