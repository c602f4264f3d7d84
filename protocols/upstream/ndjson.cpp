#include "protocols/upstream/ndjson.hpp"

#include <vector>

#include "pipeline/query/plan.hpp"
#include "protocols/json/json_writer.hpp"

namespace tidemark {
namespace {

// What identifies a window comes before this, and `tags`, whose keys users choose, after it.
constexpr std::string_view pane_key = R"(,"pane":)";

std::string member(std::string_view key) { return JsonWriter().raw(",").text(key).raw(":").str(); }

class NdjsonEncoder final : public Encoder {
 public:
  explicit NdjsonEncoder(const Rules& rules) : source_(rules.source) {
    for (std::size_t place = 0; place < rules.queries.size(); ++place) {
      const Query& query = rules.queries[place];
      Prepared& prepared =
          queries_.emplace_back(Prepared{query, Plan(query), rules.generation(place)});
      prepared.name = member("query") + JsonWriter().text(query.name).str();
      prepared.origin = origin(prepared.generation);
      for (const std::string& column : prepared.plan.aggregates.columns())
        prepared.columns.push_back(member(column));
    }
  }

  std::string_view encode(const Pane& pane) override {
    const Prepared& prepared = begin_window(R"({"type":"window")", pane.window, pane.number,
                                            pane.timing, pane.completeness);
    for (std::size_t column = 0; column < prepared.columns.size(); ++column) {
      json_.raw(prepared.columns[column])
          .number(prepared.plan.aggregates.result(column, pane.totals));
    }
    if (prepared.query.sends_sketches) write_sketches(prepared.plan.aggregates, pane.totals);
    if (pane.retract) json_.raw(R"(,"retract":true)");
    if (prepared.query.panes == PaneMode::discarding) json_.raw(R"(,"panes":"discarding")");
    if (prepared.query.panes == PaneMode::retracting) json_.raw(R"(,"panes":"retracting")");
    return json_.raw("}\n").view();
  }

  std::string_view encode(const Alert& alert) override {
    const auto& [window, results, previous, completeness] = alert.facts;
    const Prepared& prepared =
        begin_window(R"({"type":"alert")", window, alert.number, alert.timing, completeness);
    for (std::size_t column = 0; column < results.size(); ++column)
      json_.raw(prepared.columns[column]).number(results[column]);
    json_.raw(R"(,"previous":)").raw(previous.empty() ? "null" : "{");
    for (std::size_t column = 0; column < previous.size(); ++column) {
      json_.raw(std::string_view(prepared.columns[column]).substr(column == 0 ? 1 : 0))
          .number(previous[column]);
    }
    json_.raw(previous.empty() ? "" : "}")
        .raw(R"(,"provisional":)")
        .raw(alert.provisional ? "true" : "false");
    return json_.raw(R"(,"withdrawn":)").raw(alert.withdrawn ? "true" : "false").raw("}\n").view();
  }

  std::string_view encode(const ForwardedRecord& record) override {
    const Prepared& prepared = queries_[record.query];
    json_.clear();
    json_.raw(R"({"type":"event")").raw(prepared.origin).raw(prepared.name);
    json_.raw(R"(,"seq":)").number(record.seq).raw(R"(,"device":)").text(record.device);
    json_.raw(R"(,"ts":)").number(epoch_ms(record.time)).raw(R"(,"received_at":)");
    record.received_at == long_ago ? json_.raw("null") : json_.number(epoch_ms(record.received_at));
    if (record.envelope_json) json_.raw(R"(,"envelope":)").raw(*record.envelope_json);
    return json_.raw(R"(,"record":)").raw(record.json).raw("}\n").view();
  }

  std::string_view encode(const SideRecord& record) override {
    const Prepared& prepared = queries_[record.query.value_or(0)];
    json_.clear();
    json_.raw(R"({"type":"side")").raw(prepared.origin).raw(R"(,"seq":)").number(record.seq);
    if (record.received_at != long_ago)
      json_.raw(R"(,"received_at":)").number(epoch_ms(record.received_at));
    json_.raw(R"(,"reason":)").text(name_of(record.reason));
    if (record.reason == Reason::invalid) {
      json_.raw(R"(,"message":)").text(record.message).raw(R"(,"raw":)").text(record.raw);
      return json_.raw("}\n").view();
    }
    if (record.query) json_.raw(prepared.name);
    if (record.reason == Reason::late)
      json_.raw(R"(,"watermark":)").number(epoch_ms(record.watermark));
    json_.raw(R"(,"record":{"device_id":)").text(record.device);
    json_.raw(R"(,"ts":)").number(epoch_ms(record.time)).raw(R"(,"name":)").text(record.name);
    json_.raw(R"(,"value":)").number(record.value.value_or(NAN));
    for (const auto& [name, value] : record.fields) {
      const bool is_taken = name == "device_id" || std::ranges::count(reading_names, name) > 0;
      if (!is_taken) json_.raw(",").text(name).raw(":").text(value);
    }
    return json_.raw("}}\n").view();
  }

