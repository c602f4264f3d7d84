#include "protocols/upstream/ndjson.hpp"

#include <vector>

#include "protocols/json/json_writer.hpp"

namespace tidemark {
namespace {

constexpr std::string_view window_start = R"({"type":"window")";
constexpr std::string_view pane_key = R"(,"pane":)";

class NdjsonEncoder final : public Encoder {
 public:
  explicit NdjsonEncoder(const Rules& rules)
      : source_(rules.source),
        query_(JsonWriter().raw(R"(,"query":)").text(rules.queries.front().name).str()),
        generation_(rules.generation),
        origin_(origin(generation_)),
        side_origin_(origin_) {
    for (const std::string& name : rules.queries.front().aggregates) {
      aggregates_.push_back(
          {JsonWriter().raw(",").text(name).raw(":").str(), find_aggregate(name)});
    }
  }

  std::string_view encode(const Pane& pane) override {
    if (pane.generation != generation_) origin_ = origin(generation_ = pane.generation);
    json_.clear();
    json_.raw(window_start).raw(origin_).raw(query_);
    json_.raw(R"(,"device":)").text(pane.device).raw(R"(,"name":)").text(pane.name);
    json_.raw(R"(,"start":)").number(epoch_ms(pane.bounds.start));
    json_.raw(R"(,"end":)").number(epoch_ms(pane.bounds.end));
    json_.raw(pane_key)
        .number(pane.index)
        .raw(R"(,"timing":")")
        .raw(name_of(pane.timing))
        .raw("\"");
    for (const auto& [key, aggregate] : aggregates_)
      json_.raw(key).number(aggregate->result(pane.totals));
    return json_.raw("}\n").view();
  }

  std::string_view encode(const SideRecord& record) override {
    json_.clear();
    json_.raw(R"({"type":"side")").raw(side_origin_).raw(R"(,"seq":)").number(record.seq);
    json_.raw(R"(,"reason":)").text(name_of(record.reason));
    if (record.reason == Reason::invalid) {
      json_.raw(R"(,"message":)").text(record.message).raw(R"(,"raw":)").text(record.raw);
      return json_.raw("}\n").view();
    }
    if (record.reason == Reason::late || record.reason == Reason::over_limit) json_.raw(query_);
    if (record.reason == Reason::late)
      json_.raw(R"(,"watermark":)").number(epoch_ms(record.watermark));
    json_.raw(R"(,"record":{"device_id":)").text(record.device);
    json_.raw(R"(,"ts":)").number(epoch_ms(record.time)).raw(R"(,"name":)").text(record.name);
    json_.raw(R"(,"value":)").number(record.value.value_or(NAN));
    return json_.raw("}}\n").view();
  }

 private:
  struct Column {
    std::string key;
    const Aggregate* aggregate;
  };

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
  std::string query_;
  std::uint32_t generation_;  // The one that `origin_` names.
  std::string origin_;
  std::string side_origin_;
  std::vector<Column> aggregates_;
  JsonWriter json_;
};

// A quote inside text is always escaped, so the key cannot be found inside a name.
LineIdentity identify(std::string_view line) {
  if (!line.starts_with(window_start)) return {line, false};
  const auto pane = line.find(pane_key);
  return {line.substr(0, pane), line[pane + pane_key.size()] != '0'};
}

}  // namespace

OutputFormat ndjson_format() {
  return {[](const Rules& rules) -> std::unique_ptr<Encoder> {
            return std::make_unique<NdjsonEncoder>(rules);
          },
          identify};
}

}  // namespace tidemark
