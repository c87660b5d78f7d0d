# find_package(gst-residual [COMPONENTS residual gstresidual]) gives these imported targets:
#   gst-residual::residual     the C++ API, which needs no GStreamer
#   gst-residual::gstresidual  the C API of the meta, which needs GStreamer's development files

# The prefix follows from this path, and /lib may be a link into /usr.
get_filename_component(gst-residual_TARGETS "${CMAKE_CURRENT_LIST_DIR}/libraries.cmake" REALPATH)
include("${gst-residual_TARGETS}")
set(gst-residual_residual_FOUND TRUE)

find_package(PkgConfig QUIET)
if(TARGET gst-residual::gstresidual AND PKG_CONFIG_FOUND)
  pkg_check_modules(GST_RESIDUAL_GSTREAMER QUIET IMPORTED_TARGET gstreamer-1.0>=1.20)
  set(gst-residual_gstresidual_FOUND ${GST_RESIDUAL_GSTREAMER_FOUND})
endif()
if(gst-residual_gstresidual_FOUND)
  target_link_libraries(gst-residual::gstresidual INTERFACE PkgConfig::GST_RESIDUAL_GSTREAMER)
endif()

foreach(component IN LISTS gst-residual_FIND_COMPONENTS)
  if(gst-residual_FIND_REQUIRED_${component} AND NOT gst-residual_${component}_FOUND)
    set(gst-residual_FOUND FALSE)
    set(gst-residual_NOT_FOUND_MESSAGE "'${component}' is not available. The components are \
residual and gstresidual, which needs pkg-config and GStreamer's development files.")
  endif()
endforeach()
