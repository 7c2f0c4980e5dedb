#include "tensor/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cerrno>
#include <cstring>

#include "support/error.h"

namespace ascrig::tensor {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kMaxHeaderBytes = 1 << 20;
constexpr size_t kDataAlignment = 64;

struct Dtype {
    std::string_view code;
    ElementType type;
    bool is_numpys_own = true;
};

// The last two are how NumPy saves the types of ml_dtypes.
constexpr Dtype kDtypes[] = {
    {"b1", ElementType::boolean},
    {"i1", ElementType::int8},
    {"u1", ElementType::uint8},
    {"i2", ElementType::int16},
    {"u2", ElementType::uint16},
    {"i4", ElementType::int32},
    {"u4", ElementType::uint32},
    {"i8", ElementType::int64},
    {"u8", ElementType::uint64},
    {"f2", ElementType::float16},
    {"f4", ElementType::float32},
    {"f8", ElementType::float64},
    {"c8", ElementType::complex64},
    {"V2", ElementType::bfloat16, false},
    {"f1", ElementType::float8_e5m2, false},
};

const Dtype* numpy_dtype(ElementType type) {
    const auto* found = std::ranges::find(kDtypes, type, &Dtype::type);
    return found != std::end(kDtypes) && found->is_numpys_own ? found : nullptr;
}

// Reads the Python dictionary that a header holds.
class Dictionary {
public:
    explicit Dictionary(std::string_view text) : rest_(text) {}

    bool take(std::string_view token) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    void expect(std::string_view token) {
        if (!take(token)) fail();
    }

    std::string_view up_to(char closer) {
        const size_t end = rest_.find(closer);
        if (end == std::string_view::npos) fail();
        const std::string_view text = rest_.substr(0, end);
        if (!std::ranges::all_of(text, [](unsigned char c) { return std::isprint(c) != 0; })) fail();
        rest_.remove_prefix(end + 1);
        return text;
    }

    std::string_view string() {
        if (take("\"")) return up_to('"');
        expect("'");
        return up_to('\'');
    }

    [[noreturn]] static void fail() { throw Error("its .npy header is damaged"); }

private:
    std::string_view rest_;
};

ElementType element_type_of(std::string_view code, std::optional<ElementType> wanted) {
    if (code.starts_with('O')) throw Error("it holds pickled Python objects, not numbers");
    if (wanted && !numpy_dtype(*wanted) && code.size() == 2 && (code[1] - '0') * 8U == bits_of(*wanted)) return *wanted;
    const auto* found = std::ranges::find(kDtypes, code, &Dtype::code);
    if (found == std::end(kDtypes)) {
        if (code.starts_with('V')) {
            throw Error(fmt::format("its items ({}) have no type: name one of their size, as in x=a.npy:f8e4m3", code));
        }
        throw Error(fmt::format("its dtype {} is not a type that a kernel can take", code));
    }
    if (wanted && *wanted != found->type) {
        throw Error(fmt::format("it holds {}, not {}", short_name(found->type), short_name(*wanted)));
    }
    return found->type;
}

NpyHeader parse_dictionary(std::string_view text, std::optional<ElementType> wanted) {
    Dictionary dictionary(text);
    std::string_view code;
    std::optional<bool> fortran_order;
    std::optional<Shape> shape;
    dictionary.expect("{");
    while (!dictionary.take("}")) {
        const std::string_view key = dictionary.string();
        dictionary.expect(":");
        if (key == "descr") {
            if (dictionary.take("["))
                throw Error("it holds a structured dtype: save each field as an array of its own");
            code = dictionary.string();
        } else if (key == "fortran_order") {
            fortran_order = dictionary.take("True");
            if (!*fortran_order) dictionary.expect("False");
        } else if (key == "shape") {
            dictionary.expect("(");
            shape = parse_extents(dictionary.up_to(')'));
        } else {
            Dictionary::fail();
        }
        dictionary.take(",");
    }
    if (code.empty() || !fortran_order || !shape) Dictionary::fail();
    const bool big_endian = code.starts_with('>');
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    return {{element_type_of(code, wanted), *shape}, *fortran_order, big_endian};
}

std::string read_up_to(std::FILE* file, size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(std::fread(bytes.data(), 1, count, file));
    if (std::ferror(file) != 0) throw Error(std::strerror(errno));
    return bytes;
}

std::string read_header_part(std::FILE* file, size_t count) {
    std::string bytes = read_up_to(file, count);
    if (bytes.size() < count) throw Error("it is cut short inside its .npy header");
    return bytes;
}

void require_magic(std::string_view start) {
    if (start.empty()) throw Error("it is empty");
    if (kMagic.starts_with(start)) return;
    if (start.starts_with("PK")) throw Error("it is a zip archive (.npz or .pt), not a .npy file: use numpy.save");
    if (start.starts_with('\x80')) throw Error("it looks like a pickle, not a .npy file: use numpy.save");
    throw Error("it is not a .npy file; a raw file needs another extension and a type, as in x=a.bin:f16[4,8]");
}

}  // namespace

bool has_npy_extension(std::string_view path) { return path.ends_with(".npy") || path.ends_with(".NPY"); }

NpyHeader read_npy_header(std::FILE* file, std::optional<ElementType> wanted) {
    require_magic(read_up_to(file, kMagic.size()));
    const unsigned version = static_cast<uint8_t>(read_header_part(file, 2)[0]);
    if (version < 1 || version > 3) throw Error(fmt::format("its .npy version is {}; 1 to 3 are known", version));
    const std::string length_field = read_header_part(file, version == 1 ? 2 : 4);
    uint32_t length = 0;
    std::memcpy(&length, length_field.data(), length_field.size());
    if (length > kMaxHeaderBytes) {
        throw Error(fmt::format("its .npy header has {} bytes; the limit is {}", length, kMaxHeaderBytes));
    }
    return parse_dictionary(read_header_part(file, length), wanted);
}

std::string npy_header(const TensorType& type) {
    const unsigned bits = bits_of(type.element);
    if (bits < 8) throw Error(fmt::format("a .npy file cannot hold packed {}: use .bin", short_name(type.element)));
    const Dtype* dtype = numpy_dtype(type.element);
    std::string text =
        fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", bits == 8 ? '|' : '<',
                    dtype ? std::string(dtype->code) : fmt::format("V{}", bits / 8), fmt::join(type.shape, ", "),
                    type.shape.size() == 1 ? "," : "");
    const size_t prefix_bytes = kMagic.size() + 4;
    text.append(kDataAlignment - 1 - (prefix_bytes + text.size()) % kDataAlignment, ' ').push_back('\n');
    const char version_and_length[] = {1, 0, static_cast<char>(text.size()), static_cast<char>(text.size() >> 8)};
    return std::string(kMagic).append(version_and_length, sizeof version_and_length).append(text);
}

}  // namespace ascrig::tensor
