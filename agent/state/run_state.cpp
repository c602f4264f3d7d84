#include <fmt/format.h>

#include <map>
#include <random>

#include "agent/host.hpp"
#include "agent/live/agent_options.hpp"
#include "pipeline/log/recovery.hpp"
#include "pipeline/text.hpp"
#include "protocols/json/characters.hpp"
#include "protocols/json/json_writer.hpp"
#include "protocols/upstream/ndjson.hpp"

namespace tidemark {
namespace {

constexpr const char* actions_help = R"(Actions:
  list     What the folder holds (the default)
  verify   Check every checksum; exit 1 on damage
  export   Print, as results, all that the collector has not yet been sent
  parked   Print the records that the collector refused
  resend   Have the agent send those again, now or when it next starts

verify and export need the agent stopped. Only resend writes to the folder.)";

std::string flags_of(const Query& query) {
  if (query.kind == WindowKind::none) return "--window none";
  const std::string windows =
      query.kind == WindowKind::count
          ? fmt::format("--count-window {}", query.count)
          : fmt::format("{} {}", query.kind == WindowKind::grid ? "--window" : "--session-gap",
                        describe(query.window));
  return fmt::format("{} --aggregate {}", windows, fmt::join(query.aggregates, ","));
}

void list(Store& store) {
  fmt::print("format      {}\n", format_version);
  if (const auto& head = store.checkpoint_head()) {
    const Rules& rules = head->rules;
    fmt::print("source      {}\n", printable(rules.source));
    for (std::size_t place = 0; place < rules.queries.size(); ++place) {
      const Query& query = rules.queries[place];
      fmt::print("query       {}, generation {:08x}: {}\n", printable(query.name),
                 rules.generation(place), printable(flags_of(query)));
    }
    fmt::print("checkpoint  {} devices, {}{}\n", head->end.items,
               describe_bytes(store.checkpoint_bytes),
               head->clock.started() ? ", as of " + describe(head->clock.wall) : "");
    const SegmentLog& journal = store.journal().log();
    fmt::print("journal     {} records since, {}\n", journal.end().items - head->journal.items,
               describe_bytes(journal.size_bytes()));
  } else {
    fmt::print("checkpoint  none that can be read\n");
  }
  for (const Stream stream : all_streams) {
    const Outbox& outbox = store.outbox(stream);
    fmt::print("{:<11} {} waiting, {} parked, {}\n", stream_names[stream], outbox.waiting_lines(),
               store.parked(stream).count(), describe_bytes(outbox.log().size_bytes()));
  }
  for (const auto& [file, bytes] : store.folder().list(damaged_prefix)) {
    fmt::print("set aside   {}, {}\n", printable(file), describe_bytes(bytes));
  }
}

void for_each_parked(Store& store, const std::function<void(Stream, const ParkedRecord&)>& visit) {
  for (const Stream stream : all_streams) {
    const ParkedRecords& parked = store.parked(stream);
    for (const std::string& file : parked.files()) {
      if (const auto record = parked.read(file, store.reporter())) visit(stream, *record);
    }
  }
}

// Parked records, the outboxes, what the journal yields beyond them, and unreported windows.
void for_all_unsent(Store& store, const std::function<void(std::string_view)>& visit) {
  for_each_parked(store, [&](Stream, const ParkedRecord& record) { visit(record.line); });
  for (const Stream stream : all_streams) {
    const Outbox::Cursor cursor = store.outbox(stream).cursor();
    Outbox::Reader posts(store.outbox(stream), cursor.post, store.reporter());
    while (const auto post = posts.next()) {
      visit(std::string_view(post->lines).substr(post->position == cursor.post ? cursor.begin : 0));
    }
  }
  const Emit emit = [&](const ShardOutput& output) { visit(std::get<ResultLines>(output).lines); };
  Sequencer sequencer(store);
  if (!store.checkpoint_head())
    fmt::print(stderr, "the query is lost with the checkpoint, so the default one is used\n");
  Rules if_lost{.source = host_name(), .max_offline = forever};
  if_lost.renew_generations(std::random_device()());
  const Recovered state =
      restore(store, sequencer,
              {.wanted = if_lost, .format = ndjson_format(), .largest_post_bytes = MiB}, emit);
  JournalEntry flush{.kind = JournalEntry::Kind::flush,
                     .number = store.journal().log().end().frames};
  for (const Query& query : state.rules.queries) flush.flushed_queries.push_back(query.name);
  state.process(std::move(flush), emit);
}

void verify(Store& store) {
  for_all_unsent(store, [](std::string_view) {});
  if (store.damage_reports() == 0) fmt::print("intact\n");
}

void export_unsent(Store& store) {
  for_all_unsent(store, [](std::string_view lines) { fmt::print("{}", lines); });
}

void print_parked(Store& store) {
  for_each_parked(store, [](Stream stream, const ParkedRecord& record) {
    JsonWriter json;
    json.raw(R"({"parked_at":)")
        .number(epoch_ms(record.parked_at))
        .raw(R"(,"outbox":)")
        .text(stream_names[stream]);
    json.raw(R"(,"refusal":)").text(record.refusal).raw(R"(,"record":)").raw(trim_end(record.line));
    fmt::print("{}}}\n", json.view());
  });
}

void resend(Store& store) {
  std::uint64_t count = 0;
  for (const Stream stream : all_streams) {
    if (store.parked(stream).count() > 0) store.parked(stream).request_resend();
    count += store.parked(stream).count();
  }
  fmt::print("{} parked records will be sent again\n", count);
}

struct Action {
  void (*run)(Store&);
  Access access;
};

}  // namespace

int run_state(const Arguments& arguments) {
  const std::map<std::string, Action> actions{{"list", {list, Access::read_only}},
                                              {"verify", {verify, Access::read_still}},
                                              {"export", {export_unsent, Access::read_still}},
                                              {"parked", {print_parked, Access::read_only}},
                                              {"resend", {resend, Access::read_only}}};
  std::filesystem::path path;
  std::vector<std::string> words;
  FlagSet flags("tidemark state", "Looks into a state folder.", actions_help);
  flags.add_arguments("ACTION", "list, verify, export, parked or resend", words);
  flags.group("Folder");
  add_state_folder_flag(flags, path);
  if (!flags.parse(arguments)) return EXIT_SUCCESS;
  require_state_folder(path);
  const auto action = actions.find(words.empty() ? "list" : words.front());
  if (action == actions.end() || words.size() > 1) {
    throw UsageError(fmt::format(
        "'{}' is not list, verify, export, parked or resend; name a folder with --state-dir",
        fmt::join(words, " ")));
  }

  const auto folder = open_folder(path, action->second.access);
  if (!Store::exists_in(*folder))
    throw std::runtime_error(path.string() + " is not a state folder");
  Store store(*folder, action->second.access, std::numeric_limits<std::uint64_t>::max(),
              [](const Damage& damage) { fmt::print(stderr, "{}\n", damage.describe()); });
  action->second.run(store);
  return store.damage_reports() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace tidemark
