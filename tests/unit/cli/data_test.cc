#include "clients/sandboxctl/input/code.h"
#include "tests/unit/cli/reading.h"

namespace sandboxd::cli {
namespace {

using namespace std::string_literals;

std::string utf16(std::u16string_view units, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : units) {
    const char high = static_cast<char>(unit >> 8);
    const char low = static_cast<char>(unit);
    bytes += big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

Result<Code> code_from(std::string name, std::string content) {
  return decode_code({std::move(name), std::move(content)}, [](std::string_view) {});
}

}  // namespace

TEST_CASE("JSON reads the same in every Unicode encoding, with or without a byte-order mark") {
  for (const std::string& saved :
       {"[\"é😀\",\n1]\n"s, "\uFEFF[\"é😀\",\r\n1]\r\n"s, "[\"é😀\",\r1]\x1A"s,
        utf16(u"\uFEFF[\"é😀\",\r\n1]", false), utf16(u"\uFEFF[\"é😀\",1]", true),
        utf16(u"[\"é😀\",1]", false), utf16(u"[\"é😀\",1]", true), "```json\n[\"é😀\",1]\n```\n"s}) {
    CAPTURE(saved);
    const DataRead read = read_data("d.json", saved);
    CHECK(read.json == "[\"é😀\",1]");
    CHECK(read.notes.empty());
  }
  CHECK(read_data("d.json", "\xFF\xFE\0\0\x37\0\0\0"s).json == "7");
}

TEST_CASE("text that is not UTF-8 is read as Windows-1252 with a note, unless an encoding is named") {
  const DataRead western = read_csv("name\nAnn\nCaf\xE9 \x80\n");
  CHECK(western.json == R"([{"name":"Ann"},{"name":"Café €"}])");
  CHECK_CONTAINS(western.notes, "t.csv:3: not UTF-8, so read as Windows-1252; if \"Café\" looks wrong");
  CHECK(read_data("t.txt", "\xC4\xE0", {.encoding = "windows-1251"}).json == "\"Да\"");
  CHECK_CONTAINS(read_data("t.txt", "x", {.encoding = "klingon"}).error, "not a known encoding");
}

TEST_CASE("damaged or binary text is refused, with its line") {
  CHECK_CONTAINS(read_csv("a\n" + test::repeated("é", 20) + "\n\xE9\n").error,
                 "t.csv:3: the text is not valid UTF-8");
  CHECK_CONTAINS(read_data("d.json", utf16(u"\uFEFF[\n1", false) + "]").error,
                 "d.json:2: the text is not valid UTF-16LE");
  CHECK_CONTAINS(read_csv("PK\3\4rest").error, "Excel workbook");
}

TEST_CASE("JSON keeps its digits, escapes and key order") {
  const std::string json = R"({"z":12345678901234567890,"2":"\ud800","1":1.0e400,"t":{"$bigint":"1"}})";
  CHECK(read_data("d.json", json).json == json);
}

TEST_CASE("broken JSON is refused with its line, column and cause") {
  CHECK_CONTAINS(read_data("d.json", "{\r\n\"é\": 1,}").error, "d.json:2:8: not JSON");
  CHECK_CONTAINS(read_data("d.json", "[1,\n]").error, "no comma after the last entry");
  CHECK_CONTAINS(read_data("d.json", "// c\n[]").error, "JSON has no comments");
  CHECK_CONTAINS(read_data("d.json", "[NaN]").error, "write null");
  CHECK_CONTAINS(read_data("d.json", "[1,\n2\n").error, "d.json:2:2: not JSON: the text ends too soon");
  CHECK_CONTAINS(read_data("d.json", "[1] x").error, "d.json:1:5");
  CHECK_CONTAINS(read_data("d.json", " \n").error, "d.json is empty");
}

TEST_CASE("JSON Lines become an array") {
  CHECK(read_data("d.jsonl", "{\"a\":1}\r\n\r\n2\r\n\uFEFF\"x\"").json == R"([{"a":1},2,"x"])");
  CHECK(read_data("d.ndjson", "{\n\"a\":1\n}\n{\n\"a\":2\n}\n").json == R"([{"a":1},{"a":2}])");
  CHECK(read_data("d.jsonl", "").json == "[]");
  CHECK_CONTAINS(read_data("d.jsonl", "{}\n{\"a\":\n{}\n").error,
                 "d.jsonl:2:6: not JSON: the text ends too soon");
}

TEST_CASE("JSON and JSON Lines under each other's name get a note") {
  const DataRead lines = read_data("d.json", "{}\n{}\n");
  CHECK(lines.json == "[{},{}]");
  CHECK_CONTAINS(lines.notes, "d.json:2: a second value starts here");
  CHECK_CONTAINS(read_data("d.jsonl", "[1,2]\n").notes, "--data-format json");
}

TEST_CASE("any file can be text or bytes") {
  CHECK(read_data("d.json", "\uFEFF{\r\n", {DataFormat::Text}).json == R"("{\r\n")");
  CHECK(read_data("d", "", {DataFormat::Bytes}).json == R"({"$bytes":""})");
  CHECK(read_data("d", "\xFF", {DataFormat::Bytes}).json == R"({"$bytes":"/w=="})");
  CHECK(read_data("d", "\xFF\xFE\0\xFB\xEF"s, {DataFormat::Bytes}).json == R"({"$bytes":"//4A++8="})");
}

TEST_CASE("a file whose name gives no format must be JSON, or have its format named") {
  CHECK(read_data("<stdin>", " [1]").json == "[1]");
  CHECK(read_data("DATA.CSV", "a\n1").json == R"([{"a":1}])");
  CHECK_CONTAINS(read_data("<stdin>", "a,b\n1,2").error, "give --data-format");
  CHECK(read_data("d.txt", "a:b\n1:2", {.table = {.delimiter = ':'}}).json == R"([{"a":1,"b":2}])");
  CHECK_CONTAINS(read_data("d.json", "[]", {.table = {.delimiter = ':'}}).error,
                 "table options do not apply");
}

TEST_CASE("code keeps its lines and columns through a mark, UTF-16 and a shebang") {
  CHECK(code_from("a.js", utf16(u"\uFEFF#!/bin/x\r\n1", false))->text == "///bin/x\r\n1");
  CHECK(code_from("a.js", "1")->language == std::nullopt);
  CHECK(code_from("dir.js/a.ts", "1")->language == "typescript");
}

}  // namespace sandboxd::cli
