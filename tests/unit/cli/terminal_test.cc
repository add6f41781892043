#include "clients/sandboxctl/terminal/excerpt.h"
#include "clients/sandboxctl/terminal/json_output.h"
#include "clients/sandboxctl/terminal/messages.h"
#include "clients/sandboxctl/terminal/outcome.h"
#include "tests/support/checks.h"

namespace sandboxd::cli {

TEST_CASE("the caret counts terminal cells, where the column counts UTF-16 units") {
  CHECK(excerpt_at("a\r\nb\u2028b\rc\n'é'.x", 4, 5)->caret == 4);
  CHECK(excerpt_at("'😀漢'.x", 1, 7)->caret == 7);
  const auto escaped = excerpt_at("\t'\x1b'.x", 1, 6);
  CHECK(escaped->text == "  '\\x1b'.x");
  CHECK(escaped->caret == escaped->text.find('x', 6));
  CHECK(excerpt_at("ab", 1, 99)->caret == 2);
  CHECK_FALSE(excerpt_at("ab", 2, 1));
}

TEST_CASE("a long line is cut around the caret") {
  const auto excerpt = excerpt_at(std::string(5000, 'a') + '!' + std::string(5000, 'b'), 1, 5001);
  CHECK(excerpt->text.size() < 120);
  CHECK(excerpt->text[excerpt->caret] == '!');
}

TEST_CASE("a script's text keeps its lines and tabs, and no other control character") {
  CHECK(printable_lines("a\tb\r\nc\rd\x1b[2J\u009b") == "a\tb\nc\\x0dd\\x1b[2J\\u009b");
  const std::string shown = render_error(JsonValue(
      R"({"code":"RUNTIME","name":"\u001b[1A","message":"\u001b[2J","stack":"x\n    at \u001b[3J","hint":"\u0007"})"));
  for (const char* escaped : {"\\x1b[1A", "\\x1b[2J", "\\x1b[3J", "\\x07"}) CHECK(shown.contains(escaped));
}

TEST_CASE("JSON for a terminal is indented where it is long, and is still the same value") {
  CHECK(json_for_terminal(R"({"a":[1,{}],"b":"x,\"]"})") == R"({"a": [1, {}], "b": "x,\"]"})");
  const std::string word(70, 'w');
  CHECK(json_for_terminal(text(R"([[1,2],"{}"])", word)) == text("[\n  [1, 2],\n  \"{}\"\n]", word));
  CHECK(json_for_terminal("\"\x7f\u009b\"") == R"("\u007f\u009b")");
}

TEST_CASE("an unknown error code is judged by isSystemError") {
  CHECK(exit_status_of(JsonValue(R"({"ok":false,"error":{"code":"NEW","isSystemError":false}})")) ==
        ExitStatus::UserError);
  CHECK(exit_status_of(JsonValue(R"({"ok":false,"error":{"code":"NEW","isSystemError":true}})")) ==
        ExitStatus::SystemError);
}

}  // namespace sandboxd::cli
