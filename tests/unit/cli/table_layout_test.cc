#include "tests/unit/cli/reading.h"

namespace sandboxd::cli {

constexpr std::string_view kRows =
    R"([{"name":"Ann","city":"Oslo","sum":1.5},{"name":"Bob","city":"Rome","sum":2}])";

TEST_CASE("a table reads the same however it was saved") {
  for (const char* saved : {
           "name,city,sum\nAnn,Oslo,1.5\nBob,Rome,2",
           "\uFEFFname,city,sum\r\nAnn,Oslo,1.5\r\nBob,Rome,2\r\n",
           "name,city,sum\rAnn,Oslo,1.5\rBob,Rome,2\r",
           "name,city,sum\r\r\nAnn,Oslo,1.5\r\r\nBob,Rome,2\r\r\n",
           "name;city;sum\nAnn;Oslo;1,5\nBob;Rome;2\n",
           "name\tcity\tsum\nAnn\tOslo\t1.5\nBob\tRome\t2\n",
           "name|city|sum\nAnn|Oslo|1.5\nBob|Rome|2\n",
           "sep=:\nname:city:sum\nAnn:Oslo:1.5\nBob:Rome:2\n",
           "\"name\";\"city\";\"sum\"\n\"Ann\";\"Oslo\";\"1.5\"\n\"Bob\";\"Rome\";\"2\"\n",
           "name, city, sum\nAnn, \"Oslo\", 1.5\nBob, Rome, 2\n",
           "\nname,city,sum,,\n,,,,\nAnn,Oslo,1.5,,\n\nBob,Rome,2\n,,,,\n",
       }) {
    CAPTURE(std::string(saved));
    const DataRead read = read_csv(saved);
    CHECK(read.json == kRows);
    CHECK(read.notes.empty());
  }
}

TEST_CASE("a title above the header is skipped, with a note") {
  for (const char* title :
       {"Sales\n\n", "Sales,,\nQ1,,\n", "Sales, Q1\n\n", "Exported,2024,\n,,\n", "# a, b\n#\n"}) {
    CAPTURE(std::string(title));
    const DataRead read = read_csv(std::string(title) + "name,city,sum\nAnn,Oslo,1.5\nBob,Rome,2\n");
    CHECK(read.json == kRows);
    CHECK_CONTAINS(read.notes, "t.csv:3: took this line as the header");
  }
  CHECK(read_csv("Sales, Q1\nname;city;sum\nAnn;Oslo;1,5\nBob;Rome;2\n").json == kRows);
}

TEST_CASE("where two lines could be the header, the user says which") {
  const std::string saved = "Sales, Q1\n\nname,sum\nAnn,1\n";
  CHECK_CONTAINS(read_csv(saved).error, "t.csv:1: this line or line 3 could be the header");
  CHECK(read_csv(saved, {.header_line = 3}).json == R"([{"name":"Ann","sum":1}])");
  CHECK_CONTAINS(read_csv(saved, {.header_line = 9}).error, "t.csv:9: there is no header");
}

TEST_CASE("one column whose cells have commas does not lose its name as a title") {
  const std::string saved = "name\nSmith, John\nDoe, Jane\n";
  CHECK_CONTAINS(read_csv(saved).error,
                 "t.csv:1: this line could be a title, or the name of the only column");
  CHECK(read_csv(saved, {.delimiter = '\t'}).json == R"([{"name":"Smith, John"},{"name":"Doe, Jane"}])");
  CHECK(read_csv(saved, {.header_line = 2}).json == R"([{"Smith":"Doe","John":"Jane"}])");
  CHECK(read_csv("Sales\nname, sum\nAnn, 1\n").json == R"([{"name":"Ann","sum":1}])");
}

TEST_CASE("a first row of data is never taken for names") {
  CHECK_CONTAINS(read_csv("Ann,1\nBob,2\n").error, "t.csv:1: \"1\" looks like data");
  CHECK_CONTAINS(read_csv("Ann,2019\nBob,2020\n").error, "--no-header");
  CHECK(read_csv("Ann,1\nBob,2\n", {.has_header = false}).json == R"([["Ann",1],["Bob",2]])");
  CHECK(read_csv("land,2019\nPeru,7\n").json == R"([{"land":"Peru","2019":7}])");
}

TEST_CASE("where two delimiters fit equally, the user says which") {
  CHECK_CONTAINS(read_csv("a;b,c\nx;y,z\n").error, "give --delimiter");
  CHECK(read_csv("a;b,c\nx;y,z\n", {.delimiter = ';'}).json == R"([{"a":"x","b,c":"y,z"}])");
  CHECK(read_csv("note\nplain\na;b\nmore\n").json == R"([{"note":"plain"},{"note":"a;b"},{"note":"more"}])");
}

TEST_CASE("quoted cells keep delimiters, quotes and line breaks, and later lines keep their numbers") {
  const std::string saved = "a,b\n\"x,\r\n\"\"y\"\"\",5\" nail\n";
  CHECK(read_csv(saved).json == R"([{"a":"x,\r\n\"y\"","b":"5\" nail"}])");
  CHECK_CONTAINS(read_csv(saved + "p,q,r\n").error, "t.csv:4: the row has 3 cells, but line 1 has 2");
  CHECK(read_data("t.tsv", "a\tb\n\"Big\" Al\tx, y\n").json == R"([{"a":"\"Big\" Al","b":"x, y"}])");
}

