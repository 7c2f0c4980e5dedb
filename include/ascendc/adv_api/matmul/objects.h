// MatmulImpl, which multiplies on the cube core that calls it, and MatmulClient, which has that core do so.
#pragma once

#include <cstdint>

#include "adv_api/matmul/describe.h"
#include "ascrig/launch.h"
#include "basic_api/tpipe.h"

namespace AscendC {
namespace detail {

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE, const auto& MM_CFG, class MM_CB, class Policy>
class MatmulBase {
public:
    using SrcT = typename A_TYPE::T;
    using SrcAT = typename A_TYPE::T;
    using SrcBT = typename B_TYPE::T;
    using DstT = typename C_TYPE::T;
    using BiasT = typename BIAS_TYPE::T;
    using ScaleT = fp8_e8m0_t;

    // A core has one TPipe, which is where the buffers come from.
    void Init(const TCubeTiling* cubeTiling, TPipe* /*tpipe*/ = nullptr) {
        mm::init(object_, matmul_tiling_of(cubeTiling, MM_CFG));
    }
    void End() { mm::end(object_); }

    void SetSubBlockIdx(uint8_t subBlockIdx) { object_.sub_block = subBlockIdx; }
    uint8_t GetSubBlockIdx() const { return object_.sub_block; }

    void SetOrgShape(int orgM, int orgN, int orgK) { SetOrgShape(orgM, orgN, orgK, orgK); }
    void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0) {
        mm::set_whole_shape(object_, {orgM, orgN, orgKa, orgKb, orgKc});
    }
    void SetSingleShape(int singleM, int singleN, int singleK) {
        mm::set_single_shape(object_, {singleM, singleN, singleK}, false);
    }
    void SetTail(int tailM = -1, int tailN = -1, int tailK = -1) {
        mm::set_single_shape(object_, {tailM, tailN, tailK}, true);
    }

    void SetTensorA(const TensorBase<SrcAT>& matrix, bool isTransposeA = false) {
        mm::set_tensor(object_, mm::Input::a, matrix.ref(), isTransposeA);
    }
    void SetTensorB(const TensorBase<SrcBT>& matrix, bool isTransposeB = false) {
        mm::set_tensor(object_, mm::Input::b, matrix.ref(), isTransposeB);
    }
    void SetTensorA(SrcAT aScalar) { mm::set_scalar(object_, mm::Input::a, scalar_bits(aScalar)); }
    void SetTensorB(SrcBT bScalar) { mm::set_scalar(object_, mm::Input::b, scalar_bits(bScalar)); }
    void SetTensorScaleA(const TensorBase<ScaleT>& scales, bool isTransposeScaleA = false) {
        mm::set_tensor(object_, mm::Input::scale_a, scales.ref(), isTransposeScaleA);
    }
    void SetTensorScaleB(const TensorBase<ScaleT>& scales, bool isTransposeScaleB = true) {
        mm::set_tensor(object_, mm::Input::scale_b, scales.ref(), isTransposeScaleB);
    }
    void SetSparseIndex(const TensorBase<uint8_t>& index) {
        mm::set_tensor(object_, mm::Input::sparse_index, index.ref(), false);
    }
    void SetBias(const TensorBase<BiasT>& bias) { mm::set_tensor(object_, mm::Input::bias, bias.ref(), false); }
    void DisableBias() { mm::clear_bias(object_); }
    void ClearBias() { mm::clear_bias(object_); }

    void SetQuantScalar(uint64_t quantScalar) { mm::set_scalar(object_, mm::Input::quantisers, quantScalar); }
    void SetQuantVector(const TensorBase<uint64_t>& quantTensor) {
        mm::set_tensor(object_, mm::Input::quantisers, quantTensor.ref(), false);
    }
    void SetHF32(bool enableHF32 = false, int32_t transMode = 0) { mm::set_hf32(object_, enableHF32, transMode); }
    void SetBatchNum(int32_t batchA, int32_t batchB) { mm::set_batches(object_, batchA, batchB); }
    void SetUserDefInfo(uint64_t tilingPtr) { object_.user.info = tilingPtr; }
    void SetSelfDefineData(uint64_t dataPtr) { mm::set_user_data(object_, dataPtr); }

