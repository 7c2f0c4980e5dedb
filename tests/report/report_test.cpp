// The text of findings, and the format of suppressions.
#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <filesystem>

#include "report/source_text.h"
#include "report/suppressions.h"
#include "support/files.h"

namespace ascrig::report {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

Finding race() {
    return {Rule::pipe_race,
            Severity::error,
            "Add on V writes UB offset 0 while the read of DataCopy on MTE3 may still be under way",
            "put SetFlag<HardEvent::MTE3_V> after the first and WaitFlag<HardEvent::MTE3_V> before the second",
            {{"read", {{"/some tree/ops/copy.h", 12, "Tiles::CopyOut"}, {"/some tree/add.asc", 60, "add"}}},
             {"write", {{"/some tree/add.asc", 41, "add"}}}},
            "add",
            "AIV 0-7",
            16};
}

bool suppresses(const std::string& text, const Finding& finding) {
    const std::vector<Suppression> suppressions = parse_suppressions(text, "known.txt");
    const bool matches = suppressions.size() == 1 && suppressions[0].matches(finding);
    EXPECT_EQ(SuppressionIndex(suppressions).matches(finding), matches) << text;
    return matches;
}

TEST(Suppressions, MatchAnyLineOfAFinding) {
    for (const char* line : {"pipe-race add.asc", "* *", "*-race copy.h:12", "pipe-race ./add.asc:60", "pipe-race ops/",
                             "pipe-race ops/*.h", "pipe-race \"some tree/add.asc\":41",
                             "pipe-race \"/some tree/add.asc:41\"", "pipe-race some?tree/*", "pipe-race *:41",
                             "pipe-race * function=CopyOut", "pipe-race copy.h:12 kernel=a* function=Tiles::*"}) {
        EXPECT_TRUE(suppresses(line, race())) << line;
    }
    for (const char* line : {"core-race add.asc", "pipe-race dd.asc", "pipe-race add", "pipe-race add.asc:12",
                             "pipe-race /add.asc", "pipe-race * function=Out", "pipe-race * kernel=ad",
                             "pipe-race add.asc function=CopyOut", "pipe-race [a]dd.asc"}) {
        EXPECT_FALSE(suppresses(line, race())) << line;
    }
}

TEST(Suppressions, MatchAFindingWithNoLinesByItsKernel) {
    Finding finding = race();
    finding.locations = {{"read", {}}};
    EXPECT_EQ(suppression_for(finding), "pipe-race * kernel=add");
    EXPECT_TRUE(suppresses("pipe-race * kernel=add", finding));
    EXPECT_FALSE(suppresses("pipe-race add.asc", finding));
}

TEST(Suppressions, AreReadAsPeopleSaveThem) {
    for (const char* text : {"\xEF\xBB\xBFpipe-race add.asc:41\r\n", "\r\r\tpipe-race\t add.asc:41 \r",
                             "# \xD2\xD1\xD6\xAA\x81\x5C\r\npipe-race add.asc:41 #\xCE\xDE\xBA\xA6 \"",
                             "pipe-race\xE3\x80\x80"
                             "add.asc:41\xC2\xA0\n\n"}) {
        EXPECT_TRUE(suppresses(text, race())) << text;
    }
    std::string wide = "\xFF\xFE";
    for (const char letter : std::string("pipe-race add.asc:41\r\n")) wide += {letter, '\0'};
    EXPECT_TRUE(suppresses(wide, race()));

    const std::string in_gbk = "\xBC\xD3\xB7\xA8.asc";
    for (const std::string& name : {std::string("加法.asc"), in_gbk}) {
        Finding finding = race();
        finding.locations[0].stack[0].file = "/src/" + name;
        EXPECT_TRUE(suppresses("pipe-race " + in_gbk, finding));
    }
}

TEST(Suppressions, BadLinesAreRefusedWithTheirNumber) {
    const std::pair<std::string, const char*> cases[] = {
        {"pipe_race a.asc", "\"pipe_race\" is not a rule"},
        {"pipe-race", "the file is missing"},
        {"pipe-race kernel=add", "a file must come before"},
        {"pipe-race a.asc:0", "\"0\" is not a line number"},
        {"pipe-race a.asc:4-9", "\"4-9\" is not a line number"},
        {"pipe-race a.asc:99999999999", "\"99999999999\" is not a line number"},
        {"pipe-race ../a.asc", "\"../a.asc\" is not the end of a path"},
        {"pipe-race ops\\a.asc", "\"ops\\a.asc\" is not the end of a path"},
        {"pipe-race my ops/a.asc", "\"ops/a.asc\" is unexpected"},
        {"pipe-race \"a.asc", "a \" is never closed"},
        {"pipe-race * kernel=", "kernel= has no name"},
        {"pipe-race * kernel=a kernel=b", "kernel= is given twice"}};
    for (const auto& [line, cause] : cases) {
        EXPECT_THAT([&line = line] { parse_suppressions("# first\r\n\r\n" + line, "known.txt"); },
                    ThrowsMessage<Error>(HasSubstr(std::string("known.txt:3: ") + cause)));
    }
    EXPECT_THAT([] { parse_suppressions({"*\0 \0", 4}, "known.txt"); }, ThrowsMessage<Error>(HasSubstr("UTF-16")));
    EXPECT_THAT([] { read_suppressions({"/dev/zero"}); }, ThrowsMessage<Error>(HasSubstr("not a regular file")));
}

TEST(Suppressions, TheOfferedLineMatchesWhateverTheFileIsCalled) {
    const auto letters = rc::gen::elementOf(std::string("a./ #\"*?:=\\\t\r\n\xE3\x80\xC2\xA0"));
    EXPECT_TRUE(rc::check([&] {
        Finding finding = race();
        finding.locations[0].stack[0].file = "/src/" + *rc::gen::container<std::string>(letters) + ".h";
        const std::string line = suppression_for(finding);
        return printable(line) == line && suppresses(line, finding);
    }));
}

TEST(Text, IsPlainAndUnbrokenInALog) {
    EXPECT_EQ(
        to_text(race()),
        "ascrig: error: Add on V writes UB offset 0 while the read of DataCopy on MTE3 may still be under way "
        "[pipe-race]\n"
        "  /some tree/ops/copy.h:12: read\n"
        "      called from /some tree/add.asc:60 in add\n"
        "  /some tree/add.asc:41: write\n"
        "  in kernel add, on AIV 0-7, 16 times\n"
        "  hint: put SetFlag<HardEvent::MTE3_V> after the first and WaitFlag<HardEvent::MTE3_V> before the second\n"
        "  suppression: pipe-race copy.h:12\n");
}

TEST(Text, IsBrokenBetweenWordsToFitATerminal) {
    const std::string text = to_text(race(), {.columns = 60});
    EXPECT_THAT(text, HasSubstr("ascrig: error: Add on V writes UB offset 0 while the read of\n"
                                "        DataCopy on MTE3 may still be under way [pipe-race]\n"));
    EXPECT_THAT(text, HasSubstr("  hint: put SetFlag<HardEvent::MTE3_V> after the first and\n        WaitFlag"));
}

TEST(Text, OffersNoSuppressionForWhatStoppedACore) {
    Report report;
    report.findings = {race(), race()};
    report.findings[1].stopped = true;
    report = from_json(to_json(report));
    EXPECT_THAT(to_text(report.findings[0]), HasSubstr("suppression"));
    EXPECT_THAT(to_text(report.findings[1]), Not(HasSubstr("suppression")));
}

TEST(Text, ShowsALineThatRacesItselfOnce) {
    Finding finding = race();
    finding.locations[0].stack = finding.locations[1].stack;
    EXPECT_THAT(to_text(finding), HasSubstr("[pipe-race]\n  /some tree/add.asc:41: read, and write\n  in kernel"));
}

TEST(Text, ShortensADeepStackButKeepsTheKernel) {
    Finding finding = race();
    std::vector<SourceLine>& stack = finding.locations[0].stack;
    stack.insert(stack.begin() + 1, 40, {"deep.h", 7, "recurse"});
    EXPECT_THAT(to_text(finding), HasSubstr("... 29 more calls\n      called from /some tree/add.asc:60 in add\n"));
}

TEST(Text, QuotesAWholeCallAsSafeUtf8) {
    const std::string path = testing::TempDir() + "quoted " + std::to_string(getpid());
    std::string wide;
    for (int count = 0; count < 100; ++count) wide += "\xE4\xB8\xAD";
    write_file(path, "\xEF\xBB\xBF\tAdd(z, x,  // \xB2\xE2 \x1B[2J :(\r\n      y, 8);\r\n" + wide);
    EXPECT_THAT(quote({path, 1, ""}), testing::ElementsAre("Add(z, x,  // 测  [2J :(", "y, 8);"));
    EXPECT_THAT(quote({path, 3, ""}), testing::ElementsAre(wide.substr(0, 198) + " ..."));
    EXPECT_THAT(quote({path, 4, ""}), testing::IsEmpty());
    std::filesystem::remove(path);
}

TEST(Text, SumsUp) {
    Report report;
    EXPECT_EQ(summary_of(report), "");
    report.suppressed = 3;
    EXPECT_EQ(summary_of(report), "ascrig: no errors, 3 suppressed\n");
    report.findings = {race(), race(), race()};
    report.findings[1].severity = Severity::warning;
    EXPECT_EQ(summary_of(report), "ascrig: 2 errors, 1 warning, 3 suppressed\n");
}

}  // namespace
}  // namespace ascrig::report
