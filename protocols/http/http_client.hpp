#pragma once

#include <functional>
#include <optional>
#include <string>

#include "protocols/net/client_stream.hpp"
#include "protocols/net/url.hpp"

namespace tidemark {

using Headers = std::vector<std::pair<std::string, std::string>>;

// How a server is reached and who we say we are. Files are read again after a failure, so that
// renewed ones take effect.
struct HttpAccess {
  // May read a file, and throw std::runtime_error.
  using HeaderSource = std::function<Headers()>;

  ClientTls tls;
  HeaderSource headers = [] { return Headers(); };
  std::optional<Url> proxy;
  HeaderSource proxy_headers = [] { return Headers(); };
};

// Asks one server over a kept-alive connection, and blocks for the reply. It follows no redirect.
class HttpClient {
 public:
  struct Reply {
    int status = 0;    // 0 if there was no reply.
    std::string body;  // Its start; or why there was no reply.
    Duration retry_after{};
  };

  explicit HttpClient(Url url, HttpAccess access = {})
      : url_(std::move(url)), access_(std::move(access)) {}

  // The body is JSON lines, unless a header says otherwise.
  Reply post(std::string_view body, std::string_view idempotency_key);
  // `target` is a path and a query.
  Reply get(std::string_view target);

  [[nodiscard]] const Url& url() const { return url_; }
  // Those of `access` that the last request used.
  [[nodiscard]] const Headers& headers() const { return headers_; }

  // From any thread: ends this and every later request.
  void cancel() { stream_.cancel(); }

 private:
  struct Question {
    std::string_view method;
    std::string_view target;
    Headers headers;
    std::string_view body;
    std::size_t largest_reply_bytes;
  };

  Reply ask(const Question& question);
  Reply exchange(const Question& question);
  void load_access();
  void connect();
  // With no limit, the reply opens a tunnel and has no body.
  Reply read_reply(std::optional<std::size_t> largest_body_bytes);

  const Url url_;
  const HttpAccess access_;
  bool access_is_loaded_ = false;
  Headers headers_;
  Headers proxy_headers_;
  ClientTls::Context tls_{nullptr, nullptr};
  ClientStream stream_;
};

}  // namespace tidemark
