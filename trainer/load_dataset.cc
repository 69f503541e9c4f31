#include "trainer/load_dataset.h"

#include <ctime>

#include "trainer/corpus/corpus.h"

namespace hamsafe::trainer {

Dataset LoadDataset(const std::vector<std::string>& ham, const std::vector<std::string>& spam,
                    const tokenizer::Options& options, std::optional<std::size_t> fewest_rows) {
  CorpusOptions corpus_options;
  corpus_options.tokenizer = options;
  corpus_options.now = std::time(nullptr);
  corpus_options.fewest_rows = fewest_rows;
  return ReadCorpus({ham, spam, {}, {}}, corpus_options).data;
}

}  // namespace hamsafe::trainer
