#include "agent/flags/flag_set.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

namespace tidemark {

FlagSet::FlagSet(const std::string& command, const std::string& description,
                 const std::string& footer)
    : app_(std::make_unique<CLI::App>(description, command)) {
  constexpr std::size_t flag_column_width = 40;
  app_->footer(footer);
  app_->get_formatter()->column_width(flag_column_width);
  app_->set_version_flag("--version", "tidemark " TIDEMARK_VERSION);
  // So that a flag at the end of a line overrides one from a file of defaults.
  app_->option_defaults()->take_last();
}

FlagSet::~FlagSet() = default;

void FlagSet::add(const std::string& flag, const std::string& value_name,
                  const std::string& default_value, const std::string& help, const Parser& parse) {
  if (!default_value.empty()) parse(default_value);
  const auto parse_given = [flag, parse](const std::string& value) {
    try {
      parse(value);
    } catch (const std::invalid_argument& error) {
      throw UsageError(flag + ": " + error.what());
    }
  };
  app_->add_option_function<std::string>(
          flag, parse_given, default_value.empty() ? help : help + " [" + default_value + "]")
      ->type_name(value_name)
      ->group(group_);
}

void FlagSet::add_switch(const std::string& flag, const std::string& help, bool& value) {
  app_->add_flag(flag, value, help)->group(group_);
}

void FlagSet::add_arguments(const std::string& name, const std::string& help,
                            std::vector<std::string>& values) {
  app_->add_option(name, values, help)->type_name("")->take_all();
}

bool FlagSet::parse(std::vector<std::string> arguments) {
  std::ranges::reverse(arguments);
  try {
    app_->parse(arguments);
    return true;
  } catch (const CLI::Success& request) {
    app_->exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see " + app_->get_name() + " --help");
  }
}

}  // namespace tidemark
