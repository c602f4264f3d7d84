#pragma once

#include <list>
#include <optional>

#include "pipeline/events/judge.hpp"
#include "pipeline/query/plan.hpp"
#include "tests/support/lines.hpp"

namespace tidemark::test {

// The rules of docs/time.md for one query, as plainly as they can be put: each window keeps all its
// readings, and every step is a full scan. It adds what it expects to `results`.
class Reference {
 public:
  struct Record {
    std::string device;
    Time time;
    std::string name;  // Empty for a promise.
    std::optional<double> value;
    std::string user;
    std::optional<std::string> site;
  };
  struct Upload {
    Time arrival;  // A multiple of five seconds, as are all the query's durations.
    std::vector<Record> records;
  };

  Reference(const Rules& rules, std::uint32_t query, const TimeLimits& limits, Results& results);

  void apply(const Upload& upload);
  void finish();

 private:
  struct Sent {
    Bounds bounds;
    std::string retraction;
  };
  struct Window {
    std::string name;
    std::string tags;
    Bounds bounds;
    std::vector<std::pair<std::size_t, Record>> readings;  // Each with its turn.
    std::vector<std::pair<std::size_t, Record>> unreported;
    std::optional<Time> changed;
    std::uint32_t panes = 0;
    std::vector<Sent> sent;
  };
  // A device, or a key of a fleet query.
  struct Owner {
    Time watermark = long_ago;
    Time expired = long_ago;
    Time latest = long_ago;
    std::optional<Time> pause_ends;
    bool is_new = true;
    std::list<Window> windows;
    std::map<std::string, Duration> next_index;
  };
  struct Heard {
    Time watermark = long_ago;
    Time at;
  };

  void count(Record record);
  bool add_to_grid(Owner& owner, const Window& blank, const Record& record);
  bool add_to_session(Owner& owner, Window merged, const Record& record);
  void add_to_count(const std::string& id, Window blank, const Record& record);
  void add(Window& window, const Record& record);

  void move_clock(Time arrival);
  void fire_timers(Time now);
  void advance_device(const std::string& id, const std::vector<Record>& records);
  void advance_shared();
  void advance(const std::string& id, Time watermark, Time expired);
  void send(const std::string& id, Window& window, Timing timing);
  void set_aside(const Record& record, Reason reason, Time watermark = {});

  [[nodiscard]] Time reached(const Record& record) const;
  [[nodiscard]] bool is_shared() const { return query_.is_fleet() || query_.by_arrival; }

  Rules rules_;
  std::uint32_t place_;
  Query query_;
  Aggregates aggregates_{query_.aggregates};
  TimeLimits limits_;
  Results& results_;
  std::unique_ptr<Encoder> encoder_ = ndjson_format().make_encoder(rules_);

  Time clock_ = long_ago;
  std::size_t turn_ = 0;
  std::map<std::string, Owner> owners_;
  std::map<std::string, Heard> fleet_;
  Time shared_watermark_ = long_ago;
};

}  // namespace tidemark::test
