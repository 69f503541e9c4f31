// tests/servers/harness/milter_client.h: plays the MTA's side of milter protocol 6.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tests/servers/harness/client.h"

namespace hamsafe::testing {

struct MilterEnvelope {
  std::vector<std::string> recipients = {"ann@example.net"};
  std::string sender = "sender@example.com";
  std::string login;
  std::string queue_id = "Q1";
};

struct MilterAnswer {
  // In order: "add NAME: VALUE", "change NAME INDEX: VALUE", "delete NAME INDEX", "quarantine".
  std::vector<std::string> edits;
  std::string reply;  // "continue", an SMTP reply, or else the protocol's letter.

  // The value of an added header, or empty.
  [[nodiscard]] std::string Added(std::string_view name) const;
  [[nodiscard]] bool tagged() const { return Added("X-Spam-Flag") == "YES"; }
};

std::string MilterPacket(char command, std::string_view data = "");

class MilterClient {
 public:
  static constexpr std::uint32_t kAllSteps = 0x1fffff;

  // Negotiates, and announces an SMTP client with that IPv4 address.
  explicit MilterClient(std::string_view endpoint, std::string_view client = "192.0.2.1",
                        std::uint32_t offered_steps = kAllSteps);

  // `message` has LF line ends.
  MilterAnswer Send(std::string_view message, const MilterEnvelope& envelope = {});
  // The same in steps. Begin sends all of `message`, and Body may add to it.
  void Begin(std::string_view message, const MilterEnvelope& envelope = {});
  void Body(std::string_view bytes);
  MilterAnswer End();

  Stream& stream() { return stream_; }

 private:
  void Event(char command, std::string_view data, std::uint32_t skip, std::uint32_t no_reply);
  std::string ReadPacket();

  Stream stream_;
  std::uint32_t steps_ = 0;
  std::string unsent_;
};

}  // namespace hamsafe::testing
