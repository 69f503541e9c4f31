#include "conf/documents.h"

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <sstream>

namespace hamsafe::conf {
namespace {

struct ScalarFinder : YAML::EventHandler {
  using Mark = const YAML::Mark&;
  using Text = const std::string&;

  void OnDocumentStart(Mark mark) override { start = mark.line + 1; }
  void OnScalar(Mark mark, Text, YAML::anchor_t, Text) override {
    if (!first_scalar) first_scalar = mark.line + 1;
  }
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

  int start = 1;
  std::optional<int> first_scalar;
};

}  // namespace

std::optional<int> LineAfterFirstDocument(const std::string& yaml) {
  std::istringstream input(yaml);
  YAML::Parser parser(input);
  ScalarFinder finder;
  // YAML::LoadAll will not do: at a stray comma it finds empty documents without end.
  constexpr int kMostDocuments = 10;
  for (int count = 0; count < kMostDocuments; ++count) {
    finder.first_scalar.reset();
    if (!parser.HandleNextDocument(finder)) return std::nullopt;
    if (count > 0 && finder.first_scalar) return finder.first_scalar;
  }
  return finder.start;
}

}  // namespace hamsafe::conf
