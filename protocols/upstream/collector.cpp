#include <fmt/format.h>

#include "pipeline/text.hpp"
#include "protocols/json/characters.hpp"
#include "protocols/json/scalar.hpp"
#include "protocols/upstream/destinations.hpp"

namespace tidemark {
namespace {

constexpr std::size_t longest_quoted_reply = 200;

// Any other status says nothing about the lines, so they are kept: 401, 403 and 404 too.
Outcome::Status status_of(int http_status) {
  if (http_status >= 200 && http_status < 300) return Outcome::Status::delivered;
  if (http_status == 413) return Outcome::Status::too_large;
  if (http_status == 400 || http_status == 422) return Outcome::Status::refused;
  return Outcome::Status::unavailable;
}

class Collector final : public Destination {
 public:
  explicit Collector(const Url& url) : client_(url) {}

  Outcome send(std::string_view lines, std::string_view idempotency_key) override {
    const auto [status, body, retry_after] = client_.post(lines, idempotency_key);
    if (status == 0) return {Outcome::Status::unavailable, body};
    const auto reply = printable(valid_prefix(trim_end(body), longest_quoted_reply));
    return {status_of(status),
            fmt::format("status {}{}{}", status, reply.empty() ? "" : ": ", reply), retry_after};
  }

  void cancel() override { client_.cancel(); }
  [[nodiscard]] std::string name() const override { return client_.url().text(); }

 private:
  HttpClient client_;
};

}  // namespace

std::unique_ptr<Destination> make_collector(const Url& url) {
  return std::make_unique<Collector>(url);
}

}  // namespace tidemark
