#include "supervisor/records/metrics/exposition.h"

#include "base/result.h"

namespace sandboxd {
namespace {

std::string escaped(std::string_view value) {
  std::string safe;
  for (const char letter : value) {
    if (letter == '\\' || letter == '"' || letter == '\n') safe += '\\';
    safe += letter == '\n' ? 'n' : letter;
  }
  return safe;
}

}  // namespace

Exposition& Exposition::begin(std::string_view name, std::string_view type, std::string_view help) {
  family_ = name;
  text_ += text("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  return *this;
}

Exposition& Exposition::write(std::string_view suffix, Labels labels, double value) {
  (text_ += family_) += suffix;
  for (char separator = '{'; const auto& [name, content] : labels)
    text_ += text("{}{}=\"{}\"", std::exchange(separator, ','), name, escaped(content));
  text_ += text("{} {}\n", labels.size() > 0 ? "}" : "", value);
  return *this;
}

void Exposition::histogram(std::string_view name, std::string_view help, const Histogram& values) {
  begin(name, "histogram", help);
  double count = 0;
  for (std::size_t bucket = 0; bucket < values.counts.size(); ++bucket) {
    count += static_cast<double>(values.counts[bucket]);
    const bool is_last = bucket == Histogram::kBounds.size();
    write("_bucket", {{"le", is_last ? "+Inf" : text("{}", Histogram::kBounds[bucket])}}, count);
  }
  write("_sum", {}, values.sum).write("_count", {}, count);
}

}  // namespace sandboxd
