#pragma once

#include "pipeline/windows/part_writer.hpp"
#include "pipeline/windows/query_state.hpp"

// One query's state in a checkpoint. docs/storage.md gives the bytes.
namespace tidemark {

using Owns = std::function<bool(HashedText group)>;

void save_query_state(QueryState& state, PartWriter& parts);
// Takes the groups that it `owns` from the items of a part that any shard saved.
void load_query_state(QueryState& state, ByteReader& items, const Owns& owns);

}  // namespace tidemark
