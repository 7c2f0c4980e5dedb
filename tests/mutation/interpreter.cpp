#include "mutation/interpreter.h"

#include <optional>
#include <variant>

#include "kernel_operator.h"

namespace ascrig::mutation {
namespace {

using AscendC::TPosition;

constexpr int32_t kQueueDepth = 4;
using InQueue = AscendC::TQue<TPosition::VECIN, kQueueDepth>;
using OutQueue = AscendC::TQue<TPosition::VECOUT, kQueueDepth>;
using RelayQueue = AscendC::TQueBind<TPosition::VECIN, TPosition::VECOUT, kQueueDepth>;
using AnyQueue = std::variant<InQueue, OutQueue, RelayQueue>;

pipe_t spelled(Pipe pipe) {
    constexpr pipe_t kPipes[] = {PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_MTE1, PIPE_M, PIPE_FIX, PIPE_ALL};
    return kPipes[static_cast<size_t>(pipe)];
}

// One core's variables. They live outside the kernel, whose stack is never unwound after a fault.
template <class T>
class Interpreter {
public:
    Interpreter(const Program& program, const std::vector<Step>& steps, const std::vector<T*>& addresses)
        : program_(program),
          steps_(steps),
          addresses_(addresses),
          queues_(program.queues.size()),
          locals_(program.tensors.size()) {}

    void run() {
        // Cores that race to store equal values get only a warning.
        scalar_ = static_cast<T>(static_cast<float>(AscendC::GetBlockIdx() + 1));
        std::optional<AscendC::TPipe> pipe;
        if ASCEND_IS_AIC {
            place_cube_tensors();
        } else if (queues_.empty()) {
            place_static_tensors();
        } else {
            init_buffers(pipe.emplace());
        }
        // Findings are told apart by call site, so neighbouring steps each get their own.
        while (next_ < steps_.size()) {
            perform_next();
            perform_next();
            perform_next();
            perform_next();
            perform_next();
            perform_next();
            perform_next();
        }
    }

private:
    void place_static_tensors() {
        AscendC::LocalMemAllocator<> allocator;
        for (size_t i = 0; i < locals_.size(); ++i) {
            const Tensor& tensor = program_.tensors[i];
            if (tensor.home == Home::scratch) locals_[i] = allocator.Alloc<T>(tensor.elements);
        }
    }

    void place_cube_tensors() {
        constexpr TPosition kPositions[] = {TPosition::A1, TPosition::A2, TPosition::B2, TPosition::CO1};
        std::array<uint32_t, kCubeMemories> used{};
        for (size_t i = 0; i < locals_.size(); ++i) {
            const Tensor& tensor = program_.tensors[i];
            if (!tensor.is_cubes()) continue;
            locals_[i] = {kPositions[tensor.memory()], used[tensor.memory()], tensor.elements};
            used[tensor.memory()] += tensor.elements * sizeof(T);
        }
    }

    void init_buffers(AscendC::TPipe& pipe) {
        for (size_t i = 0; i < queues_.size(); ++i) {
            const Queue& shape = program_.queues[i];
            if (shape.producer == Pipe::v) {
                queues_[i].emplace<OutQueue>();
            } else if (shape.consumer == Pipe::mte3) {
                queues_[i].emplace<RelayQueue>();
            }
            std::visit([&](auto& queue) { pipe.InitBuffer(queue, shape.buffers, shape.elements * sizeof(T)); },
                       queues_[i]);
        }
        for (size_t i = 0; i < locals_.size(); ++i) {
            if (program_.tensors[i].home != Home::scratch) continue;
            AscendC::TBuf<TPosition::VECCALC> buffer;
            pipe.InitBuffer(buffer, program_.tensors[i].elements * sizeof(T));
            locals_[i] = buffer.Get<T>();
        }
    }

    AscendC::LocalTensor<T> local(const Operand& operand) const {
        return locals_[operand.tensor][static_cast<uint32_t>(operand.offset)];
    }

    AscendC::GlobalTensor<T> global(const Operand& operand) const {
        AscendC::GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(addresses_[operand.tensor]);
        return tensor[static_cast<uint64_t>(operand.offset)];
    }

    void perform_next() {
        if (next_ == steps_.size()) return;
        const Step& step = steps_[next_++];
        if (is_sync(step.kind)) return synchronize(step);
        if constexpr (std::is_same_v<T, float>) {
            if (is_cube_work(step.kind)) return work_on_cube(step);
        }
        if (step.atomic) AscendC::SetAtomicAdd<T>();
        if (step.repeats == 0) {
            work_by_count(step);
        } else {
            work_in_repeats(step);
        }
        if (step.atomic) AscendC::SetAtomicNone();
    }

