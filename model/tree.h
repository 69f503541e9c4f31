// model/tree.h: a decision tree over numbered yes-or-no inputs. A stump is a tree of depth one.
#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace hamsafe::model {

struct Tree {
  struct Node {
    std::uint32_t input = 0;
    // The next node if the input is absent; the one after it if present. Zero in a leaf.
    std::uint32_t children = 0;
    double value = 0;  // What a leaf adds to the score.

    [[nodiscard]] bool leaf() const { return children == 0; }
  };

  std::vector<Node> nodes;  // The root comes first, and children after their parent.

  [[nodiscard]] std::size_t StumpCount() const {
    return static_cast<std::size_t>(
        std::count_if(nodes.begin(), nodes.end(), [](const Node& node) { return !node.leaf(); }));
  }
  void Scale(double factor) {
    for (Node& node : nodes) node.value *= factor;
  }
};

}  // namespace hamsafe::model
