#include "tests/fuzz/batch_checks.hpp"
#include "tests/support/lines.hpp"

namespace tidemark::test {
namespace {

Batch read_in_pieces(JsonReader& reader, std::string_view text, std::size_t piece_bytes,
                     Origin::Kind kind) {
  BatchBuilder builder;
  StreamState state;
  std::string pending;
  for (bool is_last = false; !is_last; text.remove_prefix(std::min(piece_bytes, text.size()))) {
    is_last = text.empty();
    pending += text.substr(0, piece_bytes);
    do {
      pending.erase(0, reader.read_stream(Padded(pending).text(), is_last, state, {kind}, builder));
    } while (state.has_more);
  }
  return builder.take();
}

}  // namespace

void fuzz(std::string_view input) {
  static const ReadOptions plain{.default_device = "d"};
  static const ReadOptions with_fields = [] {
    ReadOptions options = plain;
    options.columns = {{"a", true}, {"b.c", false}};
    options.reads_archives = true;
    return options;
  }();
  static std::array<JsonReader, 2> readers{JsonReader(plain), JsonReader(with_fields)};

  const std::uint8_t choice = take_byte(input);
  JsonReader& reader = readers.at(choice % 2);
  const auto kind = choice % 4 < 2 ? Origin::Kind::stream : Origin::Kind::replay;
  require_sound(read_upload(reader, input, {}));
  const Batch whole = read_in_pieces(reader, input, input.size(), kind);
  const Batch pieces = read_in_pieces(reader, input, 1 + choice / 4, kind);
  require_sound(pieces);
  require(std::ranges::count_if(whole.events, &Event::is_reading) ==
              std::ranges::count_if(pieces.events, &Event::is_reading),
          "readings do not depend on where a stream is cut");
}

}  // namespace tidemark::test
