#include "tests/support/sessions.h"

namespace sandboxd::test {
namespace {

// By each way that V8 or the runtime keeps a formatter.
constexpr const char* kShowRegion = R"(var moment = new Date("2024-07-01T22:30Z");
  [moment.getDate(), moment.toLocaleDateString(), moment.toLocaleTimeString(undefined, { hour: "numeric", hour12: false }).slice(0, 2),
   (1234.5).toLocaleString(), (1.5).toLocaleString(undefined, { minimumFractionDigits: 2 }), "ä".localeCompare("z"),
   Intl.DateTimeFormat().resolvedOptions().timeZone, { ...process.env }])";
constexpr const char* kUsualRegion = R"([1, "7/1/2024", "22", "1,234.5", "1.50", -1, "UTC", {}])";

}  // namespace

TEST_CASE("a job has its own env, time zone and locale, and never the host's or another job's") {
  const Daemon daemon({.environment = {"TZ=Asia/Tokyo", "LC_ALL=fr_FR.UTF-8", "SECRET=1"}});
  const Job german{kShowRegion,
                   "",
                   {},
                   R"("timeZone": "europe/berlin", "locale": "de-DE", "env": {"A": "é", "__proto__": ""})"};
  const Expected in_german{
      R"([2, "2.7.2024", "00", "1.234,5", "1,50", -1, "Europe/Berlin", {"A": "é", "__proto__": ""}])"};
  check_cases(daemon, {{"named", german, in_german}, {"left out", {kShowRegion}, {kUsualRegion}}});
  OpenSession session(daemon);
  session.check({kShowRegion}, {kUsualRegion});
  session.check(german, in_german);
  session.check({kShowRegion}, {kUsualRegion});
}

TEST_CASE("a reused worker keeps nothing of an earlier job's environment or files") {
  const Daemon daemon;
  Client client = daemon.connect();
  const std::string reuse = R"("tenant": "t", "isolation": "tenant")";
  const std::string named =
      reuse +
      R"(, "timeZone": "Asia/Tokyo", "locale": "de", "env": {"A": ""}, "files": {"a": ""}, "collect": ["a"])";
  for (int round = 0; round < 3; ++round) {
    CHECK(client.execute({kShowRegion, "", {}, named})["value"][1] == "2.7.2024");
    check_outcome(client.execute({"1", "", {}, reuse + R"(, "files": {"/a": ""})"}), {.error = "FORBIDDEN"});
    check_outcome(client.execute({kShowRegion, "", {}, reuse}), {kUsualRegion});
    check_outcome(client.execute({R"(require("fs").readdirSync("."))", "", {}, reuse}), {"[]"});
  }
}

TEST_CASE("a session's env, time zone and locale are its jobs' defaults") {
  const Daemon daemon;
  OpenSession session(daemon,
                      {{"timeZone", "Asia/Kolkata"}, {"locale", "sv"}, {"env", {{"A", "1"}, {"B", "2"}}}});
  session.check({kShowRegion, "", {}, R"("timeZone": "UTC", "env": {"B": "3"})"},
                {R"([1, "2024-07-01", "22", "1\u00a0234,5", "1,50", 1, "UTC", {"A": "1", "B": "3"}])"});
  session.check({"[new Date(0).getTimezoneOffset(), process.env.B]"}, {R"([-330, "2"])"});
}

TEST_CASE("Temporal and navigator follow each job's time zone and locale") {
  const Daemon daemon;
  OpenSession session(daemon);
  const std::string code =
      "[Temporal.Now.timeZoneId(), navigator.language, "
      "Temporal.Instant.from('2024-07-01T22:30Z').toLocaleString()]";
  session.check({code}, {});
  session.check({code, "", {}, R"("timeZone": "Europe/Berlin", "locale": "de-DE")"},
                {R"(["Europe/Berlin", "de-DE", "2.7.2024, 00:30:00"])"});
}

TEST_CASE("a locale keeps its extensions, and may have a language's old code") {
  check_cases({{"digits", {"(12).toLocaleString()", "", {}, R"("locale": "en-u-nu-arab")"}, {R"("١٢")"}},
               {"old code",
                {R"(new Date(0).toLocaleString(undefined, { month: "long" }))", "", {}, R"("locale": "tl")"},
                {R"("Enero")"}}});
}

TEST_CASE("a malformed env, time zone, locale, files or collect is refused with the cause") {
  const Daemon daemon;
  Client client = daemon.connect();
  const auto check_refused = [&](std::string_view method, const std::string& params, std::string_view cause) {
    CAPTURE(params);
    const Json error = client.response(client.request(method, params))["error"];
    CHECK(error["code"] == -32602);
    CHECK_CONTAINS(error["message"].string(), cause);
  };
  for (const auto& [member, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"("timeZone": "Europe/Berlim")", "Europe/Berlin"},
           {R"("timeZone": "Tokyo")", "Asia/Tokyo"},
           {R"("timeZone": "BST")", "IANA"},
           {R"("timeZone": "+02:00")", "IANA"},
           {R"("timeZone": "")", "IANA"},
           {R"("locale": "de_DE")", "BCP 47"},
           {R"("locale": "de\u0000")", "BCP 47"},
           {R"("locale": "german")", "known language"},
           {R"("env": ["A=1"])", "object of strings"},
           {R"("env": {"PORT": 80})", "env.PORT must be a string"},
           {R"("env": {"A=B": ""})", "A=B"},
           {text(R"("env": {{{}"A": ""}})", repeated(R"("A": "",)", 1024)), "more than 1024"}}) {
    check_refused("execute", Job{"1", "", {}, member}.params(), cause);
    check_refused("session.open", '{' + member + '}', cause);
  }
  check_refused("execute", Job{"1", "", {}, R"("files": ["a"])"}.params(), "files must be an object");
  check_refused("execute",
                Job{"1", "", {}, text(R"("collect": [{}"a"])", repeated(R"("a",)", 1024))}.params(),
                "more than 1024");
  for (const char* collect : {R"("a")", "[1]", R"([""])"})
    check_refused("execute", Job{"1", "", {}, text(R"("collect": {})", collect)}.params(), "array of paths");
}

TEST_CASE("describe tells a model the zone, the locale and the variables' names, but not their values") {
  const Json terms{{"timeZone", "Asia/Tokyo"}, {"locale", "ja"}, {"env", {{"TOKEN", "hunter2"}}}};
  const std::string prompt = Daemon().connect().call("describe", terms)["prompt"].string();
  for (const char* part : {"Asia/Tokyo", "locale ja", "TOKEN"}) CHECK_CONTAINS(prompt, part);
  CHECK(!prompt.contains("hunter2"));
}

}  // namespace sandboxd::test
