#include "agent/flags/flag_set.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <utility>

#include "agent/commands.hpp"
#include "agent/flags/text_file.hpp"
#include "agent/flags/values.hpp"
#include "pipeline/text.hpp"
#include "protocols/json/json_writer.hpp"

namespace tidemark {
namespace {

// Hidden. The man page, the completions and docs/flags.md are made from what it prints.
constexpr const char* json_help_flag = "--help-json";

std::string key_of(const std::string& flag) { return flag.substr(2); }

bool contains(const std::vector<std::string>& items, std::string_view item) {
  return std::ranges::find(items, item) != items.end();
}

}  // namespace

bool FlagDescription::offers(std::string_view choice) const {
  return contains(CLI::detail::split(value_name, '|'), choice);
}

bool FlagDescription::is_path(const std::string& value) const {
  return (offers("FILE") || offers("FOLDER")) && !offers(value) && !value.empty() && value != "-" &&
         value.find("://") == std::string::npos;
}

FlagSet::FlagSet(const std::string& command, const std::string& description,
                 const std::string& footer)
    : app_(std::make_unique<CLI::App>(description, command)) {
  constexpr std::size_t flag_column_width = 40;
  app_->footer(footer);
  app_->get_formatter()->column_width(flag_column_width);
  app_->set_version_flag("--version", "tidemark " TIDEMARK_VERSION);
  app_->allow_extras();
  // So that a flag at the end of a line overrides one from a file of defaults.
  app_->option_defaults()->take_last();
  app_->add_option("--config", config_path_, "TOML, with a key for any flag; flags beat it")
      ->type_name("FILE");
  app_->add_flag(json_help_flag)->group("");
}

FlagSet::~FlagSet() = default;

void FlagSet::add(const std::string& flag, const std::string& value_name,
                  const std::string& default_value, const std::string& help, const Parser& parse) {
  if (!default_value.empty()) parse(default_value);
  auto* option = app_->add_option(flag, CLI::callback_t{},
                                  default_value.empty() ? help : help + " [" + default_value + "]");
  flags_.push_back({key_of(flag), option->type_name(value_name)->group(group_), parse});
}

void FlagSet::add_repeated(const std::string& flag, const std::string& value_name,
                           const std::string& help, const Parser& parse) {
  add(flag, value_name, "", help, parse);
  flags_.back().is_repeated = true;
}

void FlagSet::add_file(const std::string& flag, const std::string& help, std::string& path) {
  add(flag, "FILE", "", help, [&path](const std::string& text) {
    if (text.empty()) throw std::invalid_argument("the path is empty");
    path = text;
  });
}

void FlagSet::add_switch(const std::string& flag, const std::string& help, bool& value) {
  add_switch(flag, help, [&value](const std::string& text) { value = parse_switch(text); });
}

void FlagSet::add_switch(const std::string& flag, const std::string& help, const Parser& parse) {
  flags_.push_back({key_of(flag), app_->add_flag(flag, help)->group(group_), parse});
}

void FlagSet::add_mode(const std::string& flag, const std::string& help, bool& value) {
  app_->add_flag(flag, value, help);
}

void FlagSet::add_arguments(const std::string& name, const std::string& help,
                            std::vector<std::string>& values) {
  app_->add_option(name, values, help)->type_name("")->take_all();
}

void FlagSet::add_preset(const std::string& flag, const std::vector<std::string>& names,
                         const std::string& help,
                         const std::function<Settings(const std::string&)>& look_up) {
  add(flag, fmt::to_string(fmt::join(names, "|")), "", help,
      [this, look_up](const std::string& name) { add_weaker(look_up(name)); });
  // Parsers run in order, and the others must see what this one adds.
  std::ranges::rotate(flags_, flags_.end() - 1);
}

bool FlagSet::parse(std::vector<std::string> arguments) {
  if (!read_command_line(std::move(arguments))) return false;
  if (app_->count("--config") > 0) read_file(config_path_);
  for (const Flag& flag : flags_) {
    const Setting* const found = strongest(given_.settings, flag.key);
    if (found == nullptr) continue;
    const Setting setting = *found;  // A preset moves the others.
    setting.blame([&] {
      if (!flag.is_repeated) return flag.parse(setting.text());
      for (const std::string& value : setting.values) flag.parse(value);
    });
  }
  if (finish_) finish_(given_);
  return true;
}

bool FlagSet::read_command_line(std::vector<std::string> arguments) {
  const std::string see_help = "; see " + app_->get_name() + " --help";
  std::ranges::reverse(arguments);
  try {
    app_->parse(arguments);
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what() + see_help);
  }
  if (app_->count(json_help_flag) > 0) {
    fmt::print("{}\n", help_as_json());
    return false;
  }
  for (const std::string& extra : app_->remaining()) {
    if (extra == "--") continue;
    const std::string word = printable(extra.substr(0, extra.find('=')));
    if (!word.starts_with('-')) {
      // It is not shown, as it may be the second half of a header that holds a secret.
      throw UsageError("an argument belongs to no flag, perhaps for want of quotes" + see_help);
    }
    std::vector<std::string> known;
    for (const CLI::Option* option : app_->get_options()) known.push_back(option->get_name());
    const std::string nearest = suggest(word, known);
    throw UsageError(word + " is not a flag of " + app_->get_name() +
                     (nearest.empty() ? see_help : nearest));
  }
  for (const Flag& flag : flags_) {
    auto values = flag.option->results();
    if (values.empty()) continue;
    if (!flag.is_repeated) values.erase(values.begin(), values.end() - 1);
    given_.settings.push_back({flag.key, values, Layer::command_line, "--" + flag.key});
  }
  return true;
}

