#include "tensor/input.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <vector>

#include "support/error.h"
#include "support/files.h"
#include "tensor/npy.h"
#include "tensor/random.h"

namespace ascrig::tensor {
namespace {

constexpr uint64_t kChunkBytes = 1 << 20;

template <class Step>
void naming_file(const std::string& path, Step step) {
    try {
        step();
    } catch (const Error& error) {
        throw Error(fmt::format("cannot read {}: {}", path, error.what()));
    }
}

// Nothing for a pipe, whose length shows only as it is read.
std::optional<uint64_t> bytes_left(std::FILE* file) {
    struct stat status {};
    if (fstat(fileno(file), &status) != 0) throw Error(std::strerror(errno));
    if (S_ISDIR(status.st_mode)) throw Error(std::strerror(EISDIR));
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    return status.st_size - ftello(file);
}

void swap_byte_order(const TensorType& type, std::byte* data) {
    const bool is_complex = type.element == ElementType::complex32 || type.element == ElementType::complex64;
    const unsigned width = bits_of(type.element) / (is_complex ? 16 : 8);
    for (std::byte* const end = data + type.bytes(); data != end; data += width) std::reverse(data, data + width);
}

}  // namespace

Input::Input(const Spec& spec, unsigned rank)
    : name_(spec.name), path_(spec.path_for(rank)), seed_(seed_of(spec.name, rank)) {
    if (path_.empty()) {
        type_ = spec.declared_type();
    } else {
        naming_file(path_, [&] { describe_file(spec); });
    }
}

void Input::read(void* destination) {
    if (path_.empty()) return fill_random(type_, seed_, destination);
    naming_file(path_, [&] { read_file(static_cast<std::byte*>(destination)); });
}

void Input::describe_file(const Spec& spec) {
    file_.reset(fdopen(open_to_read(path_), "rb"));
    if (!file_) throw Error(std::strerror(errno));
    if (has_npy_extension(path_) || !spec.element) {
        const NpyHeader header = read_npy_header(file_.get(), spec.element);
        spec.require_agreement(header.type);
        type_ = header.type;
        fortran_order_ = header.fortran_order && type_.shape.size() > 1;
        foreign_byte_order_ = header.foreign_byte_order;
    } else if (const std::optional<uint64_t> size = bytes_left(file_.get()); size && !spec.shape) {
        type_ = {*spec.element, {*size * 8 / bits_of(*spec.element)}};
    } else {
        type_ = spec.declared_type();
    }
    const uint64_t needed = type_.bytes();
    const uint64_t present = bytes_left(file_.get()).value_or(needed);
    if (present != needed) {
        throw Error(fmt::format("it is {}: {} takes {} bytes, and it has {}",
                                present < needed ? "cut short" : "too long", to_string(type_), needed, present));
    }
}

void Input::read_file(std::byte* destination) {
    if (fortran_order_) {
        read_transposed(destination);
    } else {
        read_bytes(destination, type_.bytes());
    }
    if (std::fgetc(file_.get()) != EOF) throw Error(fmt::format("it is too long for {}", to_string(type_)));
    if (foreign_byte_order_) swap_byte_order(type_, destination);
}

void Input::read_bytes(void* destination, uint64_t count) {
    if (count == 0 || std::fread(destination, 1, count, file_.get()) == count) return;
    if (std::ferror(file_.get()) != 0) throw Error(std::strerror(errno));
    throw Error(fmt::format("it is cut short: {} takes {} bytes", to_string(type_), type_.bytes()));
}

// The file's first axis varies fastest. Each chunk is scattered to its place, so no second copy is ever held.
void Input::read_transposed(std::byte* destination) {
    const Shape& shape = type_.shape;
    const uint64_t item_bytes = bits_of(type_.element) / 8;
    std::vector<uint64_t> strides(shape.size(), item_bytes);
    for (size_t axis = shape.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis];

    std::vector<uint64_t> index(shape.size());
    std::vector<std::byte> chunk;
    uint64_t offset = 0;
    for (uint64_t left = type_.bytes(); left != 0; left -= chunk.size()) {
        chunk.resize(std::min(left, kChunkBytes));
        read_bytes(chunk.data(), chunk.size());
        for (uint64_t item = 0; item < chunk.size(); item += item_bytes) {
            std::memcpy(destination + offset, &chunk[item], item_bytes);
            for (size_t axis = 0; axis < shape.size(); ++axis) {
                offset += strides[axis];
                if (++index[axis] < shape[axis]) break;
                offset -= strides[axis] * shape[axis];
                index[axis] = 0;
            }
        }
    }
}

}  // namespace ascrig::tensor
