#include "protocols/json/archive_reader.hpp"

#include <fmt/format.h>

#include "protocols/json/timestamp.hpp"

namespace tidemark {

std::optional<std::string> ArchiveReader::read(Token at, int depth, BatchBuilder& out) {
  const Members result = members_of(at, depth);
  if (!result.contains("source")) return std::nullopt;
  const std::string_view type = text(result, "type");
  if (type == "event" && result.contains("record")) return read_event(result, depth, out);
  if (type == "side" && result.contains("reason")) return read_side(result, depth);
  if ((type == "window" || type == "alert") && result.contains("pane")) return "";
  return std::nullopt;
}

std::string ArchiveReader::read_event(const Members& result, int depth, BatchBuilder& out) {
  const std::string_view device = text(result, "device");
  const auto sent = time(result, "ts");
  if (device.empty() || !sent || !scan(result, "record", record_, depth)) {
    return "an archived event record needs its device, ts and record";
  }
  const bool has_envelope = scan(result, "envelope", envelope_, depth);
  const auto start = out.mark();
  begin(result);
  const bool is_valid =
      decoder_.decode_archived({id_, device, *sent}, record_, has_envelope ? &envelope_ : nullptr);
  if (!is_valid) return decoder_.problem();
  const std::uint64_t moment = hash_together(hash_of(device), epoch_ms(*sent));
  events_.insert(moment);
  for (Event& event : out.events_since(start)) {
    if (event.is_reading() &&
        set_aside_.contains(hash_together(moment, out.batch().text_hashes[event.name])))
      event.kind = Event::Kind::filtered;
  }
  return "";
}

std::string ArchiveReader::read_side(const Members& result, int depth) {
  if (text(result, "reason") == "invalid")
    return fmt::format("it was archived as invalid: {}", text(result, "message"));

  const bool has_record = scan(result, "record", record_, depth);
  const Members reading = has_record ? members_of(result.at("record"), depth + 1) : Members{};
  const std::string_view device = text(reading, "device_id");
  const auto sent = time(reading, "ts");
  if (device.empty() || !sent || !reading.contains("name")) {
    return "an archived side record needs a record with its device_id, ts and name";
  }
  if (const std::string_view query = text(result, "query"); !query.empty()) {
    const std::uint64_t moment = hash_together(hash_of(device), epoch_ms(*sent));
    if (events_.contains(moment)) return "";
    const auto first =
        set_aside_
            .try_emplace(hash_together(moment, hash_of(text(reading, "name"))), hash_of(query))
            .first;
    if (first->second != hash_of(query)) return "";
  }
  begin(result);
  decoder_.decode_archived({id_, device, *sent}, record_, text(reading, "name"),
                           number(reading, "value"));
  return "";
}

// A collector may have been sent a line twice.
void ArchiveReader::begin(const Members& result) {
  const auto seq = number(result, "seq");
  id_ = seq ? fmt::format("{} {}", *seq, text(result, "source")) : "";
  if (const auto arrival = time(result, "received_at")) decoder_.note_arrival(*arrival);
}

bool ArchiveReader::scan(const Members& result, std::string_view key, Record& record, int depth) {
  const auto found = result.find(key);
  if (found == result.end() || index_.text()[*found->second] != '{') return false;
  const Token after = scanner_.scan(found->second, record, depth + 1, false);
  if (options_.keeps_originals) keep_json(index_, found->second, after, record);
  return true;
}

ArchiveReader::Members ArchiveReader::members_of(Token object, int depth) {
  Members members;
  scanner_.for_each_in(object, '}', [&](Token key) {
    const std::string_view quoted = index_.between(key, key + 1);
    members[quoted.substr(1, quoted.size() - 2)] = key + 2;
    return scanner_.check(key + 2, depth);
  });
  return members;
}

std::string_view ArchiveReader::text(const Members& members, std::string_view key) {
  const auto found = members.find(key);
  if (found == members.end() || index_.text()[*found->second] != '"') return {};
  const std::string_view quoted = index_.between(found->second, found->second + 1);
  const std::string_view inside = quoted.substr(1, quoted.size() - 2);
  return inside.find('\\') == std::string_view::npos ? inside
                                                     : index_.unescape(inside).value_or("");
}

std::optional<double> ArchiveReader::number(const Members& members, std::string_view key) const {
  const auto found = members.find(key);
  if (found == members.end()) return std::nullopt;
  const std::string_view token = index_.between(found->second, found->second + 1);
  Decimal decimal;
  if (!decimal.scan(token)) return std::nullopt;
  const double value = decimal.to_double(token);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<Time> ArchiveReader::time(const Members& members, std::string_view key) const {
  const auto milliseconds = number(members, key);
  if (!milliseconds || std::abs(*milliseconds) >= static_cast<double>(year_10000))
    return std::nullopt;
  return Time{Duration{static_cast<std::int64_t>(*milliseconds)}};
}

}  // namespace tidemark
