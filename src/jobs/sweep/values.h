// Tensors in this process's memory, and the rules by which an output agrees with its reference.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jobs/elements.h"
#include "tensor/spec.h"

namespace ascrig::jobs::sweep {

// The types that a sweep can fill and compare.
std::string plain_types();

struct Tensor {
    std::string name;
    tensor::TensorType type;
    std::string bytes{};
    std::vector<double> slack{};  // of a reference's elements: what float32 arithmetic may lose on the way to each

    double real(uint64_t index) const;
    int64_t whole(uint64_t index) const;  // for a type that is not real

    // Its elements and its slack follow these, as one axis.
    void append(const Tensor& more);
};
using Tensors = std::vector<Tensor>;

// Each rank's file; with `has_ranks`, along a first axis. Throws Error, also if their types differ.
Tensor read_tensor(const tensor::Spec& spec, unsigned ranks, bool has_ranks);

Tensor random_tensor(const std::string& name, const tensor::TensorType& type, uint64_t seed);
// Uniform from `low` to `high`, both included. Throws Error if the type cannot hold them.
Tensor random_tensor(const std::string& name, const tensor::TensorType& type, uint64_t seed, double low, double high);
// Reals are rounded. Throws Error for a value that a type of integers cannot hold.
Tensor convert(const Tensor& from, ElementType type);

enum class Accuracy : uint8_t { close, exact, most, norm };
Accuracy accuracy_named(const std::string& name);  // throws Error

struct Tolerance {
    Accuracy rule = Accuracy::close;
    std::optional<double> rtol{};
    std::optional<double> atol{};

    // Whether it takes the scale of the error from the reference as a whole.
    bool is_statistical() const { return rule == Accuracy::norm || (rule == Accuracy::close && !atol); }
};

// How the output differs from the reference, or nothing if they agree.
std::string compare(const Tensor& output, const Tensor& reference, const Tolerance& tolerance);

}  // namespace ascrig::jobs::sweep
