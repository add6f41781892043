#include "supervisor/api/regions.h"

#include <unicode/ucal.h>
#include <unicode/uenum.h>
#include <unicode/uloc.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/strings.h"

namespace sandboxd {
namespace {

// ICU keeps Java's abbreviations too, in which "BST" is Bangladesh.
bool is_iana_name(std::string_view name) {
  constexpr auto kShortNames = std::to_array<std::string_view>(
      {"CET", "EET", "EST", "GMT", "HST", "MET", "MST", "PRC", "ROC", "ROK", "UCT", "UTC", "WET"});
  if (name.size() == 3) return std::ranges::contains(kShortNames, name);
  return !name.starts_with("SystemV/") && name != "Factory" && name != UCAL_UNKNOWN_ZONE_ID;
}

std::vector<std::string> list_time_zones() {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUEnumerationPointer all(ucal_openTimeZones(&status));
  std::vector<std::string> names;
  while (const char* name = uenum_next(all.getAlias(), nullptr, &status)) {
    if (is_iana_name(name)) names.emplace_back(name);
  }
  return names;
}

std::string_view last_part(std::string_view name) {
  return name.substr(name.rfind('/') + 1);
}

bool has_data(std::string_view language) {
  UErrorCode status = U_ZERO_ERROR;
  // Browsers still send some old codes, such as "tl" for "fil".
  const icu::LocalUEnumerationPointer all(
      uloc_openAvailableByType(ULOC_AVAILABLE_WITH_LEGACY_ALIASES, &status));
  while (const char* name = uenum_next(all.getAlias(), nullptr, &status)) {
    if (language == name) return true;
  }
  return false;
}

}  // namespace

Result<std::string> find_time_zone(std::string_view name) {
  static const std::vector<std::string> kZones = list_time_zones();
  const std::string wanted = lower_case(name);
  for (const std::string& zone : kZones) {
    if (zone.size() == wanted.size() && lower_case(zone) == wanted) return zone;
  }
  // A city alone, or under the wrong continent, is the usual mistake.
  const auto city = std::ranges::find(kZones, last_part(wanted),
                                      [](const std::string& zone) { return lower_case(last_part(zone)); });
  const std::vector<std::string_view> all(kZones.begin(), kZones.end());
  const std::string_view example = city != kZones.end() ? std::string_view(*city)
                                   : name.contains('/') ? nearest_name(name, all)
                                                        : "Europe/Berlin";
  return failure("timeZone \"{}\" is not an IANA time zone, such as \"{}\"", printable(name), example);
}

Result<std::string> check_locale(const std::string& tag) {
  std::array<char, ULOC_FULLNAME_CAPACITY> id{};
  std::int32_t parsed = 0;
  UErrorCode status = U_ZERO_ERROR;
  uloc_forLanguageTag(tag.c_str(), id.data(), id.size() - 1, &parsed, &status);
  if (U_FAILURE(status) || tag.empty() || parsed != std::ssize(tag))
    return failure("locale \"{}\" is not a BCP 47 tag, such as \"de-DE\"", printable(tag));
  const std::string_view whole = id.data();
  if (!has_data(whole.substr(0, whole.find_first_of("_@"))))
    return failure("locale \"{}\" does not start with a known language, as \"de-DE\" does", tag);
  return tag;
}

}  // namespace sandboxd
