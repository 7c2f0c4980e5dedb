// LocalTensor and GlobalTensor: typed views of a TensorRef.
#pragma once

#include <cstdint>

#include "ascrig/api/core_access.h"
#include "ascrig/launch.h"
#include "basic_api/language.h"
#include "basic_api/number_types.h"
#include "basic_api/positions.h"
#include "basic_api/shape_info.h"

namespace ascrig::api {
// LocalTensor::Print and ToFile.
void print_tensor(const TensorRef& tensor, ElementType type, uint64_t count);
int32_t write_tensor_file(const TensorRef& tensor, const char* path);
}  // namespace ascrig::api

namespace AscendC {

template <class T>
struct TensorTrait {
    using LiteType = T;
};

// What production kernels take from one LocalTensor's `address_` and give to another's SetAddr. Its fields are private
// to the vendor.
struct TBuffAddr {
    ascrig::TensorRef ascrig_ref;
};

namespace detail {

template <class T>
struct Primitive {
    using Type = T;
};
template <class T>
struct Primitive<TensorTrait<T>> {
    using Type = T;
};

// What an operator on whole tensors yields, such as `a + b`.
template <class T, bool kCompares>
struct TensorExpression;

template <class T>
class TensorBase {
public:
    using PrimType = typename Primitive<T>::Type;

    const ascrig::TensorRef& ref() const { return ref_; }

    // Few tensors have a shape and all are copied often, so it is kept apart.
    void SetShapeInfo(const ShapeInfo& shapeInfo) {
        const ShapeInfo whole(shapeInfo.shapeDim, shapeInfo.shape, shapeInfo.originalShapeDim, shapeInfo.originalShape,
                              shapeInfo.dataFormat);
        shape_ = static_cast<const ShapeInfo*>(ascrig::api::intern(&whole, sizeof whole));
    }
    ShapeInfo GetShapeInfo() const { return shape_ != nullptr ? *shape_ : ShapeInfo(); }

    union {
        ascrig::TensorRef ref_;
        TBuffAddr address_;  // the vendor's name for it
    };

protected:
    static constexpr uint64_t kBits = ascrig::kElementBits<PrimType>;
    static constexpr ascrig::ElementType kType = ascrig::kElementType<PrimType>;

    TensorBase() : ref_() {}
    explicit TensorBase(const ascrig::TensorRef& ref) : ref_(ref) {}

    static constexpr uint64_t bytes_of(uint64_t count) { return kBits < 8 ? count * kBits / 8 : count * (kBits / 8); }
    uint64_t element_count() const { return ref_.bytes < 0 ? 0 : static_cast<uint64_t>(ref_.bytes) * 8 / kBits; }

    PrimType load(uint64_t index) const {
        alignas(PrimType) unsigned char value[sizeof(PrimType)];
        ascrig::api::load_scalar(ref_, bytes_of(index), kType, sizeof value, value);
        if constexpr (kType == ascrig::ElementType::int4) value[0] = (value[0] >> (index % 2 * 4)) & 0xf;
        return __builtin_bit_cast(PrimType, value);
    }

    void store(uint64_t index, const PrimType& value) const {
        if constexpr (kType == ascrig::ElementType::int4) {
            const unsigned shift = index % 2 * 4;
            auto pair = static_cast<uint8_t>(*ascrig::api::refer_to_scalar(ref_, bytes_of(index), kType, 1));
            pair = (pair & ~(0xf << shift)) | ((__builtin_bit_cast(uint8_t, value) & 0xf) << shift);
            ascrig::api::store_scalar(ref_, bytes_of(index), kType, 1, &pair);
        } else {
            ascrig::api::store_scalar(ref_, bytes_of(index), kType, sizeof value, &value);
        }
    }

    PrimType& refer(uint64_t index) const {
        return *reinterpret_cast<PrimType*>(
            ascrig::api::refer_to_scalar(ref_, bytes_of(index), kType, sizeof(PrimType)));
    }

    const ShapeInfo* shape_ = nullptr;
};

}  // namespace detail

template <class T>
using PrimT = typename detail::Primitive<T>::Type;

using TTagType = int32_t;

template <class T>
class LocalTensor : public detail::TensorBase<T> {
    using Base = detail::TensorBase<T>;

public:
    using PrimType = PrimT<T>;

    LocalTensor() {}
    explicit LocalTensor(const ascrig::TensorRef& ref) : Base(ref) {}
    LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize)
        : Base(ascrig::api::place_tensor(detail::memory_of(pos), static_cast<uint8_t>(pos), addr,
                                         (tileSize * Base::kBits + 7) / 8)) {}

    template <class Source, bool kCompares>
    void operator=(const detail::TensorExpression<Source, kCompares>& expression) const {
        expression.store(*this);
    }

