#include <array>
#include <charconv>
#include <cstring>

#include "pipeline/characters.hpp"
#include "pipeline/expression/operand.hpp"

namespace tidemark::expression {
namespace {

using Digits = std::array<char, 32>;

std::string_view text_of(const Operand& operand, Digits& digits) {
  if (operand.text) return *operand.text;
  // The shortest form of 100000 would be 1e+05.
  const auto format = std::abs(operand.least) < 1e21 && operand.least == std::trunc(operand.least)
                          ? std::chars_format::fixed
                          : std::chars_format::general;
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), operand.least, format).ptr};
}

// Matches the start of both, and moves past it.
bool take_one(std::string_view& text, std::string_view& pattern, bool in_any_case) {
  if (text.empty() || pattern.empty()) return false;
  if (pattern.front() == '?') {
    text = without_characters(text, 1);
  } else {
    if (pattern.front() == '\\' && pattern.size() > 1) pattern.remove_prefix(1);
    const bool same = in_any_case ? lower_case(text.front()) == lower_case(pattern.front())
                                  : text.front() == pattern.front();
    if (!same) return false;
    text.remove_prefix(1);
  }
  pattern.remove_prefix(1);
  return true;
}

// Only the latest star is ever retried, so the time is at most the product of the lengths.
bool matches_glob(std::string_view text, std::string_view pattern, bool in_any_case) {
  bool has_star = false;
  std::string_view text_at_star;
  std::string_view after_star;
  while (!text.empty() || !pattern.empty()) {
    if (pattern.starts_with('*') || pattern.starts_with('%')) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return true;
      has_star = true;
      text_at_star = text;
      after_star = pattern;
    } else if (!take_one(text, pattern, in_any_case)) {
      if (!has_star || text_at_star.empty()) return false;
      text = text_at_star = without_characters(text_at_star, 1);
      pattern = after_star;
    }
  }
  return true;
}

// Unlike string_view::find, memmem takes linear time on any input.
bool contains(std::string_view text, std::string_view part) {
  return part.empty() || (part.size() <= text.size() &&
                          ::memmem(text.data(), text.size(), part.data(), part.size()) != nullptr);
}

}  // namespace

Truth matches(Operation operation, const Operand& subject, const Operand& pattern) {
  if (!subject.is_settled() || !pattern.is_settled()) return Truth::open;
  if (subject.is_missing() || pattern.is_missing()) return Truth::missing;
  std::array<Digits, 2> digits;
  const std::string_view text = text_of(subject, digits[0]);
  const std::string_view part = text_of(pattern, digits[1]);
  if (operation == Operation::contains) return truth_if(contains(text, part));
  if (operation == Operation::starts_with) return truth_if(text.starts_with(part));
  if (operation == Operation::ends_with) return truth_if(text.ends_with(part));
  return truth_if(matches_glob(text, part, operation == Operation::like_in_any_case));
}

}  // namespace tidemark::expression
