#include <unicode/ucal.h>
#include <unicode/uloc.h>

#include <array>
#include <string>

#include "worker/bindings/tables.h"
#include "worker/engine/strings.h"

namespace sandboxd {
namespace {

// The supervisor has checked both against the same ICU, so only a lack of memory can make these fail.
std::string checked_name(const NativeCall& call) {
  return to_utf8(call.GetIsolate(), call[0].As<v8::String>(), ULOC_FULLNAME_CAPACITY);
}

void set_time_zone(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsString>(call)) return;
  const std::string name = checked_name(call);
  UErrorCode status = U_ZERO_ERROR;
  ucal_setDefaultTimeZone(std::u16string(name.begin(), name.end()).c_str(), &status);
  call.GetIsolate()->DateTimeConfigurationChangeNotification(v8::Isolate::TimeZoneDetection::kSkip);
  if (U_FAILURE(status)) call.GetIsolate()->ThrowError("Icu error: the time zone could not be set");
}

void set_locale(const NativeCall& call) {
  if (!has_arguments<&v8::Value::IsString>(call)) return;
  std::array<char, ULOC_FULLNAME_CAPACITY> id{};
  UErrorCode status = U_ZERO_ERROR;
  uloc_forLanguageTag(checked_name(call).c_str(), id.data(), id.size() - 1, nullptr, &status);
  uloc_setDefault(id.data(), &status);
  call.GetIsolate()->LocaleConfigurationChangeNotification();
  // The date cache holds the zone's name in the old language.
  call.GetIsolate()->DateTimeConfigurationChangeNotification(v8::Isolate::TimeZoneDetection::kSkip);
  if (U_FAILURE(status)) call.GetIsolate()->ThrowError("Icu error: the locale could not be set");
}

constexpr auto kRegionNatives =
    std::to_array<Native>({{"setLocale", set_locale}, {"setTimeZone", set_time_zone}});

}  // namespace

std::span<const Native> region_natives() {
  return kRegionNatives;
}

}  // namespace sandboxd
