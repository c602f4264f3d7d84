find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS stages/*.cpp)
add_executable(tidemark-stages ${sources})
target_link_libraries(tidemark-stages PRIVATE protocols benchmark::benchmark_main)

add_subdirectory(end_to_end)
