#pragma once

#include "agent/flags/flag_set.hpp"
#include "protocols/upstream/destinations.hpp"

namespace tidemark {

// How to reach the collector whose URL a flag gives: FLAG-ca, FLAG-header and so on.
class CollectorFlags {
 public:
  explicit CollectorFlags(std::string flag) : flag_(std::move(flag)) {}

  // This must outlive `flags`.
  void add_to(FlagSet& flags);
  [[nodiscard]] bool any_given() const;

  // `destination` is the flag's value. Throws UsageError.
  void check(const std::string& destination) const;
  [[nodiscard]] CollectorOptions options() const;

 private:
  std::string flag_;
  ClientTls tls_;
  std::string credentials_file_;
  Headers headers_;
  std::optional<Url> proxy_;
  std::string proxy_credentials_file_;
  Compression compression_ = Compression::none;
};

}  // namespace tidemark
