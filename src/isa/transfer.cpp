#include "isa/transfer.h"

namespace ascrig::isa {
namespace {

// Unsigned, since a descriptor that was never bounded may overflow.
bool continues(int64_t outer_stride, int64_t inner_stride, uint64_t inner_count) {
    return static_cast<uint64_t>(outer_stride) == static_cast<uint64_t>(inner_stride) * inner_count;
}

}  // namespace

Transfer transfer_between(const Footprint& destination, const Footprint& source) {
    Transfer transfer(source.run);
    if (source.layout != Layout::strided) return transfer;
    for (unsigned index = 0; index < source.rank; ++index) {
        transfer.add({source.axes[index].count, destination.axes[index].stride, source.axes[index].stride});
    }
    return transfer;
}

Transfer merged(const Transfer& transfer) {
    Transfer result(transfer.run);
    for (unsigned index = 0; index < transfer.rank && result.run != 0; ++index) {
        const TransferAxis& axis = transfer.axes[index];
        if (axis.count == 0) return Transfer(0);
        if (axis.count == 1) continue;
        const bool in_run = result.rank == 0;
        const TransferAxis inner = in_run ? TransferAxis{result.run, 1, 1} : result.axes[result.rank - 1];
        if (continues(axis.destination_stride, inner.destination_stride, inner.count) &&
            continues(axis.source_stride, inner.source_stride, inner.count)) {
            (in_run ? result.run : result.axes[result.rank - 1].count) *= axis.count;
        } else {
            result.add(axis);
        }
    }
    return result;
}

Transfer transfer_of(const BroadcastDetails& shapes) {
    Transfer transfer(shapes.element_bytes);
    int64_t destination_stride = shapes.element_bytes;
    int64_t source_stride = shapes.element_bytes;
    for (unsigned index = 0; index < shapes.rank; ++index) {
        transfer.add({shapes.destination[index], destination_stride, shapes.source[index] == 1 ? 0 : source_stride});
        destination_stride *= shapes.destination[index];
        source_stride *= shapes.source[index];
    }
    return transfer;
}

}  // namespace ascrig::isa
