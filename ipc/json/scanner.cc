#include "ipc/json/scanner.h"

#include <simdutf.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "ipc/json/text.h"

namespace sandboxd {
namespace {

constexpr std::size_t kLongIntegerDigits = 16;

// The bytes that stand for themselves in a string.
constexpr auto kPlainBytes = [] {
  std::array<bool, 256> plain{};
  for (std::size_t byte = ' '; byte < 0x80; ++byte) plain[byte] = byte != '"' && byte != '\\';
  return plain;
}();

bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}
bool is_hex_digit(char byte) {
  return std::isxdigit(static_cast<unsigned char>(byte)) != 0;
}

std::size_t skip_digits(std::string_view text, std::size_t from) {
  return std::find_if_not(text.begin() + from, text.end(), is_digit) - text.begin();
}

// How much of `text` is valid UTF-8 that stands for itself in a string.
std::size_t wide_characters_length(std::string_view text) {
  const auto* end =
      std::ranges::find_if_not(text, [](unsigned char byte) { return byte >= 0x80 || kPlainBytes[byte]; });
  return simdutf::validate_utf8_with_errors(text.begin(), end - text.begin()).count;
}

}  // namespace

// Flattened, since a call for each token would cost as much as the scanning.
[[gnu::flatten]] void JsonScanner::scan(std::string_view text) {
  for (bool going = !failed(); going && offset_ < text.size();) {
    if (state_ <= State::AfterValue) {
      going = scan_structure(text);
    } else {
      going = state_ <= State::ValueText ? scan_string(text) : scan_number(text);
    }
  }
}

Result<> JsonScanner::finish(std::string_view text) {
  scan(text);
  if (state_ == State::Digits && offset_ - token_begin_ >= kLongIntegerDigits)
    note(&JsonFacts::has_long_integer);
  const bool ends_in_number = state_ == State::Digits || state_ == State::AfterInteger ||
                              state_ == State::FractionDigits || state_ == State::ExponentDigits;
  if (depth_ == 0 && (state_ == State::AfterValue || ends_in_number)) return {};
  if (!failed()) {
    const bool malformed = offset_ < text.size() && static_cast<unsigned char>(text[offset_]) >= 0x80;
    fail(malformed ? "the text is not UTF-8" : "the text ends too soon");
  }
  return failure("{} at byte {}", fault_, offset_);
}

