#pragma once

#include "pipeline/engine/lane.hpp"
#include "pipeline/engine/partial_builder.hpp"
#include "pipeline/engine/seen_ids.hpp"

namespace tidemark {

// Takes the devices that hash to it: drops their duplicates, and hands each reading to every query.
class Shard final : public Lane {
 public:
  // There is an exchange if there is a fleet query.
  Shard(const Rules& rules, std::uint32_t index, ResultSink& sink,
        std::shared_ptr<PartialsExchange> exchange = {});

  void apply(const Clock& clock, const Batch& batch) override;
  [[nodiscard]] bool is_ready() const override { return !exchange_ || exchange_->can_put(index_); }
  [[nodiscard]] ShardStats stats() const override;

 private:
  struct AnyQuery {
    bool by_arrival;
    Fates& fates;
  };
  struct DeviceQuery : AnyQuery {
    Selector selector;
    QueryEngine& engine;
    Group* device = nullptr;  // That of the visit, while it is entered.
  };
  struct FleetQuery : AnyQuery {
    PartialBuilder builder;
  };
  struct ForwardingQuery : AnyQuery {
    Selector selector;
    std::uint32_t place;
  };
  // Which queries take the record in hand. It may span two runs.
  struct Audience {
    bool by_event_time = true;
    bool by_arrival = true;

    [[nodiscard]] bool includes(bool query_by_arrival) const {
      return query_by_arrival ? by_arrival : by_event_time;
    }
  };

  UploadTimes apply_run(std::span<const Event> events);
  void skip_repeated_run(std::span<const Event> events);
  void begin_run(std::size_t events);
  void end_run(const UploadTimes& times);
  void check_id(const Event& id, SeenIds::OfDevice& ids);
  void hand_out(const Event& reading);
  bool is_for(AnyQuery& query, const Event& reading);
  void receive_for_no_query(Fate fate, std::uint64_t readings);
  void count(DeviceQuery& query, const Event& reading);
  void forward(const ForwardingQuery& query, const Event& reading);
  void set_aside_as_judged(const Event& event);
  void sweep_ids();
  void lend_room_of_ids();

  [[nodiscard]] bool owns(HashedText device) const override {
    return shard_of(device.hash, rules_.shards) == index_;
  }
  void save_ids(PartWriter& parts) override;
  void load_ids(std::string_view item) override;

  const std::shared_ptr<PartialsExchange> exchange_;
  const bool has_arrival_query_;
  std::vector<DeviceQuery> device_queries_;
  std::vector<FleetQuery> fleet_queries_;
  std::vector<ForwardingQuery> forwarding_queries_;
  SeenIds ids_;

  Audience audience_;
  Partials partials_;
  std::uint64_t forwarded_record_ = 0;
  std::uint64_t forwarded_seq_ = 0;
};

}  // namespace tidemark
