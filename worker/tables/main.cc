// Writes, as JSON, the C++ lists that the guest's JavaScript needs: guest-tables FILE
// The guest imports each member as "tables:NAME".

#include <fstream>
#include <source_location>

#include "base/strings.h"
#include "ipc/file_frames.h"
#include "ipc/frames.h"
#include "ipc/json/writer.h"
#include "ipc/network_frames.h"
#include "policy/profiles.h"

namespace sandboxd {
namespace {

// The compiler spells the argument as "Fault::Syntax", or as "(Fault)5" where no enumerator has that value.
template <auto value>
consteval std::string_view enumerator_name() {
  std::string_view spelled = std::source_location::current().function_name();
  spelled.remove_prefix(spelled.find("value = "));
  spelled = spelled.substr(0, spelled.find_first_of(";]"));
  return spelled.contains('(') ? "" : spelled.substr(spelled.rfind(':') + 1);
}

// For an enum that counts from zero. `OutputTooLarge` becomes `outputTooLarge`.
template <typename Enum, int number = 0>
JsonObject enumerators(JsonObject found = {}) {
  constexpr std::string_view name = enumerator_name<static_cast<Enum>(number)>();
  if constexpr (name.empty()) {
    return found;
  } else {
    return enumerators<Enum, number + 1>(found.add(lower_case(name.substr(0, 1)) += name.substr(1), number));
  }
}

JsonObject profile_libraries() {
  JsonObject profiles;
  for (const auto& [name, profile] : builtin_profiles("")) {
    JsonArray names;
    for (const Library& library : profile.libraries) {
      if (!library.name.starts_with('#')) names.add(library.name);
    }
    profiles.add(name, names);
  }
  return profiles;
}

JsonObject tables() {
  return JsonObject()
      .add("EntryLevel", enumerators<EntryLevel>())
      .add("Fault", enumerators<Fault>())
      .add("FileOperation", enumerators<FileOperation>())
      .add("FileLimits",
           JsonObject().add("largestTransfer", kLargestFileTransfer).add("longestPath", kLongestFilePath))
      .add("NetworkOperation", enumerators<NetworkOperation>())
      .add("NetworkLimits",
           JsonObject().add("largestHead", kLargestRequestHead).add("largestPiece", kLargestBodyPiece))
      .add("profileLibraries", profile_libraries());
}

}  // namespace
}  // namespace sandboxd

int main(int count, char** arguments) {
  return count == 2 && std::ofstream(arguments[1]) << sandboxd::tables().str() << std::flush ? 0 : 1;
}
