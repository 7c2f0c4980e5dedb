#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <functional>

#include "support/error.h"
#include "support/files.h"
#include "tensor/input.h"
#include "tensor/output.h"

namespace ascrig::tensor {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

std::string contents(Input& input) {
    std::string bytes(input.type().bytes(), '\0');
    input.read(bytes.data());
    return bytes;
}

std::string contents(const std::string& spec, unsigned rank = 0) {
    Input input(parse_spec(spec), rank);
    return contents(input);
}

// Runs in a folder of its own.
class TensorFiles : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_NE(mkdtemp(folder_.data()), nullptr);
        fs::current_path(folder_);
    }
    void TearDown() override {
        fs::current_path(start_);
        fs::remove_all(folder_);
    }

    static bool numpy(const std::string& script) {
        write_file("script.py", "import numpy as np\n" + script);
        return std::system(ASCRIG_PYTHON " script.py") == 0;  // NOLINT(bugprone-command-processor): a fixed command
    }

private:
    fs::path start_ = fs::current_path();
    std::string folder_ = fs::temp_directory_path() / "ascrig tensor XXXXXX";
};

TEST(TensorSpec, SplitsPathTypeAndShape) {
    const std::pair<const char*, const char*> cases[] = {
        {"x=a.npy", "a.npy||"},
        {"x=a.npy:bf16", "a.npy|bf16|"},
        {"x=a.bin:float16[4, 8]", "a.bin|f16|[4,8]"},
        {"x=half[]", "|f16|[]"},
        {"x=i32[0,3,]", "|i32|[0,3]"},
        {"x=run 1/lr=0.1/12:30.npy", "run 1/lr=0.1/12:30.npy||"},
        {"x=a:b=c.bin:u8[2]", "a:b=c.bin|u8|[2]"},
        {"x=f16[4].npy", "f16[4].npy||"},
        {"x=12:30", "12:30||"},
    };
    for (const auto& [text, expected] : cases) {
        const Spec spec = parse_spec(text);
        EXPECT_EQ(spec.name, "x");
        EXPECT_EQ(fmt::format("{}|{}|{}", spec.path, spec.element ? short_name(*spec.element) : "",
                              spec.shape ? to_string(*spec.shape) : ""),
                  expected);
    }
    EXPECT_EQ(parse_spec("x={rank}/a{rank}.npy").path_for(12), "12/a12.npy");
}

TEST(TensorSpec, NamesWhatIsWrong) {
    std::string many_axes;
    for (size_t axis = 0; axis <= kMaxRank; ++axis) many_axes += "1,";
    const std::pair<std::string, const char*> cases[] = {
        {"a.npy", "is not a tensor"},
        {"x=", "is not a tensor"},
        {"x=f17[4]", "'f17' is not an element type"},
        {"x=a.npy:bf17", "'bf17' is not an element type"},
        {"x=f16[4", "does not end with ']'"},
        {"x=f16[-1]", "'-1' is not an extent"},
        {"x=f16[4,,8]", "'' is not an extent"},
        {"x=f16[99999999999999999999]", "overflows"},
        {"x=f16[4294967296,4294967296]", "overflows"},
        {"x=f16[0,4294967296,4294967296]", "overflows"},
        {"x=f16[" + many_axes + "]", "more than 64 axes"},
    };
    for (const auto& entry : cases) EXPECT_THAT(error_of([&] { parse_spec(entry.first); }), HasSubstr(entry.second));
}

TEST(RandomTensor, DependsOnNameAndRankAlone) {
    EXPECT_EQ(contents("x=bf16[4,8]"), contents("x=bf16[32]"));
    EXPECT_NE(contents("x=bf16[32]"), contents("y=bf16[32]"));
    EXPECT_NE(contents("x=bf16[32]", 0), contents("x=bf16[32]", 1));
}

