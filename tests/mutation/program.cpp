#include "mutation/program.h"

#include <ostream>
#include <sstream>

namespace ascrig::mutation {
namespace {

constexpr KindInfo kKinds[] = {
    {"DataCopy", 2, Pipe::mte2},
    {"DataCopy", 2, Pipe::mte3},
    {"DataCopyPad", 2, Pipe::mte2},
    {"DataCopyPad", 2, Pipe::mte3},
    {"Duplicate", 1, Pipe::v},
    {"Adds", 2, Pipe::v},
    {"Add", 3, Pipe::v},
    {"WholeReduceSum", 2, Pipe::v},
    {"Brcb", 2, Pipe::v},
    {"GetValue", 1, Pipe::s},
    {"SetValue", 1, Pipe::s},
    {"DataCopy ND2NZ", 2, Pipe::mte2},
    {"LoadData", 2, Pipe::mte1},
    {"Mmad", 3, Pipe::m},
    {"Fixpipe", 2, Pipe::fix},
    {"SetFlag"},
    {"WaitFlag"},
    {"PipeBarrier"},
    {"AllocTensor"},
    {"EnQue"},
    {"DeQue"},
    {"FreeTensor"},
    {"Lock"},
    {"Unlock"},
    {"SyncAll"},
    {"CrossCoreSetFlag"},
    {"CrossCoreWaitFlag"},
};
static_assert(std::size(kKinds) == static_cast<size_t>(Kind::cross_wait) + 1);

std::ostream& operator<<(std::ostream& out, Pipe pipe) {
    constexpr std::string_view kNames[] = {"S", "V", "MTE2", "MTE3", "MTE1", "M", "FIX", "ALL"};
    return out << kNames[static_cast<size_t>(pipe)];
}

void print_work(std::ostream& out, const Step& step) {
    const KindInfo& info = describe(step.kind);
    for (size_t i = 0; i < info.operands; ++i) {
        const Operand& operand = step.operands[i];
        out << " t" << operand.tensor << '[' << operand.offset << ']';
        if (step.repeats == 0) continue;
        if (is_cube_work(step.kind)) {
            out << "(pitch " << operand.pitch << ')';
        } else if (info.pipe == Pipe::v) {
            out << "(strides " << operand.block_stride << ' ' << operand.repeat_stride << ')';
        } else {
            out << "(gap " << operand.gap << ')';
        }
    }
    if (step.length != 0) out << " length " << step.length;
    if (step.repeats != 0) out << " repeats " << step.repeats;
    if (step.depth != 0) out << " depth " << step.depth << (step.accumulates ? " accumulating" : "");
    if (step.unit_flag != 0) out << " unit flag " << int{step.unit_flag};
    if (step.right_padding != 0) out << " right padding " << step.right_padding;
    out << (step.has_pad_value ? " with a pad value" : "") << (step.atomic ? " atomic" : "");
}

void print_sync(std::ostream& out, const Step& step) {
    switch (step.kind) {
        case Kind::set_flag:
        case Kind::wait_flag: out << '<' << step.pipe << '_' << step.waiting << "> " << step.id; break;
        case Kind::barrier: out << '<' << step.pipe << '>'; break;
        case Kind::alloc:
        case Kind::enqueue:
        case Kind::dequeue:
        case Kind::free: out << " t" << step.id; break;
        case Kind::sync_all: break;
        case Kind::cross_set:
        case Kind::cross_wait: out << '<' << int{step.mode} << ", " << step.pipe << "> " << step.id; break;
        default: out << '<' << step.pipe << "> " << step.id;
    }
}

}  // namespace

const KindInfo& describe(Kind kind) { return kKinds[static_cast<size_t>(kind)]; }

std::string to_string(const Program& program) {
    constexpr std::string_view kHomes[] = {"input", "output", "scratch", "q", "L1", "L0A", "L0B", "L0C"};
    std::ostringstream out;
    out << (program.is_950 ? "950" : "910B") << ", auto-sync " << (program.auto_sync ? "on" : "off") << ", "
        << (program.element_bytes == 4 ? "float" : "half") << '\n';
    for (size_t i = 0; i < program.queues.size(); ++i) {
        const Queue& queue = program.queues[i];
        out << 'q' << i << ": " << queue.producer << " to " << queue.consumer << ", " << queue.buffers << " buffers\n";
    }
    for (size_t i = 0; i < program.tensors.size(); ++i) {
        const Tensor& tensor = program.tensors[i];
        out << 't' << i << ": " << kHomes[static_cast<size_t>(tensor.home)];
        if (tensor.home == Home::queue) out << tensor.queue;
        out << '[' << tensor.elements << "]  ";
    }
    for (size_t core = 0; core < program.cores.size(); ++core) {
        out << "\ncore " << core << (program.is_cube(core) ? ", a cube" : "");
        for (size_t i = 0; i < program.cores[core].size(); ++i) {
            const Step& step = program.cores[core][i];
            out << "\n  " << i << ": " << describe(step.kind).name;
            (is_sync(step.kind) ? print_sync : print_work)(out, step);
        }
    }
    out << '\n';
    return out.str();
}

}  // namespace ascrig::mutation