    void work_on_cube(const Step& step) const {
        const auto& [dst, src0, src1] = step.operands;
        if (step.kind == Kind::nd_to_nz) {
            AscendC::DataCopy(local(dst), global(src0),
                              AscendC::Nd2NzParams(1, step.repeats, step.length, 0, src0.pitch, dst.pitch, 1, 0));
        } else if (step.kind == Kind::load_fractals) {
            AscendC::LoadData(local(dst), local(src0),
                              AscendC::LoadData2DParams(0, step.repeats, src0.pitch, 0, 0, false, 0));
        } else if (step.kind == Kind::mmad) {
            AscendC::Mmad(
                local(dst), local(src0), local(src1),
                AscendC::MmadParams(step.repeats, step.length, step.depth, step.unit_flag, false, !step.accumulates));
        } else {
            AscendC::FixpipeParamsV220 params(step.length, step.repeats, src0.pitch, dst.pitch, false);
            params.unitFlag = step.unit_flag;
            AscendC::Fixpipe(global(dst), local(src0), params);
        }
    }

    void work_by_count(const Step& step) const {
        const auto& [dst, src0, src1] = step.operands;
        const auto count = static_cast<int32_t>(step.length);
        switch (step.kind) {
            case Kind::copy_in: return AscendC::DataCopy(local(dst), global(src0), step.length);
            case Kind::copy_out: return AscendC::DataCopy(global(dst), local(src0), step.length);
            case Kind::duplicate: return AscendC::Duplicate(local(dst), scalar_, count);
            case Kind::adds: return AscendC::Adds(local(dst), local(src0), scalar_, count);
            case Kind::add: return AscendC::Add(local(dst), local(src0), local(src1), count);
            case Kind::get_value: locals_[dst.tensor].GetValue(static_cast<uint32_t>(dst.offset)); return;
            case Kind::set_value: return locals_[dst.tensor].SetValue(static_cast<uint32_t>(dst.offset), scalar_);
            default: not_modelled("this step without repeats");
        }
    }

    void work_in_repeats(const Step& step) const {
        const auto& [dst, src0, src1] = step.operands;
        const uint64_t mask = step.length;
        const AscendC::DataCopyParams bursts(step.repeats, step.length, src0.gap, dst.gap);
        const AscendC::DataCopyExtParams rows(step.repeats, step.length * sizeof(T),
                                              src0.gap * (step.kind == Kind::pad_in ? sizeof(T) : 1),
                                              dst.gap * (step.kind == Kind::pad_out ? sizeof(T) : 1), 0);
        const AscendC::DataCopyPadExtParams<T> padding(step.has_pad_value, 0, step.right_padding, scalar_);
        const AscendC::UnaryRepeatParams unary(dst.block_stride, src0.block_stride, dst.repeat_stride,
                                               src0.repeat_stride);
        const AscendC::BinaryRepeatParams binary(dst.block_stride, src0.block_stride, src1.block_stride,
                                                 dst.repeat_stride, src0.repeat_stride, src1.repeat_stride);
        switch (step.kind) {
            case Kind::copy_in: return AscendC::DataCopy(local(dst), global(src0), bursts);
            case Kind::copy_out: return AscendC::DataCopy(global(dst), local(src0), bursts);
            case Kind::pad_in: return AscendC::DataCopyPad(local(dst), global(src0), rows, padding);
            case Kind::pad_out: return AscendC::DataCopyPad(global(dst), local(src0), rows);
            case Kind::duplicate:
                return AscendC::Duplicate(local(dst), scalar_, mask, step.repeats, dst.block_stride, dst.repeat_stride);
            case Kind::adds: return AscendC::Adds(local(dst), local(src0), scalar_, mask, step.repeats, unary);
            case Kind::add: return AscendC::Add(local(dst), local(src0), local(src1), mask, step.repeats, binary);
            case Kind::sum_repeats:
                return AscendC::WholeReduceSum(local(dst), local(src0), static_cast<int32_t>(mask), step.repeats,
                                               dst.repeat_stride, src0.block_stride, src0.repeat_stride);
            case Kind::brcb:
                return AscendC::Brcb(local(dst), local(src0), step.repeats,
                                     AscendC::BrcbRepeatParams(dst.block_stride, dst.repeat_stride));
            default: not_modelled("this step with repeats");
        }
    }

