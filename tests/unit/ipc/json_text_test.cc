#include <cmath>

#include "base/strings.h"
#include "ipc/json/text.h"
#include "ipc/json/value.h"
#include "ipc/json/writer.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"

namespace sandboxd::test {

TEST_CASE("a quoted string reads back as itself, here and in another parser") {
  std::string content = "é\u2028\U0001F600";
  for (int byte = 0; byte < 0x80; ++byte) content += static_cast<char>(byte);
  const std::string quoted = quote_json(content);
  CHECK(Json::parse(quoted) == content);
  CHECK(unquote_json(quoted) == content);
  CHECK_FALSE(quoted.contains('\n'));
}

TEST_CASE("malformed UTF-8 and lone surrogates become the replacement character") {
  CHECK(quote_json("a\xff\xc3") == "\"a\uFFFD\uFFFD\"");
  CHECK(unquote_json(R"("\ud83d\ude00\u00e9\u20AC\/")") == "\U0001F600é€/");
  CHECK(unquote_json(R"("\ud83d")") == "\uFFFD");
  CHECK(unquote_json(R"("\ude00\ud83d\u0041")") == "\uFFFD\uFFFDA");
  CHECK(unquote_json(R"("\ud83d\ud83d\ude00")") == "\uFFFD\U0001F600");
}

TEST_CASE("each reader takes its own kind of value and no other") {
  CHECK(json_string(R"("1")") == "1");
  CHECK(json_number("-1.5e2") == -150);
  CHECK(json_number("1e999") == HUGE_VAL);
  CHECK(json_boolean("false") == false);
  CHECK_FALSE(json_string("1"));
  CHECK_FALSE(json_number(R"("1")"));
  CHECK_FALSE(json_number("null"));
  CHECK_FALSE(json_boolean("0"));
  CHECK_FALSE(json_elements("{}"));
  CHECK_FALSE(json_members("[]"));
}

TEST_CASE("elements and members are found whatever their strings hold") {
  CHECK(json_elements("[ ]").value().empty());
  CHECK(join(json_elements(R"([ 1 , "],\"\\", {"a":[2,3]} ])").value(), "|") == R"(1|"],\"\\"|{"a":[2,3]})");
  const auto members = json_members(R"({"a:\u0062" : {"c":1}, "":":"})").value();
  REQUIRE(members.size() == 2);
  CHECK(members[0].first == "a:b");
  CHECK(members[0].second == R"({"c":1})");
  CHECK(members[1].second == R"(":")");
}

TEST_CASE("a message's payload stays as it was written, and the rest is read") {
  const std::string deep =
      std::string(5000, '[') + R"(12345678901234567890123, "\ud800", 1.0)" + std::string(5000, ']');
  const std::string message = R"({"ok":true,"value":)" + deep + R"(,"error":{"line":3,"message":"a\ud800"}})";
  const JsonValue outcome(message, "value");
  CHECK(outcome.payload() == deep);
  CHECK(outcome["ok"].is_true());
  CHECK(outcome["error"]["line"].integer() == 3);
  CHECK(outcome["error"]["message"].string() == "a\uFFFD");
  CHECK_FALSE(outcome["ok"]["missing"].number());
}

TEST_CASE("the writer nests values, keeps raw text and writes only valid numbers") {
  const std::optional<int> none;
  CHECK(JsonObject()
            .add("a\"", "b\n")
            .add("raw", RawJson{"1e999"})
            .add("list", JsonArray().add(1).add(true).add(none).add(JsonObject()))
            .add_present("absent", none)
            .add("numbers", JsonArray::of(std::vector{1.23456, 2.0, std::nan(""), HUGE_VAL}))
            .str() == R"({"a\"":"b\n","raw":1e999,"list":[1,true,null,{}],"numbers":[1.235,2,null,null]})");
}

}  // namespace sandboxd::test
