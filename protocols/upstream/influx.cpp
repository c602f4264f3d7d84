#include "protocols/upstream/influx.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "pipeline/hash.hpp"
#include "pipeline/text.hpp"
#include "protocols/upstream/point_writer.hpp"
#include "protocols/upstream/result_line.hpp"

namespace tidemark {
namespace {

using Kind = ResultLine::Field::Kind;

constexpr std::uint64_t nanoseconds_per_ms = 1'000'000;

bool is_among(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

// A field's type must never change, and the others may or may not have a fraction.
bool is_integer(std::string_view key) {
  return is_among(key, {"end", "pane", "count"}) || key.starts_with("distinct_");
}

class LineProtocol final : public Destination {
 public:
  explicit LineProtocol(std::unique_ptr<Destination> destination)
      : destination_(std::move(destination)) {}

  Outcome send(std::string_view lines, std::string_view idempotency_key) override {
    points_.clear();
    while (!lines.empty()) write_point(take_until('\n', lines));
    return destination_->send(points_.view(), idempotency_key);
  }

  void cancel() override { destination_->cancel(); }
  std::uint64_t disk_bytes() override { return destination_->disk_bytes(); }
  [[nodiscard]] std::string name() const override { return destination_->name(); }

 private:
  void write_point(std::string_view json) {
    const std::string_view type = line_.read(json) ? line_["type"] : "";
    const bool overwrites =
        !line_["start"].empty() && line_["retract"].empty() && line_["panes"].empty();
    if (type == "window" && overwrites) {
      write_pane("tidemark", json);
    } else if (type == "alert" && overwrites) {
      write_pane("tidemark_alert", json);
    } else if (is_among(type, {"side", "event"}) && !line_["received_at"].empty()) {
      write_record(type == "side" ? "tidemark_side" : "tidemark_event", json);
    } else {
      write_other(json);
    }
  }

  void write_pane(std::string_view measurement, std::string_view json) {
    points_.begin(measurement);
    write_tags({"device", "generation", "name", "query", "source"});
    for (const auto& tag : line_.tags()) points_.tag(tag.key, tag.value, "tag_");
    nulls_.clear();
    for (const auto& [key, kind, value] : line_.fields()) {
      if (key == "start" || key == "previous") continue;
      if (kind == Kind::null) nulls_.append(nulls_.empty() ? "" : ",").append(key);
      if (kind != Kind::literal) continue;
      is_integer(key) ? points_.integer_field(key, value) : points_.field(key, value);
    }
    points_.text_field("timing", line_["timing"]);
    // A write cannot remove a field, so it names those whose earlier value no longer holds.
    if (!nulls_.empty() || line_["pane"] != "0") points_.text_field("nulls", nulls_);
    if (std::ranges::any_of(line_.fields(), [](const auto& field) {
          return is_among(field.key, {"sketches", "previous"});
        })) {
      points_.text_field("json", json);
    }
    points_.end(line_["start"]);
  }

  // Points with the same tags and time overwrite one another, so `seq` is spread over the two. Its
  // device is no tag, as records that were set aside may name any number of them.
  void write_record(std::string_view measurement, std::string_view json) {
    const std::string_view digits = line_["seq"];
    std::uint64_t seq = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), seq);
    points_.begin(measurement);
    write_tags({"generation", "query", "reason"});
    points_.tag("seq_millions", fmt::format_int(seq / nanoseconds_per_ms).c_str());
    write_tags({"source"});
    points_.integer_field("seq", digits);
    points_.text_field("json", json);
    points_.end(line_["received_at"], static_cast<std::uint32_t>(seq % nanoseconds_per_ms));
  }

  // Left waiting by a query that ran under another format.
  void write_other(std::string_view json) {
    points_.begin("tidemark_other");
    points_.tag("digest", fmt::format_int(hash_of(json)).c_str());
    points_.text_field("json", json);
    points_.end({});
  }

  void write_tags(std::initializer_list<std::string_view> keys) {
    for (const std::string_view key : keys) {
      if (const auto value = line_[key]; !value.empty()) points_.tag(key, value);
    }
  }

  const std::unique_ptr<Destination> destination_;
  ResultLine line_;
  PointWriter points_;
  std::string nulls_;
};

}  // namespace

std::unique_ptr<Destination> in_line_protocol(std::unique_ptr<Destination> destination) {
  return std::make_unique<LineProtocol>(std::move(destination));
}

std::string_view obstacle_to_line_protocol(const Query& query) {
  if (query.kind == WindowKind::none) return {};
  if (query.kind == WindowKind::session)
    return "--session-gap: a point cannot be taken back when its session merges with another";
  if (query.kind == WindowKind::count) return "--count-window: a point needs a time";
  if (query.panes == PaneMode::accumulating) return {};
  return "--panes other than accumulating: each pane overwrites the one before";
}

}  // namespace tidemark
