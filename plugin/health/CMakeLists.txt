# For the program, which does not link the plugin: health/alarm.hpp and health/carry_over.hpp.
add_library(residual_health_headers INTERFACE)
target_include_directories(residual_health_headers INTERFACE ..)

# The decision logic, which knows nothing of GStreamer.
add_library(residual_health STATIC
  alignment.cpp band.cpp baseline.cpp clock.cpp comparison.cpp damage.cpp diagnosis.cpp evidence.cpp
  hold.cpp liveness.cpp match.cpp monitor.cpp pattern.cpp picture.cpp replay.cpp rules.cpp sight.cpp
  small_picture.cpp watcher.cpp)
target_link_libraries(residual_health PUBLIC residual_static residual_health_headers)

target_sources(residual_elements PRIVATE baseline_file.cpp camera_state.cpp element.cpp
                                         reporter.cpp results.cpp roster.cpp view.cpp)
target_link_libraries(residual_elements PUBLIC residual_health PRIVATE nlohmann_json::nlohmann_json)
