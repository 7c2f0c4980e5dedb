// Shuffles, masks, loads and stores against plain loops.
#include "fixture.h"

namespace ascrig::test {

template <class R>
void Registers::check_shuffles() {
    constexpr unsigned kCount = kLanes<R>;
    R x = any<R>(), y = any<R>();
    const Numbers a = numbers_of(x), b = numbers_of(y);
    Interleave(x, y, x, y);
    expect_lanes("Interleave", x, [&](unsigned lane) { return (lane % 2 == 0 ? a : b)(lane / 2); });
    expect_lanes("Interleave", y, [&](unsigned lane) { return (lane % 2 == 0 ? a : b)((kCount + lane) / 2); });
    DeInterleave(x, y, x, y);
    expect_lanes("DeInterleave", x, a);
    expect_lanes("DeInterleave", y, b);
    if constexpr (R::REG_NUM == 1) {
        R dst;
        Gather(dst, x, y);
        expect_lanes("Gather", dst, [&](unsigned lane) { return a(static_cast<uint64_t>(b(lane)) % kCount); });
        std::vector<unsigned> kept;
        for (unsigned lane = 0; lane < kCount; ++lane) {
            if (is_active<R>(mask, lane)) kept.push_back(lane);
        }
        Squeeze(dst, x, mask);
        expect_lanes("Squeeze", dst, [&](unsigned lane) { return lane < kept.size() ? a(kept[lane]) : 0; });
        Unsqueeze(dst, mask);
        expect_lanes("Unsqueeze", dst,
                     [&](unsigned lane) { return std::ranges::lower_bound(kept, lane) - kept.begin(); });
    }
}

TEST_P(Registers, Shuffles) {
    run([&] {
        check_shuffles<RegTensor<uint8_t>>();
        check_shuffles<RegTensor<uint16_t>>();
        check_shuffles<RegTensor<uint32_t>>();
        check_shuffles<Pair<int64_t>>();

        const auto x = any<RegTensor<int32_t>>();
        const auto a = lanes_of(x);
        RegTensor<uint16_t> packed;
        Pack<uint16_t, int32_t, HighLowPart::HIGHEST>(packed, x);
        expect_lanes("Pack", packed, [&](unsigned lane) { return lane < 64 ? 0 : a[lane - 64] & UINT16_MAX; });
        RegTensor<int64_t> unpacked;
        UnPack<int64_t, int32_t, HighLowPart::HIGHEST>(unpacked, x);
        expect_lanes("UnPack", unpacked, [&](unsigned lane) { return a[32 + lane]; });
        Pair<int64_t> pair;
        UnPack(pair, x);
        expect_lanes("UnPack to a pair", pair, numbers_of(x));
        RegTensor<uint32_t> low;
        Pack(low, pair);
        expect_lanes("Pack of a pair", low, [&](unsigned lane) { return static_cast<uint32_t>(a[lane]); });
    });
}

TEST_P(Registers, Masks) {
    run([&] {
        expect_bits("VL3", CreateMask<half, MaskPattern::VL3>(), [](unsigned at) { return at % 2 == 0 && at < 6; });
        expect_bits("M3", CreateMask<float, MaskPattern::M3>(), [](unsigned at) { return at % 12 == 0; });
        expect_bits("Q", CreateMask<int64_t, MaskPattern::Q>(), [](unsigned at) { return at % 8 == 0 && at < 64; });
        uint32_t count = 70;
        expect_bits("pair", UpdateMask<int64_t, RegTraitNumTwo>(count), [](unsigned at) { return at % 4 == 0; });
        expect_bits("rest", UpdateMask<float>(count), [](unsigned at) { return at % 4 == 0 && at < 24; });
        EXPECT_EQ(count, 0);
        expect_bits("MoveMask", MoveMask<float>(),
                    [](unsigned at) { return at / 4 == 0 || at / 4 == 2 || at / 4 == 63; });

        const auto stored = [&](unsigned at) { return (ub[at / 8] >> at % 8 & 1) != 0; };
        MaskReg x, y, dst, other;
        LoadAlign(x, ub);
        LoadAlign(y, ub + 32);
        expect_bits("load", x, stored);
        LoadAlign<uint8_t, MaskDist::DIST_US>(dst, ub);
        expect_bits("US", dst, [&](unsigned at) { return stored(at / 2); });
        LoadAlign<uint8_t, MaskDist::DIST_DS>(dst, ub);
        expect_bits("DS", dst, [&](unsigned at) { return stored(2 * at); });
        RegTensor<uint16_t> words;
        LoadAlign(words, ub);
        MaskGenWithRegTensor<uint16_t, 3>(dst, words);
        expect_bits("MaskGen", dst, [&](unsigned at) { return stored(3 * 128 + at / 2); });

        And(dst, x, y, mask);
        expect_bits("And", dst, [&](unsigned at) { return bit(x, at) && bit(y, at) && bit(mask, at); });
        MaskOr(dst, x, y, mask);
        expect_bits("Or", dst, [&](unsigned at) { return (bit(x, at) || bit(y, at)) && bit(mask, at); });
        Xor(dst, x, y, mask);
        expect_bits("Xor", dst, [&](unsigned at) { return bit(x, at) != bit(y, at) && bit(mask, at); });
        Not(dst, x, mask);
        expect_bits("Not", dst, [&](unsigned at) { return !bit(x, at) && bit(mask, at); });
        Select(dst, x, y, mask);
        expect_bits("Select", dst, [&](unsigned at) { return bit(bit(mask, at) ? x : y, at); });
        Pack<HighLowPart::HIGHEST>(dst, x);
        expect_bits("Pack", dst, [&](unsigned at) { return at >= 128 && bit(x, 2 * (at - 128)); });
        UnPack(dst, x);
        expect_bits("UnPack", dst, [&](unsigned at) { return at % 2 == 0 && bit(x, at / 2); });
        Interleave<half>(dst, other, x, y);
        expect_bits("Interleave", other,
                    [&](unsigned at) { return bit(at / 2 % 2 == 0 ? x : y, 128 + at / 4 * 2 + at % 2); });
        DeInterleave<half>(dst, other, dst, other);
        expect_bits("DeInterleave", other, [&](unsigned at) { return bit(y, at); });

        StoreAlign<uint8_t, MaskDist::DIST_PACK>(ub, x);
        auto* to = reinterpret_cast<float*>(ub + 16);
        UnalignRegForStore state;
        StoreUnAlign(to, y, state);
        StoreUnAlignPost(to, state, 0);
        EXPECT_EQ(to, reinterpret_cast<float*>(ub + 24));
        expect_numbers("stores", 192, stored,
                       [&](unsigned at) { return at < 128 ? bit(x, 2 * at) : bit(y, 4 * (at - 128)); });
    });
}

// `source` says which byte of UB each byte of the register comes from; a negative one is a zero.
#define CHECK_LOAD(dist, source)                      \
    LoadAlign<uint8_t, LoadDist::dist>(dst, ub + 64); \
    expect_lanes(#dist, dst, [&](int at) { return (source) < 0 ? 0 : ub[64 + (source)]; })

TEST_P(Registers, Loads) {
    run([&] {
        RegTensor<uint8_t> dst, second;
        CHECK_LOAD(DIST_NORM, at);
        CHECK_LOAD(DIST_BRC_B8, 0 * at);
        CHECK_LOAD(DIST_BRC_B16, at % 2);
        CHECK_LOAD(DIST_BRC_B32, at % 4);
        CHECK_LOAD(DIST_US_B8, at / 2);
        CHECK_LOAD(DIST_US_B16, at / 4 * 2 + at % 2);
        CHECK_LOAD(DIST_DS_B8, 2 * at);
        CHECK_LOAD(DIST_DS_B16, at / 2 * 4 + at % 2);
        CHECK_LOAD(DIST_UNPACK_B8, at % 2 < 1 ? at / 2 : -1);
        CHECK_LOAD(DIST_UNPACK_B16, at % 4 < 2 ? at / 4 * 2 + at % 2 : -1);
        CHECK_LOAD(DIST_UNPACK_B32, at % 8 < 4 ? at / 8 * 4 + at % 4 : -1);
        CHECK_LOAD(DIST_UNPACK4_B8, at % 4 < 1 ? at / 4 : -1);
        CHECK_LOAD(DIST_BLK, at % 32);
        CHECK_LOAD(DIST_E2B_B16, at / 32 * 2 + at % 2);
        CHECK_LOAD(DIST_E2B_B32, at / 32 * 4 + at % 4);
        DataCopy<uint8_t, LoadDist::DIST_DINTLV_B16>(dst, second, ub, CreateAddrReg<half>(2, 16, 1, 32));
        expect_lanes("DINTLV", dst, [&](int at) { return ub[128 + at / 2 * 4 + at % 2]; });
        expect_lanes("DINTLV", second, [&](int at) { return ub[130 + at / 2 * 4 + at % 2]; });

        uint8_t* from = ub;
        LoadAlign<uint8_t, DataCopyMode::DATA_BLOCK_COPY, PostLiteral::POST_MODE_UPDATE>(dst, from, 3, 2, mask);
        const auto block_is_active = [&](int block) {
            return static_cast<uint32_t>(mask.bits.words[block / 2] >> block % 2 * 32) != 0;
        };
        expect_lanes("blocks", dst, [&](int at) { return block_is_active(at / 32) ? ub[at / 32 * 96 + at % 32] : 0; });
        EXPECT_EQ(from, ub + 64);
        GatherB(dst, ub, to_register<RegTensor<uint32_t>>({64, 0, 64, 2048}), mask);
        expect_lanes("GatherB", dst, [&](int at) {
            return bit(mask, at) ? ub[std::array{64, 0, 64, 2048, 0, 0, 0, 0}[at / 32] + at % 32] : 0;
        });

        auto* numbers = reinterpret_cast<int64_t*>(ub + 8);
        const int64_t* first = numbers;
        Pair<int64_t> pair;
        UnalignRegForLoad state;
        LoadUnAlignPre(state, numbers);
        for (int step = 0; step < 2; ++step) LoadUnAlign(pair, state, numbers, 5);
        expect_lanes("LoadUnAlign", pair, [&](int lane) { return first[5 + lane]; });
        // An offset in UB serves as a pointer.
        Load(dst, reinterpret_cast<uint8_t*>(3));
        expect_lanes("Load", dst, [&](int at) { return ub[3 + at]; });
    });
}

// `source` says which byte of the registers each byte of UB comes from; a negative one stays as it is.
#define CHECK_STORE(call, source)                                                                              \
    {                                                                                                          \
        const std::vector before(ub, ub + 1024);                                                               \
        call;                                                                                                  \
        expect_numbers(                                                                                        \
            #call, 1024, [&](int at) { return ub[at]; },                                                       \
            [&](int at) { return (source) < 0     ? before[at]                                                 \
                                 : (source) < 256 ? a[source]                                                  \
                                                  : b[(source)-256]; }); \
        std::copy(before.begin(), before.end(), ub);                                                           \
    }

TEST_P(Registers, Stores) {
    run([&] {
        const auto x = any<RegTensor<uint8_t>>(), y = any<RegTensor<uint8_t>>();
        const auto a = lanes_of(x), b = lanes_of(y);
        const auto if_active = [&](int byte, int width) {
            return byte < 256 && bit(mask, byte - byte % width) ? byte : -1;
        };
        CHECK_STORE(StoreAlign(ub, x, mask), if_active(at, 1));
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_NORM_B32>(ub, x, mask)), if_active(at, 4));
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_FIRST_ELEMENT_B16>(ub + 2, x, mask)), at < 4 ? at - 2 : -1);
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_PACK_B16>(ub, x, mask)), if_active(2 * at, 2));
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_PACK_B32>(ub, x, mask)), if_active(at / 2 * 4 + at % 2, 4));
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_PACK_B64>(ub, x, mask)), if_active(at / 4 * 8 + at % 4, 8));
        CHECK_STORE((StoreAlign<uint8_t, StoreDist::DIST_PACK4_B32>(ub, x, mask)), if_active(4 * at, 4));
        CHECK_STORE((DataCopy<uint8_t, StoreDist::DIST_INTLV_B8>(ub, x, y, mask)),
                    at < 512 ? at % 2 * 256 + at / 2 : -1);
        CHECK_STORE((StoreAlign<uint8_t, DataCopyMode::DATA_BLOCK_COPY>(ub, x, 2, mask)),
                    at / 32 % 2 == 0 ? if_active(at / 64 * 32 + at % 32, 1) : -1);
        CHECK_STORE(Store(ub + 5, x, 40), at < 45 ? at - 5 : -1);

        UnalignRegForStore state;
        uint8_t* to = ub + 3;
        CHECK_STORE((StoreUnAlign(to, x, state, 50), StoreUnAlign(to, y, state, 7), StoreUnAlignPost(to, state, 0)),
                    at < 53   ? at - 3
                    : at < 60 ? 256 + at - 53
                              : -1);
        const auto append = [&](const RegTensor<uint8_t>& values) {
            RegTensor<uint8_t> kept;
            Squeeze<uint8_t, GatherMaskMode::STORE_REG>(kept, values, CreateMask<half, MaskPattern::VL3>());
            StoreUnAlign(ub, kept, state);
        };
        CHECK_STORE((ClearSpr<AscendC::SpecialPurposeReg::AR>(), append(x), append(y), StoreUnAlignPost(ub, state)),
                    at < 6 ? at / 3 * 256 + at % 3 * 2 : -1);
        EXPECT_EQ(GetSpr<AscendC::SpecialPurposeReg::AR>(), 6);

        const auto pair = any<Pair<int64_t>>();
        auto* numbers = reinterpret_cast<int64_t*>(ub);
        const std::vector before(numbers, numbers + 64);
        StoreAlign(numbers, pair, mask);
        expect_numbers(
            "pair", 64, [&](int lane) { return numbers[lane]; },
            [&](int lane) { return bit(mask, 4 * lane) ? lanes_of(pair)[lane] : before[lane]; });
    });
}

