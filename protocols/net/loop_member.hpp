#pragma once

#include <boost/intrusive/list.hpp>

#include "pipeline/host_time.hpp"

namespace tidemark {

// What is in such a list leaves it when it is destroyed.
using ListHook =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
template <typename Item>
using List = boost::intrusive::list<Item, boost::intrusive::constant_time_size<false>>;

// A connection, as its loop sees it.
class LoopMember : public ListHook {
 public:
  struct Place : ListHook {
    LoopMember* member = nullptr;
    Steady::time_point since;
  };

  virtual ~LoopMember() = default;

  // Aborts the operation under way if it is overdue.
  virtual void check_deadline(Steady::time_point now) = 0;
  // The loop's credentials have been replaced.
  virtual void check_credentials() = 0;
  // Closes, and gives back its buffers at once.
  virtual void evict() = 0;
  // The agent is stopping. A reply that is owed is still sent.
  virtual void stop() = 0;

  Place among_idlers;
  Place among_holders;
};

// Connections that could be closed with nothing lost, the longest waiting first. When room is short
// they give way to newcomers, so that slow peers cannot keep others out.
class EvictionQueue {
 public:
  explicit EvictionQueue(LoopMember::Place LoopMember::* place) : place_(place) {}

  // One that is in the queue keeps its place.
  void join(LoopMember& member) {
    LoopMember::Place& place = member.*place_;
    if (place.is_linked()) return;
    place.member = &member;
    place.since = Steady::now();
    places_.push_back(place);
  }
  void leave(LoopMember& member) const { (member.*place_).unlink(); }

  // False if none but `spared` has waited long. Under honest load they then take turns instead.
  bool evict_one(const LoopMember* spared = nullptr) {
    constexpr Duration grace = 2s;
    auto first = places_.begin();
    if (first != places_.end() && first->member == spared) ++first;
    if (first == places_.end() || Steady::now() - first->since < grace) return false;
    LoopMember& member = *first->member;
    member.among_idlers.unlink();
    member.among_holders.unlink();
    member.evict();
    return true;
  }

 private:
  LoopMember::Place LoopMember::* place_;
  List<LoopMember::Place> places_;
};

}  // namespace tidemark
