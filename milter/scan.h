// milter/scan.h: one message on its way through the daemon, whichever protocol brings it. A failure
// while it is read or judged gives Rule::kError, which lets it pass. One thread at a time.
#pragma once
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "milter/service.h"

namespace hamsafe::milter {

enum class Protocol : std::uint8_t { kMilter, kSpamd };
enum class Action : std::uint8_t { kObserve, kPass, kTag, kReject, kQuarantine };

struct Outcome {
  Decision decision;
  Action action = Action::kPass;
  std::string subject_tag;  // Empty unless the subject is to be tagged.
};

class Scan {
 public:
  Scan(Service& service, Protocol protocol, const tokenizer::Client& client, Envelope envelope);
  Scan(const Scan&) = delete;
  Scan& operator=(const Scan&) = delete;
  ~Scan();

  void Feed(std::string_view bytes);
  // Gives up on scoring this message.
  void Fail(std::string_view why);
  // Judges, logs and counts the message. Call it once.
  Outcome Finish(std::string_view queue_id);

 private:
  Decision Judge(const Filter& filter);
  void Record(const Outcome& outcome, const Policy& policy, std::string_view queue_id);

  Service& service_;
  Protocol protocol_;
  Envelope envelope_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::shared_ptr<TokenizerPool> pool_;
  std::optional<tokenizer::Tokenizer> tokenizer_;  // Empty if the text does not matter.
  std::vector<std::string_view> limits_;
  std::size_t size_ = 0;
  std::string error_;
};

}  // namespace hamsafe::milter
