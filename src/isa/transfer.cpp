#include "isa/transfer.h"

#include "isa/effective_view.h"

namespace ascrig::isa {

Transfer transfer_between(const Footprint& destination, const Footprint& source) {
    Transfer transfer(source.run);
    if (source.layout != Layout::strided) return transfer;
    for (unsigned index = 0; index < source.rank; ++index) {
        transfer.add({source.axes[index].count, destination.axes[index].stride, source.axes[index].stride});
    }
    return transfer;
}

[[gnu::flatten]] Transfer merged(const Transfer& transfer) {
    if (transfer.rank == 0) return Transfer(transfer.run);
    if (transfer.rank == 1 && transfer.axes[0].count > 1 && transfer.run != 0) {
        const auto run = static_cast<int64_t>(transfer.run);
        const TransferAxis& rows = transfer.axes[0];
        if (rows.destination_stride != 0 && (rows.source_stride != run || rows.destination_stride != run))
            return transfer;
    }
    // Unsigned, since a descriptor that was never bounded may overflow. The run is an axis of bytes.
    ViewAxis<uint64_t> axes[1 + Transfer::kMaxAxes];
    axes[0] = {transfer.run, transfer.run, 1, 1};
    size_t rank = 1;
    for (const TransferAxis& axis : std::span(transfer.axes, transfer.rank)) {
        if (axis.count == 0 || transfer.run == 0) return Transfer(0);
        if (axis.count == 1) continue;
        axes[rank++] = {axis.count, axis.count, static_cast<uint64_t>(axis.source_stride),
                        static_cast<uint64_t>(axis.destination_stride)};
    }
    rank = make_effective_view(std::span(axes, rank));
    Transfer result(axes[0].size);
    for (const ViewAxis<uint64_t>& axis : std::span(axes + 1, rank - 1)) {
        result.add(
            {axis.size, static_cast<int64_t>(axis.destination_stride), static_cast<int64_t>(axis.source_stride)});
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