    template <class T>
    void SetWorkspace(const GlobalTensor<T>& addr) {
        object_.workspace = addr.ref();
    }
    // The device reads no size, and kernels give it in bytes as well as in elements.
    template <class T>
    void SetWorkspace(const T* addr, int /*size*/) {
        GlobalTensor<T> workspace;
        workspace.SetGlobalBuffer(const_cast<T*>(addr));
        SetWorkspace(workspace);
    }
    void SetLocalWorkspace(const LocalTensor<uint8_t>& /*tmpBuffer*/) { ascrig::api::matmul::note_local_workspace(); }

    template <bool sync = true>
    bool Iterate(bool enPartialSum = false) {
        return mm::iterate(object_, sync, enPartialSum, nullptr);
    }
    template <bool sync = true, class T>
    bool Iterate(bool enPartialSum, const LocalTensor<T>& localCmatrix) {
        return mm::iterate(object_, sync, enPartialSum, &localCmatrix.ref());
    }

    template <bool sync = true>
    void GetTensorC(const TensorBase<DstT>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false) {
        mm::take_block(object_, sync, {&c.ref(), enAtomic, enSequentialWrite}, nullptr);
    }
    template <bool sync = true>
    void GetTensorC(const GlobalTensor<DstT>& gm, const LocalTensor<DstT>& co2Local, uint8_t enAtomic = 0,
                    bool enSequentialWrite = false) {
        mm::take_block(object_, sync, {&gm.ref(), enAtomic, enSequentialWrite}, &co2Local.ref());
    }
    // The block is in the workspace already, where neither argument can change it.
    template <bool sync = true>
    GlobalTensor<DstT> GetTensorC(uint8_t /*enAtomic*/ = 0, bool /*enSequentialWrite*/ = false) {
        return GlobalTensor<DstT>(mm::take_buffered_block(object_));
    }
    void AsyncGetTensorC(const LocalTensor<DstT>& c) { GetTensorC<false>(c); }
    void WaitGetTensorC() { mm::wait_for_taken_block(object_); }

    template <bool sync = true>
    void IterateAll(const TensorBase<DstT>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                    bool waitIterateAll = false, bool fakeMsg = false) {
        mm::iterate_all(object_, wait_of(sync, waitIterateAll), {&c.ref(), enAtomic, enSequentialWrite}, fakeMsg);
    }
    void WaitIterateAll() { mm::wait_for_product(object_, "WaitIterateAll"); }

    template <class... Arguments>
    void SetAntiQuantScalar(const Arguments&... /*arguments*/) {
        ascrig::not_modelled("Matmul::SetAntiQuantScalar");
    }
    template <class... Arguments>
    void SetAntiQuantVector(const Arguments&... /*arguments*/) {
        ascrig::not_modelled("Matmul::SetAntiQuantVector");
    }
    MatrixOffset GetOffsetC() { ascrig::not_modelled("Matmul::GetOffsetC"); }

    mm::Object& object() { return object_; }

protected:
    explicit MatmulBase(bool is_for_clients) : object_(kDescription, is_for_clients) {}

    static constexpr mm::Wait wait_of(bool now, bool later) {
        return now ? mm::Wait::now : later ? mm::Wait::later : mm::Wait::never;
    }

    mm::Object object_;

private:
    template <class T>
    static uint64_t scalar_bits(const T& value) {
        uint64_t bits = 0;
        __builtin_memcpy(&bits, &value, sizeof value);
        return bits;
    }

    static constexpr mm::Description kDescription = describe_matmul<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CB>(
        ToMatmulConfig(MM_CFG), Policy::kPolicy, std::is_same_v<std::decay_t<decltype(MM_CFG)>, MatmulApiStaticTiling>);
};

}  // namespace detail

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulImpl : public detail::MatmulBase<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY<MM_CFG>> {
public:
    MatmulImpl() : MatmulImpl::MatmulBase(false) {}

    void IterateBatch(const detail::TensorBase<typename C_TYPE::T>& c, bool enPartialSum, uint8_t enAtomic,
                      bool enSequentialWrite, uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0,
                      uint32_t /*matrixStrideC*/ = 0) {
        detail::mm::Object& self = this->object_;
        detail::mm::iterate_batch(
            self, detail::mm::Wait::now, {&c.ref(), enAtomic, enSequentialWrite},
            {static_cast<uint32_t>(self.batch_a), static_cast<uint32_t>(self.batch_b), matrixStrideA, matrixStrideB},
            enPartialSum);
    }
};

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM,
          class MM_CB = MatmulCallBackFunc<>, MATMUL_POLICY_DEFAULT_OF(MatmulPolicy)>
