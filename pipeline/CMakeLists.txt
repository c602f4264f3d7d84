file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(pipeline STATIC ${sources})
target_include_directories(pipeline SYSTEM PUBLIC ${CONCURRENTQUEUE_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(pipeline PUBLIC absl::btree Boost::headers fmt::fmt spdlog::spdlog
                                      PkgConfig::libzstd Threads::Threads ${CCTZ_LIBRARY})

# mimalloc would hide faults from the sanitizers. The linker would drop it where no code names it.
if(NOT TIDEMARK_SANITIZE)
  target_link_libraries(pipeline PUBLIC mimalloc
                        "-Wl,--push-state,--no-as-needed,$<TARGET_FILE:mimalloc>,--pop-state")
  set_source_files_properties(runtime/allocator.cpp PROPERTIES COMPILE_DEFINITIONS TIDEMARK_USES_MIMALLOC)
endif()
