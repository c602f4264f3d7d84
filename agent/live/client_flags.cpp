#include "agent/live/client_flags.hpp"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <sstream>

#include "agent/flags/text_file.hpp"
#include "agent/flags/usage_error.hpp"
#include "pipeline/text.hpp"
#include "protocols/security/token_table.hpp"

namespace tidemark {
namespace {

constexpr std::size_t longest_header_bytes = 16 * KiB;

std::string base64(const std::string& text) {
  std::vector<unsigned char> encoded(text.size() / 3 * 4 + 5);
  const int size =
      EVP_EncodeBlock(encoded.data(), reinterpret_cast<const unsigned char*>(text.data()),
                      static_cast<int>(text.size()));
  return {encoded.begin(), encoded.begin() + size};
}

// Trimmed, without blank lines and comments.
std::vector<std::string> read_lines(const std::string& path) {
  std::vector<std::string> lines;
  boost::split(lines, read_text_file(path, longest_header_bytes / 2),
               [](char character) { return character == '\n'; });
  for (std::string& line : lines) boost::trim(line);
  std::erase_if(lines, [](const auto& line) { return line.empty() || line.starts_with('#'); });
  if (lines.empty()) throw std::runtime_error(path + " holds no credentials");
  return lines;
}

std::string as_header(const std::string& line, const std::string& name) {
  for (const char* scheme : {"Basic ", "Bearer ", "Token ", "ApiKey "}) {
    if (boost::istarts_with(line, scheme)) return fmt::format("{}: {}", name, line);
  }
  const auto colon = line.find(':');
  if (colon != std::string::npos && colon == line.find(": ")) return line;
  if (boost::istarts_with(line, name + ':')) return line;
  if (colon != std::string::npos) return name + ": Basic " + base64(line);
  const bool has_scheme = line.find(' ') != std::string::npos;
  return name + (has_scheme ? ": " : ": Bearer ") + line;
}

}  // namespace

void add_client_tls_flags(FlagSet& flags, const std::string& flag, ClientTls& tls) {
  flags.add_file(flag + "-ca", "Trust these authorities [the system's]", tls.authorities);
  flags.add_file(flag + "-cert", "A client certificate", tls.certificate);
  flags.add_file(flag + "-key", "Its key, if that is not in the same file", tls.key);
}

void check_client_tls(const std::string& flag, const ClientTls& tls, const Url& url) {
  if (tls == ClientTls()) return;
  if (!url.uses_tls) {
    throw UsageError(fmt::format("{0}-ca, {0}-cert and {0}-key need a URL with TLS, such as {1}",
                                 flag, boost::replace_first_copy(url.text(), "://", "s://")));
  }
  if (tls.certificate.empty() && !tls.key.empty())
    throw UsageError(fmt::format("{0}-key needs {0}-cert", flag));
  try {
    std::ignore = tls.load();
  } catch (const std::runtime_error& error) {
    throw UsageError(flag + ": " + error.what());
  }
}

Headers::value_type parse_header(const std::string& text) {
  const auto colon = text.find(':');
  const std::string name = boost::trim_copy(text.substr(0, colon));
  if (colon == std::string::npos || name.empty() || printable(text) != text ||
      text.size() > longest_header_bytes ||
      !boost::all(name, boost::is_alnum() || boost::is_any_of("-_."))) {
    throw std::invalid_argument("expected 'Name: value', on one line of at most " +
                                describe_bytes(longest_header_bytes));
  }
  for (const char* own : {"Content-Length", "Content-Encoding", "Transfer-Encoding"}) {
    if (boost::iequals(name, own))
      throw std::invalid_argument(fmt::format("{} is the agent's to set", own));
  }
  return {name, boost::trim_copy(text.substr(colon + 1))};
}

Headers authorize_with(const std::string& token_file, Port port) try {
  const std::string text = read_text_file(token_file);
  const TokenTable tokens(text);
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const auto token = tokens.find(digest_of(word));
    if (token && (port == Port::admin ? tokens.opens_admin_port(*token) : !token->devices))
      return {{"Authorization", "Bearer " + word}};
  }
  throw std::invalid_argument("all its tokens are tied to devices; add one that is not");
} catch (const std::invalid_argument& error) {
  throw UsageError(fmt::format("--token-file {}: {}", token_file, error.what()));
} catch (const std::runtime_error& error) {
  throw UsageError(fmt::format("--token-file: {}", error.what()));
}

Login read_login(const std::string& path) {
  const auto lines = read_lines(path);
  if (lines.size() > 1) throw std::runtime_error(path + " must hold one line, USER:PASSWORD");
  const auto colon = lines[0].find(':');
  if (colon == std::string::npos) return {lines[0], std::nullopt};
  return {lines[0].substr(0, colon), lines[0].substr(colon + 1)};
}

Headers read_credentials(const std::string& path, const std::string& name) {
  Headers headers;
  for (const std::string& line : read_lines(path)) {
    try {
      headers.push_back(parse_header(as_header(line, name)));
    } catch (const std::invalid_argument& error) {
      throw std::runtime_error(path + ": " + error.what());
    }
  }
  if (std::ranges::count(headers, name, &Headers::value_type::first) > 1)
    throw std::runtime_error(path + " must hold one token, or USER:PASSWORD on one line");
  return headers;
}

}  // namespace tidemark
