add_executable(describe-elements describe_elements.cpp)
target_link_libraries(describe-elements PRIVATE gstresidual residual)
target_compile_options(describe-elements PRIVATE ${RESIDUAL_TEST_FLAGS})

# Every installed header in one object, whose debugging information describes all their types.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/include/*
                                            ${PROJECT_SOURCE_DIR}/plugin/include/*)
list(TRANSFORM headers REPLACE ".*/include/(.*)" "#include <\\1>\n")
string(JOIN "" includes ${headers})
file(CONFIGURE OUTPUT headers.cpp CONTENT "${includes}")
add_library(public_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/headers.cpp)
target_link_libraries(public_headers PRIVATE gstresidual residual)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(public_headers PRIVATE -gdwarf-4 -fno-eliminate-unused-debug-types
                                                -femit-class-debug-always)
else()
  set(selection -k "not layouts") # Another compiler spells the types differently.
endif()

set(not_in_this_build
    $<$<NOT:$<BOOL:${RESIDUAL_HAVE_CUDA_MEMORY}>>:memory:CUDAMemory>
    $<$<NOT:$<BOOL:${RESIDUAL_HAVE_NVMM}>>:memory:NVMM>
    $<$<NOT:$<BOOL:${RESIDUAL_OVERLAY}>>:residualoverlay>)
list(JOIN not_in_this_build " " not_in_this_build)
set(environment ${RESIDUAL_TEST_ENVIRONMENT}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/runner
    GST_RESIDUAL=$<TARGET_FILE:gst-residual>
    DESCRIBE_ELEMENTS=$<TARGET_FILE:describe-elements>
    HEADERS_OBJECT=$<TARGET_OBJECTS:public_headers>
    LIBRARIES=$<TARGET_SONAME_FILE:residual>:$<TARGET_SONAME_FILE:gstresidual>:$<TARGET_FILE:residual_plugin>
    NOT_IN_THIS_BUILD=${not_in_this_build})

# It loads no GStreamer itself, so the distribution's interpreter serves every build.
set(pytest /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME surface COMMAND ${pytest} ${selection})
set_tests_properties(surface PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}")
add_custom_target(record-surface VERBATIM USES_TERMINAL
                  COMMAND ${CMAKE_COMMAND} -E env ${environment} RECORD_SURFACE=1 ${pytest})
add_dependencies(record-surface gst-residual describe-elements public_headers)
