# The meta library, which applications link.
add_library(gstresidual SHARED meta/file.cpp meta/meta.cpp meta/record.cpp meta/result.cpp)
target_include_directories(gstresidual PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                       PRIVATE .)
target_link_libraries(gstresidual PUBLIC $<BUILD_INTERFACE:PkgConfig::GST>
                                  PRIVATE residual_static residual_unwinder nlohmann_json::nlohmann_json)
set_target_properties(gstresidual PROPERTIES OUTPUT_NAME gstresidual-1.0
                                             VERSION ${PROJECT_VERSION} SOVERSION 0)
residual_limit_exports(gstresidual)

add_subdirectory(yaml)

# The plugin but for what needs NVIDIA's headers, which the tests build against stand-ins.
add_library(residual_elements OBJECT
  common/buffers.cpp
  common/element.cpp
  common/extras_query.cpp
  common/failure.cpp
  common/measure_choice.cpp
  common/property.cpp
  common/request_text.cpp
  common/result_finder.cpp
  common/video_format.cpp
  deepstream/source.cpp
  image/element.cpp
  image/renderer.cpp
  intake/intake.cpp
  intake/settings.cpp
  measure/analyser.cpp
  measure/cameras.cpp
  measure/element.cpp
  measure/output_queue.cpp
  measure/results.cpp
  measure/settings.cpp
  measure/shapes_text.cpp
  measure/stats.cpp
  memory/allocator.cpp
  memory/host_importer.cpp
  memory/importer.cpp
  memory/negotiation.cpp
  memory/pool.cpp
  memory/routes.cpp
  select/element.cpp
  select/selector.cpp
  sink/element.cpp)
target_include_directories(residual_elements PUBLIC .)
target_link_libraries(residual_elements PUBLIC gstresidual residual_static residual_yaml)

add_subdirectory(health)
add_subdirectory(objects)
add_subdirectory(overlay)

add_library(residual_plugin MODULE plugin.cpp)
target_link_libraries(residual_plugin PRIVATE residual_elements residual_unwinder)
target_compile_definitions(residual_plugin PRIVATE PACKAGE="${PROJECT_NAME}"
                                                   VERSION="${PROJECT_VERSION}")
set_target_properties(residual_plugin PROPERTIES
                      OUTPUT_NAME gstresidual LIBRARY_OUTPUT_DIRECTORY ${RESIDUAL_PLUGIN_BUILD_DIR})
residual_limit_exports(residual_plugin)

include(deepstream/deepstream.cmake)
include(memory/importers.cmake)
