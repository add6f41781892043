#include "policy/config/codecs.h"

#include "base/host_port.h"

namespace sandboxd::codecs {

Result<std::int64_t> parse_quantity(Quantity kind, std::string_view value) {
  switch (kind) {
    case Quantity::Milliseconds: return parse_duration_ms(value);
    case Quantity::Bytes: return parse_size(value);
    case Quantity::Megabytes:
      return parse_size(value).transform([](std::int64_t bytes) { return (bytes + kMiB - 1) / kMiB; });
    case Quantity::Count: break;
  }
  if (const auto count = parse_integer(value)) return *count;
  return failure("\"{}\" is not a whole number", printable(value));
}

std::string show_quantity(Quantity kind, std::int64_t value) {
  switch (kind) {
    case Quantity::Milliseconds: return format_duration_ms(value);
    case Quantity::Bytes: return format_size(value);
    case Quantity::Megabytes: return format_size(value * kMiB);
    case Quantity::Count: break;
  }
  return std::to_string(value);
}

Codec quantity(const Field<std::int64_t>& field, Quantity kind, std::int64_t minimum, std::int64_t maximum) {
  const auto parse = [=](Config& config, const std::string& entry, std::string_view value) -> Result<> {
    const auto amount = parse_quantity(kind, value);
    RETURN_IF_FAILED(amount);
    if (*amount < minimum || *amount > maximum) {
      return failure("{} is out of range: it must be from {} to {}", printable(value),
                     show_quantity(kind, minimum), show_quantity(kind, maximum));
    }
    field(config, entry) = *amount;
    return {};
  };
  const auto show = [=](Config& config, const std::string& entry) {
    return show_quantity(kind, field(config, entry));
  };
  return {kind == Quantity::Count ? ValueType::Integer : ValueType::String, parse, show};
}

Codec string(const Field<std::string>& field) {
  const auto parse = [=](Config& config, const std::string& entry, std::string_view value) -> Result<> {
    if (value.contains('\0')) return failure("the text holds a NUL character");
    field(config, entry) = value;
    return {};
  };
  return {ValueType::String, parse, field};
}

Codec address(const Field<std::string>& field) {
  Codec codec = string(field);
  codec.parse = [store = codec.parse](Config& config, const std::string& entry,
                                      std::string_view value) -> Result<> {
    if (!value.empty()) RETURN_IF_FAILED(parse_host_port(value));
    return store(config, entry, value);
  };
  return codec;
}

Codec list(const Field<std::vector<std::string>>& field) {
  const auto parse = [=](Config& config, const std::string& entry, std::string_view value) -> Result<> {
    if (value.contains('\0')) return failure("the text holds a NUL character");
    const std::vector<std::string_view> items = split(value, "\n");
    field(config, entry).assign(items.begin(), items.end());
    return {};
  };
  const auto show = [=](Config& config, const std::string& entry) {
    return join(field(config, entry), "\n");
  };
  return {ValueType::List, parse, show};
}

}  // namespace sandboxd::codecs
