#include "policy/network/network.h"

#include <algorithm>
#include <random>

#include "base/strings.h"
#include "policy/config/keys.h"
#include "policy/config/load.h"
#include "tests/support/checks.h"

namespace sandboxd::test {
namespace {

IpAddress ip(std::string_view written) {
  return IpAddress::parse(written).value_or(IpAddress());
}

std::string_view kind_of_address(std::string_view written, const AddressPolicy& policy = {}) {
  REQUIRE(IpAddress::parse(written));
  return policy.refusal_of(ip(written)).value_or("public");
}

bool rule_matches(std::string_view rule, std::string_view request) {
  const auto parsed = OutboundRequest::parse(request);
  return parsed && must(AllowRule::parse(rule)).matches(parsed->method, parsed->url);
}

Result<Config> with_network(std::string_view toml) {
  return parse_settings(text("[networks.n]\nusers = [\"1\", \"@http\"]\n{}", toml), "a.toml")
      .and_then([](const auto& all) { return make_config(all, {.cores = 2, .memory_bytes = 8 * kGiB}); });
}

}  // namespace

TEST_CASE("every range that is not public is refused, from its first address to its last") {
  const std::vector<std::pair<std::string_view, std::string_view>> kinds{
      {"public",
       "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 "
       "169.255.0.0 172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 198.20.0.0 223.255.255.255 "
       "168.63.129.17 "
       "2606:4700::1 2001:200:: ::ffff:8.8.8.8 64:ff9b::8.8.8.8"},
      {"loopback", "127.0.0.0 127.255.255.255 ::1 ::ffff:127.0.0.1 ::ffff:7f00:1 64:ff9b::127.0.0.1"},
      {"unspecified", "0.0.0.0 0.255.255.255 ::"},
      {"private",
       "10.0.0.0 10.255.255.255 172.16.0.0 172.31.255.255 192.168.0.0 fc00:: fdff::1 64:ff9b::10.0.0.1"},
      {"shared", "100.64.0.0 100.127.255.255"},
      {"link-local", "169.254.0.0 169.254.255.255 fe80::1 febf::1"},
      {"multicast", "224.0.0.0 239.255.255.255 ff02::1"},
      {"metadata",
       "169.254.169.254 168.63.129.16 100.100.100.200 192.0.0.192 fd00:ec2::254 64:ff9b::168.63.129.16"},
      {"inside IPv6", "::10.0.0.1 2002:a00:1:: 2001:0:4136:e378:8000:63bf:f5ff:fffe 64:ff9b:1::1"},
      {"reserved",
       "192.0.2.1 198.18.0.0 198.19.255.255 203.0.113.1 240.0.0.0 255.255.255.255 2001:db8::1 fec0::1 100::1 "
       "::ffff:0:10.0.0.1"}};
  for (const auto& [kind, addresses] : kinds) {
    for (const std::string_view address : split(addresses, " "))
      CHECK_MESSAGE(kind_of_address(address).contains(kind), std::string(address));
  }
}

TEST_CASE("allow_private opens a range, but metadata only by its own address") {
  const std::vector wide{must(IpRange::parse("169.254.0.0/16")), must(IpRange::parse("::/0"))};
  CHECK(kind_of_address("169.254.1.1", {wide}) == "public");
  CHECK(kind_of_address("169.254.169.254", {wide}).contains("metadata"));
  CHECK(kind_of_address("10.0.0.1", {wide}).contains("private"));
  const std::vector exact{must(IpRange::parse("169.254.169.254"))};
  CHECK(kind_of_address("169.254.169.254", {exact}) == "public");
}

TEST_CASE("the host's own addresses, and a secret without TLS, need allow_private") {
  const std::vector own{ip("8.8.8.8")};
  const std::vector listed{must(IpRange::parse("8.8.8.0/24"))};
  for (const char* address : {"8.8.8.8", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"})
    CHECK(kind_of_address(address, {.own = own}) == "an address of this host");
  CHECK(kind_of_address("8.8.8.8", {listed, own, true}) == "public");
  CHECK(kind_of_address("8.8.9.8", {listed, own, true}).contains("without TLS"));
}

TEST_CASE("seeded: a range holds what arithmetic says, and no spelling changes a verdict") {
  std::mt19937 random(14);  // NOLINT(bugprone-random-generator-seed)
  const auto dotted = [](std::uint32_t value) {
    return text("{}.{}.{}.{}", value >> 24, (value >> 16) & 255, (value >> 8) & 255, value & 255);
  };
  for (int round = 0; round < 5000; ++round) {
    const auto value = static_cast<std::uint32_t>(random());
    const auto bits = random() % 33;
    const auto mask = static_cast<std::uint32_t>(0xFFFF'FFFF'0000'0000 >> bits);
    const std::uint32_t other = value ^ (1U << (random() % 32));
    const IpRange range = must(IpRange::parse(text("{}/{}", dotted(value & mask), bits)));
    REQUIRE(range.contains(ip(dotted(other))) == ((other & mask) == (value & mask)));
    for (const char* prefix : {"::ffff:", "64:ff9b::"})
      REQUIRE(kind_of_address(prefix + dotted(value)) == kind_of_address(dotted(value)));
    REQUIRE(kind_of_address(text("2002:{:x}:{:x}::1", value >> 16, value & 0xFFFF)) != "public");
    REQUIRE_FALSE(Url::parse(text("http://{}/", value)));
    REQUIRE_FALSE(Url::parse(text("http://{:#x}/", value)));
  }
}

TEST_CASE("a URL that two parsers could read differently is refused") {
  for (const char* url : {"https://a.com@b.com/",
                          "https://a.com:1@b.com",
                          "https://a.com\\@b.com",
                          "https://a.com\\.b.com",
                          "https://a.com%2e/",
                          "https://a..com",
                          "https://a.com./",
                          "https:///a.com",
                          "https:a.com",
                          "//a.com",
                          "file:///a",
                          "gopher://a.com",
                          "https://a.com:0",
                          "https://a.com:65536",
                          "https://a.com:+1",
                          "https://a.com:",
                          "https://a.com/a\\b",
                          "https://a.com/ b",
                          "https://a.com/\r\n",
                          "https://é.com",
                          "http://127.1",
                          "http://0177.0.0.1",
                          "http://1.2.3.0x4",
                          "http://[1.2.3.4]",
                          "http://::1",
                          "http://::1:80",
                          "http://[fe80::1%25eth0]"})
    CHECK_MESSAGE(!Url::parse(url), std::string(url));
  CHECK(must(Url::parse("HTTPS://A.com:443?q#@b.com")).str() == "https://a.com/?q");
  CHECK(must(Url::parse("http://[::FFFF:102:304]:81/a")).str() == "http://1.2.3.4:81/a");
  CHECK(must(Url::parse("http://[0::1]")).str() == "http://[::1]/");
}

TEST_CASE("a rule matches on the boundaries of labels and segments") {
  const std::vector<std::array<std::string_view, 3>> rows{
      {"https://a.com", "https://a.com https://A.com:443/x/../y",
       "http://a.com https://a.com:444 https://b.a.com https://a.com.b"},
      {"https://*.a.com", "https://b.a.com https://c.b.a.com/x",
       "https://a.com https://ba.com http://b.a.com https://b.a.com:1"},
      {"https://a.com/x",
       "https://a.com/x https://a.com/x/y https://a.com/x?y https://a.com/x/a%2Fb https://a.com/x/a..b",
       "https://a.com/xy https://a.com/X https://a.com/?/x https://a.com/x/.. https://a.com/x/%2E%2e/y "
       "https://a.com/x/..%5cy "
       "https://a.com/x/%252e%252e%252fy https://a.com/x/..;/y https://a.com/x/..%00 https://a.com/x/%%32e."},
      {"https://a.com/x/", "https://a.com/x/ https://a.com/x/y", "https://a.com/x"},
      {"GET, PUT *", "http://a.com:81/x https://b.org", "ftp://a.com"}};
  for (const auto& [rule, matching, others] : rows) {
    for (const std::string_view url : split(matching, " "))
      CHECK_MESSAGE(rule_matches(rule, text("GET {}", url)), std::string(url));
    for (const std::string_view url : split(others, " "))
      CHECK_MESSAGE(!rule_matches(rule, text("GET {}", url)), std::string(url));
  }
  CHECK_FALSE(rule_matches("GET *", "POST https://a.com"));
}

TEST_CASE("a request's head keeps no header that frames or routes it") {
  const auto request = must(
      OutboundRequest::parse("PUT https://a.com\nHost:b\nTransfer_Encoding:x\nContent-Length: 2\nA: b "));
  CHECK(request.str() == "PUT https://a.com/\ncontent-length:2\nA:b");
  for (const char* head :
       {"GET https://a.com\nA:b\rC:d", "GET https://a.com\nA b:c", "GET https://a.com\n:authority:b",
        "GET https://a.com\nContent-Length:-1", "trace https://a.com", "G\tT https://a.com", "GET"})
    CHECK_MESSAGE(!OutboundRequest::parse(head), std::string(head));
}

TEST_CASE("a network's configuration is read, and shown as it could be written") {
  const Config config = must(with_network(R"(allow = ["GET,HEAD https://*.A.com:443/x/", "http://db.corp"]
allow_private = ["10.1.0.0/16"]
secrets.token = { origin = "http://db.corp/", header = "X-Key", file = "/key" })"));
  const auto shown = show_config(config);
  CHECK(std::ranges::contains(shown, std::pair<std::string, std::string>(
                                         "networks.n.allow", "GET,HEAD https://*.a.com/x/\nhttp://db.corp")));
  CHECK(std::ranges::contains(
      shown, std::pair<std::string, std::string>("networks.n.secrets.token.origin", "http://db.corp")));
  const auto permission = must(
      permit_request("n", config.networks.at("n"), must(OutboundRequest::parse("PUT http://db.corp/a"))));
  CHECK(permission.secrets == std::vector<std::string>{"token"});
  CHECK(permission.needs_listed_address);
}

TEST_CASE("a rule or a secret that could never apply is refused, with its line") {
  const std::string secret = "allow = [\"*\"]\nsecrets.s.file = \"/f\"\n";
  const std::vector<std::pair<std::string, std::string>> rows{
      {R"(allow = ["a.com"])", "a.toml:3: networks.n.allow: the rule \"a.com\" does not start with http"},
      {R"(allow = ["https://a.com/*"])", "already covers"},
      {R"(allow = ["https://a.*.com"])", "first label"},
      {R"(allow = ["get https://a.com"])", "capitals"},
      {R"(allow = ["TRACE *"])", "never sent"},
      {R"(allow = ["https://a.com/?q"])", "query"},
      {R"(allow = ["https://a.com/a/../b"])", ". or .."},
      {R"(allow = ["https://a.com/{id}"])", "percent-encode"},
      {R"(allow = ["https://bücher.de"])", "Punycode"},
      {R"(allow = ["https://me:pw@a.com"])", "the rule \"a.com\" has a user name"},
      {R"(allow = ["http://10.0.0.1"])", "could never match"},
      {R"(allow = ["http://localhost:80"])", "a loopback address"},
      {R"(allow_private = ["10.1.2.3/16"])", "write 10.1.0.0/16"},
      {R"(allow_private = ["10.0.0.0/33"])", "neither an address nor a range"},
      {R"(alow = [])", "the nearest is \"networks.n.allow\""},
      {R"(secrets.s.orign = "")", "the nearest is \"networks.n.secrets.s.origin\""},
      {R"(proxy = "https://p.com")", "only an http:// proxy"},
      {secret, "secrets.s.origin: an origin"},
      {secret + R"(secrets.s.origin = "https://a.com/v1")", "more than an origin"},
      {secret + "secrets.s.origin = \"https://a.com\"\nsecrets.s.header = \"Host\"", "the name of a header"},
      {secret + "secrets.s.origin = \"http://a.com\"\nsecrets.s.header = \"A\"", "plain http only"},
      {R"(secrets.s = { origin = "https://a.com", header = "A", file = "/f" })", "would never be sent"}};
  for (const auto& [toml, reason] : rows) CHECK_CONTAINS(with_network(toml).error_or("accepted"), reason);
}

}  // namespace sandboxd::test
