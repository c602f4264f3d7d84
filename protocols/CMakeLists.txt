find_package(OpenSSL 3 REQUIRED)
pkg_check_modules(libmosquitto REQUIRED IMPORTED_TARGET libmosquitto)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(protocols STATIC ${sources})
target_link_libraries(protocols PUBLIC pipeline Boost::url OpenSSL::SSL simdjson::simdjson
                                       PkgConfig::libdeflate PkgConfig::libmosquitto)
