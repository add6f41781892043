#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace sandboxd {

// What a pass over a JSON value learned, so that nobody needs a second pass.
struct JsonFacts {
  // How deep its arrays and objects nest; 0 for a scalar.
  std::uint32_t depth = 0;
  // Some key starts with `$` or an escape, so it may be a tag.
  bool may_have_tags = false;
  // Some integer has 16 digits or more, so a double may not hold it.
  bool has_long_integer = false;
  // It travels in frames, which have no padding.
  std::uint16_t unused = 0;
};

// Where a member of an object lies in the scanned text. The key's range includes its quotes.
struct JsonMember {
  std::size_t key_begin = 0;
  std::size_t key_end = 0;
  std::size_t value_begin = 0;
  std::size_t value_end = 0;
  JsonFacts facts;

  std::string_view key_in(std::string_view text) const { return text.substr(key_begin, key_end - key_begin); }
  std::string_view value_in(std::string_view text) const {
    return text.substr(value_begin, value_end - value_begin);
  }
};

// Checks one JSON text as it arrives, and builds nothing. It accepts exactly what JSON.parse does, in valid
// UTF-8: lone surrogate escapes, numbers of any size and any depth. Each byte is looked at once.
class JsonScanner {
 public:
  // No more members than this are recorded for one object.
  static constexpr std::size_t kMostMembers = 64;

  // `text` is all that has arrived: what earlier calls were given, and more.
  void scan(std::string_view text);

  // Scans the rest. The error names the fault and its offset.
  Result<> finish(std::string_view text);

  bool failed() const { return state_ == State::Failed; }
  // Where scanning stands, or where it failed.
  std::size_t offset() const { return offset_; }
  // Whether there was a line break between tokens, which would end a line of the client protocol.
  bool has_line_break() const { return has_line_break_; }
  const JsonFacts& facts() const { return whole_; }

  // The members of the outermost object, and those of its member `params` or `error`.
  const std::vector<JsonMember>& members() const { return levels_[0].members; }
  const std::vector<JsonMember>& params() const { return levels_[1].members; }
  bool has_too_many_members() const { return has_too_many_members_; }

 private:
  enum class State : std::uint8_t {
    Value,
    FirstElement,
    FirstKey,
    Key,
    Colon,
    AfterValue,
    KeyText,
    ValueText,
    // Within a number, named for what comes next.
    FirstDigit,
    Digits,
    AfterInteger,
    FirstFractionDigit,
    FractionDigits,
    ExponentSign,
    FirstExponentDigit,
    ExponentDigits,
    Failed,
  };

  // An object whose members are being recorded.
  struct Level {
    std::vector<JsonMember> members;
    JsonMember open;
  };

  // Each returns false when it needs more text or has failed.
  bool scan_structure(std::string_view text);
  bool scan_string(std::string_view text);
  bool scan_number(std::string_view text);
  bool begin_value(std::string_view text);
  bool scan_literal(std::string_view text, std::string_view literal);
  bool begin_key();
  bool open_container(State next);
  bool close_container(char bracket);
  bool end_value();
  bool fail(const char* expectation);

  void end_key(std::string_view text);
  void note(bool JsonFacts::* fact);
  Level* recorded_level();

  State state_ = State::Value;
  std::size_t offset_ = 0;
  std::size_t token_begin_ = 0;
  // The open containers, outermost first: true for an object.
  std::vector<bool> open_;
  bool in_object_ = false;
  std::uint32_t depth_ = 0;
  JsonFacts whole_;
  Level levels_[2];
  bool in_params_ = false;
  bool has_line_break_ = false;
  bool has_too_many_members_ = false;
  const char* fault_ = "";
};

// Checks a whole text at once.
Result<JsonFacts> check_json(std::string_view text);

}  // namespace sandboxd