void FlagSet::read_file(const std::string& path) {
  std::string text;
  try {
    text = read_text_file(path, MiB);
  } catch (const std::runtime_error& error) {
    throw UsageError(std::string("--config: ") + error.what());
  }
  Configuration file = parse_toml(text, path, Layer::file);
  // Every command takes the agent's file, and passes over what only the agent needs.
  auto known = keys();
  std::ranges::copy(agent_keys(), std::back_inserter(known));
  for (Setting& setting : file.settings) {
    if (!contains(known, setting.key))
      throw UsageError(setting.place + ": there is no such key" + suggest(setting.key, known));
    const auto flag = std::ranges::find(flags_, setting.key, &Flag::key);
    for (std::string& value : setting.values) {
      if (flag != flags_.end() && describe(*flag->option).is_path(value))
        value = std::filesystem::path(path).parent_path() / value;
    }
  }
  add_weaker(file.settings);
  given_.queries = std::move(file.queries);
}

void FlagSet::add_weaker(const Settings& settings) {
  given_.settings.insert(given_.settings.begin(), settings.begin(), settings.end());
}

std::vector<std::string> FlagSet::keys() const {
  std::vector<std::string> keys;
  std::ranges::transform(flags_, std::back_inserter(keys), &Flag::key);
  return keys;
}

FlagDescription FlagSet::describe(const CLI::Option& option) const {
  const auto flag = std::ranges::find(flags_, &option, &Flag::option);
  FlagDescription description{option.get_single_name(), option.get_group(), option.get_type_name(),
                              option.get_description()};
  description.is_repeated = flag != flags_.end() && flag->is_repeated;
  if (option.get_items_expected_max() == 0) description.value_name.clear();
  if (std::string& help = description.help; help.ends_with(']')) {
    const auto bracket = help.rfind('[');
    description.default_text = help.substr(bracket + 1, help.size() - bracket - 2);
    help = CLI::detail::trim_copy(help.substr(0, bracket));
  }
  return description;
}

std::vector<FlagDescription> FlagSet::descriptions() const {
  std::vector<FlagDescription> descriptions;
  for (const CLI::Option* option : std::as_const(*app_).get_options()) {
    if (std::ranges::count(flags_, option, &Flag::option) > 0)
      descriptions.push_back(describe(*option));
  }
  return descriptions;
}

std::string FlagSet::help_as_json() const {
  JsonWriter json;
  json.raw(R"({"version":")" TIDEMARK_VERSION R"(","description":)").text(app_->get_description());
  json.raw(R"(,"footer":)").text(app_->get_footer()).raw(R"(,"flags":[)");
  for (const CLI::Option* option : std::as_const(*app_).get_options()) {
    const FlagDescription flag = describe(*option);
    if (flag.group.empty()) continue;
    json.next_element().raw(R"({"name":)").text(option->get_name());
    json.raw(R"(,"group":)").text(flag.group).raw(R"(,"value":)").text(flag.value_name);
    json.raw(R"(,"help":)").text(flag.help).raw(R"(,"default":)").text(flag.default_text);
    json.raw(R"(,"repeated":)").raw(flag.is_repeated ? "true}" : "false}");
  }
  return json.raw("]}").str();
}

Layer FlagSet::layer_of(const std::string& flag) const {
  const Setting* const setting = strongest(given_.settings, key_of(flag));
  return setting == nullptr ? Layer::built_in : setting->layer;
}

}  // namespace tidemark
