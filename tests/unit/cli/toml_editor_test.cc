#include "clients/sandboxctl/config/toml_editor.h"

#include "tests/support/checks.h"

namespace sandboxd::test {
namespace {

std::string set(std::string_view before, const char* name, const char* value = "4",
                ValueType type = ValueType::Integer, const char* entry = "") {
  const auto after = cli::with_setting(before, {name, value}, type, entry);
  return after ? *after : after.error();
}

}  // namespace

TEST_CASE("setting a key that is there changes its value and no other byte") {
  CHECK(set("[pool]\n  warm   = 1_000  # why\nx = 1\n", "pool.warm") ==
        "[pool]\n  warm   = 4  # why\nx = 1\n");
  CHECK(set("\uFEFFpool.warm=0x10", "pool.warm") == "\uFEFFpool.warm=4");
  CHECK(set("pool = {a = 'é😀', warm = 2}\r\n", "pool.warm") == "pool = {a = 'é😀', warm = 4}\r\n");
  CHECK(set("\"pool.warm\" = \"2\" # quoted\n", "pool.warm") == "\"pool.warm\" = 4 # quoted\n");
  CHECK(set("a = '''\nx\n''' # é\n", "a", "\"q\" \\ \x7f", ValueType::String) ==
        "a = \"\\\"q\\\" \\\\ \\u007F\" # é\n");
  CHECK(set("a = '5s' # same\n", "a", "5s", ValueType::String) == "a = '5s' # same\n");
  CHECK(set("a = true\n", "a", "false", ValueType::Boolean) == "a = false\n");
  CHECK(set("a = 1\n", "a", "007") == "a = 7\n");
}

TEST_CASE("a new key goes beneath its commented-out default") {
  CHECK(set("[ceilings]\n# warm = 1\n[pool]\n# Why.\n# warm = 8\n\nx = 1\n", "pool.warm") ==
        "[ceilings]\n# warm = 1\n[pool]\n# Why.\n# warm = 8\nwarm = 4\n\nx = 1\n");
  CHECK(set("#[log]\r\n#a = 1\r\n# [pool]\r\n#warm=8\r\n", "pool.warm") ==
        "#[log]\r\n#a = 1\r\n[pool]\r\n#warm=8\r\nwarm = 4\r\n");
  CHECK(set("# pool.warm = 8", "pool.warm") == "# pool.warm = 8\npool.warm = 4");
}

TEST_CASE("a commented-out default is passed over where using it would change another setting") {
  CHECK(set("[log]\n# [pool]\n# warm = 8\nlevel = 1\n", "pool.warm") ==
        "[log]\n# [pool]\n# warm = 8\nlevel = 1\n\n[pool]\nwarm = 4\n");
  CHECK(set("[pool]\na = '''\n# warm = 8\n'''\n", "pool.warm") ==
        "[pool]\na = '''\n# warm = 8\n'''\nwarm = 4\n");
}

TEST_CASE("a new key joins its table, however that is written") {
  CHECK(set("[pool]\n\ta = 1 # x\n\n[log]\n", "pool.warm") == "[pool]\n\ta = 1 # x\n\twarm = 4\n\n[log]\n");
  CHECK(set("[pool] # x\r\n[log]\r\n", "pool.warm") == "[pool] # x\r\nwarm = 4\r\n[log]\r\n");
  CHECK(set("pool.a = 1\n[log]\n", "pool.warm") == "pool.a = 1\npool.warm = 4\n[log]\n");
  CHECK(set("pool = { a = 1 } # x\n", "pool.warm") == "pool = { a = 1, warm = 4 } # x\n");
  CHECK(set("pool = {} # x\n", "pool.warm") == "pool = { warm = 4 } # x\n");
  CHECK(set("users = { a = { w = 1 } }\n", "users.b.w") == "users = { a = { w = 1 }, b.w = 4 }\n");
}

TEST_CASE("a key without a table gets one, and a top-level key goes above the tables") {
  CHECK(set("", "pool.warm") == "[pool]\nwarm = 4\n");
  CHECK(set("a = 1\r\n# end", "pool.warm") == "a = 1\r\n# end\r\n\r\n[pool]\r\nwarm = 4\r\n");
  CHECK(set("", "tenants.a.b c.weight", "4", ValueType::Integer, "a.b c") ==
        "[tenants.\"a.b c\"]\nweight = 4\n");
  CHECK(set("# Title\n\n# The pool\n[pool]\n", "top") == "# Title\n\ntop = 4\n\n# The pool\n[pool]\n");
  CHECK(set("\uFEFF[pool]\r\n", "top") == "\uFEFFtop = 4\r\n\r\n[pool]\r\n");
}

TEST_CASE("a list keeps the comments of its items") {
  CHECK(set("a = ['x'] # c\n", "a", "y\nz", ValueType::List) == "a = [\"y\", \"z\"] # c\n");
  CHECK(set("a = ['x']\n", "a", "", ValueType::List) == "a = []\n");
  CHECK(set("a = [ # all\n    'x#', # gone\n    # above\n    'y', # beside\n]\n", "a", "y\nz",
            ValueType::List) == "a = [ # all\n    # above\n    \"y\", # beside\n    \"z\",\n    # gone\n]\n");
}

TEST_CASE("a value that TOML cannot hold is refused") {
  CHECK_CONTAINS(set("a = 'x'\n", "a", "\xff", ValueType::String), "not UTF-8");
}

}  // namespace sandboxd::test
