# The shared library, what `cmake --install` puts where, and the Debian package.
add_library(shared_tilerig SHARED ${api_sources})
set_target_properties(shared_tilerig PROPERTIES OUTPUT_NAME tilerig EXPORT_NAME tilerig
                      VERSION ${PROJECT_VERSION} SOVERSION 0
                      LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/package/exports.map)
target_compile_options(shared_tilerig PRIVATE ${strict_warnings})
target_include_directories(shared_tilerig INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(shared_tilerig PRIVATE libtilerig)
target_link_options(shared_tilerig PRIVATE -Wl,--as-needed
                    -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/package/exports.map)
add_dependencies(shared_tilerig tilerig)

install(TARGETS shared_tilerig EXPORT tilerig)
install(FILES include/tilerig/tilerig.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilerig)
install_pkg_config(tilerig ${PROJECT_DESCRIPTION})

# The program lies where the library finds it, and where it finds the Verilated default machine
# and the conformance vectors.
set(own_folder ${CMAKE_INSTALL_LIBDIR}/tilerig)
install(TARGETS tilerig emulated_ports DESTINATION ${own_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/prebuilt DESTINATION ${own_folder} OPTIONAL
        FILES_MATCHING PATTERN *.so)
install(DIRECTORY tests/vectors DESTINATION ${own_folder})
file(RELATIVE_PATH program_from_bin ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBDIR}/tilerig/tilerig)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
file(CREATE_LINK ${program_from_bin} ${PROJECT_BINARY_DIR}/links/tilerig SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/links/tilerig TYPE BIN)

install(DIRECTORY hw boards DESTINATION ${CMAKE_INSTALL_DATADIR}/tilerig)
install(FILES cmake/package/completion.sh RENAME tilerig
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs include TYPE DOC) # The manual links to the header.
install(PROGRAMS examples/quantize_onnx.py DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES examples/attention.csv DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT tilerig.1 COMMAND tilerig --man > tilerig.1 DEPENDS tilerig VERBATIM)
  add_custom_target(man_page ALL DEPENDS tilerig.1)
  install(FILES ${PROJECT_BINARY_DIR}/tilerig.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tilerig project" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "verilator (>= 5), g++, make, zlib1g-dev")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libxgboost0, umockdev, ocl-icd-libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "nats-server, yosys, nextpnr-ice40, fpga-icestorm, nextpnr-ecp5, fpga-trellis, openfpgaloader")
include(CPack)