    PrimType GetValue(uint32_t index) const { return this->load(index); }
    template <class Value>
    void SetValue(uint32_t index, Value value) const {
        this->store(index, static_cast<PrimType>(value));
    }
    PrimType& operator()(uint32_t offset) const { return this->refer(offset); }

    // The device's local addresses have 32 bits, so an offset that wraps round steps backwards.
    LocalTensor operator[](uint32_t offset) const { return LocalTensor(this->ref_.advanced(wrapped_bytes(offset))); }

    template <class Other>
    LocalTensor<Other> ReinterpretCast() const {
        return LocalTensor<Other>(this->ref_);
    }
    template <class Other>
    void SetAddrWithOffset(LocalTensor<Other>& src, uint32_t offset) {
        this->ref_ = src[offset].ref();
    }
    void SetAddr(const TBuffAddr& address) { this->ref_ = address.ascrig_ref; }

    // A host address, so that raw pointers work. Its low bits are the offset in the core's memory.
    uint64_t GetPhyAddr(uint32_t offset = 0) const {
        ascrig::api::expose_memories();
        return reinterpret_cast<uint64_t>(this->ref_.address) + wrapped_bytes(offset);
    }
    int32_t GetPosition() const { return this->ref_.position; }

    uint32_t GetSize() const { return static_cast<uint32_t>(this->element_count()); }
    uint32_t GetLength() const { return static_cast<uint32_t>(Base::bytes_of(GetSize())); }
    void SetSize(uint32_t size) { this->ref_.bytes = static_cast<int64_t>((size * Base::kBits + 7) / 8); }
    void SetBufferLen(uint32_t dataLen) { this->ref_.bytes = dataLen; }

    void SetUserTag(TTagType tag) { ascrig::api::buffer_tag(this->ref_) = tag; }
    TTagType GetUserTag() const { return ascrig::api::buffer_tag(this->ref_); }

    void Print(uint32_t len) const { ascrig::api::print_tensor(this->ref_, Base::kType, len); }
    void Print() const { Print(GetSize()); }
    int32_t ToFile(const char* fileName) const { return ascrig::api::write_tensor_file(this->ref_, fileName); }
    template <class String>
    int32_t ToFile(const String& fileName) const {
        return ToFile(fileName.c_str());
    }

private:
    static uint64_t wrapped_bytes(uint32_t offset) {
        return static_cast<uint64_t>(int64_t{static_cast<int32_t>(offset)} * static_cast<int64_t>(Base::kBits) / 8);
    }
};

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_PERSISTENT = 4 };
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

template <class T>
class GlobalTensor : public detail::TensorBase<T> {
    using Base = detail::TensorBase<T>;

public:
    using PrimType = PrimT<T>;

    GlobalTensor() {}
    explicit GlobalTensor(const ascrig::TensorRef& ref) : Base(ref) {}

    void SetGlobalBuffer(PrimType* buffer, uint64_t bufferSize) {
        point_at(buffer);
        if (bufferSize < kLargestSize) this->ref_.bytes = static_cast<int64_t>((bufferSize * Base::kBits + 7) / 8);
    }
    void SetGlobalBuffer(PrimType* buffer) {
        point_at(buffer);
        this->ref_.lease = ascrig::api::mark_unsized_tensor();
    }

    const PrimType* GetPhyAddr() const { return GetPhyAddr(0); }
    PrimType* GetPhyAddr(uint64_t offset) const {
        return reinterpret_cast<PrimType*>(this->ref_.advanced(Base::bytes_of(offset)).address);
    }

    PrimType GetValue(uint64_t offset) const { return this->load(offset); }
    void SetValue(uint64_t offset, PrimType value) const { this->store(offset, value); }
    PrimType& operator()(uint64_t offset) const { return this->refer(offset); }

    GlobalTensor operator[](uint64_t offset) const { return GlobalTensor(this->ref_.advanced(Base::bytes_of(offset))); }

    template <class Other>
    GlobalTensor<Other> ReinterpretCast() const {
        return GlobalTensor<Other>(this->ref_);
    }

    uint64_t GetSize() const {
        if (this->ref_.is_sized()) return this->element_count();
        ascrig::api::note_unsized_tensor(this->ref_);
        return 0;
    }

    // It changes only the modelled time.
    template <CacheRwMode rwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode) {
        this->ref_.position = mode == CacheMode::CACHE_MODE_DISABLE ? ascrig::TensorRef::kUncached : 0;
    }

private:
    static constexpr uint64_t kLargestSize = uint64_t{1} << 48;

    void point_at(PrimType* buffer) {
        auto* address = const_cast<std::byte*>(reinterpret_cast<const volatile std::byte*>(buffer));
        this->ref_ = {address, address, ascrig::TensorRef::kUnsized, 0, 0, ascrig::Memory::gm, 0};
    }
};

}  // namespace AscendC
