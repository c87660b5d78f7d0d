find_package(CLI11 REQUIRED)

add_executable(gst-residual main.cpp own_plugin.cpp)
target_include_directories(gst-residual PRIVATE .)
target_link_libraries(gst-residual PRIVATE PkgConfig::GST CLI11::CLI11)
target_compile_definitions(gst-residual PRIVATE RESIDUAL_VERSION="${PROJECT_VERSION}"
                                                RESIDUAL_BIN_TO_LIB="${RESIDUAL_BIN_TO_LIB}")

# Each directory adds its subcommand's sources and libraries to the gst-residual target.
add_subdirectory(doctor)
add_subdirectory(evaluate)
add_subdirectory(runner)
add_subdirectory(bench)
