#include "ipc/json/bytes_tag.h"

#include <doctest/doctest.h>

namespace sandboxd::test {

TEST_CASE("bytes of every length and value pass through a tag") {
  CHECK(to_bytes_tag("fo") == R"({"$bytes":"Zm8="})");
  std::string bytes;
  for (int value = 0; value <= 256; bytes += static_cast<char>(value++))
    CHECK(from_bytes_tag(to_bytes_tag(bytes)) == bytes);
}

TEST_CASE("a bytes tag is read however its JSON was written, and only if it is base64") {
  for (const char* tag : {R"({ "$bytes" : "/w==" })", R"({"\u0024bytes":"\/w"})"})
    CHECK(from_bytes_tag(tag) == "\xff");
  for (const char* tag :
       {R"({"$bytes":"A"})", R"({"$bytes":"AA="})", R"({"$bytes":"AA==AA=="})", R"({"$bytes":"A*AA"})",
        R"({"$bytes":"===="})", R"({"$bytes":1})", R"({"$bytes":"","a":1})", "{}", R"("AA==")"}) {
    CAPTURE(std::string(tag));
    CHECK(!from_bytes_tag(tag));
  }
}

}  // namespace sandboxd::test
