#include <fmt/core.h>
#include <sysexits.h>

#include <nlohmann/json.hpp>

#include "tests/cli/desk.h"
#include "trainer/evaluation/evaluation.h"

namespace hamsafe::testing {
namespace {

const Desk& TrainedDesk() {
  static const Desk desk;
  if (!std::filesystem::exists(desk.model())) desk.Train();
  return desk;
}

TEST(Check, PrintsOneLineForEachMessageWithTheSameScoreInEveryForm) {
  const Desk& desk = TrainedDesk();
  const std::string spam = InventedSpam(500);
  const Outcome piped = desk.Run({"check"}, spam);
  ASSERT_TRUE(piped.out.starts_with("-\tspam\t")) << piped.out << piped.err;
  const std::string result = piped.out.substr(1);
  EXPECT_GT(std::stod(result.substr(6)), 5);

  const std::string entry = "From a Mon Jan  1 00:00:00 2024\n" + spam + "\n";
  WriteFile(desk / "forms/box", entry + entry);
  WriteFile(desk / "forms/new\tline\n.eml", RunProgram({"zstd", "-c"}, spam).out);
  EXPECT_EQ(desk.Run({"check", desk / "forms"}).out,
            fmt::format("{0}/box:1{1}{0}/box:2{1}{0}/new\\x09line\\x0a.eml{1}",
                        (desk / "forms").string(), result));
}

TEST(Check, GoesOnAfterAFaultAndEndsWithItsCode) {
  const Desk& desk = TrainedDesk();
  WriteFile(desk / "mixed/good.eml", InventedHam(500));
  WriteFile(desk / "mixed/secret", "CRYPTED\x03\x07...");
  struct Case {
    std::string_view path;
    int status;
  };
  for (const Case& c : {Case{"absent", EX_NOINPUT}, {"mixed/secret", EX_DATAERR}, {"mixed", 0}}) {
    SCOPED_TRACE(c.path);
    const Outcome outcome = desk.Run({"check", desk / c.path, desk / "mixed/good.eml"});
    EXPECT_EQ(outcome.status, c.status);
    EXPECT_TRUE(Holds(outcome.err, c.path));
    EXPECT_TRUE(Holds(outcome.out, "good.eml\tham\t"));
  }
  EXPECT_EQ(desk.Run({"check", "--model", desk / "mixed/good.eml"}).status, EX_DATAERR);
  EXPECT_EQ(RunHamsafe({"check", "-c", desk / "mixed/good.eml"}).status, EX_CONFIG);
  EXPECT_EQ(RunHamsafe({}).status, EX_USAGE);
  const Outcome full = RunProgram(
      {"sh", "-c", R"("$0" tokens -c "$1" >/dev/full)", HamsafePath(), desk / "hamsafe.yaml"},
      InventedHam(0));
  EXPECT_EQ(full.status, EX_IOERR);
}

TEST(Tokens, PrintsKindsAndTextsWithoutAModel) {
  const std::string out = Desk(0).Run({"tokens", "-"}, "Subject: Hello\n\nWorld\n").out;
  EXPECT_TRUE(Holds(out, "subject\thello\n"));
  EXPECT_TRUE(Holds(out, "body\tworld\n"));
}

TEST(Check, TakesTheSettingsBeforeTheVerbToo) {
  const Outcome run =
      RunHamsafe({"-c", TrainedDesk() / "hamsafe.yaml", "check"}, InventedSpam(500));
  EXPECT_TRUE(Holds(run.out, "-\tspam\t")) << run.err;
}

TEST(Explain, AgreesWithCheckAndNamesTheLimitsThatWereHit) {
  const std::string message = InventedSpam(500) + std::string(20'000, 'x');
  const std::string line = TrainedDesk().Run({"check"}, message).out;
  const std::string out = TrainedDesk().Run({"explain"}, message).out;
  EXPECT_TRUE(Holds(out, "Score     " + line.substr(line.rfind('\t') + 1)));
  for (const char* part : {"Verdict   spam", "0.5%, estimated", "word_length", "   +0."}) {
    EXPECT_TRUE(Holds(out, part));
  }
}

TEST(Eval, GivesExactConfidenceIntervals) {
  EXPECT_EQ(Describe(trainer::ProportionOf(0, 100)),
            "0.00% (0 of 100; 95% interval 0.00% to 3.62%)");
  EXPECT_EQ(Describe(trainer::ProportionOf(5, 10)),
            "50.00% (5 of 10; 95% interval 18.71% to 81.29%)");
  EXPECT_EQ(trainer::ProportionOf(7, 7).high, 1);
}

TEST(Eval, CountsAndNamesMistakesAndKeepsTheirTextInert) {
  const Desk& desk = TrainedDesk();
  WriteInventedMaildir(desk / "test/ham", false, 19, 600);
  WriteInventedMaildir(desk / "test/spam", true, 10, 600);
  std::string hostile = InventedSpam(500);
  hostile.insert(hostile.find("Subject: ") + 9, "<script>alert(\"&\")</script>\x1b[2J ");
  WriteFile(desk / "test/ham/cur/<img>\xff", hostile);
  std::vector<std::string> command = {"eval", "--ham", desk / "test/ham", "--spam",
                                      desk / "test/spam"};
  const std::string text = desk.Run(command).out;
  EXPECT_TRUE(Holds(text, "false positives  5.00% (1 of 20; 95% interval 0.13% to 24.87%)"));
  EXPECT_TRUE(Holds(text, "cur/<img>\\xff"));
  EXPECT_FALSE(Holds(text, "\x1b"));

  command.insert(command.end(), {"--json", "--html", desk / "page.html"});
  const auto json = nlohmann::json::parse(desk.Run(command).out);
  EXPECT_EQ(json["tag"]["false_positives"]["count"], 1);
  EXPECT_EQ(json["tag"]["caught"]["rate"], 1);
  EXPECT_EQ(json["targets"][4], json["tag"]);
  EXPECT_EQ(json["worst_false_positives"][0]["verdict"], "spam");

  const std::string page = ReadFile(desk / "page.html");
  EXPECT_TRUE(Holds(page, "&lt;script&gt;alert(&quot;&amp;&quot;)"));
  for (const char* never : {"<script", "<img", "http:", "https:", "nan"}) {
    EXPECT_FALSE(Holds(page, never)) << never;
  }
}

}  // namespace
}  // namespace hamsafe::testing
