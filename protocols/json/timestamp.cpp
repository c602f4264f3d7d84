#include "protocols/json/timestamp.hpp"

#include "pipeline/characters.hpp"

namespace tidemark {
namespace {

namespace chrono = std::chrono;

// Takes RFC 3339 apart from the left. After one mismatch it has failed for good.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  int number(int digits, int largest) {
    int value = 0;
    for (; digits > 0; --digits) {
      failed_ = failed_ || !at_digit();
      if (failed_) return 0;
      value = value * 10 + (next() - '0');
    }
    failed_ = value > largest;
    return value;
  }

  Duration fraction() {
    int milliseconds = 100 * number(1, 9);
    for (int scale = 10; at_digit(); scale /= 10) milliseconds += scale * (next() - '0');
    return Duration{milliseconds};
  }

  bool skip(char character) {
    if (!rest_.starts_with(character)) return false;
    next();
    return true;
  }
  void require(bool found) { failed_ = failed_ || !found; }

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] bool failed() const { return failed_; }

 private:
  [[nodiscard]] bool at_digit() const { return !at_end() && is_digit(rest_[0]); }
  char next() {
    const char character = rest_.front();
    rest_.remove_prefix(1);
    return character;
  }

  std::string_view rest_;
  bool failed_ = false;
};

// The date and time of day, as if they were UTC.
Time read_civil_time(Cursor& text) {
  const chrono::year year{text.number(4, 9999)};
  text.require(text.skip('-'));
  const chrono::month month(text.number(2, 12));
  text.require(text.skip('-'));
  const auto date = year / month / text.number(2, 31);
  text.require(date.ok());
  text.require(text.skip('T') || text.skip(' ') || text.skip('t'));
  Time time = chrono::sys_days{date} + chrono::hours{text.number(2, 23)};
  text.require(text.skip(':'));
  time += chrono::minutes{text.number(2, 59)};
  text.require(text.skip(':'));
  time += chrono::seconds{text.number(2, 60)};
  return text.skip('.') ? time + text.fraction() : time;
}

Duration read_offset(Cursor& text) {
  if (text.skip('Z') || text.skip('z')) return 0ms;
  const bool west = text.skip('-');
  text.require(west || text.skip('+'));
  Duration offset = chrono::hours{text.number(2, 23)};
  text.skip(':');
  offset += chrono::minutes{text.number(2, 59)};
  return west ? -offset : offset;
}

ParsedTime in_zone(Time civil, const cctz::time_zone& zone, Time arrival) {
  const auto seconds = chrono::floor<chrono::seconds>(civil);
  const auto found = zone.lookup(cctz::civil_second() + seconds.time_since_epoch().count());
  // In the hour that clocks skip, `pre` is the reading of a clock that has not yet changed.
  const Time first = found.pre + (civil - seconds);
  if (found.kind != cctz::time_zone::civil_lookup::REPEATED) return {first};
  const Time second = found.post + (civil - seconds);
  return {chrono::abs(first - arrival) <= chrono::abs(second - arrival) ? first : second, nullptr,
          true};
}

}  // namespace

ParsedTime parse_text_time(std::string_view text, const ReadOptions& options, Time arrival) {
  Cursor cursor(text);
  const Time civil = read_civil_time(cursor);
  if (!cursor.failed() && cursor.at_end()) {
    if (options.timezone) return in_zone(civil, *options.timezone, arrival);
    return {.problem = "has no offset; set --timezone to the device's zone"};
  }
  const Duration offset = read_offset(cursor);
  if (cursor.failed() || !cursor.at_end()) {
    return {.problem = "is neither a number nor RFC 3339, such as 2027-01-02T03:04:05Z"};
  }
  return {civil - offset};
}

}  // namespace tidemark
