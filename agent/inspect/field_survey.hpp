#pragma once

#include "agent/files/open_text.hpp"
#include "agent/inspect/leaves.hpp"
#include "agent/inspect/tally.hpp"
#include "pipeline/query/series_filter.hpp"

namespace tidemark {

// What each field of the input is used for, or why it is not.
class FieldSurvey {
 public:
  static constexpr std::uint64_t most_records_per_file = 100'000;

  explicit FieldSurvey(const ReadOptions& reading);

  // Passes one file's text on, and looks at it on the way.
  Read watch(const Read& read);
  void print() const;

 private:
  struct Use {
    std::string field;
    std::string example;
    const char* purpose = nullptr;
    bool is_ignored = false;
    std::uint64_t count = 0;
    std::uint64_t first_seen = 0;
  };
  struct Purpose {
    const char* text;
    bool is_ignored = false;
  };
  // The slots that play their role in one record, and what follows from them.
  struct Cast {
    Slots slots = 0;
    std::string name;
    bool is_envelope = false;
  };

  void add(const Leaves& leaves, bool is_envelope);
  [[nodiscard]] Cast cast(const Leaves& leaves, bool is_envelope) const;
  Purpose purpose_of(const Leaf& leaf, const Cast& cast);
  [[nodiscard]] bool has_role(Slots slots, Role role) const {
    return (slots & roles_.slots_of(role)) != 0;
  }

  const ReadOptions& reading_;
  const FieldRoles roles_;
  SeriesFilter filter_;
  Tally<Use> uses_{1000};
  std::uint64_t leaves_seen_ = 0;
  bool is_sample_ = false;
};

}  // namespace tidemark
