#include "base/version.h"

namespace sandboxd {

std::string_view version() {
  return SANDBOXD_VERSION;
}

}  // namespace sandboxd
