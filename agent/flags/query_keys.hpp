#pragma once

#include <optional>
#include <span>
#include <string>

#include "pipeline/query/query.hpp"

namespace tidemark {

// A query whose defaults may still depend on what is given later.
struct QueryDraft : Query {
  std::optional<Duration> given_lateness;
  std::optional<Duration> given_late_delay;
};

// One setting of a query, as a flag and as a key of [query.NAME].
struct QueryKey {
  const char* key;
  const char* value_name;  // Null for a switch.
  const char* default_value;
  const char* help;
  // Throws std::invalid_argument for a wrong value.
  void (*parse)(QueryDraft&, const std::string&);
};

std::span<const QueryKey> query_keys();

}  // namespace tidemark
