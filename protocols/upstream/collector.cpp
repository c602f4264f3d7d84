#include <fmt/format.h>

#include "pipeline/text.hpp"
#include "protocols/json/characters.hpp"
#include "protocols/upstream/destinations.hpp"
#include "protocols/upstream/secrets.hpp"

namespace tidemark {
namespace {

using Status = Outcome::Status;

constexpr std::size_t longest_quoted_reply = 200;

// Any other status says nothing about the lines, so they are kept: 401, 403 and 404 too.
Status status_of(int http_status, const std::string& body) {
  if (http_status >= 200 && http_status < 300) return Status::delivered;
  if (http_status == 413) return Status::too_large;
  if (http_status == 400 || http_status == 422) return Status::refused;
  // ClickHouse answers 500 for some faults of the lines as well as for its own.
  if (http_status == 500 && body.starts_with("Code: ")) {
    if (body.find("(at row ") != std::string::npos) return Status::refused;
    if (body.find("Too many partitions") != std::string::npos) return Status::too_large;
  }
  return Status::unavailable;
}

HttpAccess with_body_headers(const CollectorOptions& options) {
  Headers own;
  if (options.takes_line_protocol) own.emplace_back("Content-Type", "text/plain; charset=utf-8");
  if (options.compression != Compression::none) {
    own.emplace_back("Content-Encoding",
                     options.compression == Compression::gzip ? "gzip" : "zstd");
  }
  HttpAccess access = options.access;
  access.headers = [own, given = options.access.headers] {
    Headers headers = given();
    headers.insert(headers.begin(), own.begin(), own.end());
    return headers;
  };
  return access;
}

class Collector final : public Destination {
 public:
  Collector(const Url& url, const CollectorOptions& options)
      : client_(url, with_body_headers(options)), compress_(options.compression) {}

  Outcome send(std::string_view lines, std::string_view idempotency_key) override {
    const auto [status, body, retry_after] = client_.post(compress_(lines), idempotency_key);
    if (status == 0) return {Status::unavailable, body};
    const Status outcome = status_of(status, body);
    if (outcome == Status::delivered) return {};
    const auto reply = printable(valid_prefix(
        trim_end(without_secrets(body, client_.url(), client_.headers())), longest_quoted_reply));
    return {outcome, fmt::format("status {}{}{}", status, reply.empty() ? "" : ": ", reply),
            retry_after};
  }

  void cancel() override { client_.cancel(); }
  [[nodiscard]] std::string name() const override { return client_.url().text(); }

 private:
  HttpClient client_;
  Compressor compress_;
};

}  // namespace

std::unique_ptr<Destination> make_collector(const Url& url, const CollectorOptions& options) {
  return std::make_unique<Collector>(url, options);
}

}  // namespace tidemark
