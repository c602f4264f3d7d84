#include "pipeline/runtime/thread.hpp"

#include <pthread.h>
#include <spdlog/spdlog.h>

#include <cstdlib>

namespace tidemark {

std::jthread start_thread(const std::string& name, std::function<void()> body) {
  return std::jthread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name.c_str());
    try {
      body();
    } catch (const std::exception& error) {
      spdlog::critical("{}", error.what());
      std::_Exit(EXIT_FAILURE);
    }
  });
}

}  // namespace tidemark
