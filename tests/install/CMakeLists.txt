add_test(NAME install.prefix COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prefix_test.sh
                                     ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
set_property(TEST install.prefix PROPERTY ENVIRONMENT CMAKE=${CMAKE_COMMAND}
             CC=${CMAKE_C_COMPILER} "CFLAGS=${CMAKE_C_FLAGS}"
             CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}"
             "LDFLAGS=${CMAKE_EXE_LINKER_FLAGS}")

add_test(NAME install.links COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/links_test.sh ${PROJECT_SOURCE_DIR})

# Only a build against the distribution's GStreamer, with its library directory, can be packaged.
if(CPACK_RESIDUAL_GSTREAMER_DIR STREQUAL CPACK_RESIDUAL_PLUGIN_DIR)
  add_test(NAME install.package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package_test.sh
                                        ${PROJECT_BINARY_DIR})
  set_property(TEST install.package PROPERTY ENVIRONMENT CPACK=${CMAKE_CPACK_COMMAND})
endif()
