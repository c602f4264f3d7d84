#include "agent/inspect/field_survey.hpp"

#include <fmt/format.h>

#include <bit>
#include <memory>

#include "agent/table.hpp"
#include "pipeline/text.hpp"
#include "protocols/json/characters.hpp"
#include "protocols/json/value_framer.hpp"

namespace tidemark {
namespace {

constexpr std::pair<Role, const char*> role_names[] = {
    {Role::device, "the device"},       {Role::time, "the time"},
    {Role::name, "the name"},           {Role::id, "the id, to find duplicates"},
    {Role::value, "the value"},         {Role::records, "the records"},
    {Role::received_at, "the arrival"}, {Role::sent_at, "the time of sending"},
    {Role::watermark, "a promise"}};

// Cuts a stream into its top-level values.
class Splitter {
 public:
  void feed(std::string_view bytes, const auto& visit) {
    text_ += bytes;
    const bool is_last = bytes.empty();
    if (!is_last && bytes.find('\n') == std::string_view::npos) return;
    const auto lines =
        std::string_view(text_).substr(0, is_last ? text_.size() : text_.rfind('\n') + 1);
    std::size_t at = 0;
    while ((at = skip_space(lines, at)) < lines.size()) {
      const auto size = framer_.find_end(lines.substr(at), 0, is_last);
      if (!size) break;
      visit(lines.substr(at, *size));
      at += *size;
    }
    text_.erase(0, at);
  }

 private:
  std::string text_;
  ValueFramer framer_;
};

bool is_output_of_an_agent(const Leaves& leaves) {
  return leaves.size() > 2 && leaves[0].path == "type" && leaves[1].path == "source" &&
         leaves[2].path == "generation";
}

std::string shortened(const std::string& text) {
  const std::string start = valid_prefix(text, 32);
  return start == text ? text : start + "...";
}

}  // namespace

FieldSurvey::FieldSurvey(const ReadOptions& reading)
    : reading_(reading), roles_(reading), filter_(reading.series_globs) {}

Read FieldSurvey::watch(const Read& read) {
  return [this, &read, splitter = Splitter(), left = most_records_per_file](auto space) mutable {
    const std::size_t bytes = read(space);
    if (left == 0) return bytes;
    splitter.feed({space.data(), bytes}, [&](std::string_view value) {
      list_leaves(value, roles_, [&](const Leaves& leaves, bool is_envelope) {
        add(leaves, is_envelope);
        if (left > 0 && !is_envelope) --left;
        return left > 0;
      });
    });
    is_sample_ = is_sample_ || left == 0;
    return bytes;
  };
}

FieldSurvey::Cast FieldSurvey::cast(const Leaves& leaves, bool is_envelope) const {
  Slots present = 0;
  for (const Leaf& leaf : leaves) {
    if (leaf.type != Leaf::Type::null && !leaf.text.empty()) present |= leaf.slots;
  }
  Cast cast{.is_envelope = is_envelope};
  for (const auto& [role, name] : role_names) {
    if (role == Role::value && !has_role(cast.slots, Role::name)) continue;
    if (role == Role::records && !is_envelope) continue;
    if (const Slots filled = present & roles_.slots_of(role); filled != 0)
      cast.slots |= roles_.joined_with(std::countr_zero(filled)) & filled;
  }
  for (const Leaf& leaf : leaves) {
    if (!is_envelope && has_role(leaf.slots & cast.slots, Role::name)) cast.name = leaf.text + ".";
  }
  return cast;
}

FieldSurvey::Purpose FieldSurvey::purpose_of(const Leaf& leaf, const Cast& cast) {
  if (leaf.type == Leaf::Type::null) return {"null", true};
  for (const auto& [role, name] : role_names) {
    if (has_role(leaf.slots & cast.slots, role)) return {name};
  }
  const auto column = std::ranges::find(reading_.columns, leaf.path, &Column::name);
  if (column != reading_.columns.end() && (column->is_label || leaf.type == Leaf::Type::text))
    return {"used by a query"};
  if (has_role(leaf.slots, Role::time)) return {"an earlier --time-field is present", true};
  if (leaf.type == Leaf::Type::text) {
    if (has_role(leaf.slots, Role::message)) return {"the mark of a log line"};
    return {"text that no flag names", true};
  }
  const auto holds_it = [&](const std::string& label) {
    return (leaf.path + '.').starts_with(label + '.');
  };
  if (std::ranges::any_of(reading_.labels.names, holds_it))
    return {"left out by --label-fields", true};
  const bool is_record = has_role(cast.slots, Role::device) && has_role(cast.slots, Role::time);
  if (cast.is_envelope && !(is_record && leaf.is_top_level))
    return {"only top-level numbers of an envelope with a device and time count", true};
  if (!filter_.keeps(cast.name + leaf.path)) return {"left out by --fields", true};
  return {"a reading"};
}

void FieldSurvey::add(const Leaves& leaves, bool is_envelope) {
  const Cast roles = cast(leaves, is_envelope);
  const bool is_output = is_output_of_an_agent(leaves);
  for (const Leaf& leaf : std::span(leaves).first(is_output ? 1 : leaves.size())) {
    const auto [purpose, is_ignored] =
        is_output ? Purpose{"the mark of an agent's output: only an archived record counts"}
                  : purpose_of(leaf, roles);
    const std::string field = is_envelope ? leaf.shape + " (envelope)" : leaf.shape;
    Use* const use = uses_.find_or_add(field + '\0' + purpose);
    if (use == nullptr) continue;
    if (use->count == 0)
      *use = {field, shortened(leaf.text), purpose, is_ignored, 0, leaves_seen_++};
    ++use->count;
  }
}

void FieldSurvey::print() const {
  std::vector<Row> read{{"field", "is", "count", "example"}};
  std::vector<Row> ignored{{"field", "count", "example", "because"}};
  const auto rank = [](const Use& use) {
    return std::pair(std::string_view(use.purpose) == "a reading", use.first_seen);
  };
  for (const auto& [key, use] : uses_.sorted(rank)) {
    const std::string count = std::to_string(use.count);
    if (use.is_ignored) {
      ignored.push_back({use.field, count, use.example, use.purpose});
    } else {
      read.push_back({use.field, use.purpose, count, use.example});
    }
  }
  const std::string sample =
      is_sample_ ? fmt::format(", in the first {} records of each file", most_records_per_file)
                 : "";
  print_table("Fields that are read" + sample, read);
  print_table("Fields that are ignored" + sample, ignored);
}

}  // namespace tidemark
