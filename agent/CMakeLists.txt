file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(agent STATIC ${sources})
target_link_libraries(agent PUBLIC protocols CLI11::CLI11)
target_compile_definitions(agent PRIVATE TIDEMARK_VERSION="${PROJECT_VERSION}")

add_executable(tidemark main.cpp)
target_link_libraries(tidemark PRIVATE agent)
# mimalloc would hide faults from the sanitizers. Nothing names it, so the linker must be told to keep it.
if(NOT TIDEMARK_SANITIZE)
  target_link_libraries(tidemark PRIVATE mimalloc
                        "-Wl,--push-state,--no-as-needed,$<TARGET_FILE:mimalloc>,--pop-state")
endif()
install(TARGETS tidemark)
