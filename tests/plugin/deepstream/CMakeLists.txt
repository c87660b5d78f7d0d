# It has DeepStream's name, so the plugin finds it once a test has loaded it. It lies where no other
# program looks.
add_library(deepstream_stand_in SHARED stand_in.cpp)
target_include_directories(deepstream_stand_in SYSTEM PUBLIC include)
target_link_libraries(deepstream_stand_in PUBLIC PkgConfig::GST)
set_target_properties(deepstream_stand_in PROPERTIES OUTPUT_NAME nvdsgst_meta
                      CXX_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/deepstream-stand-in)

add_library(deepstream_muxer STATIC muxer.cpp)
target_link_libraries(deepstream_muxer PUBLIC deepstream_stand_in nvmm_stand_in)
# So that LD_LIBRARY_PATH can put NVIDIA's libraries in the stand-in's place.
target_link_options(deepstream_muxer INTERFACE LINKER:--enable-new-dtags)

residual_add_tests(deepstream GPU
  SOURCES batch_test.cpp health_test.cpp objects_test.cpp user_meta_test.cpp
  LIBRARIES residual_with_nvmm deepstream_muxer plugin_harness residual_faults
            nlohmann_json::nlohmann_json)

# It is run by hand.
add_executable(batch-bench bench.cpp)
target_link_libraries(batch-bench PRIVATE residual_with_nvmm deepstream_muxer plugin_fixtures
                                          bench_timing PkgConfig::GST_CHECK)

set(RESIDUAL_TEST_DEEPSTREAM_DIR "" CACHE PATH "DeepStream 9's meta libraries, to test against too")
if(RESIDUAL_TEST_DEEPSTREAM_DIR)
  add_test(NAME deepstream.nvidia COMMAND test-deepstream "*,[.nvidia]")
  set_tests_properties(deepstream.nvidia PROPERTIES TIMEOUT 1800
    FAIL_REGULAR_EXPRESSION ${RESIDUAL_TRACER_VERDICT} ENVIRONMENT
    "${RESIDUAL_TEST_ENVIRONMENT};${RESIDUAL_TRACER};LD_LIBRARY_PATH=${RESIDUAL_DOUBLE_DIR}:${RESIDUAL_TEST_DEEPSTREAM_DIR}")
endif()
