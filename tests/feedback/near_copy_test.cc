#include "model/near_copy.h"

#include <gtest/gtest.h>

#include "model/known_ham.h"
#include "tests/feedback/letters.h"
#include "tests/support/files.h"

namespace hamsafe::testing {
namespace {

model::Fingerprint PrintOf(const std::string& message) {
  static tokenizer::Tokenizer tokenizer;
  return model::FingerprintOf(tokenizer.Tokenize(message));
}

TEST(NearCopy, CopiesMatchAndOtherLettersDoNotAtEveryLength) {
  for (const int words : {20, 40, 100, 400, 2'000}) {
    SCOPED_TRACE(words);
    for (int topic = 0; topic < 50; ++topic) {
      const auto original = PrintOf(Letter(WordsAbout(topic, words)));
      const auto copy = PrintOf(Letter(WordsAbout(topic, words), topic * 3 + 1));
      const auto other = PrintOf(Letter(WordsAbout(topic + 1, words)));
      EXPECT_TRUE(model::IsCopyOfSpam(copy, original)) << topic;
      EXPECT_TRUE(model::IsCopyOfHam(copy, original)) << topic;
      EXPECT_FALSE(model::IsCopyOfSpam(other, original)) << topic;
      EXPECT_FALSE(model::IsCopyOfHam(other, original)) << topic;
      EXPECT_FALSE(model::ResemblesHam(other.text, original.text)) << topic;
    }
  }
}

TEST(NearCopy, QuotingReportedHamIsNoWayThrough) {
  const std::string text = WordsAbout(1, 300) + " http://shop.example.com/orders ";
  const std::string pitch = WordsAbout(2, 25);
  const struct {
    std::string_view name;
    std::string message;
    bool passes;
  } cases[] = {
      {"a true copy", Letter(text, 1), true},
      {"another sender at the domain", Letter(text, 1, "sales@example.com"), true},
      {"another path on the same host", Letter(text + "http://shop.example.com/x", 1), true},
      {"another domain", Letter(text, 1, "news@example.net"), false},
      {"a new link", Letter(text + "http://prize.example.org/", 1), false},
      {"a pitch added", Letter(pitch + text, 1), false},
      {"a third of the text replaced",
       Letter(WordsAbout(1, 200) + WordsAbout(2, 100) + " http://shop.example.com/orders ", 1),
       false},
      {"the ham hidden behind a pitch",
       "Content-Type: text/html\n" + Letter(pitch + "<p style=\"display:none\">" + text), false},
      {"an attachment added",
       "Content-Type: multipart/mixed; boundary=b\n" +
           Letter("--b\n\n" + text + "\n--b\nContent-Type: image/png\n\nAAAA\n--b--"),
       false},
  };
  const model::Fingerprint ham = PrintOf(Letter(text));
  for (const auto& c : cases) {
    EXPECT_EQ(model::IsCopyOfHam(PrintOf(c.message), ham), c.passes) << c.name;
  }
}

TEST(NearCopy, SpamIsKnownFromAnySenderUnlessItHasTooFewWords) {
  const std::string text = WordsAbout(1, 60);
  EXPECT_TRUE(model::IsCopyOfSpam(PrintOf(Letter(text + "http://b.example/", 1, "b@example.net")),
                                  PrintOf(Letter(text + "http://a.example/"))));
  for (const std::string body : {"", "see attached"}) {
    const auto spam = PrintOf("From: a@example.com\n\n" + body);
    EXPECT_TRUE(model::IsCopyOfSpam(spam, spam));
    EXPECT_FALSE(model::IsCopyOfSpam(PrintOf("From: a@example.net\n\n" + body), spam));
  }
}

TEST(KnownHam, SurvivesSavingAndRefusesDamage) {
  const TempDir dir;
  std::vector<model::Sketch> sketches;
  for (int topic = 0; topic < 40; ++topic) {
    sketches.insert(sketches.end(), 2, PrintOf(Letter(WordsAbout(topic, 900 - 22 * topic))).text);
  }
  model::KnownHam(sketches).Save(dir / "known");
  const model::KnownHam known = model::KnownHam::Load(dir / "known");
  EXPECT_EQ(known.size(), 40);
  for (int topic = 0; topic < 40; ++topic) {
    EXPECT_TRUE(known.Resembles(PrintOf(Letter(WordsAbout(topic, 900 - 22 * topic), 1)).text));
    EXPECT_FALSE(known.Resembles(PrintOf(Letter(WordsAbout(topic + 50, 900 - 22 * topic))).text));
  }
  WriteFile(dir / "known", ReadFile(dir / "known").substr(0, 100));
  EXPECT_THROW(model::KnownHam::Load(dir / "known"), Error);
}

}  // namespace
}  // namespace hamsafe::testing
