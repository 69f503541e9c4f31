#include "tests/servers/harness/milter_client.h"

#include <libmilter/mfapi.h>

#include <stdexcept>

#include "tests/support/line_ends.h"

namespace hamsafe::testing {
namespace {

std::string BigEndian(std::size_t number) {
  std::string bytes;
  for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(number >> shift);
  return bytes;
}

std::uint32_t FromBigEndian(std::string_view bytes) {
  std::uint32_t number = 0;
  for (const char byte : bytes.substr(0, 4)) number = number << 8 | static_cast<std::uint8_t>(byte);
  return number;
}

// Each word followed by a zero byte.
std::string Terminated(std::initializer_list<std::string_view> words) {
  std::string joined;
  for (const std::string_view word : words) joined.append(word).append(1, '\0');
  return joined;
}

std::string DescribeEdit(const std::string& packet) {
  const bool indexed = packet[0] == SMFIR_CHGHEADER;
  const char* text = packet.c_str() + (indexed ? 5 : 1);
  const std::string name = text;
  const std::string value = text + name.size() + 1;
  if (!indexed) return "add " + name + ": " + value;
  const std::string target = name + " " + std::to_string(FromBigEndian(packet.substr(1)));
  return value.empty() ? "delete " + target : "change " + target + ": " + value;
}

}  // namespace

std::string MilterAnswer::Added(std::string_view name) const {
  const std::string prefix = "add " + std::string(name) + ": ";
  for (const std::string& edit : edits) {
    if (edit.starts_with(prefix)) return edit.substr(prefix.size());
  }
  return "";
}

std::string MilterPacket(char command, std::string_view data) {
  return BigEndian(data.size() + 1) + command + std::string(data);
}

MilterClient::MilterClient(std::string_view endpoint, std::string_view client,
                           std::uint32_t offered_steps)
    : stream_(endpoint) {
  stream_.Send(
      MilterPacket(SMFIC_OPTNEG, BigEndian(6) + BigEndian(0x1ff) + BigEndian(offered_steps)));
  steps_ = FromBigEndian(ReadPacket().substr(9));
  Event(SMFIC_CONNECT, Terminated({"client.example.com", "4\x9c\x40" + std::string(client)}),
        SMFIP_NOCONNECT, SMFIP_NR_CONN);
  Event(SMFIC_HELO, Terminated({"client.example.com"}), SMFIP_NOHELO, SMFIP_NR_HELO);
}

std::string MilterClient::ReadPacket() {
  return stream_.ReadExactly(FromBigEndian(stream_.ReadExactly(4)));
}

void MilterClient::Event(char command, std::string_view data, std::uint32_t skip,
                         std::uint32_t no_reply) {
  if ((steps_ & skip) != 0) return;
  unsent_ += MilterPacket(command, data);
  if ((steps_ & no_reply) != 0) return;
  stream_.Send(std::exchange(unsent_, ""));
  if (ReadPacket()[0] != SMFIR_CONTINUE) throw std::runtime_error("the milter decided early");
}

void MilterClient::Begin(std::string_view message, const MilterEnvelope& envelope) {
  unsent_ += MilterPacket(SMFIC_MACRO, SMFIC_MAIL + Terminated({"i", envelope.queue_id,
                                                                "{auth_authen}", envelope.login}));
  Event(SMFIC_MAIL, Terminated({"<" + envelope.sender + ">"}), SMFIP_NOMAIL, SMFIP_NR_MAIL);
  for (const std::string& recipient : envelope.recipients) {
    Event(SMFIC_RCPT, Terminated({"<" + recipient + ">"}), SMFIP_NORCPT, SMFIP_NR_RCPT);
  }
  Event(SMFIC_DATA, "", SMFIP_NODATA, SMFIP_NR_DATA);
  while (!message.empty() && message[0] != '\n') {
    std::size_t end = message.find('\n');
    while (end < message.size() - 1 && (message[end + 1] == ' ' || message[end + 1] == '\t')) {
      end = message.find('\n', end + 1);
    }
    const std::string_view field = message.substr(0, end);
    std::string_view value = field.substr(field.find(':') + 1);
    if (value.starts_with(' ')) value.remove_prefix(1);
    Event(SMFIC_HEADER, Terminated({field.substr(0, field.find(':')), value}), SMFIP_NOHDRS,
          SMFIP_NR_HDR);
    message.remove_prefix(std::min(field.size() + 1, message.size()));
  }
  Event(SMFIC_EOH, "", SMFIP_NOEOH, SMFIP_NR_EOH);
  Body(WithCrlf(message.substr(message.empty() ? 0 : 1)));
}

void MilterClient::Body(std::string_view bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += MILTER_CHUNK_SIZE) {
    Event(SMFIC_BODY, bytes.substr(at, MILTER_CHUNK_SIZE), SMFIP_NOBODY, SMFIP_NR_BODY);
  }
  stream_.Send(std::exchange(unsent_, ""));
}

MilterAnswer MilterClient::End() {
  stream_.Send(MilterPacket(SMFIC_BODYEOB));
  MilterAnswer answer;
  while (answer.reply.empty()) {
    const std::string packet = ReadPacket();
    if (packet[0] == SMFIR_ADDHEADER || packet[0] == SMFIR_CHGHEADER) {
      answer.edits.push_back(DescribeEdit(packet));
    } else if (packet[0] == SMFIR_QUARANTINE) {
      answer.edits.emplace_back("quarantine");
    } else if (packet[0] == SMFIR_REPLYCODE) {
      answer.reply = packet.substr(1, packet.size() - 2);
    } else {
      answer.reply = packet[0] == SMFIR_CONTINUE ? "continue" : packet.substr(0, 1);
    }
  }
  return answer;
}

MilterAnswer MilterClient::Send(std::string_view message, const MilterEnvelope& envelope) {
  Begin(message, envelope);
  return End();
}

}  // namespace hamsafe::testing