bool JsonScanner::scan_structure(std::string_view text) {
  const char byte = text[offset_];
  if (byte <= ' ' && (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n')) {
    has_line_break_ = has_line_break_ || byte == '\r' || byte == '\n';
    ++offset_;
    return true;
  }
  switch (state_) {
    case State::FirstElement:
      if (byte == ']') return close_container(byte);
      [[fallthrough]];
    case State::Value: return begin_value(text);
    case State::FirstKey:
      if (byte == '}') return close_container(byte);
      [[fallthrough]];
    case State::Key: return byte == '"' ? begin_key() : fail("expected a key in double quotes");
    case State::Colon:
      if (byte != ':') return fail("expected a colon");
      state_ = State::Value;
      break;
    default:
      if (depth_ == 0) return fail("expected nothing more");
      if (byte != ',') return close_container(byte);
      state_ = in_object_ ? State::Key : State::Value;
  }
  ++offset_;
  return true;
}

bool JsonScanner::begin_value(std::string_view text) {
  if (Level* level = recorded_level()) level->open.value_begin = offset_;
  switch (text[offset_]) {
    case '{': return open_container(State::FirstKey);
    case '[': return open_container(State::FirstElement);
    case 't': return scan_literal(text, "true");
    case 'f': return scan_literal(text, "false");
    case 'n': return scan_literal(text, "null");
    case '"':
      state_ = State::ValueText;
      ++offset_;
      return true;
    case '-': ++offset_; break;
    default:
      if (!is_digit(text[offset_])) return fail("expected a value");
  }
  token_begin_ = offset_;
  state_ = State::FirstDigit;
  return true;
}

bool JsonScanner::scan_literal(std::string_view text, std::string_view literal) {
  const std::string_view arrived = text.substr(offset_, literal.size());
  if (!literal.starts_with(arrived)) return fail("expected a value");
  if (arrived.size() < literal.size()) return false;
  offset_ += literal.size();
  return end_value();
}

bool JsonScanner::scan_string(std::string_view text) {
  for (;;) {
    const auto* special = std::find_if_not(text.begin() + offset_, text.end(), [](char byte) {
      return kPlainBytes[static_cast<unsigned char>(byte)];
    });
    offset_ = special - text.begin();
    const std::string_view rest(special, text.end());
    if (rest.empty()) return false;
    if (rest[0] == '"') break;
    if (rest[0] != '\\') {
      if (static_cast<unsigned char>(rest[0]) < ' ') return fail("a control character is not escaped");
      const std::size_t length = wide_characters_length(rest);
      if (length == 0) return rest.size() >= 4 && fail("the text is not UTF-8");
      offset_ += length;
    } else if (rest.size() < 2 || (rest[1] == 'u' && rest.size() < 6)) {
      return false;
    } else if (rest[1] == 'u' ? std::ranges::all_of(rest.substr(2, 4), is_hex_digit)
                              : std::string_view("\"\\/bfnrt").contains(rest[1])) {
      offset_ += rest[1] == 'u' ? 6 : 2;
    } else {
      return fail("an escape is malformed");
    }
  }
  ++offset_;
  if (state_ == State::ValueText) return end_value();
  end_key(text);
  return true;
}

bool JsonScanner::scan_number(std::string_view text) {
  const char byte = text[offset_];
  const auto take = [this](State next) {
    state_ = next;
    ++offset_;
    return true;
  };
  const auto take_digit = [&](State next) { return is_digit(byte) ? take(next) : fail("expected a digit"); };
  switch (state_) {
    case State::FirstDigit: return take_digit(byte == '0' ? State::AfterInteger : State::Digits);
    case State::FirstFractionDigit: return take_digit(State::FractionDigits);
    case State::ExponentSign:
      if (byte == '+' || byte == '-') return take(State::FirstExponentDigit);
      [[fallthrough]];
    case State::FirstExponentDigit: return take_digit(State::ExponentDigits);
    case State::AfterInteger: break;
    default:
      offset_ = skip_digits(text, offset_);
      if (offset_ == text.size()) return false;
  }
  const bool is_integer = state_ == State::Digits || state_ == State::AfterInteger;
  const char next = text[offset_];
  if (is_integer && next == '.') return take(State::FirstFractionDigit);
  if (state_ != State::ExponentDigits && (next == 'e' || next == 'E')) return take(State::ExponentSign);
  if (is_integer && offset_ - token_begin_ >= kLongIntegerDigits) note(&JsonFacts::has_long_integer);
  return end_value();
}

bool JsonScanner::begin_key() {
  token_begin_ = offset_++;
  state_ = State::KeyText;
  return true;
}

void JsonScanner::end_key(std::string_view text) {
  constexpr std::size_t kLongestEscapedParams = 6 * 6 + 2;
  state_ = State::Colon;
  const char first = text[token_begin_ + 1];
  if (first == '$' || first == '\\') note(&JsonFacts::may_have_tags);
  Level* level = recorded_level();
  if (level == nullptr) return;
  level->open = {.key_begin = token_begin_, .key_end = offset_};
  if (depth_ == 1) {
    const std::string_view key = level->open.key_in(text);
    const std::string name = key.size() <= kLongestEscapedParams ? unquote_json(key) : "";
    in_params_ = name == "params" || name == "error";
    if (in_params_) levels_[1].members.clear();
  }
}

bool JsonScanner::open_container(State next) {
  in_object_ = next == State::FirstKey;
  open_.push_back(in_object_);
  ++depth_;
  whole_.depth = std::max(whole_.depth, depth_);
  for (std::uint32_t level = 0; level < 2 && level < depth_; ++level) {
    std::uint32_t& deepest = levels_[level].open.facts.depth;
    deepest = std::max(deepest, depth_ - level - 1);
  }
  state_ = next;
  ++offset_;
  return true;
}

bool JsonScanner::close_container(char bracket) {
  if (bracket != (in_object_ ? '}' : ']')) {
    return fail(in_object_ ? "expected a comma or a closing brace" : "expected a comma or a closing bracket");
  }
  open_.pop_back();
  --depth_;
  in_object_ = depth_ > 0 && open_.back();
  ++offset_;
  return end_value();
}

bool JsonScanner::end_value() {
  state_ = State::AfterValue;
  if (Level* level = recorded_level()) {
    level->open.value_end = offset_;
    if (level->members.size() < kMostMembers) {
      level->members.push_back(level->open);
    } else {
      has_too_many_members_ = true;
    }
  }
  return true;
}

bool JsonScanner::fail(const char* expectation) {
  state_ = State::Failed;
  fault_ = expectation;
  return false;
}

void JsonScanner::note(bool JsonFacts::* fact) {
  whole_.*fact = true;
  for (Level& level : levels_) level.open.facts.*fact = true;
}

JsonScanner::Level* JsonScanner::recorded_level() {
  if (depth_ > 2 || !in_object_ || (depth_ == 2 && !in_params_)) return nullptr;
  return &levels_[depth_ - 1];
}

Result<JsonFacts> check_json(std::string_view text) {
  JsonScanner scanner;
  RETURN_IF_FAILED(scanner.finish(text));
  return scanner.facts();
}

}  // namespace sandboxd
