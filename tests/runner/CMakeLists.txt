# The distribution's interpreter is the one that has its PyGObject and pytest.
find_program(RESIDUAL_PYTHON python3 HINTS /usr/bin REQUIRED)
set(environment ${RESIDUAL_TEST_ENVIRONMENT} GST_RESIDUAL=$<TARGET_FILE:gst-residual>)

if(RESIDUAL_HAVE_CUDA)
  add_library(faulty_gpu MODULE faulty_gpu.cpp)
  target_include_directories(faulty_gpu PRIVATE ..)
  target_link_libraries(faulty_gpu PRIVATE cuda_double)
  list(APPEND environment FAULTY_GPU=$<TARGET_FILE:faulty_gpu>)
endif()

function(add_runner_test name)
  add_test(NAME runner.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
           COMMAND ${RESIDUAL_PYTHON} -B -m pytest -q -p no:cacheprovider ${ARGN})
  set_tests_properties(runner.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
endfunction()

set(plugins jpeg libav soup videoparsersbad)
list(JOIN plugins " or " needs_a_plugin)
foreach(suite alarms config files kill limits media network_outputs secrets supervision)
  add_runner_test(${suite} test_${suite}.py -m "not (${needs_a_plugin})")
endforeach()
foreach(plugin ${plugins})
  add_runner_test(${plugin} -m ${plugin})
  set_tests_properties(runner.${plugin} PROPERTIES LABELS needs-${plugin})
endforeach()
list(TRANSFORM plugins PREPEND needs- OUTPUT_VARIABLE needs_all)
foreach(suite camera_kinds camera_access camera_pictures camera_pace events pictures web browser
              fleet scan)
  add_runner_test(${suite} test_${suite}.py -m "not srt")
  set_tests_properties(runner.${suite} PROPERTIES LABELS "${needs_all}" COST 100)
endforeach()
add_runner_test(srt -m srt)
set_tests_properties(runner.srt PROPERTIES LABELS "${needs_all};needs-srt")
if(TARGET mock_jetson)
  add_runner_test(jetson test_jetson.py)
  set_tests_properties(runner.jetson PROPERTIES LABELS "${needs_all}")
  set_property(TEST runner.jetson APPEND PROPERTY ENVIRONMENT
               MOCK_JETSON=${RESIDUAL_MOCK_JETSON_DIR} CUDA_DOUBLE=${RESIDUAL_DOUBLE_DIR})
endif()
add_test(NAME runner.chaos COMMAND ${RESIDUAL_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/chaos.py 60)
set_tests_properties(runner.chaos PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}"
                     LABELS "${needs_all}" COST 100)
# These mostly wait, so they start first.
set_tests_properties(runner.jpeg runner.alarms PROPERTIES COST 100)
# A sanitizer's build cannot keep to the caps on CPU time and memory.
if(NOT RESIDUAL_SANITIZE)
  set_property(TEST runner.limits APPEND PROPERTY ENVIRONMENT RESIDUAL_TEST_CAPS=1)
  set_property(TEST runner.limits PROPERTY LABELS capped)
endif()
set_property(TEST runner.network_outputs PROPERTY FIXTURES_REQUIRED locale)
set_property(TEST runner.network_outputs APPEND PROPERTY ENVIRONMENT
             LOCPATH=${PROJECT_BINARY_DIR}/tests/plugin)

residual_add_tests(launch SOURCES launch_test.cpp LIBRARIES program_common)
add_test(NAME runner.services COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/services_test.sh)
