#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "policy/config/config.h"

namespace sandboxd::http {

// Each includes those before it.
enum class Clearance : std::uint8_t { None, Metrics, Jobs };

// The bearer tokens that the daemon accepts.
class Tokens {
 public:
  static Result<Tokens> load(const Config::Http& config);

  // For the value of an Authorization header. The time taken does not depend on how much of a token is right.
  Clearance clearance_of(std::string_view authorization) const;

 private:
  struct Token {
    std::string secret;
    Clearance clearance;
  };

  std::vector<Token> tokens_;
};

}  // namespace sandboxd::http
