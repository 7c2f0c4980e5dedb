// What a kernel is told when it breaks a copy's contract, and what it prints.
#include <array>
#include <cstdio>

#include "copies/support.h"
#include "support/files.h"

namespace ascrig::test {
namespace {

using testing::HasSubstr;
using Local = AscendC::LocalTensor<float>;
using Global = AscendC::GlobalTensor<float>;

struct Fault {
    const chip::Chip& chip;
    const char* rule;
    const char* words;
    void (*kernel)(Local ub, Global gm);
};

using Shape = std::array<uint32_t, 2>;

template <int kAxis, class... Scratch>
void broadcast(Local dst, Local src, Shape to, Shape from, Scratch... scratch) {
    AscendC::Broadcast<float, 2, kAxis>(dst, src, to.data(), from.data(), scratch...);
}

TEST(Contracts, EachFaultIsNamed) {
    using namespace AscendC;
    const chip::Chip& older = ascend_910b();
    const chip::Chip& newer = ascend_950();
    const Fault faults[] = {
        {older, "out-of-bounds", "DataCopy", [](Local ub, Global gm) { DataCopy(ub, gm, 1032); }},
        {older, "wrong-memory", "dst was never given", [](Local, Global gm) { DataCopy(Local(), gm, 8); }},
        {older, "wrong-memory", "from GM to GM", [](Local, Global gm) { DataCopy(gm, gm, 8); }},
        {older, "not-modelled", "to L0A", [](Local, Global gm) { DataCopy(Local(TPosition::A2, 0, 8), gm, 8); }},
        {older, "parameter-range", "blockCount is 4096",
         [](Local ub, Global gm) {
             DataCopy(ub, gm, {4096, 0, 0, 0});
         }},
        {older, "parameter-range", "blockLen is 6",
         [](Local ub, Global gm) {
             DataCopyPad(gm, ub, {1, 6, 0, 0, 0});
         }},
        {older, "parameter-range", "rightPadding is 9",
         [](Local ub, Global gm) {
             DataCopyPad(ub, gm, {1, 4, 0, 0, 0}, {true, 0, 9, 0});
         }},
        {older, "parameter-range", "srcStride is -4",
         [](Local ub, Global gm) {
             DataCopyPad(ub, gm, {2, 4, -4, 0, 0}, {});
         }},
        {newer, "parameter-range", "srcStride is -8",
         [](Local ub, Global gm) {
             DataCopyPad(ub, gm, {2, 4, -8, 0, 0}, {});
         }},
        {older, "chip-lacks-api", "compact",
         [](Local ub, Global gm) {
             DataCopyPad<float, PaddingMode::Compact>(gm, ub, {1, 4, 0, 0, 0});
         }},
        {older, "chip-lacks-api", "loop mode", [](Local, Global) { ResetLoopModePara(DataCopyMVType::OUT_TO_UB); }},
        {newer, "misaligned", "loop1DstStride is 40",
         [](Local, Global) {
             SetLoopModePara({2, 1, 0, 40, 0, 0}, DataCopyMVType::OUT_TO_UB);
         }},
        {newer, "operand-overlap", "overlaps itself",
         [](Local ub, Global gm) {
             SetLoopModePara({1 << 20, 1 << 20, 0, 0, 0, 0}, DataCopyMVType::OUT_TO_UB);
             DataCopy(ub, gm, 8);
         }},
        {older, "chip-lacks-api", "NDDMA",
         [](Local ub, Global gm) {
             DataCopy<float, 1>(ub, gm, {{{1}, {1}, {8}}});
         }},
        {newer, "operand-overlap", "loopDstStride[1] is 3",
         [](Local ub, Global gm) {
             DataCopy<float, 2>(ub, gm, {{{1, 4}, {1, 3}, {4, 2}}});
         }},
        {newer, "out-of-bounds", "NDDMA",
         [](Local ub, Global gm) {
             DataCopy<float, 1>(ub, gm, {{{1ULL << 39}, {1}, {8}}});
         }},
        {older, "chip-lacks-api", "Copy with a count", [](Local ub, Global) { Copy(ub, ub[8], 8); }},
        {older, "parameter-range", "srcSliceInfo[0] runs from 0 to 9",
         [](Local ub, Global gm) {
             const SliceInfo whole{0, 7, 0, 1, 16};
             const SliceInfo ragged{0, 9, 0, 1, 16};
             DataCopy(ub, gm, &whole, &ragged);
         }},
        {newer, "chip-lacks-type", "int8_t, int16_t, int32_t, half, bfloat16_t, float",
         [](Local, Global) { SetAtomicAdd<uint64_t>(); }},
        {older, "atomic-type", "combines half",
         [](Local ub, Global gm) {
             SetAtomicAdd<half>();
             DataCopy(gm, ub, 8);
         }},
        {older, "out-of-bounds", "Fill", [](Local, Global gm) { Fill(gm, UINT64_MAX / 4 + 2, 0); }},
        {older, "parameter-range", "[2, 1] does not broadcast",
         [](Local ub, Global) {
             broadcast<1>(ub, ub[64], {3, 8}, {2, 1});
         }},
        {older, "parameter-range", "axis is 0",
         [](Local ub, Global) {
             broadcast<0>(ub, ub[64], {3, 8}, {3, 1});
         }},
        {older, "misaligned", "[1, 100]",
         [](Local ub, Global) {
             broadcast<0>(ub, ub[1024], {10, 100}, {1, 100});
         }},
        {older, "operand-overlap", "dst overlaps src",
         [](Local ub, Global) {
             broadcast<1>(ub, ub[8], {3, 8}, {3, 1});
         }},
        {older, "scratch-size", "has 32 bytes",
         [](Local ub, Global) {
             broadcast<1>(ub, ub[64], {3, 9}, {3, 1}, local<uint8_t>(4096, 32));
         }},
        {newer, "out-of-bounds", "Broadcast",
         [](Local ub, Global) {
             broadcast<1>(ub[8], ub, {1U << 31, 1U << 31}, {1, 1});
         }},
        {newer, "parameter-range", "tiling was made for",
         [](Local ub, Global) {
             const uint32_t sizes[] = {1, 8, 16};
             BroadcastTiling tiling;
             GetBroadcastTilingInfo<float>(1, &sizes[1], &sizes[0], false, tiling);
             Broadcast(ub, ub[64], &sizes[2], &sizes[0], &tiling);
         }},
        {older, "out-of-bounds", "DumpTensor", [](Local, Global gm) { DumpTensor(gm, 0, 2000); }},
        {older, "misprint", "%s is given an integer", [](Local, Global) { printf("%s", 1); }},
        {older, "misprint", "%d has no argument", [](Local, Global) { printf("%d"); }},
        {older, "misprint", "%n is no conversion", [](Local, Global) { printf("%n", nullptr); }},
        {older, "assertion", "`gm.GetPhyAddr() == nullptr' failed: got 1.5",
         [](Local, Global gm) { ascendc_assert(gm.GetPhyAddr() == nullptr, "got %.1f\n", half(1.5)); }},
        {older, "assertion", "`false' failed",
         [](Local, Global) { ASCENDC_ASSERT(false, { KERNEL_LOG(KERNEL_ERROR, "no"); }); }},
        {older, "assertion", "Trap", [](Local, Global) { Trap(); }},
    };
    for (const Fault& fault : faults) {
        Rig rig(fault.chip);
        float* memory = rig.upload(std::vector<float>(1024));
        const Outcome outcome = rig.run([&] { fault.kernel(local<float>(), global(memory)); });
        EXPECT_EQ(outcome.rules(), fault.rule) << fault.words;
        EXPECT_THAT(outcome.text(), HasSubstr(fault.words));
    }
}

std::string printed(const std::function<void()>& kernel, uint32_t blocks = 1) {
    const Outcome outcome = Rig().run(blocks, kernel);
    EXPECT_EQ(outcome.rules(), "") << outcome.text();
    return outcome.output;
}

TEST(Printf, TakesEachWidthFromItsArgument) {
    EXPECT_EQ(printed([] {
                  AscendC::printf("%d %ld %u %x %hhx %d|", int64_t{1} << 40, int8_t{-3}, UINT64_MAX, -1, -1, true);
                  AscendC::PRINTF("%f %.2f %5s|%-4d|%0*d %c %p 100%%", half(0.5), bfloat16_t(3), "ab", 7, 3, 5, 'x',
                                  nullptr);
              }),
              "1099511627776 -3 18446744073709551615 ffffffffffffffff ff 1|0.500000 3.00    ab|7   |005 x 0x0 100%");
}

TEST(Printf, TheGlobalOneNamesItsCore) {
    EXPECT_EQ(printed([] { printf("hello\n"); }, 2), "[AIV Block 0/2] hello\n[AIV Block 1/2] hello\n");
    EXPECT_EQ(printed([] {
                  using namespace AscendC;
                  printf("hello ");
                  printf("%d", 1);
              }),
              "hello 1");
}

TEST(Printf, OnTheHostItIsCs) {
    testing::internal::CaptureStdout();
    const int length = printf("%2$x %1$Lg %3$g", 1.5L, -1, half(2));
    std::printf("\n");
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "ffffffff 1.5 2\n");
    EXPECT_EQ(length, 14);
}

TEST(DumpTensor, PrintsTheDocumentedFormats) {
    EXPECT_EQ(printed([] {
                  poke(local<half>(32), std::vector<half>{1, -2.5});
                  AscendC::DumpAccChkPoint(local<half>(), 56, 16, 2);
              }),
              "DumpTensor: desc=56, addr=0x20, data_type=float16, position=UB, dump_size=2\n[1.000000, -2.500000]\n");
    EXPECT_EQ(printed([] {
                  const uint32_t shape[] = {2, 2, 2};
                  poke(local<int8_t>(), counting<int8_t>(8));
                  AscendC::DumpTensor(local<int8_t>(), 4, 5, AscendC::ShapeInfo(3, shape));
              }),
              "DumpTensor: desc=4, addr=0x0, data_type=int8, position=UB, dump_size=5\n"
              "shape is [2, 2, 2], dumpSize is 5, data is not enough.\n[[[1,2],\n[3,4]],\n[[5,-],\n[-,-]]]\n");
    EXPECT_EQ(printed([] {
                  poke(local<uint32_t>(64), counting<uint32_t>(10));
                  asc_dump(reinterpret_cast<uint32_t*>(local<uint32_t>(64).GetPhyAddr()), 1, 1);
                  local<uint32_t>(64, 10).Print();
              }),
              "DumpTensor: desc=1, addr=0x40, data_type=uint32, position=UB, dump_size=1\n[1]\n"
              "0000: 1 2 3 4 5 6 7 8\n0008: 9 10\n");
}

TEST(ToFile, WritesTheTensorOrSaysWhyNot) {
    const std::string path = testing::TempDir() + "ascrig copies tensor.bin";
    const Outcome outcome = Rig().run([&] {
        poke(local<char>(), std::vector<char>{'a', 'b'});
        EXPECT_EQ(local<char>(0, 2).ToFile(path), 0);
        EXPECT_NE(local<char>(0, 2).ToFile(path + "/below a file"), 0);
    });
    EXPECT_EQ(read_file(path), "ab");
    EXPECT_THAT(outcome.text(), HasSubstr("below a file"));
    std::remove(path.c_str());
}

}  // namespace
}  // namespace ascrig::test
