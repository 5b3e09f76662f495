# The Python package, which holds the shared library and the program. pyproject.toml puts it into a
# wheel. Any other build has it in python/, as links, so that PYTHONPATH=build/python finds it.
add_custom_target(python_package)
add_dependencies(python_package shared_tilerig tilerig)

if(SKBUILD)
  # A wheel holds no links.
  set_property(TARGET shared_tilerig PROPERTY VERSION)
  set_property(TARGET shared_tilerig PROPERTY SOVERSION)
  # The library then needs all that the program does, so the import finds whatever is missing.
  target_link_options(shared_tilerig PRIVATE -Wl,--no-as-needed)
  install(TARGETS shared_tilerig tilerig emulated_ports DESTINATION tilerig COMPONENT python)
  install(DIRECTORY tests/vectors DESTINATION tilerig COMPONENT python)
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/tilerig)
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/api/python/tilerig/*.py)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package})
foreach(path IN LISTS modules ITEMS ${PROJECT_BINARY_DIR}/libtilerig.so ${PROJECT_BINARY_DIR}/tilerig)
  get_filename_component(name ${path} NAME)
  file(CREATE_LINK ${path} ${package}/${name} SYMBOLIC)
endforeach()
