// What the first aclnn function of an operator checks, before it calls the generated one.
#pragma once

#include <algorithm>
#include <cstdio>
#include <initializer_list>
#include <memory>

#include "../host/group.h"
#include "../host/shapes.h"
#include "aclnn/acl_meta.h"

namespace mc2 {

constexpr aclnnStatus kNullArgument = 161001;
constexpr aclnnStatus kInvalidArgument = 161002;
constexpr int64_t kStopOnFailure = 1;  // the only streamMode

struct Required {
    const char* name;
    const void* pointer;
};

// Gives the status of `steps`, unless a required argument is null or they throw a Refusal.
template <class Steps>
aclnnStatus checked(const char* function, std::initializer_list<Required> arguments, const Steps& steps) {
    for (const Required& argument : arguments) {
        if (argument.pointer != nullptr) continue;
        std::fprintf(stderr, "%s: %s is null\n", function, argument.name);
        return kNullArgument;
    }
    try {
        return steps();
    } catch (const Refusal& refusal) {
        std::fprintf(stderr, "%s: %s\n", function, refusal.what());
        return kInvalidArgument;
    }
}

// A copy of what an aclTensor says of itself.
struct View {
    View(const char* tensor_name, const aclTensor* tensor)
        : name(tensor_name), shape(list_of(aclGetViewShape, tensor)), strides(list_of(aclGetViewStrides, tensor)) {
        require(aclGetDataType(tensor, &type) == 0, name + " has no type");
    }

    bool is_empty() const { return std::count(shape.begin(), shape.end(), 0) != 0; }

    bool is_dense() const {
        if (is_empty() || strides.size() != shape.size()) return true;
        int64_t expected = 1;
        for (size_t axis = shape.size(); axis-- > 0; expected *= shape[axis]) {
            if (shape[axis] != 1 && strides[axis] != expected) return false;
        }
        return true;
    }

    void require_dense(aclDataType expected) const {
        require(type == expected, name + " has another type than x1");
        require(is_dense(), name + " has the strides " + to_string(strides) + ", and must be contiguous");
    }

    std::string name;
    Shape shape;
    Shape strides;
    aclDataType type = ACL_DT_UNDEFINED;

private:
    template <class Getter>
    static Shape list_of(Getter get, const aclTensor* tensor) {
        int64_t* values = nullptr;
        uint64_t count = 0;
        require(get(tensor, &values, &count) == 0, "a tensor has no shape");
        const std::unique_ptr<int64_t[]> owner(values);
        return {values, values + count};
    }
};

struct TensorDeleter {
    void operator()(const aclTensor* tensor) const { aclDestroyTensor(tensor); }
};
using OwnedTensor = std::unique_ptr<aclTensor, TensorDeleter>;

inline OwnedTensor dense_tensor(const Shape& shape, aclDataType type, void* address, int64_t offset = 0) {
    Shape strides(shape.size(), 1);
    for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
    return OwnedTensor(aclCreateTensor(shape.data(), shape.size(), type, strides.data(), offset, ACL_FORMAT_ND,
                                       shape.data(), shape.size(), address));
}

// The three inputs, checked. x2 is [k,n] here, whatever its strides; the operator gets it as it lies in memory.
class Inputs {
public:
    template <class Types>
    Inputs(Collective collective, const Types& types, const aclTensor* x1, const aclTensor* x2, const aclTensor* bias)
        : x1_("x1", x1), x2_(x2) {
        require(std::any_of(types.begin(), types.end(), [&](auto type) { return int{type} == int{x1_.type}; }),
                "the operator does not take x1's type");
        x1_.require_dense(x1_.type);
        View weights("x2", x2);
        product_ = product_of(collective, x1_.shape, weights.shape, false);
        if (!weights.is_dense()) transpose(weights);
        weights.require_dense(x1_.type);
        if (bias != nullptr) check("bias", bias, {product_.n});
    }

    const Shape& x1_shape() const { return x1_.shape; }
    aclDataType type() const { return x1_.type; }
    const Product& product() const { return product_; }
    const aclTensor* x2() const { return x2_; }
    bool x2_is_transposed() const { return transposed_ != nullptr; }

    void check(const char* name, const aclTensor* tensor, const Shape& expected) const {
        const View view(name, tensor);
        view.require_dense(x1_.type);
        require_shape(name, view.shape, expected);
    }

private:
    void transpose(View& weights) {
        const Shape strides = weights.strides;
        std::reverse(weights.shape.begin(), weights.shape.end());
        std::reverse(weights.strides.begin(), weights.strides.end());
        require(weights.is_dense(),
                "x2 has the strides " + to_string(strides) + ", and must be contiguous or transposed");
        void* address = nullptr;
        int64_t offset = 0;
        require(aclGetRawTensorAddr(x2_, &address) == 0 && aclGetViewOffset(x2_, &offset) == 0, "x2 has no address");
        transposed_ = dense_tensor(weights.shape, weights.type, address, offset);
        x2_ = transposed_.get();
    }

    View x1_;
    const aclTensor* x2_;
    OwnedTensor transposed_;
    Product product_{};
};

inline void check_stream_mode(int64_t mode) {
    require(mode == kStopOnFailure, "streamMode is " + std::to_string(mode) + ", and must be 1");
}

}  // namespace mc2
