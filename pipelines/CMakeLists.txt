find_package(CLI11 REQUIRED)

add_executable(gst-residual main.cpp)
target_include_directories(gst-residual PRIVATE .)
target_link_libraries(gst-residual PRIVATE PkgConfig::GST CLI11::CLI11)
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS RESIDUAL_VERSION="${PROJECT_VERSION}"
             RESIDUAL_BIN_TO_LIB="${RESIDUAL_BIN_TO_LIB}")

# Each directory adds its subcommand's sources and libraries to the gst-residual target.
add_subdirectory(doctor)
add_subdirectory(evaluate)
add_subdirectory(runner)
add_subdirectory(bench)

# Pixels and records are the libraries' work. What is left here builds a third faster this way.
if(NOT RESIDUAL_SANITIZE)
  target_compile_options(gst-residual PRIVATE $<$<CONFIG:Release>:-O1>)
  # These parse the command line once.
  set_source_files_properties(main.cpp bench/command.cpp doctor/command.cpp evaluate/command.cpp
                              runner/commands.cpp PROPERTIES COMPILE_OPTIONS -O0)
  target_compile_options(runner_config PRIVATE $<$<CONFIG:Release>:-O1>)
endif()
