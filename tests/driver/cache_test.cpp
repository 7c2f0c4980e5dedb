#include "driver/cache.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "driver/dependencies.h"
#include "driver/process.h"
#include "support/error.h"
#include "support/files.h"

namespace ascrig::driver {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class CacheTest : public testing::Test {
protected:
    // The product is a copy of the header.
    std::string obtain(const Words& key = {"key"}) {
        return read_file(cache_.obtain(key, [&](const std::string& product) {
            ++builds_;
            write_file(product, read_file(header_));
            return Words{header_, absent_};
        }));
    }

    std::vector<fs::path> entries() const {
        return {fs::directory_iterator(*fs::directory_iterator(scratch_.file("cache"))), {}};
    }

    void SetUp() override { write_file(header_, "one"); }

    ScratchFolder scratch_;
    std::string header_ = scratch_.file("a header.h");
    std::string absent_ = scratch_.file("shadow.h");
    Cache cache_{scratch_.file("cache"), 1000};
    int builds_ = 0;
};

TEST_F(CacheTest, MendsAFolderThatWasPartlyRemoved) {
    const std::map<std::string, std::string> files{{"a.h", "first"}, {"inner/b.h", "second"}};
    fs::remove_all(fs::path(cache_.obtain_folder(files)) / "inner");
    EXPECT_EQ(read_file(cache_.obtain_folder(files) + "/inner/b.h"), "second");
}

TEST_F(CacheTest, TakesANewDependencyThatIsTooLargeToRead) {
    fs::resize_file(header_, kAnyFile.bytes() + 1);
    const auto recipe = [&](const std::string& product) {
        write_file(product, "linked");
        return Words{header_};
    };
    EXPECT_EQ(read_file(cache_.obtain({"key"}, recipe)), "linked");
}

TEST_F(CacheTest, BuildsAgainOnlyAfterAChange) {
    EXPECT_EQ(obtain(), "one");
    EXPECT_EQ(obtain(), "one");
    EXPECT_EQ(builds_, 1);

    const fs::file_time_type written = fs::last_write_time(header_);
    write_file(header_, "two");
    fs::last_write_time(header_, written);
    EXPECT_EQ(obtain(), "two");

    write_file(absent_, "");
    obtain();
    obtain({"ke", "y"});
    EXPECT_EQ(builds_, 4);
}

TEST_F(CacheTest, ForgetsABuildWhoseInputChangedUnderIt) {
    cache_.obtain({"key"}, [&](const std::string& product) {
        write_file(product, read_file(header_));
        std::this_thread::sleep_for(25ms);  // past a tick of the file system's clock
        write_file(header_, "two");
        return Words{header_};
    });
    EXPECT_EQ(obtain(), "two");
}

TEST_F(CacheTest, SurvivesDamageAndFailure) {
    EXPECT_THROW(cache_.obtain({"key"}, [](const std::string&) -> Words { throw Error("no"); }), Error);
    EXPECT_TRUE(entries().empty());
    obtain();
    for (const bool manifests : {true, false}) {
        for (const fs::path& file : entries()) {
            if (file.has_extension() == manifests) fs::resize_file(file, fs::file_size(file) - 1);
        }
        EXPECT_EQ(obtain(), "one");
    }
    EXPECT_EQ(builds_, 3);
}

TEST_F(CacheTest, DropsWhatIsOldWhenFull) {
    write_file(header_, std::string(600, 'x'));
    obtain({"first"});
    obtain({"second"});
    const fs::path killed_run = entries()[0].parent_path() / "ascrig-killed";
    fs::create_directory(killed_run);
    for (const fs::path& file : entries()) fs::last_write_time(file, fs::last_write_time(file) - 2h);
    obtain({"second"});
    obtain({"third"});
    EXPECT_FALSE(fs::exists(killed_run));
    obtain({"second"});
    EXPECT_EQ(builds_, 3);
    obtain({"first"});
    EXPECT_EQ(builds_, 4);
}

TEST(Dependencies, ComeFromAMakeRule) {
    EXPECT_THAT(parse_make_rule("object: a\\ b.asc /x/c$$.h \\\n d\\#.h\n"),
                testing::ElementsAre("a b.asc", "/x/c$.h", "d#.h"));
}

TEST(Dependencies, IncludeThePlacesThatWouldShadow) {
    const ScratchFolder root;
    for (const char* folder : {"src", "first/acl", "last/acl"}) fs::create_directories(root.file(folder));
    write_file(root.file("src/k.asc"), "#if __has_include(<extra.h>)\n");
    write_file(root.file("last/acl/acl.h"), "");
    const Words paths = shadowing_paths({root.file("last/acl/acl.h")}, {root.file("src/k.asc")},
                                        {root.file("first"), root.file("last")});
    EXPECT_THAT(
        paths, testing::IsSupersetOf({root.file("src/acl"), root.file("first/acl/acl.h"), root.file("first/extra.h")}));
    EXPECT_THAT(paths, testing::Not(testing::Contains(root.file("last/acl/acl.h"))));
}

}  // namespace
}  // namespace ascrig::driver
