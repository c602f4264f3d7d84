#pragma once

#include <memory>
#include <string>

#include "pipeline/time.hpp"
#include "protocols/net/address.hpp"

namespace tidemark {

struct Url {
  Address address;
  std::string target;

  // Throws std::invalid_argument.
  static Url parse(const std::string& text);
  // Without the query, which may hold a secret.
  [[nodiscard]] std::string text() const;
};

// Posts JSON lines to one URL over a kept-alive connection, and blocks for the reply.
class HttpClient {
 public:
  struct Reply {
    int status = 0;    // 0 if there was no reply.
    std::string body;  // Its start; or why there was no reply.
    Duration retry_after{};
  };

  explicit HttpClient(Url url);
  ~HttpClient();

  Reply post(std::string_view lines, std::string_view idempotency_key);

  [[nodiscard]] const Url& url() const { return url_; }

  // From any thread: ends this and every later `post`.
  void cancel();

 private:
  class Session;
  const Url url_;
  std::unique_ptr<Session> session_;  // Keeps Beast out of this header.
};

}  // namespace tidemark