 private:
  // What does not change from one line of a query to the next.
  struct Prepared {
    Query query;
    Plan plan;
    std::uint32_t generation;
    std::string origin;
    std::string name;
    std::vector<std::string> columns;
  };

  const Prepared& begin_window(std::string_view type, const WindowId& window, std::uint32_t number,
                               Timing timing, double completeness) {
    const Prepared& prepared = queries_[window.query];
    json_.clear();
    json_.raw(type);
    window.generation == prepared.generation ? json_.raw(prepared.origin)
                                             : json_.raw(origin(window.generation));
    json_.raw(prepared.name);
    if (window.device) json_.raw(R"(,"device":)").text(*window.device);
    json_.raw(R"(,"name":)").text(window.name);
    const std::vector<std::string>& tags = prepared.plan.tags;
    if (!tags.empty()) json_.raw(R"(,"key":)").text(canonical_key(tags, window.tags));
    if (const auto index = window.index()) {
      json_.raw(R"(,"index":)").number(*index);
    } else {
      json_.raw(R"(,"start":)").number(epoch_ms(window.bounds.start));
      json_.raw(R"(,"end":)").number(epoch_ms(window.bounds.end));
    }
    json_.raw(pane_key).number(number).raw(R"(,"timing":")").raw(name_of(timing)).raw("\"");
    if (!tags.empty()) write_tags(tags, window.tags);
    if (!std::isnan(completeness)) json_.raw(R"(,"completeness":)").number(completeness);
    return prepared;
  }

  void write_tags(const std::vector<std::string>& names, std::string_view packed) {
    for (const std::string& name : names) {
      json_.raw(&name == names.data() ? R"(,"tags":{)" : ",").text(name).raw(":");
      const FieldText value = unpack_field(packed);
      value ? json_.text(*value) : json_.raw("null");
    }
    json_.raw("}");
  }

  void write_sketches(const Aggregates& aggregates, const Totals& totals) {
    const std::vector<std::string>& fields = aggregates.distinct_fields();
    const Details empty{.distinct =
                            std::vector<DistinctSketch>(totals.details ? 0 : fields.size())};
    const Details& details = totals.details ? *totals.details : empty;
    json_.raw(R"(,"sketches":{"values":)").number(totals.values);
    if (aggregates.depth() == Depth::quantiles)
      json_.raw(R"(,"quantiles":)").raw(details.quantiles.export_json());
    for (std::size_t field = 0; field < fields.size(); ++field) {
      json_.raw(member("distinct_" + fields[field])).raw(details.distinct[field].export_json());
    }
    json_.raw("}");
  }

  [[nodiscard]] std::string origin(std::uint32_t generation) const {
    const std::string text = generation == 0 ? "0" : fmt::format("{:08x}", generation);
    return JsonWriter()
        .raw(R"(,"source":)")
        .text(source_)
        .raw(R"(,"generation":)")
        .text(text)
        .str();
  }

  std::string source_;
  std::vector<Prepared> queries_;
  JsonWriter json_;
};

// A quote inside text is always escaped, so a key cannot be found inside a name. Every discarding
// or retracting pane must arrive, so none of them stands in for another.
LineIdentity identify(std::string_view line) {
  const bool is_replaceable =
      line.starts_with(R"({"type":"alert")") ||
      (line.starts_with(R"({"type":"window")") && !line.ends_with("\"discarding\"}\n") &&
       !line.ends_with("\"retracting\"}\n"));
  if (!is_replaceable) return {line, false};
  const auto pane = line.find(pane_key);
  return {line.substr(0, pane),
          line[pane + pane_key.size()] != '0' || line.ends_with("\"retract\":true}\n")};
}

}  // namespace

OutputFormat ndjson_format() {
  return {[](const Rules& rules) -> std::unique_ptr<Encoder> {
            return std::make_unique<NdjsonEncoder>(rules);
          },
          identify};
}

}  // namespace tidemark
