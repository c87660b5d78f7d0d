# Builds everything with a sanitizer. .ci/sanitize says how to run the tests of such a build.

set(RESIDUAL_SANITIZE "" CACHE STRING "address (with leak detection and UBSan), or thread")
if(NOT RESIDUAL_SANITIZE)
  return()
elseif(RESIDUAL_SANITIZE STREQUAL address)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  add_link_options($<${is_program}:${PROJECT_SOURCE_DIR}/tests/stress/start_up_leaks.cpp>)
elseif(RESIDUAL_SANITIZE STREQUAL thread)
  set(sanitizers -fsanitize=thread)
else()
  message(FATAL_ERROR "RESIDUAL_SANITIZE takes address or thread, not '${RESIDUAL_SANITIZE}'")
endif()
add_compile_options(${sanitizers} -O0 -g1 -D_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})

function(residual_precompile targets)
  list(TRANSFORM ARGN REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
  foreach(target ${targets})
    if(TARGET ${target})
      target_precompile_headers(${target} PRIVATE ${ARGN})
    endif()
  endforeach()
endfunction()

# Compiling takes far longer than the tests do. So only the arithmetic and records are optimised,
# and the larger targets parse the larger headers once.
function(residual_adjust_sanitized_targets)
  foreach(target residual_objects residual_faults residual_health gstresidual)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE -O1)
    endif()
  endforeach()
  # It runs in the middle of unwinding, where a sanitizer's own clean-up would abort.
  target_compile_options(residual_unwinder PRIVATE -fno-sanitize=all)
  set(common algorithm chrono functional map memory mutex optional string vector)
  residual_precompile(residual_objects ${common})
  residual_precompile("residual_elements;runner_config;gst-residual" ${common} filesystem thread
                      gst/gst.h nlohmann/json.hpp)
  residual_precompile("test-plugin;test-health" ${common} random gst/video/video.h
                      support/catch.hpp)
endfunction()
cmake_language(DEFER CALL residual_adjust_sanitized_targets)
