#pragma once

#include <optional>
#include <string>

namespace tidemark {

struct Login {
  std::string user;
  std::optional<std::string> password;
};

}  // namespace tidemark
