#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "supervisor/records/metrics/histogram.h"

namespace sandboxd {

// Writes Prometheus's text format.
class Exposition {
 public:
  using Labels = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  // Each begins a family, whose samples follow.
  Exposition& counter(std::string_view name, std::string_view help) { return begin(name, "counter", help); }
  Exposition& gauge(std::string_view name, std::string_view help) { return begin(name, "gauge", help); }

  Exposition& sample(auto value, Labels labels = {}) { return write("", labels, static_cast<double>(value)); }

  // A whole family.
  void histogram(std::string_view name, std::string_view help, const Histogram& values);

  std::string str() && { return std::move(text_); }

 private:
  Exposition& begin(std::string_view name, std::string_view type, std::string_view help);
  Exposition& write(std::string_view suffix, Labels labels, double value);

  std::string text_;
  std::string family_;
};

}  // namespace sandboxd
