#pragma once

#include <functional>
#include <string>

#include "pipeline/storage/frame.hpp"

namespace tidemark {

// Stored data that should be there and is not.
struct Damage {
  std::string file;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;  // That are there but unreadable: none if the file was cut.
  Position lost;            // How many frames and items are gone.
  std::string consequence;  // The same in an operator's words.

  [[nodiscard]] std::string describe() const;
};

using OnDamage = std::function<void(Damage)>;

inline constexpr std::string_view damaged_prefix = "damaged-";

// Copies the unreadable bytes to a file of their own, room permitting, and returns its name.
std::optional<std::string> move_aside(Folder& folder, const Damage& damage);

}  // namespace tidemark
