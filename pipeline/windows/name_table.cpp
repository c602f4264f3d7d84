#include "pipeline/windows/name_table.hpp"

namespace tidemark {

NameId NameTable::acquire(HashedText name) {
  if (const auto known = ids_.find(name); known != ids_.end()) {
    ++names_[known->second]->references;
    return known->second;
  }
  if (free_ids_.empty()) {
    free_ids_.push_back(static_cast<NameId>(names_.size()));
    names_.emplace_back();
  }
  const NameId id = free_ids_.back();
  free_ids_.pop_back();
  names_[id] = std::make_unique<Name>(Name{std::string(name.text), 1});
  ids_.emplace(text(id), id);
  bytes_ += bytes_per_name + name.text.size();
  return id;
}

void NameTable::erase(NameId id) {
  bytes_ -= bytes_per_name + text(id).size();
  ids_.erase(text(id));
  names_[id].reset();
  free_ids_.push_back(id);
}

}  // namespace tidemark
