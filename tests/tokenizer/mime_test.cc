#include <gtest/gtest.h>
#include <mimetic/mimetic.h>

#include <random>
#include <sstream>

#include "bench/mime/text_parts.h"
#include "tests/support/invented_mail.h"
#include "tests/tokenizer/reading.h"

namespace hamsafe::testing {
namespace {

std::string Encoded(std::string_view encoding, std::string_view body) {
  return "Content-Transfer-Encoding: " + std::string(encoding) + "\n\n" + std::string(body);
}

std::string Mixed(std::string_view body) { return WithType("multipart/mixed; boundary=b", body); }

}  // namespace

TEST(TransferEncodings, TolerateSloppySenders) {
  const WordCase cases[] = {
      {"base64", Encoded("BASE64", "b25l\nIHR3bw=="), "one two"},
      {"no padding", Encoded("base64", "b25lIHR3bw"), "one two"},
      {"padding midway", Encoded("base64", "b25lIA==\ndHdv"), "one two"},
      {"surplus padding", Encoded("base64", "b25lIA=====dHdv"), "one two"},
      {"stray bytes", Encoded("\"base64\" (sic)", "b2 5l*\t!IHR3bw"), "one two"},
      {"soft breaks", Encoded("quoted-printable", "sub=\nscr=\r\nip= \t\ntion"), "subscription"},
      {"break inside a character", Encoded("quoted-printable", "cr=C3=\n=a8me"), "crème"},
      {"soft break with a bare CR", Encoded("quoted-printable", "sub=\rscription"), "subscription"},
      {"bare equals signs", Encoded("quoted-printable", "a = b mode=zip end="), "a b mode zip end"},
      {"blank at a line's end", Encoded("quoted-printable", "one \ntwo"), "one two"},
      {"unknown encoding", Encoded("x-other", "one=20"), "one 20"},
  };
  ExpectWords(cases);
}

TEST(Parts, AreFoundWhereMailProgramsFindThem) {
  const std::string inner = "Subject: inner\nReceived: by relay\n\ntext\n";
  const WordCase cases[] = {
      {"preamble and epilogue", Mixed("before\n--b\n\none\n--b\n\ntwo\n--b--\nafter"), "one two"},
      {"no closing boundary", Mixed("--b\n\none"), "one"},
      {"boundary never comes", Mixed("just text"), "just text"},
      {"only the closing boundary", Mixed("just text\n--b--\n"), "just text"},
      {"no boundary parameter", WithType("multipart/mixed", "just text"), "just text"},
      {"blanks after a boundary", Mixed("--b \t\r\n\none\n--b-- \nafter"), "one"},
      {"boundary in mid-line", Mixed("--b\n\none --b--\ntwo\n--b--"), "one b two"},
      {"boundary is a prefix",
       Mixed("--b\n" + WithType("multipart/mixed; boundary=b2", "--b2\n\none\n--b2--\n--b\n\ntwo")),
       "one two"},
      {"inner multipart unclosed",
       Mixed("--b\n" + WithType("multipart/mixed; boundary=c", "--c\n\none\n--b\n\ntwo\n--c\n")),
       "one two c"},
      {"same boundary twice", Mixed("--b\n" + Mixed("--b\n\none\n--b--\n--b\n\ntwo\n--b--")),
       "one two"},
      {"quoted boundary",
       WithType("Multipart / Mixed (x); a=\"boundary=no\"; BOUNDARY = \"a;\\b: c\"",
                "--a;b: c\n--a;b: c\n\none"),
       "one"},
      {"unquoted with signs",
       WithType("multipart/mixed boundary=--=_P.1 (x)\n \n", "----=_P.1\n\none"), "one"},
      {"boundary in sections",
       WithType("multipart/mixed; boundary*1*=%62; boundary*0=a", "--ab\n\none"), "one"},
      {"charset in sections",
       WithType("text/plain; charset*0*=''koi; charset*1=8-r", "\xC4\xCF\xCD"), "дом"},
      {"part without a blank line", Mixed("--b\none two\n--b--"), "one two"},
      {"header without a blank line", "Subject: one\ntwo three\nfour: five",
       "one two three four five"},
      {"byte order mark", "\xEF\xBB\xBFSubject: one\n\ntwo", "one two"},
      {"mbox separator", "From a@example.com Mon Jan  1 00:00:00 2024\nSubject: one\n\n", "one"},
      {"binary part", Mixed("--b\n" + WithType("image/png", "pixels\n--b\n\none")), "one"},
      {"attached message", WithType("message/rfc822", inner), "inner text"},
      {"attached message in base64",
       "Content-Type: message/global\n" + Encoded("base64", Base64Of(inner)), "inner text"},
      {"digest", WithType("multipart/digest; boundary=b", "--b\n\n" + inner + "--b--"),
       "inner text"},
      {"text attachment", "Content-Disposition: attachment\n" + WithType("text/csv", "one,two"),
       "one two"},
      {"page without a type", WithType("application/octet-stream; name=a.HTM", "<p>one"),
       "a htm one"},
      {"file name in sections",
       WithType("image/png; name*0*=utf-8'de'geb%C3; name*1*=%BChr.png", ""), "gebühr png"},
      {"file name as an encoded word", WithType("image/png; name=\"=?latin1?q?caf=E9?=\"", ""),
       "café"},
      {"calendar", WithType("text/calendar", "SUMMARY:divi\r\n dend\\nplan"),
       "summary dividend plan"},
      {"flowed", WithType("text/plain; format=flowed; delsp=yes", "divi \ndend  \nplan"),
       "dividend plan"},
  };
  ExpectWords(cases);
}

TEST(Parts, AgreeWithMimeticOnWellFormedMail) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    mimetic::MultipartMixed root;
    std::vector<mimetic::MimeEntity*> multiparts = {&root};
    std::size_t texts = 0;
    for (int i = 0; i < 6 || texts == 0; ++i) {
      auto& siblings = multiparts[random() % multiparts.size()]->body().parts();
      if (random() % 3 == 0) {
        siblings.push_back(multiparts.emplace_back(new mimetic::MultipartAlternative));
        // mimetic's own boundaries can be prefixes of each other, which it then misreads.
        multiparts.back()->header().contentType("multipart/alternative; boundary=b" +
                                                std::to_string(i));
      }
      const std::string text = InventedHam(round * 10 + i) + "\n-- \nsüß = sweet";
      const bool base64 = random() % 2 == 0;
      auto* part = new mimetic::TextPlain(base64 ? Base64Of(text) : QuotedPrintableOf(text));
      part->header().contentTransferEncoding(base64 ? "base64" : "quoted-printable");
      multiparts.back()->body().parts().push_back(part);
      ++texts;
    }
    std::ostringstream message;
    message << root;
    const bench::TextParts ours = bench::WalkerTextParts(message.str());
    EXPECT_EQ(ours.size(), texts);
    ASSERT_TRUE(ours == bench::MimeticTextParts(message.str())) << message.str();
  }
}

}  // namespace hamsafe::testing
