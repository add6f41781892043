#include "worker/sql/time_zone.h"

#include <array>
#include <cmath>

namespace sandboxd {

std::string TimeZone::name_of_jobs() {
  std::array<char16_t, 128> name{};
  UErrorCode status = U_ZERO_ERROR;
  const int length = ucal_getDefaultTimeZone(name.data(), name.size(), &status);
  return U_SUCCESS(status) ? std::string(name.begin(), name.begin() + length) : "UTC";
}

UCalendar* TimeZone::calendar_at(std::int64_t time, UErrorCode& status) {
  if (!calendar_) calendar_.reset(ucal_open(name_.c_str(), -1, "en", UCAL_GREGORIAN, &status));
  ucal_setMillis(calendar_.get(), std::floor(static_cast<double>(time) / 1e3), &status);
  return calendar_.get();
}

std::int64_t TimeZone::offset_at_instant(std::int64_t instant) {
  UErrorCode status = U_ZERO_ERROR;
  const UCalendar* calendar = calendar_at(instant, status);
  return std::int64_t{1000} *
         (ucal_get(calendar, UCAL_ZONE_OFFSET, &status) + ucal_get(calendar, UCAL_DST_OFFSET, &status));
}

std::int64_t TimeZone::offset_at_local_time(std::int64_t time) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t standard_ms = 0;
  std::int32_t summer_ms = 0;
  ucal_getTimeZoneOffsetFromLocal(calendar_at(time, status), UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER,
                                  &standard_ms, &summer_ms, &status);
  return std::int64_t{1000} * (standard_ms + summer_ms);
}

}  // namespace sandboxd
