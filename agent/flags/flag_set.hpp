#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace tidemark {

// Wrong flags or configuration: exit status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The flags of one command. A default is written once, as text: it is shown in the help, and goes
// through the same parser as a given value.
class FlagSet {
 public:
  // A parser throws std::invalid_argument for a wrong value.
  using Parser = std::function<void(const std::string&)>;

  FlagSet(const std::string& command, const std::string& description,
          const std::string& footer = {});
  ~FlagSet();

  // The heading of the flags that follow.
  void group(std::string heading) { group_ = std::move(heading); }
  // With no default, `parse` is called only if the flag is given.
  void add(const std::string& flag, const std::string& value_name, const std::string& default_value,
           const std::string& help, const Parser& parse);
  void add_switch(const std::string& flag, const std::string& help, bool& value);
  void add_arguments(const std::string& name, const std::string& help,
                     std::vector<std::string>& values);

  // False if the help or the version was asked for, and has been printed. Throws UsageError.
  [[nodiscard]] bool parse(std::vector<std::string> arguments);

 private:
  std::unique_ptr<CLI::App> app_;  // Keeps CLI11, which is slow to compile, out of this header.
  std::string group_;
};

}  // namespace tidemark