template <class R, class Index>
void Registers::check_indexed() {
    auto* const memory = reinterpret_cast<Element<R>*>(ub);
    Lanes<Index> places;
    std::iota(places.begin(), places.end(), 9);
    std::ranges::shuffle(places, random);
    const Index indices = to_register<Index>(places);
    const std::vector before(memory, memory + 256);
    const R x = any<R>();
    Scatter(memory, x, indices, mask);
    R dst;
    Gather(dst, memory, indices, mask);
    expect_lanes("Gather", dst, [&](unsigned lane) { return is_active<R>(mask, lane) ? memory[places[lane]] : 0; });
    expect_numbers(
        "Scatter", kLanes<R>, [&](unsigned lane) { return memory[places[lane]]; },
        [&](unsigned lane) { return is_active<R>(mask, lane) ? lanes_of(x)[lane] : before[places[lane]]; });
}

TEST_P(Registers, GathersAndScatters) {
    run([&] {
        check_indexed<RegTensor<int16_t>, RegTensor<uint16_t>>();
        check_indexed<RegTensor<int32_t>, RegTensor<uint32_t>>();
        check_indexed<RegTensor<int64_t>, RegTensor<uint32_t>>();
        check_indexed<RegTensor<int64_t>, RegTensor<uint64_t>>();
        check_indexed<RegTensor<int64_t>, Pair<uint64_t>>();
        check_indexed<Pair<int64_t>, RegTensor<uint32_t>>();

        // Bytes lie in the even places of a register.
        RegTensor<uint16_t> indices, words;
        Arange(indices, 1);
        Gather(words, ub, indices, mask);
        expect_lanes("bytes", words, [&](unsigned lane) { return bit(mask, 2 * lane) ? ub[1 + lane] : 0; });
        Scatter(ub + 256, (RegTensor<uint8_t>&)words, indices, CreateMask<uint16_t>());
        expect_lanes("bytes", words, [&](unsigned lane) { return ub[257 + lane]; });
    });
}

