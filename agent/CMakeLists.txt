file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(agent STATIC ${sources})
target_link_libraries(agent PUBLIC protocols CLI11::CLI11)
target_compile_definitions(agent PRIVATE TIDEMARK_VERSION="${PROJECT_VERSION}")

add_executable(tidemark main.cpp)
target_link_libraries(tidemark PRIVATE agent)
install(TARGETS tidemark)
