#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tidemark {

// The parts of a request's header that matter here.
struct Request {
  std::string method;
  std::string target;
  std::string content_encoding;
  std::string device_id;
  std::string idempotency_key;

  [[nodiscard]] std::string_view path() const {
    return std::string_view(target).substr(0, target.find('?'));
  }
};

// The body is JSON.
struct Response {
  int status = 200;
  std::string body;
  std::string_view headers{};  // Whole lines, with static storage.

  static Response error(int status, std::string_view message, std::string_view headers = {});
  // For all temporary trouble: mobile SDKs delete a batch on most other statuses.
  static Response unavailable(std::string_view why);

  void append_to(std::string& out, bool keep_alive, bool with_body = true) const;
};

// Takes the one response to a request, on the connection's loop.
class Responder {
 public:
  virtual ~Responder() = default;
  virtual void respond(const Response& response) = 0;
};

class HttpHandler {
 public:
  virtual ~HttpHandler() = default;

  // A response here spares the client from sending the body.
  virtual std::optional<Response> refuse(const Request& request) = 0;
  // The body is padded for the JSON reader, and valid only during the call.
  virtual void handle(const Request& request, std::string_view body,
                      std::shared_ptr<Responder> responder) = 0;
};

}  // namespace tidemark
