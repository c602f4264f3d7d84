#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "protocols/security/sender.hpp"

namespace tidemark {

inline constexpr std::size_t longest_token_bytes = 1024;

// The tokens of --token-file. Only their digests are kept and compared, so the time that a search
// takes says nothing about any token.
class TokenTable {
 public:
  // Each line is `TOKEN`, `TOKEN admin` or `TOKEN devices=ID,PREFIX*`, or a comment after `#`.
  // Throws std::invalid_argument, which names the line and never quotes it.
  explicit TokenTable(std::string_view text);

  // Null if it is not one of them.
  [[nodiscard]] std::shared_ptr<const Credential> find(const Digest& digest) const;
  // Those marked `admin`; or, if none is, any that is not tied to devices.
  [[nodiscard]] bool opens_admin_port(const Credential& token) const {
    return has_admin_ ? token.is_admin : !token.devices;
  }

 private:
  struct SameDigest {
    bool operator()(const Digest& left, const Digest& right) const;
  };

  void add(std::string_view line);

  boost::unordered_flat_map<Digest, std::shared_ptr<const Credential>, boost::hash<Digest>,
                            SameDigest>
      tokens_;
  bool has_admin_ = false;
};

}  // namespace tidemark
