# A project of its own, which knows only the installed package.
cmake_minimum_required(VERSION 3.22)
project(outside LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 11) # The imported target must raise it.

find_package(gst-residual 0.1 REQUIRED COMPONENTS residual gstresidual)

add_executable(sums sums.cpp)
target_link_libraries(sums PRIVATE gst-residual::residual)

add_executable(meta meta.c)
target_link_libraries(meta PRIVATE gst-residual::gstresidual)
