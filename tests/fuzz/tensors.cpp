// .npy files and the values of --in and --out: what is read can be written, and reads the same again.
#include <algorithm>

#include "support/error.h"
#include "target.h"
#include "tensor/input.h"
#include "tensor/npy.h"

namespace ascrig::fuzz {
namespace {

using tensor::TensorType;

struct Array {
    TensorType type;
    std::string bytes;

    bool operator==(const Array&) const = default;
};

Array read_array(std::string_view file) {
    tensor::Input input({"x", as_file(file), {}, {}});
    require(input.type().bytes() < file.size(), "no more is allocated than the file holds",
            tensor::to_string(input.type()));
    Array array{input.type(), std::string(input.type().bytes(), '\0')};
    input.read(array.bytes.data());
    return array;
}

bool run_npy(std::string_view file) {
    Array array;
    try {
        array = read_array(file);
    } catch (const Error& error) {
        require(std::string_view(error.what()).starts_with("cannot read /proc/"), "an error names the file");
        return false;
    }
    require(std::ranges::is_permutation(array.bytes, file.substr(file.size() - array.bytes.size())),
            "changing the order of axes or of bytes loses none");
    // NumPy lacks this type, so it is saved as plain bytes, and the reader would have to name it.
    if (array.type.element == ElementType::float8_e5m2) return true;
    require(read_array(tensor::npy_header(array.type) + array.bytes) == array, "a saved array reads the same");
    return true;
}

std::string npy_file(char version, const std::string& dictionary, const std::string& data) {
    std::string file = std::string("\x93NUMPY") + version + '\0' + static_cast<char>(dictionary.size());
    return file.append(version == 1 ? 1 : 3, '\0') + dictionary + data;
}

const Target kNpy("npy", run_npy,
                  {npy_file(1, "{'descr': '<f2', 'fortran_order': False, 'shape': (2, 3), }    \n", "abcdefghijkl"),
                   npy_file(2, R"({"shape":(2L,1,2),"fortran_order":True,"descr":">i4"}       )", "abcdefghijklmnop"),
                   npy_file(3, "{'descr': '>c8', 'fortran_order': True, 'shape': ()}       ", "abcdefgh"),
                   npy_file(1, "{'descr': '|V2', 'fortran_order': True, 'shape': (0, 4611686018427, 2)}", "")},
                  "'descr': 'shape': 'fortran_order': True False b1 u8 f1 V1 |O [( 0, 1, 9223372036854775807 PK");

bool run_spec(std::string_view text) {
    tensor::Spec spec;
    try {
        spec = tensor::parse_spec(text);
    } catch (const Error& error) {
        const std::string_view shown = text.substr(0, text.find('\0'));
        require(std::string_view(error.what()).find(shown) != text.npos, "an error quotes the spec", error.what());
        return false;
    }
    const std::string start = spec.name + "=" + spec.path;
    require(text.starts_with(start) && (spec.element || text == start), "the name and the path are as given");
    require(spec.shape || !spec.path.empty(), "a tensor has a file or a shape");
    require(spec.path_for(3).find("{rank}") == text.npos, "each {rank} is replaced");
    if (!spec.element) return true;
    std::string plain = start + (spec.path.empty() ? "" : ":") + std::string(tensor::short_name(*spec.element));
    if (spec.shape) {
        plain += tensor::to_string(*spec.shape);
        require(spec.declared_type().bytes() >= spec.declared_type().count() / 2, "the size does not wrap");
    }
    const tensor::Spec again = tensor::parse_spec(plain);
    require(again.path == spec.path && again.element == spec.element && again.shape == spec.shape,
            "the plain spelling reads the same", plain);
    return true;
}

const Target kSpec("spec", run_spec,
                   {"x=a.npy", "x_1=dir:1/a=b{rank}.bin:f16[4, 8,]", "y=float32[]", "z=a.npy:bf16", "w=i4[0,7L]"},
                   ": [ ] {rank} .npy half uint8_t c64 f4e2m1 18446744073709551615 4294967296, 1,1,1,1,1,1,1,1,");

}  // namespace
}  // namespace ascrig::fuzz
