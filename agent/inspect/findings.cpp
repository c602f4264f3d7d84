#include "agent/inspect/findings.hpp"

#include <fmt/format.h>

#include <cctype>
#include <span>

#include "agent/table.hpp"
#include "pipeline/text.hpp"

namespace tidemark {
namespace {

// What messages with one cause have in common.
std::string without_values(std::string_view message) {
  std::string rest(message);
  if (const auto quote = rest.find('"'); quote != std::string::npos)
    rest.erase(quote, rest.rfind('"') - quote);
  std::erase_if(rest, [](unsigned char byte) { return std::isalpha(byte) == 0; });
  return rest;
}

std::string explain(const Batch& batch, const Event& event) {
  if (event.set_aside == Reason::invalid) return std::string(batch.text(event.name));
  return fmt::format("the time {} is beyond {}", describe(event.time),
                     event.set_aside == Reason::future ? "--max-future" : "--max-offline");
}

}  // namespace

void Findings::begin_file(const std::string& path) {
  path_ = path;
  records_before_file_ = records_;
}

void Findings::add(const Batch& batch) {
  std::span<const Event> rest = batch.events;
  for (const Run& run : batch.runs) {
    if (run.opens_upload) disorder_.begin_upload();
    for (const Event& event : rest.first(run.events)) {
      if (event.role == Event::Role::opens_record) add_record(batch, batch.text(run.device), event);
      if (event.set_aside != Reason::none) continue;
      if (event.is_reading()) add_reading(batch.text(event.name), event);
      if (event.kind == Event::Kind::promise) ++promises_;
    }
    rest = rest.subspan(run.events);
  }
}

void Findings::add_record(const Batch& batch, std::string_view device, const Event& event) {
  ++records_;
  if (event.set_aside != Reason::none) return add_set_aside(batch, event);
  if (event.kind == Event::Kind::promise) return;
  stamped_ += event.stamped ? 1 : 0;
  oldest_ = std::min(oldest_, event.time);
  newest_ = std::max(newest_, event.time);
  disorder_.add(device, event.time);
}

void Findings::add_set_aside(const Batch& batch, const Event& event) {
  ++set_aside_;
  const std::string message = explain(batch, event);
  Cause* const cause = causes_.find_or_add(without_values(message));
  if (cause == nullptr || cause->records++ > 0) return;
  *cause = {1, event.set_aside, fmt::format("{} record {}", path_, records_ - records_before_file_),
            message};
}

void Findings::add_reading(std::string_view name, const Event& event) {
  Series* const series = series_.find_or_add(name);
  if (series == nullptr) return;
  ++series->readings;
  if (event.kind == Event::Kind::valueless) return;
  series->least = std::min(series->least, event.value);
  series->most = std::max(series->most, event.value);
}

void Findings::print_summary() const {
  fmt::print("Records: {}, of which {} set aside. Devices: {}. Series: {}.\n", records_, set_aside_,
             disorder_.describe_devices(), series_.describe_size());
  if (oldest_ <= newest_) fmt::print("Times: {} to {}.\n", describe(oldest_), describe(newest_));
  if (stamped_ > 0) fmt::print("With no time, so stamped with their arrival: {}.\n", stamped_);
  if (promises_ > 0) fmt::print("Promises: {}.\n", promises_);
}

void Findings::print_details() const {
  std::vector<Row> rows{{"series", "readings", "min", "max"}};
  for (const auto& [name, series] : series_.sorted([](const Series& of) { return -of.readings; })) {
    rows.push_back({std::string(name), std::to_string(series.readings), "no value"});
    if (series.least > series.most) continue;
    rows.back().back() = fmt::to_string(series.least);
    rows.back().push_back(fmt::to_string(series.most));
  }
  print_table("Series", rows);

  rows = {{"records", "reason", "first", "cause"}};
  for (const auto& [key, cause] : causes_.sorted([](const Cause& of) { return -of.records; })) {
    rows.push_back({std::to_string(cause.records), std::string(name_of(cause.reason)),
                    cause.first_place, cause.first_message});
  }
  print_table("Set aside", rows, 20);
  disorder_.print();
}

}  // namespace tidemark
