#pragma once

#include <unicode/ucal.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace sandboxd {

// Times are microseconds since 1970, and offsets are microseconds east of UTC.
class TimeZone {
 public:
  // It is ICU's default: see bindings/region.cc.
  static std::string name_of_jobs();

  explicit TimeZone(std::string_view name = "UTC") : name_(name.begin(), name.end()) {}

  std::int64_t offset_at_instant(std::int64_t instant);
  // A time that comes twice, or never, has the offset from before the change, as in JavaScript.
  std::int64_t offset_at_local_time(std::int64_t time);

 private:
  UCalendar* calendar_at(std::int64_t time, UErrorCode& status);

  std::u16string name_;
  // Made on first use.
  std::unique_ptr<UCalendar, void (*)(UCalendar*)> calendar_{nullptr, ucal_close};
};

}  // namespace sandboxd
