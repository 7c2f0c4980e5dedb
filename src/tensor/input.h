// An --in tensor. It is described first, so that its elements can be read straight into memory of the right size.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "tensor/spec.h"
#include "tensor/tensor_type.h"

namespace ascrig::tensor {

// Failures throw Error with the path and the cause. The file is read once from start to end, so it may be a pipe.
class Input {
public:
    explicit Input(const Spec& spec, unsigned rank = 0);

    const std::string& name() const { return name_; }
    const TensorType& type() const { return type_; }

    // Fills `type().bytes()` bytes, in C order and the host's byte order. Call it once.
    void read(void* destination);

private:
    struct CloseFile {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    void describe_file(const Spec& spec);
    void read_file(std::byte* destination);
    void read_bytes(void* destination, uint64_t count);
    void read_transposed(std::byte* destination);

    std::string name_;
    std::string path_;
    uint64_t seed_;
    TensorType type_{};
    bool fortran_order_ = false;
    bool foreign_byte_order_ = false;
    std::unique_ptr<std::FILE, CloseFile> file_;
};

}  // namespace ascrig::tensor
