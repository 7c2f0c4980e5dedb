// Filling a register, and moving elements within and between registers.
#include "ascrig/float16.h"
#include "registers/operations.h"

namespace ascrig::reg {
namespace {

void fill(std::byte* bytes, uint64_t value, unsigned width) {
    std::fill_n(reinterpret_cast<uint64_t*>(bytes), kBytes / sizeof(uint64_t), repeated(value, width));
}

template <class T>
void count_up(std::byte* bytes, uint64_t start_bits, bool descends) {
    constexpr unsigned kLanes = kBytes / sizeof(T);
    const auto start = element<T>(reinterpret_cast<const std::byte*>(&start_bits), 0);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        set_element(bytes, lane, static_cast<T>(start + static_cast<T>(descends ? kLanes - 1 - lane : lane)));
    }
}

auto counter_of(ElementType type) {
    if (type == ElementType::float32) return count_up<float>;
    if (type == ElementType::float16) return count_up<Float16>;
    constexpr std::array kCounters{count_up<uint8_t>, count_up<uint16_t>, count_up<uint32_t>, count_up<uint64_t>};
    return kCounters[std::countr_zero(width_of(type))];
}

void permute(Register& result, const Register& src, const Register& indices, unsigned width) {
    const Lineage steering(indices);
    const unsigned lanes = kBytes / width;
    rearrange(result, src, src, [&](std::byte* to, const std::byte* from, const std::byte* /*same*/) {
        for (unsigned lane = 0; lane < lanes; ++lane) {
            copy_element(to + lane * width, from + (unsigned_element(indices.bytes, lane, width) & (lanes - 1)) * width,
                         width);
        }
    });
    (steering.with(touched(steering.unwritten, width)) | Lineage(result)).give(result.trace);
}

void unpack(Form form, Register& dst, const Register& src) {
    const unsigned width = width_of(form.type);
    const Lineage lineage(src);
    Register extensions = kZeros;
    if ((isa::kI8 | isa::kI16 | isa::kI32).contains(form.type)) {
        for (unsigned byte = 0; byte < kBytes; ++byte) {
            extensions.bytes[byte] = static_cast<std::byte>(element<int8_t>(src.bytes, byte | (width - 1)) >> 7);
        }
        lineage.with(touched(lineage.unwritten, width)).give(extensions.trace);
    }
    // The elements of a pair's source have been spread out already.
    if (form.result_is_pair) {
        Register dense[2];
        unzip(dense[0], src, kZeros, width, false);
        unzip(dense[1], extensions, kZeros, width, false);
        return zip(dst, dense[0], dense[1], width, false);
    }
    zip(dst, src, extensions, width, form.variant != 0);
}

void squeeze(Register& dst, const Register& src, const Selection& selection, bool counts) {
    unsigned kept = 0;
    rearrange(dst, src, src, [&](std::byte* to, const std::byte* from, const std::byte* /*same*/) {
        kept = 0;
        for_each_stretch(selection.bytes, [&](unsigned begin, unsigned end) {
            std::memcpy(to + kept, from + begin, end - begin);
            kept += end - begin;
        });
        std::memset(to + kept, 0, kBytes - kept);
    });
    (Lineage(dst) | selection.lineage.spread_over(kEveryByte)).give(dst.trace);
    if (!counts) return;
    unit().squeezed_bytes = kept;
    unit().address_register += kept;
}

void count_active_before(Register& dst, const Selection& selection, unsigned width) {
    uint64_t active = 0;
    for (unsigned byte = 0; byte < kBytes; byte += width) {
        copy_element(dst.bytes + byte, reinterpret_cast<const std::byte*>(&active), width);
        active += has(selection.bytes, byte);
    }
    const Lineage& steering = selection.lineage;
    steering.with(~first_bytes(next_in(steering.unwritten, 0) + width)).give(dst.trace);
}

}  // namespace

void compute_shuffle(Form form, Register& dst, const Register& first, Second second, const Mask& mask) {
    const unsigned width = width_of(form.type);
    const Selection selection(mask, width);
    const bool high = form.variant != 0;
    Register result;
    result.trace.stamp = 0;
    switch (form.operation) {
        case Operation::move: return deliver(dst, first, selection, form.merges);
        case Operation::select: return blend(dst, first, *second.lanes, selection);
        case Operation::pack: return unzip(dst, high ? kZeros : first, high ? first : kZeros, width / 2, false);
        case Operation::unpack: return unpack(form, dst, first);
        case Operation::squeeze: return squeeze(dst, first, selection, form.variant != 0);
        case Operation::unsqueeze: return count_active_before(dst, selection, width);
        case Operation::duplicate: fill(result.bytes, second.scalar, width); break;
        case Operation::arange: counter_of(form.type)(result.bytes, second.scalar, form.variant != 0); break;
        case Operation::permute: permute(result, first, *second.lanes, width); break;
        default:
            rearrange(result, first, first, [&](std::byte* to, const std::byte* from, const std::byte* /*same*/) {
                fill(to, unsigned_element(from, high ? kBytes / width - 1 : 0, width), width);
            });
    }
    deliver(dst, result, selection, form.merges);
}

void interleave(Form form, Register* dst0, Register* dst1, const Register* first, const Register* second) {
    count(form.operation, dst0, first, second, form.type, form.is_pair ? 2 : 1);
    const unsigned parts = form.is_pair ? 2 : 1;
    const auto shuffle = form.operation == Operation::interleave ? zip : unzip;
    for (unsigned part = 0; part < parts; ++part) {
        Register low;
        shuffle(low, first[part], second[part], width_of(form.type) / parts, false);
        shuffle(dst1[part], first[part], second[part], width_of(form.type) / parts, true);
        assign(dst0[part], low);
    }
}

}  // namespace ascrig::reg
