cmake_minimum_required(VERSION 3.25)
project(tidemark VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
option(TIDEMARK_DEVELOP "Also build the tests and benchmarks, with warnings as errors" OFF)
option(TIDEMARK_FUZZ "Also build the fuzzers; needs clang, and fuzzer-no-link among the sanitizers" OFF)
set(TIDEMARK_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include_directories(${PROJECT_SOURCE_DIR})
# g++ 12 finds an overlap that is not there in the standard string concatenation.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# g++ would fuse multiplication and addition on Arm, and results would differ from amd64's.
add_compile_options(-ffp-contract=off -fstack-protector-strong)
# Beast 1.81 asserts on a valid chunked request that is split near its end.
add_compile_definitions(BOOST_DISABLE_ASSERTS)
if(TIDEMARK_SANITIZE)
  add_compile_options(-fsanitize=${TIDEMARK_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  add_link_options(-fsanitize=${TIDEMARK_SANITIZE})
else()
  add_compile_options("$<$<NOT:$<CONFIG:Debug>>:-U_FORTIFY_SOURCE;-D_FORTIFY_SOURCE=2>"
                      $<$<BOOL:${TIDEMARK_DEVELOP}>:-Werror>)
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS url)
find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(mimalloc REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(libzstd REQUIRED IMPORTED_TARGET libzstd)
find_library(CCTZ_LIBRARY cctz REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(CONCURRENTQUEUE_INCLUDE_DIR concurrentqueue.h
          PATH_SUFFIXES concurrentqueue concurrentqueue/moodycamel REQUIRED)

add_subdirectory(pipeline)
add_subdirectory(protocols)
add_subdirectory(agent)
add_subdirectory(packaging)

if(TIDEMARK_DEVELOP)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
if(TIDEMARK_DEVELOP OR TIDEMARK_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
