#include <map>

#include "ipc/json/scanner.h"
#include "tests/support/checks.h"

namespace sandboxd::test {
namespace {

using namespace std::string_literals;

const std::vector<std::string>& accepted() {
  static const std::vector<std::string> texts{
      "0",
      "-0",
      "-0.0e-0",
      "1E+400",
      "1e5",
      "12.5",
      "123456789012345678901234567890",
      "true",
      "false",
      "null",
      R"("")",
      R"("\"\\\/\b\f\n\r\t\u0000")",
      R"("\ud83d")",
      R"("\uDE00\ud83d")",
      "\"\x7f\u2028\uFFFF\U0010FFFF\"",
      "[]",
      "{}",
      " \t\r\n[ 1 , [ ] , { } ] \n",
      R"({"":0,"":1})",
      R"({"__proto__":{"$bytes":"AA=="}})",
      R"({"id":1,"params":{"code":"é","data":[{"a":[-1234567890123456]}]},"z":null})"};
  return texts;
}

const std::vector<std::string>& refused() {
  static const std::vector<std::string> texts{"",
                                              " ",
                                              "-",
                                              "+1",
                                              "01",
                                              "-01",
                                              "1.",
                                              ".5",
                                              "1.e1",
                                              "1e",
                                              "1e+",
                                              "1e1.5",
                                              "0x1",
                                              "NaN",
                                              "-Infinity",
                                              "tru",
                                              "True",
                                              "nulll",
                                              "1 2",
                                              "1,",
                                              "[",
                                              "]",
                                              "[1,]",
                                              "[,1]",
                                              "[1 2]",
                                              "[1}",
                                              "[]]",
                                              "{",
                                              "{]",
                                              "{a:1}",
                                              "{1:1}",
                                              R"({"a"})",
                                              R"({"a":})",
                                              R"({"a":1,})",
                                              R"({"a":1])",
                                              R"({"a" 1})",
                                              "'a'",
                                              "\"a",
                                              R"("\")",
                                              R"("\x41")",
                                              R"("\u12")",
                                              R"("\u12G4")",
                                              "\"\n\"",
                                              "\"\t\"",
                                              "\"\0\""s,
                                              "\"\\\0\""s,
                                              "1\0"s,
                                              "\"\xff\"",
                                              "\"\xc3\"",
                                              "\"\xc0\x80 long\"",
                                              "\"\xed\xa0\x80\"",
                                              "\uFEFF1",
                                              "\u00a01",
                                              "\v1",
                                              "/**/1",
                                              "1//"};
  return texts;
}

std::string shown(const JsonFacts& facts) {
  return text("{}{}{}", facts.depth, facts.may_have_tags ? " tags" : "",
              facts.has_long_integer ? " long" : "");
}

std::string shown(const std::vector<JsonMember>& members, std::string_view json) {
  std::string all;
  for (const JsonMember& member : members)
    all += text("{}={} ({});", member.key_in(json), member.value_in(json), shown(member.facts));
  return all;
}

// All that a scanner says of a text that arrives as its `first` bytes, and then `step` at a time.
std::string scanned(std::string_view json, std::size_t first, std::size_t step) {
  JsonScanner scanner;
  // Each is a copy, as a buffer that grows may move.
  for (std::size_t size = first; size < json.size(); size += step)
    scanner.scan(std::string(json.substr(0, size)));
  if (const Result<> finished = scanner.finish(json); !finished) return finished.error();
  return text("{} {} {} {}", shown(scanner.facts()), shown(scanner.members(), json),
              shown(scanner.params(), json), scanner.has_line_break());
}

JsonScanner finished(std::string_view json) {
  JsonScanner scanner;
  must(scanner.finish(json));
  return scanner;
}

}  // namespace

TEST_CASE("the scanner accepts what JSON.parse does, and refuses the rest") {
  for (const std::string& json : accepted()) CHECK_MESSAGE(check_json(json).has_value(), json);
  for (const std::string& json : refused()) CHECK_MESSAGE(!check_json(json).has_value(), json);
}

TEST_CASE("the scanner says the same however a text is sliced") {
  for (const auto* texts : {&accepted(), &refused()}) {
    for (const std::string& json : *texts) {
      CAPTURE(json);
      const std::string whole = scanned(json, json.size(), 1);
      for (std::size_t cut = 0; cut < json.size(); ++cut) {
        CHECK(scanned(json, cut, json.size()) == whole);
        CHECK(scanned(json, 0, cut + 1) == whole);
      }
    }
  }
}

TEST_CASE("the scanner names a fault and where it lies") {
  CHECK(check_json("[1,]").error() == "expected a value at byte 3");
  CHECK(check_json(R"({"a":1)").error() == "the text ends too soon at byte 6");
  CHECK(check_json("\"ab\xff\"").error() == "the text is not UTF-8 at byte 3");
}

TEST_CASE("the scanner finds the members of a request and of its params") {
  const std::string json =
      R"({ "id" : 1 ,"other":{"x":2},"p\u0061rams":{"code":"}\"","data": [{"$a":[]}] },"z":[]})";
  const JsonScanner scanner = finished(json);
  CHECK(
      shown(scanner.members(), json) ==
      R"("id"=1 (0);"other"={"x":2} (1);"p\u0061rams"={"code":"}\"","data": [{"$a":[]}] } (4 tags);"z"=[] (1);)");
  CHECK(shown(scanner.params(), json) == R"("code"="}\"" (0);"data"=[{"$a":[]}] (3 tags);)");

  for (const char* without : {R"([{"params":{"a":1}}])", R"({"params":[{"a":1}]})",
                              R"({"x":{"params":{"a":1}}})", R"({"params":{"a":1},"params":{}})"}) {
    CHECK(finished(without).params().empty());
  }
}

TEST_CASE("the scanner notes depth, possible tags and integers too long for a double") {
  const std::map<std::string, std::string> facts{
      {R"("[$")", "0"},
      {R"([[],[[{}]]])", "4"},
      {R"({"$bytes":""})", "1 tags"},
      {R"({"\u0024bytes":""})", "1 tags"},
      {R"({"a$":"$b"})", "1"},
      {"-999999999999999", "0"},
      {"9007199254740993", "0 long"},
      {"[-9007199254740993]", "1 long"},
      {"[0.12345678901234567890,12345678901234567.5]", "1"},
  };
  for (const auto& [json, expected] : facts) CHECK(shown(must(check_json(json))) == expected);
  CHECK(must(check_json(repeated("[", 200'000) + repeated("]", 200'000))).depth == 200'000);
  CHECK(finished("[1,\n2]").has_line_break());
  CHECK_FALSE(finished(R"(["\n"])").has_line_break());
}

TEST_CASE("the scanner records a bounded number of members") {
  const auto object_of = [](std::size_t members) {
    return '{' + repeated(R"("a":1,)", members - 1) + R"("a":1})";
  };
  CHECK_FALSE(finished(object_of(JsonScanner::kMostMembers)).has_too_many_members());
  const JsonScanner over = finished(object_of(JsonScanner::kMostMembers + 1));
  CHECK(over.has_too_many_members());
  CHECK(over.members().size() == JsonScanner::kMostMembers);
}

}  // namespace sandboxd::test
