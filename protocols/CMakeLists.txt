find_package(OpenSSL 3 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(protocols STATIC ${sources})
target_link_libraries(protocols PUBLIC pipeline Boost::url OpenSSL::SSL simdjson::simdjson
                                       PkgConfig::libdeflate)
