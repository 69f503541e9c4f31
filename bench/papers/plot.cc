#include "bench/papers/plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

namespace hamsafe::bench {
namespace {

constexpr double kPlotWidth = 900;
constexpr double kPanelHeight = 290;
constexpr double kLegendLine = 22;
constexpr std::size_t kLegendColumns = 3;

// Told apart without colour vision, too.
constexpr std::array<std::string_view, 6> kStrokes = {
    R"(stroke="#d55e00" stroke-width="2.5")",
    R"(stroke="#0072b2" stroke-width="1.5")",
    R"(stroke="#0072b2" stroke-width="1.5" stroke-dasharray="6 3")",
    R"(stroke="#009e73" stroke-width="1.5")",
    R"(stroke="#009e73" stroke-width="1.5" stroke-dasharray="6 3")",
    R"(stroke="#555555" stroke-width="1.5" stroke-dasharray="2 2")"};

// The pixel of `value` on an axis that is drawn between two pixels.
double PixelOf(double value, const Axis& axis, double first, double last) {
  const auto scale = [&](double v) { return axis.logarithmic ? std::log(v) : v; };
  const double low = axis.ticks.front();
  const double high = axis.ticks.back();
  return std::lerp(first, last,
                   (scale(std::clamp(value, low, high)) - scale(low)) / (scale(high) - scale(low)));
}

std::string SvgText(double x, double y, std::string_view anchor, std::string_view text,
                    std::string_view attributes = "") {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)"
                     "\n",
                     x, y, anchor, attributes, text);
}

std::string SvgLine(const Curve& pixels, std::string_view stroke) {
  std::string points;
  for (const auto& [x, y] : pixels) points += fmt::format("{:.1f},{:.1f} ", x, y);
  return fmt::format(R"(<polyline points="{}" fill="none" {}/>)"
                     "\n",
                     points, stroke);
}

std::string DrawPanel(const Panel& panel, double width) {
  constexpr std::string_view kGrid = R"(stroke="#dddddd")";
  constexpr double kLeft = 52;
  constexpr double kTop = 30;
  constexpr double kBottom = kPanelHeight - 48;
  const double right = width - 16;
  const auto x_of = [&](double value) { return PixelOf(value, panel.x, kLeft, right); };
  const auto y_of = [&](double value) { return PixelOf(value, panel.y, kBottom, kTop); };

  const double middle = (kLeft + right) / 2;
  std::string svg = SvgText(middle, kTop - 10, "middle", panel.title, R"( font-weight="bold")");
  svg += SvgText(middle, kBottom + 34, "middle", panel.x.title);
  svg += SvgText(-(kTop + kBottom) / 2, 16, "middle", panel.y.title, " transform=\"rotate(-90)\"");
  for (const double tick : panel.x.ticks) {
    svg += SvgLine({{x_of(tick), kTop}, {x_of(tick), kBottom}}, kGrid);
    svg += SvgText(x_of(tick), kBottom + 16, "middle", fmt::format("{:g}", tick));
  }
  for (const double tick : panel.y.ticks) {
    svg += SvgLine({{kLeft, y_of(tick)}, {right, y_of(tick)}}, kGrid);
    svg += SvgText(kLeft - 6, y_of(tick) + 4, "end", fmt::format("{:g}", tick));
  }
  for (std::size_t at = panel.curves.size(); at-- > 0;) {  // The first lies on top.
    Curve pixels;
    for (const auto& [x, y] : panel.curves[at]) pixels.emplace_back(x_of(x), y_of(y));
    svg += SvgLine(pixels, kStrokes.at(at));
  }
  return svg;
}

// Item `at` of a grid that fills the plot's width.
std::string InGrid(std::size_t at, std::size_t columns, double top, double row_height,
                   std::string_view svg) {
  const std::size_t row = at / columns;
  return fmt::format("<g transform=\"translate({:g} {:g})\">\n{}</g>\n",
                     static_cast<double>(at % columns) * kPlotWidth / static_cast<double>(columns),
                     top + static_cast<double>(row) * row_height, svg);
}

double GridHeight(std::size_t count, std::size_t columns, double row_height) {
  return std::ceil(static_cast<double>(count) / static_cast<double>(columns)) * row_height;
}

}  // namespace

std::string Plot(const std::vector<Panel>& panels, std::size_t columns,
                 const std::vector<std::string>& legend) {
  const double legend_top = GridHeight(panels.size(), columns, kPanelHeight);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>)"
      "\n",
      kPlotWidth, legend_top + GridHeight(legend.size(), kLegendColumns, kLegendLine) + 8);
  for (std::size_t at = 0; at < panels.size(); ++at) {
    svg += InGrid(at, columns, 0, kPanelHeight,
                  DrawPanel(panels[at], kPlotWidth / static_cast<double>(columns)));
  }
  for (std::size_t at = 0; at < legend.size(); ++at) {
    svg += InGrid(
        at, kLegendColumns, legend_top, kLegendLine,
        SvgLine({{52, 10}, {82, 10}}, kStrokes.at(at)) + SvgText(88, 14, "start", legend[at]));
  }
  return svg + "</svg>\n";
}

}  // namespace hamsafe::bench
