pkg_check_modules(GST_CHECK REQUIRED IMPORTED_TARGET gstreamer-check-1.0 gstreamer-allocators-1.0)

add_library(plugin_fixtures STATIC fixtures.cpp)
target_include_directories(plugin_fixtures PUBLIC ${PROJECT_SOURCE_DIR}/plugin)
target_link_libraries(plugin_fixtures PUBLIC test_support gstresidual residual)

add_library(plugin_harness STATIC harness.cpp)
target_link_libraries(plugin_harness PUBLIC plugin_fixtures PkgConfig::GST_CHECK)
target_compile_options(plugin_harness PRIVATE ${RESIDUAL_TEST_FLAGS})

residual_add_tests(plugin GPU NEEDS gdp jpeg
  SOURCES evidence_test.cpp features_test.cpp flight_test.cpp frames_test.cpp meta_test.cpp
          objects_test.cpp pool_test.cpp properties_test.cpp routes_test.cpp select_test.cpp sink_test.cpp
          ${PROJECT_SOURCE_DIR}/plugin/common/extras_query.cpp
  LIBRARIES plugin_harness residual_static nlohmann_json::nlohmann_json)
add_dependencies(test-plugin residual_plugin)
if(RESIDUAL_HAVE_CUDA_MEMORY)
  target_sources(test-plugin PRIVATE cuda_memory_test.cpp)
  target_link_libraries(test-plugin PRIVATE PkgConfig::GST_CUDA)
endif()

if(TARGET PkgConfig::GST_ANALYTICS)
  target_sources(test-plugin PRIVATE analytics_test.cpp)
  target_link_libraries(test-plugin PRIVATE PkgConfig::GST_ANALYTICS)
endif()

residual_add_tests(yaml SOURCES yaml_test.cpp LIBRARIES residual_yaml)

set(locales ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME plugin.make-locale COMMAND localedef -i de_DE -f UTF-8 ${locales}/de_DE.UTF-8)
add_test(NAME plugin.locale COMMAND test-plugin [locale])
if(RESIDUAL_HAVE_CUDA)
  set(double ${RESIDUAL_DOUBLE_DIR})
endif()
add_test(NAME plugin.driver COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/driver_test.sh ${double})
add_test(NAME plugin.doctor COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/doctor_test.sh
                                    $<TARGET_FILE:gst-residual> ${double})
add_test(NAME plugin.exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports_test.sh
         $<TARGET_FILE:residual> $<TARGET_FILE:gstresidual> $<TARGET_FILE:residual_plugin>)
add_test(NAME plugin.packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages_test.sh)
add_test(NAME plugin.raw-bayer COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/raw_bayer_test.sh
                                       ${PROJECT_SOURCE_DIR}/pipelines/examples/raw-bayer.sh)
set(python_test ${CMAKE_CURRENT_SOURCE_DIR}/python_test.sh
                ${PROJECT_SOURCE_DIR}/pipelines/examples/read_meta.py)
add_test(NAME plugin.python COMMAND ${python_test} pngenc)
add_test(NAME plugin.python.jpeg COMMAND ${python_test} jpegenc)
set_tests_properties(plugin.python.jpeg PROPERTIES LABELS needs-jpeg)
set_tests_properties(plugin.doctor plugin.driver plugin.python plugin.python.jpeg
                     plugin.raw-bayer PROPERTIES ENVIRONMENT "${RESIDUAL_TEST_ENVIRONMENT}")
set_tests_properties(plugin.make-locale PROPERTIES FIXTURES_SETUP locale)
set_tests_properties(plugin.locale PROPERTIES FIXTURES_REQUIRED locale
                     ENVIRONMENT "${RESIDUAL_TEST_ENVIRONMENT};LOCPATH=${locales}")

include(CheckIncludeFile)
check_include_file(EGL/egl.h RESIDUAL_HAVE_EGL_HEADER)
if(RESIDUAL_HAVE_CUDA AND RESIDUAL_HAVE_EGL_HEADER)
  add_subdirectory(nvmm)
  add_subdirectory(deepstream)
endif()
