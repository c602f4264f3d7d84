file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(pipeline STATIC ${sources})
target_include_directories(pipeline SYSTEM PUBLIC ${CONCURRENTQUEUE_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(pipeline PUBLIC absl::btree Boost::headers fmt::fmt spdlog::spdlog
                                      PkgConfig::libzstd Threads::Threads ${CCTZ_LIBRARY})
