# The plugin then needs cairo wherever it is loaded, which a small image may want to avoid.
option(RESIDUAL_OVERLAY "Build residualoverlay, which needs cairo" ON)
add_feature_info(Overlay RESIDUAL_OVERLAY "the residualoverlay element; needs cairo")
if(RESIDUAL_OVERLAY)
  pkg_check_modules(CAIRO REQUIRED IMPORTED_TARGET GLOBAL cairo)
  target_sources(residual_elements PRIVATE blend.cpp canvas.cpp drawing.cpp element.cpp overlay.cpp)
  target_link_libraries(residual_elements PUBLIC PkgConfig::CAIRO)
  target_compile_definitions(residual_elements INTERFACE RESIDUAL_HAVE_OVERLAY)
endif()
