#include "protocols/json/record_decoder.hpp"

#include <fmt/format.h>

#include "pipeline/query/plan.hpp"
#include "protocols/json/timestamp.hpp"
#include "protocols/security/sender.hpp"

namespace tidemark {
namespace {

[[gnu::noinline]] std::string_view join(std::string_view left, std::string_view right,
                                        std::string& joined) {
  return joined = fmt::format("{}/{}", left, right);
}

bool has_number_besides(const Record& record, Slots labels) {
  return std::ranges::any_of(record.numbers, [&](const Record::Number& number) {
    return (number.field->slots & labels) == 0;
  });
}

}  // namespace

RecordDecoder::RecordDecoder(const ReadOptions& options, const FieldRoles& roles)
    : options_(options), roles_(roles), writer_(options, roles) {}

void RecordDecoder::begin_text(const Origin& origin, BatchBuilder& out) {
  origin_ = origin;
  if (origin_.device.empty()) origin_.device = options_.default_device;
  writer_.write_to(out);
}

// Flattened, as this runs for every record and is many small steps.
[[gnu::flatten]] bool RecordDecoder::decode(const Record& record, const Record* envelope) {
  if (!note_arrival(record)) return false;
  if (!is_sound(record, "")) return false;
  if (options_.corrects_skew) skew_ = find_skew(record, envelope);
  Label device;
  std::optional<Time> promise;
  if (!find_device(record, envelope, device) || !find_promise(record, promise)) return false;
  Label name = find_label(Role::name, record, envelope, joined_name_);
  if (name.text.empty()) name.text = origin_.name;
  const Label id = find_label(Role::id, record, nullptr, joined_id_);
  const Slots labels = device.own_slots | name.own_slots | id.own_slots | roles_.labels();
  const auto* message = record.first_of(roles_.slots_of(Role::message));
  const bool is_log_line = message != nullptr && message->value.type == Scalar::Type::text;

  if (promise && name.own_slots == 0 && !is_log_line && !has_number_besides(record, labels)) {
    writer_.add_promise(device.text, *promise);
    return true;
  }

  const Record::Number* value = nullptr;
  RecordTime time{.skew = skew_};
  if (!find_time(record, envelope, time)) return false;
  if (name.text.size() > longest_name_bytes) {
    return fail("the name is longer than {} bytes", longest_name_bytes);
  }
  if (!name.text.empty() && !find_value(record, value)) return false;

  writer_.begin_record(record, envelope, device.text,
                       archived_ != nullptr ? archived_->id : id.text, time);
  if (!name.text.empty()) {
    writer_.add_reading(name.text, value != nullptr ? std::optional(value->value) : std::nullopt);
  } else if (is_log_line || !has_number_besides(record, labels)) {
    writer_.add_reading(record_name, std::nullopt);
  }
  writer_.add_numbers(record, name.text, value, labels);
  writer_.end_record(promise);

  // An envelope that names no device makes its promise for the devices of its records.
  if (envelope != nullptr && (envelope->naming & roles_.slots_of(Role::device)) == 0 &&
      archived_ == nullptr) {
    if (find_promise(*envelope, promise) && promise)
      writer_.add_envelope_promise(device.text, *promise);
  }
  return true;
}

bool RecordDecoder::decode_envelope(Record& envelope) {
  if (!note_arrival(envelope)) return false;
  if (!is_sound(envelope, "in the envelope, ")) return false;
  if (options_.corrects_skew) skew_ = find_skew(envelope, nullptr);
  std::optional<Time> promise;
  if (!find_promise(envelope, promise)) return false;
  std::erase_if(envelope.numbers, [](const auto& number) { return !number.field->is_top_level; });

  const bool has_device = (envelope.naming & roles_.slots_of(Role::device)) != 0;
  const Label id = find_label(Role::id, envelope, nullptr, joined_id_);
  const Slots labels = own_labels(envelope);
  const bool is_record = has_device && envelope.first_of(roles_.slots_of(Role::time)) != nullptr &&
                         has_number_besides(envelope, labels);
  const bool is_promise = promise && (has_device || !origin_.device.empty());
  if (!is_record && !is_promise) return true;

  Label device;
  if (!find_device(envelope, nullptr, device)) return false;
  if (is_record) {
    RecordTime time{.skew = skew_};
    if (!find_time(envelope, nullptr, time)) return false;
    writer_.begin_record(envelope, nullptr, device.text, id.text, time);
    writer_.add_numbers(envelope, {}, nullptr, labels);
    writer_.end_record(std::nullopt);
  }
  if (promise) writer_.add_envelope_promise(device.text, *promise);
  return true;
}

bool RecordDecoder::decode_archived(const Archived& archived, const Record& record,
                                    const Record* envelope) {
  archived_ = &archived;
  const bool is_valid = decode(record, envelope);
  archived_ = nullptr;
  return is_valid;
}

void RecordDecoder::decode_archived(const Archived& archived, const Record& fields,
                                    std::string_view series, std::optional<double> value) {
  writer_.begin_record(fields, nullptr, archived.device, archived.id, {archived.time});
  writer_.add_reading(series, value);
  writer_.end_record(std::nullopt);
}

std::string_view RecordDecoder::device_of(const Record& record, const Record* envelope) {
  const std::string_view device = find_label(Role::device, record, envelope, joined_device_).text;
  return device.empty() ? origin_.device : device;
}

bool RecordDecoder::is_sound(const Record& record, std::string_view where) {
  if (record.fields > most_fields_per_record)
    return fail("{}there are more than {} fields", where, most_fields_per_record);
  return record.problem.empty() || fail("{}{}", where, record.problem);
}

bool RecordDecoder::has_readings(const Record& record) {
  return (record.naming & roles_.slots_of(Role::name)) != 0 ||
         has_number_besides(record, own_labels(record));
}

bool RecordDecoder::note_arrival(const Record& record) {
  if (origin_.kind != Origin::Kind::replay || archived_ != nullptr) return true;
  const auto* found = record.first_of(roles_.slots_of(Role::received_at));
  if (found == nullptr) return true;
  Time time;
  if (!read_time(*found, time)) return false;
  note_arrival(time);
  return true;
}

void RecordDecoder::note_arrival(Time time) {
  if (time <= arrival.time.value_or(long_ago)) return;
  arrival.time = time;
  arrival.moved_after_use = arrival.used;
}

Slots RecordDecoder::own_labels(const Record& record) {
  std::string joined;
  return roles_.labels() | find_label(Role::device, record, nullptr, joined).own_slots |
         find_label(Role::name, record, nullptr, joined).own_slots |
         find_label(Role::id, record, nullptr, joined).own_slots;
}

inline RecordDecoder::Label RecordDecoder::find_label(Role role, const Record& record,
                                                      const Record* envelope, std::string& joined) {
  const Slots own = record.naming & roles_.slots_of(role);
  const Slots lent = envelope != nullptr ? envelope->naming & roles_.slots_of(role) : 0;
  if ((own | lent) == 0) return {};
  const auto part = [&](int slot) -> const Scalar& {
    return (envelope == nullptr || (own >> slot & 1) != 0 ? record : *envelope).found[slot].value;
  };
  const int first = __builtin_ctzll(own != 0 ? own : lent);
  if ((roles_.joined() >> first & 1) == 0) [[likely]]
    return {part(first).text, own & -own, part(first).is_fractional()};

  const Slots parts = roles_.joined_with(first) & (own | lent);
  Label label{.own_slots = parts & own};
  for (Slots rest = parts; rest != 0; rest &= rest - 1) {
    const Scalar& next = part(std::countr_zero(rest));
    label.text = rest == parts ? next.text : join(label.text, next.text, joined);
    label.has_fraction = label.has_fraction || next.is_fractional();
  }
  return label;
}

inline bool RecordDecoder::find_device(const Record& record, const Record* envelope,
                                       Label& device) {
  device = find_label(Role::device, record, envelope, joined_device_);
  if (archived_ != nullptr) device = {archived_->device, device.own_slots};
  if (device.text.empty()) device.text = origin_.device;
  const bool is_valid =
      !device.text.empty() && device.text.size() <= longest_name_bytes && !device.has_fraction;
  if (!is_valid) return fail_on_device(device.text);
  return origin_.sender == nullptr || may_write_as(device.text);
}

[[gnu::noinline]] bool RecordDecoder::may_write_as(std::string_view device) {
  return origin_.sender->may_write_as(device) ||
         fail("the sender's token or certificate is not for the device {}",
              Scalar{.text = device, .type = Scalar::Type::text}.show());
}

// A smaller gap may be time on the way, and then the device's clock is the better one.
[[gnu::noinline]] Duration RecordDecoder::find_skew(const Record& record, const Record* envelope) {
  constexpr Duration longest_transit = 1min;
  const Slots slots = roles_.slots_of(Role::sent_at);
  const auto* found = envelope != nullptr ? envelope->first_of(slots) : nullptr;
  if (found == nullptr) found = record.first_of(slots);
  Time sent;
  if (found == nullptr || archived_ != nullptr || !read_time(*found, sent)) return {};
  arrival.used = true;
  if (origin_.kind == Origin::Kind::replay && !arrival.time) return {};
  const Duration skew = arrival.time.value_or(origin_.now) - sent;
  return std::chrono::abs(skew) > longest_transit ? skew : Duration{};
}

[[gnu::noinline]] bool RecordDecoder::fail_on_device(std::string_view device) {
  if (device.size() > longest_name_bytes)
    return fail("the device is longer than {} bytes", longest_name_bytes);
  if (!device.empty()) return fail("the device {} is neither text nor an integer", device);
  const std::string fields = roles_.list(Role::device);
  return fail("no device: found no text or integer{}; set --device-field or --default-device",
              fields.empty() ? "" : " under " + fields);
}

bool RecordDecoder::find_time(const Record& record, const Record* envelope, RecordTime& when) {
  const auto* found = record.first_of(roles_.slots_of(Role::time), envelope);
  when.stamped = found == nullptr && archived_ == nullptr;
  if ((when.stamped || options_.needs_arrival) && origin_.kind == Origin::Kind::replay &&
      !arrival.time) {
    arrival.used = true;
    return options_.needs_arrival
               ? fail("no received_at, which --time arrival goes by in a replay")
               : fail("no time, and no received_at to stamp it with; set --time-field");
  }
  if (archived_ == nullptr) return found == nullptr || read_device_time(*found, when.time);
  when.time = archived_->time;
  return true;
}

bool RecordDecoder::find_promise(const Record& record, std::optional<Time>& promise) {
  const auto* found = record.first_of(roles_.slots_of(Role::watermark));
  promise.reset();
  return found == nullptr || read_device_time(*found, promise.emplace());
}

bool RecordDecoder::read_device_time(const Record::Found& found, Time& time) {
  if (!read_time(found, time)) return false;
  time += skew_;
  return true;
}

bool RecordDecoder::read_time(const Record::Found& found, Time& time) {
  const ParsedTime parsed = parse_time(found.value, options_, arrival.time.value_or(origin_.now));
  if (parsed.problem != nullptr) {
    return fail("{}: the time {} {}", found.field->path, found.value.show(), parsed.problem);
  }
  if (parsed.rests_on_arrival) arrival.used = true;
  time = parsed.time;
  return true;
}

// A value that is absent, empty or nested leaves the reading valueless.
bool RecordDecoder::find_value(const Record& record, const Record::Number*& value) {
  const auto* found = record.first_of(roles_.slots_of(Role::value));
  if (found == nullptr || found->value.text.empty()) return true;
  for (const Record::Number& number : record.numbers) {
    if (number.field == found->field) value = &number;
  }
  return value != nullptr ||
         fail("{}: {} is not a number", found->field->path, found->value.show());
}

template <typename... Values>
[[gnu::noinline]] bool RecordDecoder::fail(fmt::format_string<Values...> format,
                                           Values&&... values) {
  problem_ = fmt::format(format, std::forward<Values>(values)...);
  return false;
}

}  // namespace tidemark
