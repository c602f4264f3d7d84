#include "pipeline/query/alert_rule.hpp"

#include <fmt/format.h>

#include <boost/container/small_vector.hpp>
#include <map>

#include "pipeline/query/field_value.hpp"

namespace tidemark {

AlertRule::AlertRule(const Query& query, const std::vector<std::string>& tags,
                     const Aggregates& aggregates)
    : expression_(query.alert) {
  std::map<std::string, Input> known{{"name", {Source::name}}};
  if (query.by_device) known.insert({"device", {Source::device}});
  if (query.kind != WindowKind::count) {
    known.insert({{"start", {Source::start}}, {"end", {Source::end}}});
    if (query.is_fleet()) known.insert({"completeness", {Source::completeness, 0, true}});
  }
  for (std::size_t column = 0; column < aggregates.columns().size(); ++column) {
    const std::string& name = aggregates.columns()[column];
    known.insert({name, {Source::result, column, aggregates.may_grow(column)}});
    if (query.kind != WindowKind::session)
      known.insert({"previous." + name, {Source::previous, column}});
  }
  for (std::size_t tag = 0; tag < tags.size(); ++tag) known.insert({tags[tag], {Source::tag, tag}});

  for (const std::string& name : expression_.names()) {
    const auto found = known.find(name);
    if (found == known.end()) {
      std::vector<std::string_view> names;
      names.reserve(known.size());
      for (const auto& [other, input] : known) names.emplace_back(other);
      throw expression_.error_at(expression_.column_of(inputs_.size()),
                                 fmt::format("'{}' is not in this query's results, which have {}",
                                             name, fmt::join(names, ", ")));
    }
    inputs_.push_back(found->second);
  }
}

bool AlertRule::test(const AlertFacts& facts, bool is_filling) const {
  boost::container::small_vector<Value, 8> values;
  for (const Input& input : inputs_) {
    values.push_back(read(input, facts));
    values.back().may_grow = is_filling && input.may_grow;
  }
  return expression_.holds({values.data(), values.size()});
}

Value AlertRule::read(const Input& input, const AlertFacts& facts) {
  const auto result = [&](std::span<const double> results) {
    const bool exists = !results.empty() && std::isfinite(results[input.index]);
    return exists ? Value{.number = results[input.index]} : Value{};
  };
  const auto time = [](Time of) { return Value{.number = static_cast<double>(epoch_ms(of))}; };
  switch (input.source) {
    case Source::result:
      return result(facts.results);
    case Source::previous:
      return result(facts.previous);
    case Source::device:
      return value_of(facts.window.device);
    case Source::name:
      return value_of(facts.window.name);
    case Source::start:
      return time(facts.window.bounds.start);
    case Source::end:
      return time(facts.window.bounds.end);
    case Source::completeness:
      return {.number = facts.completeness};
    case Source::tag:
      break;
  }
  std::string_view tags = facts.window.tags;
  for (std::size_t skipped = 0; skipped < input.index; ++skipped) unpack_field(tags);
  return value_of(unpack_field(tags));
}

}  // namespace tidemark
