cmake_minimum_required(VERSION 3.22)
project(gst-residual VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Exact residual-filter sums for camera focus, noise and health")

option(RESIDUAL_GSTREAMER "Build the plugin and the program, not just the kernels" ON)
option(RESIDUAL_CUDA "Build the CUDA back end if nvcc is found" ON)
option(RESIDUAL_TESTS "Build the tests" ON)
option(RESIDUAL_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(FeatureSummary)
include(BuildSettings)
include(Embed)
include(Fatbin)
include(Sanitizers)
include(Unity)

find_package(Threads REQUIRED)
add_subdirectory(kernels)

if(SKBUILD)
  add_subdirectory(python)
endif()

if(RESIDUAL_GSTREAMER)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(GST REQUIRED IMPORTED_TARGET gstreamer-1.0>=1.20 gstreamer-base-1.0
                    gstreamer-video-1.0)
  pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-cpp>=0.7)
  find_package(nlohmann_json 3.10 REQUIRED)
  add_subdirectory(plugin)
  add_subdirectory(pipelines/program)
endif()

include(Install)
include(Package)

if(RESIDUAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

feature_summary(WHAT ENABLED_FEATURES DISABLED_FEATURES)
