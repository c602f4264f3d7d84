#include "protocols/upstream/secrets.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>

namespace tidemark {
namespace {

// Blanking a path such as `/write` would only garble the message.
constexpr std::size_t shortest_secret_target = 12;

bool names_secret(const std::string& name) {
  constexpr std::array words{"auth", "cookie", "key", "pass", "secret", "sig", "token"};
  return name == "p" ||
         std::ranges::any_of(words, [&](const char* word) { return boost::icontains(name, word); });
}

}  // namespace

std::string without_secrets(std::string reply, const Url& url, const Headers& headers) {
  const auto blank = [&](const std::string& secret) {
    if (!secret.empty()) boost::replace_all(reply, secret, "***");
  };
  for (const std::string& target : {url.target, url.target.substr(0, url.target.find('?'))}) {
    if (target.size() >= shortest_secret_target) blank(target);
  }
  for (const Headers& named : {headers, url.parameters()}) {
    for (const auto& [name, value] : named) {
      if (!names_secret(name)) continue;
      blank(value);
      blank(value.substr(value.find(' ') + 1));  // Without a scheme such as `Bearer`.
    }
  }
  return reply;
}

}  // namespace tidemark