TEST(RandomTensor, FillsItsRange) {
    std::vector<float> floats(4096);
    Input(parse_spec("x=f32[4096]")).read(floats.data());
    EXPECT_NEAR(std::ranges::min(floats), -0.995, 0.005);
    EXPECT_NEAR(std::ranges::max(floats), 0.995, 0.005);
    std::vector<int32_t> integers(4096);
    Input(parse_spec("x=i32[4096]")).read(integers.data());
    EXPECT_EQ(std::ranges::min(integers), -100);
    EXPECT_EQ(std::ranges::max(integers), 100);
}

TEST_F(TensorFiles, AgreeWithNumpyInEveryLayout) {
    const std::string cases = R"(
import itertools
codes = 'b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8'.split()
shapes = [(), (0,), (3, 0, 2), (5,), (2, 3), (2, 1, 3, 4)]
cases = [*itertools.product(codes, shapes, '<>', 'CF'), ('f4', (700, 3, 201), '>', 'F')]
def array(code, shape):
    values = np.arange(np.prod(shape, dtype=int)).reshape(shape) % 251
    return np.asarray(values + 2j if code == 'c8' else values).astype(code)
)";
    ASSERT_TRUE(numpy(cases + R"(
for n, (code, shape, byte_order, order) in enumerate(cases):
    with open(f'{n}.npy', 'wb') as file:
        np.lib.format.write_array(file, array(code, shape).astype(byte_order + code, order=order), (n % 3 + 1, 0))
)"));
    for (unsigned index = 0; fs::exists(fmt::format("{}.npy", index)); ++index) {
        Input input(parse_spec("x={rank}.npy"), index);
        const std::string bytes = contents(input);
        write_outputs({{{fmt::format("{}.out.npy", index), input.type(), bytes.data()}}});
    }
    EXPECT_TRUE(numpy(cases + R"(
for n, (code, shape, *_) in enumerate(cases):
    np.testing.assert_array_equal(np.load(f'{n}.out.npy'), array(code, shape), str(cases[n]), strict=True)
)"));
}

TEST_F(TensorFiles, HoldTypesThatNumpyLacks) {
    ASSERT_TRUE(
        numpy("bits = np.array([0x3f80, 0x4049], 'u2')\n"
              "np.save('void.npy', bits.view('V2')); np.save('bits.npy', bits.astype('>u2'))"));
    const std::string expected = "\x80\x3f\x49\x40";
    EXPECT_EQ(to_string(Input(parse_spec("x=void.npy")).type()), "bf16[2]");
    EXPECT_EQ(contents("x=void.npy"), expected);
    EXPECT_EQ(contents("x=bits.npy:bf16"), expected);
    write_outputs({{{"out.npy", {ElementType::bfloat16, {2}}, expected.data()}}});
    EXPECT_TRUE(numpy("assert np.load('out.npy').view('u2').tolist() == [0x3f80, 0x4049]"));
}

TEST_F(TensorFiles, MayBeRaw) {
    write_outputs({{{"a: b=c.bin", {ElementType::int16, {3}}, "abcdef"}, {"", {ElementType::int8, {1}}, "z"}}});
    EXPECT_EQ(contents("x=a: b=c.bin:i4[3,4]"), "abcdef");
    EXPECT_EQ(to_string(Input(parse_spec("x=a: b=c.bin:f16")).type()), "f16[3]");
}

TEST_F(TensorFiles, MayBePipes) {
    for (const auto& [shape, expected] : {std::pair{4, "no error"}, {5, "cut short"}, {3, "too long"}}) {
        int ends[2];
        ASSERT_EQ(pipe(ends), 0);
        ASSERT_EQ(write(ends[1], "abcd", 4), 4);
        Input input(parse_spec(fmt::format("x=/dev/fd/{}:u8[{}]", ends[0], shape)));
        for (const int end : ends) close(end);
        EXPECT_THAT(error_of([&] { contents(input); }), HasSubstr(expected));
    }
}

TEST_F(TensorFiles, AreRefusedWithTheCause) {
    ASSERT_TRUE(numpy(R"(
import os, pickle
a = np.zeros((2, 3), 'f4')
np.save('good.npy', a); np.savez('archive.npz', a); np.savetxt('text.npy', a); a.tofile('raw.bin')
np.save('object.npy', np.array([{}])); np.save('record.npy', np.zeros(1, 'i4,f4')); np.save('words.npy', ['a'])
np.save('void.npy', np.zeros(1, 'V1')); os.mkdir('folder.npy')
good = open('good.npy', 'rb').read()
for name, data in dict(pickle=pickle.dumps(a), long=good + b'0', version=good[:6] + b'\4' + good[7:],
                       header=good[:6] + b'\2\0\xff\xff\xff\x7f', key=good.replace(b'shape', b'shapf')).items():
    with open(name + '.npy', 'wb') as file:
        file.write(data)
for name, shape in dict(overflow=(2**40, 2**40), claims=(2**40,)).items():
    with open(name + '.npy', 'wb') as file:
        np.lib.format.write_array_header_1_0(file, dict(descr='<f4', fortran_order=False, shape=shape))
)"));
    const std::pair<std::string, const char*> cases[] = {
        {"missing.npy", "No such file"},
        {"folder.npy", "Is a directory"},
        {"archive.npz", "zip archive"},
        {"pickle.npy", "pickle"},
        {"text.npy", "not a .npy file"},
        {"object.npy", "Python objects"},
        {"record.npy", "structured"},
        {"words.npy", "dtype U1"},
        {"void.npy", "have no type"},
        {"long.npy", "too long"},
        {"version.npy", "version is 4"},
        {"header.npy", "the limit is"},
        {"key.npy", "damaged"},
        {"overflow.npy", "overflows"},
        {"claims.npy", "cut short"},
        {"good.npy:i32", "holds f32, not i32"},
        {"good.npy:bf16", "holds f32, not bf16"},
        {"good.npy:f32[3,2]", "is f32[2,3]"},
        {"raw.bin", "a raw file needs"},
        {"raw.bin:f32[7]", "takes 28 bytes, and it has 24"},
    };
    for (const auto& entry : cases) {
        const std::string error = error_of([&] { Input{parse_spec("x=" + entry.first)}; });
        EXPECT_THAT(error, HasSubstr(entry.first.substr(0, entry.first.find(':'))));
        EXPECT_THAT(error, HasSubstr(entry.second));
    }
    const std::string good = read_file("good.npy");
    for (size_t length = 1; length < good.size(); ++length) {
        write_file("cut.npy", good.substr(0, length));
        EXPECT_THAT(error_of([] { Input{parse_spec("x=cut.npy")}; }), HasSubstr("cut short")) << length;
    }
}

TEST_F(TensorFiles, AppearTogetherOrNotAtAll) {
    write_file("kept.bin", "old");
    const TensorType bytes{ElementType::uint8, {3}};
    const std::pair<Output, const char*> cases[] = {
        {{"/dev/full", bytes, "new"}, "No space left"},
        {{"nowhere/z.npy", bytes, "new"}, "No such file"},
        {{"./kept.bin", bytes, "new"}, "two outputs"},
        {{"z.npy", {ElementType::int4, {2}}, "n"}, "cannot hold packed i4"},
    };
    for (const auto& entry : cases) {
        const Output outputs[] = {{"kept.bin", bytes, "new"}, {"fresh.npy", bytes, "new"}, entry.first};
        EXPECT_THAT(error_of([&] { write_outputs(outputs); }), HasSubstr(entry.second));
        EXPECT_EQ(read_file("kept.bin"), "old");
        EXPECT_EQ(std::distance(fs::directory_iterator("."), {}), 1);
    }
}

}  // namespace
}  // namespace ascrig::tensor
