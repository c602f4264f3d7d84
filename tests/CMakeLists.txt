find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/fuzz/[^/]*$")
add_executable(tidemark-tests ${sources})
target_link_libraries(tidemark-tests PRIVATE agent GTest::gmock GTest::gtest_main)
# Tests are long to optimize and quick to run.
target_compile_options(tidemark-tests PRIVATE -O1)
add_test(NAME unit COMMAND tidemark-tests --gtest_brief=1)
