file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(agent STATIC ${sources})
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
pkg_check_modules(libsystemd REQUIRED IMPORTED_TARGET libsystemd)
target_link_libraries(agent PUBLIC protocols CLI11::CLI11 PRIVATE tomlplusplus::tomlplusplus ZLIB::ZLIB
                      ${CSV_LIBRARY} PkgConfig::libsystemd)
target_compile_definitions(agent PRIVATE TIDEMARK_VERSION="${PROJECT_VERSION}")

add_executable(tidemark main.cpp)
target_link_libraries(tidemark PRIVATE agent)
target_link_options(tidemark PRIVATE -Wl,-z,relro,-z,now)
