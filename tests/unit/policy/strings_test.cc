#include "base/strings.h"

#include <array>

#include "tests/support/checks.h"

namespace sandboxd::test {

TEST_CASE("text is trimmed, split and joined") {
  CHECK(trim(" \t a b\r\n") == "a b");
  CHECK(trim(" \n").empty());
  CHECK(join(split(",a,,b c,", ", "), "|") == "a|b|c");
  CHECK(split("", ",").empty());
}

TEST_CASE("an integer is the whole text or nothing") {
  CHECK(parse_integer("-42") == -42);
  CHECK(parse_integer("9223372036854775807") == INT64_MAX);
  for (const char* wrong : {"", "1x", " 1", "1.0", "0x1", "9223372036854775808"})
    CHECK_FALSE(parse_integer(wrong));
}

TEST_CASE("the nearest name mends a slip or completes a part") {
  constexpr auto kNames = std::to_array<std::string_view>({"code", "data", "limits", "pool.queue_limit"});
  CHECK(nearest_name("dtaa", kNames) == "data");
  CHECK(nearest_name("limitz", kNames) == "limits");
  CHECK(nearest_name("queue_limit", kNames) == "pool.queue_limit");
  CHECK(nearest_name("pool", kNames) == "pool.queue_limit");
  CHECK(nearest_name("LIMITS", kNames) == "limits");
  CHECK(nearest_name("memorymb", std::to_array<std::string_view>({"memorykb", "memoryMb"})) == "memoryMb");
}

TEST_CASE("only well-formed UTF-8 is a character") {
  for (const std::string_view whole :
       {"a", "\u0080", "\u07FF", "\u0800", "\uD7FF", "\uE000", "\U00010000", "\U0010FFFF"}) {
    CHECK(utf8_character_length(whole) == whole.size());
    CHECK(utf8_character_length(whole.substr(0, whole.size() - 1)) == 0);
  }
  for (const char* malformed : {"\x80", "\xC1\xBF", "\xC3(", "\xE0\x9F\xBF", "\xED\xA0\x80",
                                "\xF0\x8F\xBF\xBF", "\xF4\x90\x80\x80", "\xF5\x80\x80\x80"}) {
    CHECK(utf8_character_length(malformed) == 0);
  }
}

TEST_CASE("a prefix never ends inside a character") {
  constexpr std::string_view kText = "aé\U0001F600z";
  constexpr std::array<std::size_t, 10> kKept{0, 1, 1, 3, 3, 3, 3, 7, 8, 8};
  for (std::size_t bytes = 0; bytes < kKept.size(); ++bytes)
    CHECK(utf8_prefix(kText, bytes).size() == kKept[bytes]);
}

TEST_CASE("printable text can neither start a line nor steer a terminal") {
  CHECK(printable("café \U0001F600") == "café \U0001F600");
  CHECK(printable("a\nb\r\x1b[2J\x7f") == "a\\nb\\x0d\\x1b[2J\\x7f");
  CHECK(printable(std::string_view("a\0b", 3)) == "a\\x00b");
  CHECK(printable("\u009b\u2028") == "\\u009b\\u2028");
  CHECK(printable(std::string{'\xE2', '\x80', '\xAE'}) == "\\u202e");
  CHECK(printable("\xff\xe2\x82") == "\\xff\\xe2\\x82");
}

}  // namespace sandboxd::test
