pkg_check_modules(RUNNER REQUIRED IMPORTED_TARGET gio-2.0>=2.72 libmicrohttpd>=0.9.71
                  libmosquitto)

# From a file to the plan of each pipeline. The fuzz tests link it too.
add_library(runner_config STATIC
  camera/elements.cpp
  camera/plan.cpp
  config/config.cpp
  config/node.cpp
  config/outputs.cpp
  config/properties.cpp
  config/source.cpp
  config/yaml.cpp
  config/yaml_parser.cpp
  secrets.cpp)
target_include_directories(runner_config PUBLIC .. PRIVATE ${PROJECT_SOURCE_DIR}/kernels/include)
target_link_libraries(runner_config PUBLIC PkgConfig::GST PkgConfig::RUNNER PRIVATE PkgConfig::YAML)

target_sources(gst-residual PRIVATE
  camera/baseline.cpp
  camera/camera.cpp
  camera/decoder.cpp
  camera/pipeline.cpp
  camera/recordings.cpp
  camera/scene.cpp
  camera/tally.cpp
  commands.cpp
  console.cpp
  log.cpp
  outputs/file.cpp
  outputs/metrics.cpp
  outputs/mqtt.cpp
  outputs/mqtt_session.cpp
  outputs/outputs.cpp
  outputs/prometheus.cpp
  outputs/spool.cpp
  site.cpp
  status.cpp)
target_link_libraries(gst-residual PRIVATE gstresidual runner_config nlohmann_json::nlohmann_json
                                           Threads::Threads)
add_dependencies(gst-residual residual_plugin)
