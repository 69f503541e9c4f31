// bench/papers/plot.h: a grid of line charts as SVG. Titles and names are trusted plain text.
#pragma once
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace hamsafe::bench {

// Runs from its first tick to its last. Points outside are drawn at the edge.
struct Axis {
  std::string title;
  std::vector<double> ticks;
  bool logarithmic = false;
};

using Curve = std::vector<std::pair<double, double>>;

struct Panel {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Curve> curves;  // One for each name in the legend; at most six.
};

std::string Plot(const std::vector<Panel>& panels, std::size_t columns,
                 const std::vector<std::string>& legend);

}  // namespace hamsafe::bench