TEST_CASE("broken quoting is refused at the line where the cell starts") {
  CHECK_CONTAINS(read_csv("a,b\nx,y\n\"open,z\np,q\n").error, "t.csv:3: the quotation mark that opens");
  CHECK_CONTAINS(read_csv("a,b\n\"x\"y,z\n").error, "t.csv:2: text follows the quotation mark");
}

TEST_CASE("a short row is refused until the user says what it is") {
  const std::string saved = "a,b,c\nx,1,p\ny,2,q\nz\n";
  CHECK_CONTAINS(read_csv(saved).error, "t.csv:4: the row has 1 cell, but line 1 has 3; give --short-rows");
  CHECK(read_csv(saved, {.short_rows = ShortRows::Pad}).json.ends_with(R"({"a":"z","b":null,"c":""}])"));
  CHECK(read_csv(saved, {.short_rows = ShortRows::Skip}).json.ends_with(R"({"a":"y","b":2,"c":"q"}])"));
}

TEST_CASE("repeated and missing names lose no column") {
  const DataRead read = read_csv(",a,a,a_2\n1,2,3,4\n");
  CHECK(read.json == R"([{"column_1":1,"a":2,"a_3":3,"a_2":4}])");
  CHECK_CONTAINS(read.notes, "t.csv:1: column 1 has no name");
  CHECK_CONTAINS(read.notes, "t.csv:1: column 3 repeats a name");
}

TEST_CASE("a repeated header is skipped, and a row of totals is pointed out") {
  const std::string saved = "a,b\nx,1\n\uFEFFa,b\ny,2\nTotal,3\n";
  CHECK_CONTAINS(read_csv(saved).notes, "t.csv:3: skipped a repeat of the header");
  CHECK_CONTAINS(read_csv(saved).notes,
                 "t.csv:5: the last row looks like totals, and is kept; --last-line 4");
  CHECK(read_csv(saved, {.last_line = 4}).json == R"([{"a":"x","b":1},{"a":"y","b":2}])");
}

TEST_CASE("a row that looks like a tag is wrapped") {
  CHECK(read_csv("$bytes\nAAAA\n").json == R"([{"$literal":{"$bytes":"AAAA"}}])");
  CHECK(read_csv("$bytes,b\nAAAA,x\n").json == R"([{"$bytes":"AAAA","b":"x"}])");
}

TEST_CASE("a header alone is no rows, and an empty or endless row is refused") {
  CHECK(read_csv("a,b\n").json == "[]");
  CHECK_CONTAINS(read_csv("\n").error, "t.csv is empty");
  CHECK_CONTAINS(read_csv(test::repeated("a,", 20000)).error, "more than 16384 cells");
}

}  // namespace sandboxd::cli
