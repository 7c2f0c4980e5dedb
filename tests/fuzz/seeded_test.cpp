// Each target on its seeds, on every input that once failed, and on mutations that are the same in each run.
#include <gtest/gtest.h>

#include <filesystem>
#include <random>

#include "support/files.h"
#include "target.h"

namespace ascrig::fuzz {
namespace {

const Target& target_named(std::string_view name) {
    for (const Target* target : Target::all()) {
        if (target->name == name) return *target;
    }
    throw std::logic_error("there is no such target");
}

std::string mutate(const Target& target, std::mt19937& random) {
    const auto any_of = [&](const std::vector<std::string>& texts) { return texts[random() % texts.size()]; };
    std::string input = any_of(target.seeds);
    for (unsigned left = 1 + random() % 3; left > 0; --left) {
        const size_t at = random() % (input.size() + 1);
        const size_t length = 1 + random() % 8;
        std::string piece;
        switch (random() % 6) {
            case 0: input.erase(at, length); break;
            case 1: input.replace(at, 1, 1, static_cast<char>(random())); break;
            case 2:
                piece = any_of(target.seeds);
                input.insert(at, piece, random() % piece.size(), length);
                break;
            case 3: input += any_of(target.seeds); break;
            case 4:
                for (size_t place = at % 8; place < input.size(); place += 1 + random() % (3 * length)) {
                    input[place] = static_cast<char>(random());
                }
                break;
            default:
                while (piece.size() < 4 * length) piece += static_cast<char>(random());
                input.insert(at, target.words.empty() ? piece : any_of(target.words));
        }
    }
    return input;
}

bool is_taken(const Target& target, const std::string& input) try {
    return target.run(input);
} catch (const std::exception& error) {
    ADD_FAILURE() << error.what() << "\non \"" << escaped(input) << '"';
    return false;
}

void try_target(const char* name, unsigned mutations) {
    const Target& target = target_named(name);
    for (const std::string& seed : target.seeds) EXPECT_TRUE(is_taken(target, seed)) << escaped(seed);
    std::error_code there_may_be_none;
    const auto folder = std::filesystem::path(ASCRIG_FAILED_INPUTS) / name;
    for (const auto& file : std::filesystem::directory_iterator(folder, there_may_be_none)) {
        SCOPED_TRACE(file.path());
        is_taken(target, read_file(file.path()));
    }
    // With --gtest_repeat it goes on to other mutations.
    static std::mt19937 random(1);
    unsigned taken = 0;
    for (unsigned count = 0; count < mutations && !testing::Test::HasFailure(); ++count) {
        taken += is_taken(target, mutate(target, random));
    }
    // Otherwise the mutations would try only one way through the code.
    EXPECT_GT(taken, 0U);
    EXPECT_LT(taken, mutations);
}

TEST(Seeded, Rewriter) { try_target("rewriter", 2000); }

// Scans jump from a bracket to its partner, so one that faces the wrong way can send them round for ever.
TEST(Seeded, RewriterWithEachBracketMistyped) {
    const Target& target = target_named("rewriter");
    constexpr std::string_view kBrackets = "()[]{}<>";
    for (const std::string& seed : target.seeds) {
        for (size_t at = seed.find_first_of(kBrackets); at != seed.npos; at = seed.find_first_of(kBrackets, at + 1)) {
            for (const std::string before : {"", " decltype ", " __mix__ ", " __ubuf__ ", " enum ", " __global__ "}) {
                for (const char bracket : kBrackets)
                    is_taken(target, std::string(seed).replace(at, 1, before + bracket));
            }
        }
    }
}

TEST(Seeded, Phrases) { try_target("phrases", 10000); }
TEST(Seeded, Expression) { try_target("expression", 1000); }
TEST(Seeded, Npy) { try_target("npy", 3000); }
TEST(Seeded, Spec) { try_target("spec", 3000); }
TEST(Seeded, Suppressions) { try_target("suppressions", 2000); }
TEST(Seeded, Api) { try_target("api", 3000); }
TEST(Seeded, Table) { try_target("table", 1000); }
TEST(Seeded, CMake) { try_target("cmake", 1000); }
TEST(Seeded, Sizes) { try_target("sizes", 1000); }

}  // namespace
}  // namespace ascrig::fuzz
