#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

// Checks a request's time zone and locale against the ICU that workers use. Given one that it does not know,
// ICU would quietly take another.
namespace sandboxd {

// An IANA name in any case. Gives ICU's spelling of it.
Result<std::string> find_time_zone(std::string_view name);

// A BCP 47 tag whose language has data. Gives it back.
Result<std::string> check_locale(const std::string& tag);

}  // namespace sandboxd
