#pragma once

#include "agent/inspect/disorder.hpp"
#include "pipeline/events/batch.hpp"

namespace tidemark {

// What the reader made of the input.
class Findings {
 public:
  explicit Findings(const Query& query) : disorder_(query) {}

  void begin_file(const std::string& path);
  void add(const Batch& batch);

  void print_summary() const;
  void print_details() const;

 private:
  struct Series {
    std::int64_t readings = 0;
    double least = std::numeric_limits<double>::infinity();
    double most = -least;
  };
  struct Cause {
    std::int64_t records = 0;
    Reason reason = Reason::none;
    std::string first_place;
    std::string first_message;
  };

  void add_record(const Batch& batch, std::string_view device, const Event& event);
  void add_set_aside(const Batch& batch, const Event& event);
  void add_reading(std::string_view name, const Event& event);

  std::string path_;
  std::uint64_t records_before_file_ = 0;
  std::uint64_t records_ = 0;
  std::uint64_t set_aside_ = 0;
  std::uint64_t stamped_ = 0;
  std::uint64_t promises_ = 0;
  Time oldest_ = never;
  Time newest_ = long_ago;
  Tally<Series> series_{10'000};
  Tally<Cause> causes_{1000};
  Disorder disorder_;
};

}  // namespace tidemark