// Whatever changes with the contents of unwritten bytes must be marked, and one byte must not spoil everything.
TEST_P(Registers, UnwrittenBytesReachAllThatDependsOnThem) {
    using R = RegTensor<int32_t>;
    using Floats = RegTensor<float>;
    MaskReg made;
    const std::function<void(R & d, const R& x, const R& y)> operations[] = {
        [&](R& d, const R& x, const R& y) { Mul(d, x, y, mask); },
        [&](R& d, const R& x, const R& y) { (Move(d, x), Add<int32_t, MaskMergeMode::MERGING>(d, y, y, mask)); },
        [&](R& d, const R& x, const R& y) { Select(d, y, x, mask); },
        [&](R& d, const R& x, const R& y) {
            (Compare<int32_t, CMPMODE::LT>(made, x, y, mask), Not(made, made, mask), Abs(d, y, made));
        },
        [&](R& d, const R& x, const R& y) { Gather(d, x, y); },
        [&](R& d, const R& x, const R& y) { Gather(d, y, x); },
        [&](R& d, const R& x, const R& y) { (Move(d, y), Add(made, d, x, y, mask), AddC(made, d, y, y, made, mask)); },
        [&](R& d, const R& x, const R&) { Squeeze(d, x, mask); },
        [&](R& d, const R& x, const R&) { ReduceDataBlock(d, x, mask); },
        [&](R& d, const R& x, const R&) { Reduce<ReduceType::MAX>(d, x, mask); },
        [&](R& d, const R& x, const R&) { UnPack(d, (const RegTensor<int16_t>&)x); },
        [&](R& d, const R& x, const R&) { Pack((RegTensor<uint16_t>&)d, x); },
        [&](R& d, const R& x, const R&) {
            Cast<float, half, kSecondPlace>((Floats&)d, (const RegTensor<half>&)x, mask);
        },
        [&](R& d, const R& x, const R&) { Cast<uint8_t, int32_t, kThirdPlace>((RegTensor<uint8_t>&)d, x, mask); },
    };
    run([&] {
        for (unsigned trial = 0; trial < 30 * std::size(operations); ++trial) {
            const unsigned byte = random() % 256;
            const R y = any<R>();
            R x = any<R>(), results[2];
            x.reg[0].trace = {reg::Trace::kDoubtful, 1, {}};
            x.reg[0].trace.unwritten.words[byte / 64] = uint64_t{1} << byte % 64;
            for (R& result : results) {
                x.reg[0].bytes[byte] = ~x.reg[0].bytes[byte];
                operations[trial % std::size(operations)](result, x, y);
            }
            const reg::Trace& trace = results[0].reg[0].trace;
            unsigned marked = 0;
            for (unsigned at = 0; at < 256; ++at) {
                const bool is_marked =
                    trace.stamp >= reg::Trace::kDoubtful && (trace.unwritten.words[at / 64] >> at % 64 & 1) != 0;
                marked += is_marked;
                if (!is_marked && results[0].reg[0].bytes[at] != results[1].reg[0].bytes[at]) {
                    ADD_FAILURE() << "operation " << trial % std::size(operations) << ", byte " << at;
                }
            }
            EXPECT_LE(marked, 8) << "operation " << trial % std::size(operations);
        }
    });
}

}  // namespace ascrig::test
