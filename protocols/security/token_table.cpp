#include "protocols/security/token_table.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/tokenizer.hpp>

#include "pipeline/text.hpp"

namespace tidemark {
namespace {

constexpr std::string_view blanks = " \t\r";
constexpr std::string_view devices_key = "devices=";

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// A heading, or a row from a spreadsheet, must not become a token that anyone could guess.
void check_token(std::string_view token) {
  if (token.size() > longest_token_bytes) {
    throw std::invalid_argument(
        fmt::format("the token is longer than {} bytes", longest_token_bytes));
  }
  const auto is_plain = [](char character) {
    return character > ' ' && character <= '~' && character != '"' && character != ',' &&
           character != ';';
  };
  if (!std::ranges::all_of(token, is_plain))
    throw std::invalid_argument("a token is printable ASCII with no quote, comma or semicolon");
  for (const char* heading : {"token", "tokens", "token:", "tokens:"}) {
    if (boost::iequals(token, heading))
      throw std::invalid_argument("this looks like a heading; begin a comment with #");
  }
}

DeviceScope parse_devices(const std::string& list) {
  using Separator = boost::escaped_list_separator<char>;
  std::vector<std::string> patterns;
  if (std::ranges::count(list, '"') % 2 != 0) throw std::invalid_argument("a quote is not closed");
  if (list.empty()) throw std::invalid_argument("devices= names no device");
  for (const std::string& id : boost::tokenizer<Separator>(list, Separator("", ",", "\""))) {
    if (trim(id).empty()) throw std::invalid_argument("devices= has an empty id");
    patterns.emplace_back(trim(id));
  }
  return DeviceScope(patterns);
}

// A `#` within a word belongs to it.
std::string_view without_comment(std::string_view line) {
  if (line.starts_with('#')) return {};
  return line.substr(0, std::min(line.find(" #"), line.find("\t#")));
}

}  // namespace

TokenTable::TokenTable(std::string_view text) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_until('\n', text);
    try {
      add(trim(without_comment(line)));
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("line {}: {}", number, error.what()));
    }
  }
  if (tokens_.empty()) throw std::invalid_argument("it holds no token");
}

void TokenTable::add(std::string_view line) {
  if (line.empty()) return;
  const std::string_view token = line.substr(0, line.find_first_of(blanks));
  const std::string_view rest = trim(line.substr(token.size()));
  Credential credential{.digest = digest_of(token), .is_admin = boost::iequals(rest, "admin")};
  if (boost::istarts_with(rest, devices_key)) {
    credential.devices = parse_devices(std::string(rest.substr(devices_key.size())));
  } else if (!rest.empty() && !credential.is_admin) {
    throw std::invalid_argument(
        "a line is one token, and then nothing, `admin` or `devices=ID,ID`; leave out any "
        "`Bearer`, and begin a comment with #");
  }
  check_token(token);
  has_admin_ = has_admin_ || credential.is_admin;
  auto& known = tokens_[credential.digest];
  if (known && (known->devices || credential.devices || known->is_admin != credential.is_admin))
    throw std::invalid_argument("the token is on an earlier line too; put all its terms on one");
  known = std::make_shared<const Credential>(std::move(credential));
}

std::shared_ptr<const Credential> TokenTable::find(const Digest& digest) const {
  const auto found = tokens_.find(digest);
  return found == tokens_.end() ? nullptr : found->second;
}

bool TokenTable::SameDigest::operator()(const Digest& left, const Digest& right) const {
  return CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

}  // namespace tidemark
