#pragma once

#include "pipeline/windows/triggers.hpp"

namespace tidemark {

// Gives memory back, in such a way that a window that was sent never starts again from zero.
class Evictor {
 public:
  Evictor(QueryState& state, Triggers& triggers) : state_(state), triggers_(triggers) {}

  // For more windows in a group of this upload, or with null for a new group.
  bool make_room(Group* group);

  // These take a taken group. The first leaves only its watermark and its floor.
  void release(Group& group);
  void forget(Group& group);
  // Cuts short the time for which its oldest windows can be revised. False if none is passed.
  bool shed(Group& group);
  // For a group whose state says nothing that the query's does not.
  void erase(Group& group);

 private:
  bool shed_oldest_of_fleet();
  bool release_oldest(GroupTable::Shelves& shelves);
  bool forget_oldest(GroupTable::Shelves& shelves);

  QueryState& state_;
  Triggers& triggers_;
};

}  // namespace tidemark
