#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "agent/flags/setting.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace tidemark {

// What the manuals and --check say of a flag.
struct FlagDescription {
  std::string key;  // The flag without its dashes.
  std::string group;
  std::string value_name;  // Empty for a switch.
  std::string help;
  std::string default_text;  // What ends the help in square brackets: a value, or some words.
  bool is_repeated = false;

  [[nodiscard]] bool offers(std::string_view choice) const;
  [[nodiscard]] bool is_path(const std::string& value) const;
};

// The flags of one command, each also a key of --config. A default is written once, as text: it is
// shown in the help, and goes through the same parser as a given value. Of the preset, the file and
// the command line, only the last that names a flag reaches its parser.
class FlagSet {
 public:
  // A parser throws std::invalid_argument for a wrong value.
  using Parser = std::function<void(const std::string&)>;

  FlagSet(const std::string& command, const std::string& description,
          const std::string& footer = {});
  ~FlagSet();

  // The heading of the flags that follow.
  void group(std::string heading) { group_ = std::move(heading); }
  // With no default, `parse` is called only if the flag is given. If `value_name` offers FILE or
  // FOLDER, a relative path in the configuration starts from the configuration's folder.
  void add(const std::string& flag, const std::string& value_name, const std::string& default_value,
           const std::string& help, const Parser& parse);
  // `parse` is called for each time that the flag is given, or each item of its list in a file.
  void add_repeated(const std::string& flag, const std::string& value_name, const std::string& help,
                    const Parser& parse);
  // Refuses an empty path, as from an unset variable, which must not turn a check off.
  void add_file(const std::string& flag, const std::string& help, std::string& path);
  void add_switch(const std::string& flag, const std::string& help, bool& value);
  void add_switch(const std::string& flag, const std::string& help, const Parser& parse);
  // A switch that changes what the command does, and so is no key of a file.
  void add_mode(const std::string& flag, const std::string& help, bool& value);
  void add_arguments(const std::string& name, const std::string& help,
                     std::vector<std::string>& values);
  // A flag whose value names a set of defaults for the others.
  void add_preset(const std::string& flag, const std::vector<std::string>& names,
                  const std::string& help,
                  const std::function<Settings(const std::string&)>& look_up);
  // Called after the parsers with all that was given, the weakest layer first.
  void on_parsed(std::function<void(const Configuration&)> finish) { finish_ = std::move(finish); }

  // False if the help or the version was asked for, and has been printed. Throws UsageError.
  [[nodiscard]] bool parse(std::vector<std::string> arguments);

  [[nodiscard]] std::vector<std::string> keys() const;
  // Those that are keys of a file.
  [[nodiscard]] std::vector<FlagDescription> descriptions() const;
  // After parsing: all that was given, the weakest layer first.
  [[nodiscard]] const Configuration& given() const { return given_; }
  // After parsing: the strongest layer that names the flag.
  [[nodiscard]] Layer layer_of(const std::string& flag) const;

 private:
  struct Flag {
    std::string key;
    CLI::Option* option;
    Parser parse;
    bool is_repeated = false;
  };

  [[nodiscard]] bool read_command_line(std::vector<std::string> arguments);
  void read_file(const std::string& path);
  void add_weaker(const Settings& settings);
  [[nodiscard]] FlagDescription describe(const CLI::Option& option) const;
  [[nodiscard]] std::string help_as_json() const;

  std::unique_ptr<CLI::App> app_;  // Keeps CLI11, which is slow to compile, out of this header.
  std::string group_;
  std::vector<Flag> flags_;
  std::string config_path_;
  Configuration given_;
  std::function<void(const Configuration&)> finish_;
};

}  // namespace tidemark
