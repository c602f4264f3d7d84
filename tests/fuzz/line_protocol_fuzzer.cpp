#include "protocols/influx/line_protocol_reader.hpp"
#include "protocols/json/json_reader.hpp"
#include "tests/fuzz/batch_checks.hpp"

namespace tidemark::test {

void fuzz(std::string_view input) {
  static const ReadOptions with_fields{.device = {{"device"}, false},
                                       .columns = {{"a", true}, {"b", false}},
                                       .keeps_originals = true};
  static std::array readers{LineProtocolReader(ReadOptions{}), LineProtocolReader(with_fields)};
  constexpr std::array precisions{"ns", "ms", "s", "h"};

  const std::size_t choice = take_byte(input);
  const Precision precision = Precision::parse(precisions.at(choice / 2 % 4)).value_or(Precision{});
  std::vector<char> padded(input.size() + padding_bytes);
  input.copy(padded.data(), input.size());
  BatchBuilder builder;
  std::ignore = readers.at(choice % 2).read({padded.data(), input.size()}, precision, {}, builder);
  require_sound(builder.take());
}

}  // namespace tidemark::test
