file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(protocols STATIC ${sources})
target_link_libraries(protocols PUBLIC pipeline Boost::url simdjson::simdjson PkgConfig::libdeflate)
