#include "ipc/broker_messages.h"

#include "base/strings.h"

namespace sandboxd {

std::vector<std::string> BrokerArguments::format(std::string_view build) const {
  return {std::string(build), std::to_string(account.uid), std::to_string(account.gid),
          std::to_string(memory_bytes), "dns=" + dns_servers};
}

// Further words are ignored. The supervisor adds one that changes with the host's files.
Result<BrokerArguments> BrokerArguments::parse(std::span<char* const> words, std::string_view build) {
  if (words.size() < 5) return failure("only sandboxd starts this program");
  if (words[0] != build) return failure("it is from another build than sandboxd");
  const auto uid = parse_integer(words[1]);
  const auto gid = parse_integer(words[2]);
  const auto memory = parse_integer(words[3]);
  const std::string_view dns = words[4];
  if (!uid || !gid || !memory || !dns.starts_with("dns=")) return failure("its arguments are malformed");
  return BrokerArguments{
      {static_cast<uid_t>(*uid), static_cast<gid_t>(*gid)}, *memory, std::string(dns.substr(4))};
}

Result<std::optional<BrokerMessage>> BrokerReader::read(std::string_view& bytes) {
  if (!fill_from(bytes, header_, sizeof(BrokerHeader))) return std::nullopt;
  const auto header = from_bytes<BrokerHeader>(header_);
  if (header.text_bytes > largest_text_) return failure("a message of {} bytes", header.text_bytes);
  text_.reserve(header.text_bytes);
  if (!fill_from(bytes, text_, header.text_bytes)) return std::nullopt;
  header_.clear();
  return BrokerMessage{header, std::exchange(text_, {})};
}

}  // namespace sandboxd
