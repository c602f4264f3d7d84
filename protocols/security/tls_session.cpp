#include "protocols/security/tls_session.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace tidemark {
namespace {

std::string to_utf8(const ASN1_STRING* name) {
  unsigned char* bytes = nullptr;
  const int size = ASN1_STRING_to_UTF8(&bytes, name);
  std::string text(bytes, bytes + std::max(size, 0));
  OPENSSL_free(bytes);
  return text;
}

// Its common names, and its alternative names of the DNS kind.
std::vector<std::string> names_of(const X509* certificate) {
  std::vector<std::string> names;
  const X509_NAME* const subject = X509_get_subject_name(certificate);
  for (int at = X509_NAME_get_index_by_NID(subject, NID_commonName, -1); at >= 0;
       at = X509_NAME_get_index_by_NID(subject, NID_commonName, at)) {
    names.push_back(to_utf8(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, at))));
  }
  auto* const others = static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr));
  for (int index = 0; index < sk_GENERAL_NAME_num(others); ++index) {
    const GENERAL_NAME* const name = sk_GENERAL_NAME_value(others, index);
    if (name->type == GEN_DNS) names.push_back(to_utf8(name->d.dNSName));
  }
  GENERAL_NAMES_free(others);
  return names;
}

// From its names rather than its key, so that a renewed certificate is the same sender.
Credential credential_of(const X509* certificate, bool ties_devices) {
  const unsigned char* subject = nullptr;
  std::size_t size = 0;
  X509_NAME_get0_der(X509_get_subject_name(certificate), &subject, &size);
  std::string identity(subject, subject + size);
  const auto names = names_of(certificate);
  for (const std::string& name : names) identity.append(1, '\0').append(name);
  Credential credential{.digest = digest_of(identity)};
  if (ties_devices) credential.devices.emplace(names);
  return credential;
}

}  // namespace

TlsSession::TlsSession(const TlsContext& context, int socket)
    : ssl_(SSL_new(context.get()), SSL_free), ties_devices_(context.ties_devices()) {
  if (!ssl_ || SSL_set_fd(ssl_.get(), socket) != 1) throw std::bad_alloc();
}

TlsSession::Step TlsSession::shake_hands() {
  if (SSL_accept(ssl_.get()) != 1) return {outcome_of_failure()};
  if (const X509* certificate = SSL_get0_peer_certificate(ssl_.get()))
    client_ = std::make_shared<const Credential>(credential_of(certificate, ties_devices_));
  return {Outcome::done};
}

TlsSession::Step TlsSession::read(std::span<char> space) {
  std::size_t filled = 0;
  Outcome outcome = end_of_input_.value_or(Outcome::done);
  // Each call gives one record at most. A short one with nothing behind it is the last for now.
  for (bool may_have_more = true;
       outcome == Outcome::done && may_have_more && filled < space.size();) {
    std::size_t bytes = 0;
    if (SSL_read_ex(ssl_.get(), &space[filled], space.size() - filled, &bytes) != 1)
      outcome = outcome_of_failure();
    filled += bytes;
    may_have_more = bytes == SSL3_RT_MAX_PLAIN_LENGTH || has_input();
  }
  if (outcome >= Outcome::ended) end_of_input_ = outcome;
  return {filled > 0 ? Outcome::done : outcome, filled};
}

TlsSession::Step TlsSession::write(std::string_view text) {
  std::size_t bytes = 0;
  const bool is_written = SSL_write_ex(ssl_.get(), text.data(), text.size(), &bytes) == 1;
  return {is_written ? Outcome::done : outcome_of_failure(), bytes};
}

void TlsSession::say_goodbye() {
  if (problem_.empty()) SSL_shutdown(ssl_.get());
  ERR_clear_error();
}

bool TlsSession::has_input() const { return end_of_input_ || SSL_has_pending(ssl_.get()) == 1; }

bool TlsSession::is_established() const { return SSL_is_init_finished(ssl_.get()) == 1; }

bool TlsSession::client_is_trusted_by(const TlsContext& context) const {
  if (!client_) return true;
  const std::unique_ptr<X509_STORE_CTX, void (*)(X509_STORE_CTX*)> check(X509_STORE_CTX_new(),
                                                                         X509_STORE_CTX_free);
  const bool is_trusted = check &&
                          X509_STORE_CTX_init(check.get(), SSL_CTX_get_cert_store(context.get()),
                                              SSL_get0_peer_certificate(ssl_.get()),
                                              SSL_get_peer_cert_chain(ssl_.get())) == 1 &&
                          X509_verify_cert(check.get()) == 1;
  ERR_clear_error();
  return is_trusted;
}

TlsSession::Outcome TlsSession::outcome_of_failure() {
  const int error = SSL_get_error(ssl_.get(), 0);
  if (error == SSL_ERROR_WANT_READ) return Outcome::awaits_input;
  if (error == SSL_ERROR_WANT_WRITE) return Outcome::awaits_output;
  if (error == SSL_ERROR_ZERO_RETURN) return Outcome::ended;
  problem_ = take_tls_error();
  if (const long verdict = SSL_get_verify_result(ssl_.get()); verdict != X509_V_OK)
    problem_.append(": ").append(X509_verify_cert_error_string(verdict));
  return Outcome::failed;
}

}  // namespace tidemark
