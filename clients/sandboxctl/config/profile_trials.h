#pragma once

#include "clients/sandboxctl/config/configuration.h"
#include "policy/profiles.h"

// Trying profiles in confined templates, before any job depends on them.
namespace sandboxd::cli {

// Without their limits.
Result<Profiles> profiles_in(const Configuration& configuration);

// Fails, naming each, if any of `profiles` does not load in a private daemon, within the time that
// `configuration` allows.
Attempt<> try_profiles(const Profiles& profiles, const Configuration& configuration);

// The daemon's own trial of its file, which also shows whether its user can read the profiles' files.
Attempt<> try_profiles_in(Connection& daemon);

}  // namespace sandboxd::cli
