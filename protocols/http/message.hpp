#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "protocols/security/sender.hpp"

namespace tidemark {

// The parts of a request's header that matter here.
struct Request {
  std::string method;
  std::string target;
  std::string content_encoding;
  std::string device_id;
  std::string idempotency_key;
  std::string authorization;
  std::string host;
  std::string origin;
  std::string asked_headers;  // By a CORS preflight.

  // What the handler makes of the header.
  Sender sender;
  std::string reply_headers;
  std::optional<std::uint64_t> unproven_body_bytes;  // A cap, if the token is yet to come in it.

  // Decoded; empty if it is absent, and nothing if it is malformed.
  [[nodiscard]] std::optional<std::string> parameter(std::string_view name) const;
  [[nodiscard]] std::string_view path() const {
    return std::string_view(target).substr(0, target.find('?'));
  }
  [[nodiscard]] bool origin_is_host() const { return origin.ends_with("://" + host); }
};

// The same, in a query or the body of a form.
std::optional<std::string> find_parameter(std::string_view query, std::string_view name);

struct Response {
  int status = 200;
  std::string body;
  std::string_view headers{};  // Whole lines, with static storage.
  std::string_view content_type = "application/json";

  static Response error(int status, std::string_view message, std::string_view headers = {});
  // For all temporary trouble: mobile SDKs delete a batch on most other statuses.
  static Response unavailable(std::string_view why);

  static Response too_large(const Request& request, std::uint64_t max_body_bytes,
                            std::string_view preface = {});

  void append_to(std::string& out, bool keep_alive, const Request& request = {}) const;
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
  virtual std::optional<Response> refuse(Request& request) = 0;
  // The body is padded for the JSON reader, and valid only during the call.
  virtual void handle(Request& request, std::span<char> body,
                      std::shared_ptr<Responder> responder) = 0;
  // Hears of every response, also those that the connection gives by itself.
  virtual void note_response(int /*status*/) {}
};

}  // namespace tidemark
