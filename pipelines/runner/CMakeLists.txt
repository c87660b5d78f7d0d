pkg_check_modules(RUNNER REQUIRED IMPORTED_TARGET gio-2.0 libmicrohttpd>=0.9.71 libmosquitto)

target_sources(gst-residual PRIVATE
  camera/baseline.cpp
  camera/camera.cpp
  camera/decoder.cpp
  camera/elements.cpp
  camera/pipeline.cpp
  camera/plan.cpp
  camera/recordings.cpp
  camera/scene.cpp
  camera/tally.cpp
  commands.cpp
  config/config.cpp
  config/node.cpp
  config/outputs.cpp
  config/properties.cpp
  config/source.cpp
  config/yaml.cpp
  console.cpp
  log.cpp
  outputs/file.cpp
  outputs/metrics.cpp
  outputs/mqtt.cpp
  outputs/mqtt_session.cpp
  outputs/outputs.cpp
  outputs/prometheus.cpp
  outputs/spool.cpp
  secrets.cpp
  site.cpp
  status.cpp)
target_link_libraries(gst-residual PRIVATE gstresidual PkgConfig::RUNNER PkgConfig::YAML
                                           nlohmann_json::nlohmann_json Threads::Threads)
add_dependencies(gst-residual residual_plugin)