class MatmulClient
    : public detail::MatmulBase<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, MATMUL_POLICY<MM_CFG>> {
public:
    using DstT = typename C_TYPE::T;

    MatmulClient() : MatmulClient::MatmulBase(true) {}

    // matrixStrideC is reserved, here and below.
    template <bool sync = true, bool waitIterateBatch = false>
    void IterateBatch(const detail::TensorBase<DstT>& c, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                      uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t /*matrixStrideC*/ = 0,
                      bool enPartialSum = false, uint8_t enAtomic = 0) {
        detail::mm::iterate_batch(this->object_, this->wait_of(sync, waitIterateBatch),
                                  {&c.ref(), enAtomic, enSequentialWrite},
                                  {batchA, batchB, matrixStrideA, matrixStrideB}, enPartialSum);
    }
    template <bool sync = true, bool waitIterateBatch = false>
    void IterateNBatch(uint32_t batchLoop, uint32_t batchA, uint32_t batchB, bool enSequentialWrite,
                       uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0, uint32_t /*matrixStrideC*/ = 0) {
        detail::mm::iterate_n_batch(this->object_, this->wait_of(sync, waitIterateBatch), batchLoop,
                                    {batchA, batchB, matrixStrideA, matrixStrideB}, enSequentialWrite);
    }
    void WaitIterateBatch() { detail::mm::wait_for_product(this->object_, "WaitIterateBatch"); }

    // enSequentialWrite is reserved.
    template <bool sync = true>
    GlobalTensor<DstT> GetBatchTensorC(uint32_t batchA, uint32_t batchB, bool /*enSequentialWrite*/ = false) {
        return GlobalTensor<DstT>(detail::mm::take_batch(this->object_, {batchA, batchB, 0, 0}, nullptr));
    }
    template <bool sync = true>
    void GetBatchTensorC(const LocalTensor<DstT>& c, uint32_t batchA, uint32_t batchB,
                         bool /*enSequentialWrite*/ = false) {
        detail::mm::take_batch(this->object_, {batchA, batchB, 0, 0}, &c.ref());
    }
    template <bool sync = true, class... Arguments>
    auto GetBatchC(const Arguments&... arguments) {
        return GetBatchTensorC<sync>(arguments...);
    }
};

namespace detail {

inline void init_matmuls() {}
template <class Object>
void init_matmuls(Object& /*object*/) {}
template <class Object, class... More>
void init_matmuls(Object& object, const TCubeTiling* tiling, More&&... more) {
    object.Init(tiling);
    init_matmuls(more...);
}

// The vector cores are the cube core's clients for as long as this lives.
class MatmulSession {
public:
    template <class... Arguments>
    MatmulSession(TPipe* /*pipe*/, const void* workspace, Arguments&&... arguments) {
        mm::Object* objects[sizeof...(Arguments)] = {};
        uint32_t count = 0;
        (collect(objects, count, arguments, 0), ...);
        has_served_ = mm::open_session(workspace, objects, count);
        init_matmuls(arguments...);
    }
    ~MatmulSession() { mm::close_session(); }
    MatmulSession(const MatmulSession&) = delete;
    MatmulSession& operator=(const MatmulSession&) = delete;

    bool has_served() const { return has_served_; }

private:
    template <class Object>
    static auto collect(mm::Object** objects, uint32_t& count, Object& object, int /*preferred*/)
        -> decltype(void(object.object())) {
        objects[count++] = &object.object();
    }
    static void collect(mm::Object** /*objects*/, uint32_t& /*count*/, const TCubeTiling* /*tiling*/, long /*other*/) {}

    bool has_served_ = false;
};

}  // namespace detail
}  // namespace AscendC
