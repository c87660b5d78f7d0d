# The extension module of the package gst_residual. Only pip builds it, through pyproject.toml.

if(NOT SKBUILD_PROJECT_VERSION VERSION_EQUAL PROJECT_VERSION)
  message(FATAL_ERROR "pyproject.toml must have the project's version, ${PROJECT_VERSION}")
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS native/frames.cpp native/module.cpp
                    native/runner.cpp)
target_compile_definitions(_native PRIVATE RESIDUAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(_native PRIVATE residual_static residual_unwinder)
target_compile_options(nanobind-static PRIVATE -w) # Its warnings are not ours to mend.
install(TARGETS _native DESTINATION gst_residual COMPONENT python)