    void synchronize(const Step& step) {
        const auto id = static_cast<int32_t>(step.id);
        switch (step.kind) {
            case Kind::set_flag: return set_flag(spelled(step.pipe), spelled(step.waiting), id);
            case Kind::wait_flag: return wait_flag(spelled(step.pipe), spelled(step.waiting), id);
            case Kind::barrier: return pipe_barrier(spelled(step.pipe));
            case Kind::sync_all: return AscendC::SyncAll();
            case Kind::alloc:
            case Kind::enqueue:
            case Kind::dequeue:
            case Kind::free:
                return std::visit([&](auto& queue) { use_queue(queue, step.kind, locals_[step.id]); },
                                  queues_[program_.tensors[step.id].queue]);
            default: break;
        }
        switch (step.pipe) {
            case Pipe::s: return synchronize_on<PIPE_S>(step);
            case Pipe::v: return synchronize_on<PIPE_V>(step);
            case Pipe::mte2: return synchronize_on<PIPE_MTE2>(step);
            case Pipe::mte1: return synchronize_on<PIPE_MTE1>(step);
            case Pipe::m: return synchronize_on<PIPE_M>(step);
            case Pipe::fix: return synchronize_on<PIPE_FIX>(step);
            default: return synchronize_on<PIPE_MTE3>(step);
        }
    }

    template <pipe_t pipe>
    static void synchronize_on(const Step& step) {
        switch (step.kind) {
            case Kind::lock: return AscendC::Mutex::Lock<pipe>(step.id);
            case Kind::unlock: return AscendC::Mutex::Unlock<pipe>(step.id);
            default: break;
        }
        if (step.mode == 0) return use_cross_flag<0, pipe>(step);
        step.mode == 2 ? use_cross_flag<2, pipe>(step) : use_cross_flag<4, pipe>(step);
    }

    template <uint8_t mode, pipe_t pipe>
    static void use_cross_flag(const Step& step) {
        if (step.kind == Kind::cross_set) return AscendC::CrossCoreSetFlag<mode, pipe>(step.id);
        AscendC::CrossCoreWaitFlag<mode, pipe>(step.id);
    }

    template <class SomeQueue>
    static void use_queue(SomeQueue& queue, Kind kind, AscendC::LocalTensor<T>& tensor) {
        switch (kind) {
            case Kind::alloc: tensor = queue.template AllocTensor<T>(); break;
            case Kind::enqueue: queue.EnQue(tensor); break;
            case Kind::dequeue: tensor = queue.template DeQue<T>(); break;
            default: queue.FreeTensor(tensor);
        }
    }

    const Program& program_;
    const std::vector<Step>& steps_;
    const std::vector<T*>& addresses_;
    std::vector<AnyQueue> queues_;
    std::vector<AscendC::LocalTensor<T>> locals_;
    size_t next_ = 0;
    T scalar_{};
};

template <class T>
std::vector<T> input_values(uint32_t count) {
    std::vector<T> values(count);
    for (uint32_t i = 0; i < count; ++i) values[i] = static_cast<T>(static_cast<float>(i % 1021) / 64);
    return values;
}

template <class T>
test::Outcome run_on(test::Rig& rig, const Program& program) {
    std::vector<T*> addresses(program.tensors.size());
    for (size_t i = 0; i < addresses.size(); ++i) {
        const Tensor& tensor = program.tensors[i];
        if (tensor.home == Home::input) addresses[i] = rig.upload(input_values<T>(tensor.elements));
        if (tensor.home == Home::output) addresses[i] = rig.allocate<T>(tensor.elements);
    }
    std::vector<Interpreter<T>> cores;
    cores.reserve(program.cores.size());
    for (const std::vector<Step>& steps : program.cores) cores.emplace_back(program, steps, addresses);
    constexpr KernelKind kWithCube[] = {KernelKind::cube, KernelKind::mix_1_1, KernelKind::mix_1_2};
    const auto kernel = [&] {
        const int64_t place = program.has_cube && ASCEND_IS_AIV ? 1 + AscendC::GetSubBlockIdx() : 0;
        cores[get_block_idx() * (1 + program.vectors_per_cube) + place].run();
    };
    return rig.run(program.block_of(cores.size()), kernel,
                   program.has_cube ? kWithCube[program.vectors_per_cube] : KernelKind::mix_0_1);
}

}  // namespace

test::Outcome run(const Program& program, unsigned threads) {
    test::Rig rig(program.is_950 ? test::ascend_950() : test::ascend_910b(),
                  {.observe = true, .auto_sync = program.auto_sync, .threads = threads});
    return program.element_bytes == sizeof(float) ? run_on<float>(rig, program) : run_on<half>(rig, program);
}

}  // namespace ascrig::mutation
