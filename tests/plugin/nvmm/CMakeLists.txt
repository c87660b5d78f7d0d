# It has JetPack's soname, so the importer finds it once the test has loaded it. It lies where no
# other program looks.
add_library(nvmm_stand_in SHARED pool.cpp stand_in.cpp)
target_include_directories(nvmm_stand_in PUBLIC . ${PROJECT_SOURCE_DIR}/tests
                                                ${PROJECT_SOURCE_DIR}/plugin)
target_include_directories(nvmm_stand_in SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(nvmm_stand_in PUBLIC residual PkgConfig::GST PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(nvmm_stand_in PROPERTIES OUTPUT_NAME nvbufsurface SOVERSION 1.0.0
                      CXX_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/nvmm-stand-in)

set(RESIDUAL_MOCK_JETSON_DIR ${PROJECT_BINARY_DIR}/mock-jetson CACHE INTERNAL "")

# The plugin as a Jetson with DeepStream would build it. Tests link it, and the mock Jetson loads it.
set(plugin ${PROJECT_SOURCE_DIR}/plugin)
add_library(residual_with_nvmm SHARED ${plugin}/plugin.cpp ${plugin}/memory/nvmm_format.cpp
            ${plugin}/memory/nvmm_importer.cpp ${plugin}/memory/nvmm_registry.cpp
            ${plugin}/deepstream/batch.cpp ${plugin}/deepstream/library.cpp
            ${plugin}/deepstream/user_meta.cpp)
target_include_directories(residual_with_nvmm SYSTEM PUBLIC ../deepstream/include)
target_link_libraries(residual_with_nvmm PUBLIC nvmm_stand_in PRIVATE residual_elements)
target_compile_definitions(residual_with_nvmm PRIVATE
                           $<TARGET_PROPERTY:residual_plugin,COMPILE_DEFINITIONS>)
set_target_properties(residual_with_nvmm PROPERTIES OUTPUT_NAME gstresidual
                      LIBRARY_OUTPUT_DIRECTORY ${RESIDUAL_MOCK_JETSON_DIR}/lib/gstreamer-1.0)
residual_limit_exports(residual_with_nvmm)

add_subdirectory(mocks)

residual_add_tests(nvmm GPU SOURCES nvmm_test.cpp LIBRARIES residual_with_nvmm plugin_harness)
