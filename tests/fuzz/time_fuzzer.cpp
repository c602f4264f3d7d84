#include "pipeline/query/window_grid.hpp"
#include "pipeline/text.hpp"
#include "protocols/json/timestamp.hpp"
#include "tests/fuzz/batch_checks.hpp"
#include "tests/support/lines.hpp"

namespace tidemark::test {

void fuzz(std::string_view input) {
  static const cctz::time_zone berlin = load_timezone("Europe/Berlin");
  const std::uint8_t choice = take_byte(input);
  ReadOptions options{.default_device = "d", .time_unit = static_cast<TimeUnit>(choice % 5)};
  if (choice % 2 == 1) options.timezone = berlin;

  const ParsedTime parsed = parse_text_time(input, options, {});
  // Near the ends of four-digit years, an offset can move a time to where it has no such spelling.
  if (parsed.problem == nullptr &&
      std::chrono::abs(parsed.time.time_since_epoch()) < std::chrono::years(900)) {
    const ParsedTime again = parse_text_time(describe(parsed.time), options, {});
    require(again.problem == nullptr && again.time == parsed.time, "a time reads back as written");
  }

  JsonReader reader(options);
  require_sound(read_upload(reader, R"({"ts":)" + std::string(input) + "}", {}));
}

}  // namespace tidemark::test
