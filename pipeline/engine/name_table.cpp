#include "pipeline/engine/name_table.hpp"

namespace tidemark {
namespace {

constexpr std::uint64_t bytes_per_name = 112;

}  // namespace

std::optional<NameId> NameTable::find(HashedText name) const {
  const auto found = ids_.find(name);
  if (found == ids_.end()) return std::nullopt;
  return found->second;
}

NameId NameTable::acquire(HashedText name) {
  if (const auto known = find(name)) {
    retain(*known);
    return *known;
  }
  if (free_ids_.empty()) {
    free_ids_.push_back(static_cast<NameId>(names_.size()));
    names_.emplace_back();
  }
  const NameId id = free_ids_.back();
  free_ids_.pop_back();
  names_[id] = {std::string(name.text), 1};
  ids_.emplace(text(id), id);
  bytes_ += bytes_per_name + name.text.size();
  return id;
}

void NameTable::erase(NameId id) {
  bytes_ -= bytes_per_name + text(id).size();
  ids_.erase(text(id));
  std::string().swap(names_[id].text);
  free_ids_.push_back(id);
}

}  // namespace tidemark
