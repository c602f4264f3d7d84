#pragma once

#include <memory>

namespace tidemark {

class TlsContext;
class TokenTable;

// What a listener shows, and asks of those who connect. Either part is null if it is not in use.
struct Credentials {
  std::shared_ptr<const TokenTable> tokens;
  std::shared_ptr<const TlsContext> tls;
};

}  // namespace tidemark
