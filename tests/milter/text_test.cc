// The text that the daemon writes: headers, spamd replies and log lines.
#include <gtest/gtest.h>

#include "milter/log.h"
#include "milter/marks.h"
#include "milter/spamd_protocol.h"
#include "model/error.h"

namespace hamsafe::milter {
namespace {

Decision WithPoints(double points) {
  Decision decision;
  decision.rule = Rule::kScore;
  decision.points = points;
  decision.verdict = points > model::kTagPoints ? model::Verdict::kSpam : model::Verdict::kHam;
  return decision;
}

TEST(Marks, TheRoundedScoreAgreesWithTheVerdict) {
  const std::pair<double, const char*> cases[] = {{7.46, "7.5"}, {5.001, "5.0"}, {5, "4.9"},
                                                  {4.97, "4.9"}, {-0.04, "0.0"}, {-12.34, "-12.3"}};
  for (const auto& [points, text] : cases) EXPECT_EQ(RoundedPoints(WithPoints(points)), text);
}

TEST(Marks, MarkingAMessageChangesOnlyItsVerdictAndSubject) {
  const std::string no =
      "X-Spam-Status: No, score=1.0 required=5.0 tests=HAMSAFE_SCORE threshold=estimated";
  const std::string yes =
      "X-Spam-Flag: YES\n"
      "X-Spam-Status: Yes, score=9.0 required=5.0 tests=HAMSAFE_SCORE threshold=estimated\n";
  struct Case {
    const char* name;
    double points;
    std::string message, marked;
  };
  const Case cases[] = {
      {"empty", 1, "", no + "\n"},
      {"CRLF", 1, "Subject: a\r\n\r\nb\r\n", no + "\r\nSubject: a\r\n\r\nb\r\n"},
      {"forged", 1, "x-spam-flag : YES\nA: b\nX-Spam-Status: Yes,\n\tscore=9\n\nX-Spam-Flag: c",
       no + "\nA: b\n\nX-Spam-Flag: c"},
      {"a longer name", 1, "X-Spam-Flags: a\n\n", no + "\nX-Spam-Flags: a\n\n"},
      {"mbox separator", 1, "From a Mon\nA: b", "From a Mon\n" + no + "\nA: b"},
      {"stray continuation", 1, " yes\n\nb", " yes\n" + no + "\n\nb"},
      {"body that starts with a blank", 9, "Subject: a\n\n b", yes + "Subject: [S] a\n\n b"},
      {"encoded subject", 9, "subject:=?utf-8?q?a?=\n b\n\n",
       yes + "subject: [S] =?utf-8?q?a?=\n b\n\n"},
      {"tagged already", 9, "Subject: [S] a\n\n", yes + "Subject: [S] a\n\n"},
      {"no subject", 9, "\nb", yes + "Subject: [S]\n\nb"},
  };
  for (const Case& c : cases) {
    const Marked got = MarkMessage(c.message, WithPoints(c.points), "[S]");
    EXPECT_EQ(got.header + std::string(got.body), c.marked) << c.name;
  }
}

TEST(Spamd, RepliesHaveTheFormThatEachClientVersionReads) {
  const std::string report =
      "hamsafe: spam, 7.5 points, 5.0 required\nTests: HAMSAFE_SCORE\n"
      "The threshold is estimated for a false-positive rate of 0%.\n";
  const std::string length = "Content-length: " + std::to_string(report.size()) + "\r\n";
  struct Case {
    const char* request;
    double points;
    std::string reply;
  };
  const Case cases[] = {
      {"CHECK SPAMC/1.5", 7.5, "Spam: True ; 7.5 / 5.0\r\n\r\n"},
      {"CHECK SPAMC/1.5", -1, "Spam: False ; -1.0 / 5.0\r\n\r\n"},
      {"SYMBOLS SPAMC/1.5", 7.5,
       "Content-length: 13\r\nSpam: True ; 7.5 / 5.0\r\n\r\nHAMSAFE_SCORE"},
      {"SYMBOLS SPAMC/1.2", 7.5, "Spam: True ; 7.5 / 5.0\r\n\r\nHAMSAFE_SCORE\r\n"},
      {"REPORT SPAMC/1.5", 7.5, length + "Spam: True ; 7.5 / 5.0\r\n\r\n" + report},
      {"REPORT SPAMC/1.2", 7.5, "Spam: True ; 7.5 / 5.0\r\n\r\n" + report},
      {"REPORT_IFSPAM SPAMC/1.5", 7.5, length + "Spam: Yes ; 7.5 / 5.0\r\n\r\n" + report},
      {"REPORT_IFSPAM SPAMC/1.5", 1, "Content-length: 0\r\nSpam: No ; 1.0 / 5.0\r\n\r\n"},
  };
  for (const Case& c : cases) {
    EXPECT_EQ(
        SpamdReply(ParseSpamdRequest(c.request), {WithPoints(c.points), Action::kTag, ""}, ""),
        "SPAMD/1.1 0 EX_OK\r\n" + c.reply)
        << c.request;
  }
}

TEST(Spamd, MalformedRequestsAreRefused) {
  for (const char* head :
       {"", "GET / HTTP/1.1", "CHECK", "CHECK SPAMC/", "CHECK SPAMC/1.5\r\nno colon",
        "CHECK SPAMC/1.5\r\nContent-length: -1", "CHECK SPAMC/1.5\r\nContent-length: 1x",
        "CHECK SPAMC/1.5\r\nContent-length: 99999999999999999999",
        "CHECK SPAMC/1.5\r\nCompress: xz", "TELL SPAMC/1.5\r\nSet: local",
        "TELL SPAMC/1.5\r\nMessage-class: ham\r\nSet: local\r\nRemove: local"}) {
    EXPECT_THROW(ParseSpamdRequest(head), Error) << head;
  }
}

TEST(Spamd, OnlyEximsRequestCarriesAnEnvelope) {
  const std::string text =
      "From a Mon\nX-Envelope-From: <A@b.test>\nX-Envelope-To: c@d.test, abuse@d.test\nA: b\n\n";
  std::string_view message = text;
  const Envelope exim =
      TakeSpamdEnvelope(ParseSpamdRequest("REPORT SPAMC/1.2\nUser: nobody"), message);
  EXPECT_EQ(exim.sender, "a@b.test");
  EXPECT_EQ(exim.recipients, (std::vector<std::string>{"c@d.test", "abuse@d.test"}));
  EXPECT_EQ(message, "A: b\n\n");
  message = text;
  EXPECT_EQ(TakeSpamdEnvelope(ParseSpamdRequest("CHECK SPAMC/1.5\nUser: ann"), message).recipients,
            std::vector<std::string>{"ann"});
}

TEST(Log, NoValueCanForgeAFieldOrALine) {
  EXPECT_EQ(FormatEvent("e", {{"a", "1"}, {"none", ""}, {"b", "x\" verdict=ham\n\x1b"}}),
            R"(event=e a=1 b="x\" verdict=ham\\x0a\\x1b")");
}

}  // namespace
}  // namespace hamsafe::milter
