# libtilerig-runtime, which runs bundles on boards, and the installed files that both libraries share.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

pkg_check_modules(RUNTIME REQUIRED IMPORTED_TARGET libcjson zlib)
find_path(ICU_INCLUDE_DIR unicode/utf8.h REQUIRED) # Only for its macros.

find_sources(runtime_sources api/runtime/*.c driver/runtime/*.c driver/port/axi/*.c
             driver/port/link/*.c driver/port/usb/*.c driver/port/serial/*.c
             isa/check/*.c isa/hw*.c base/json*.c)
list(APPEND runtime_sources
     api/bundle.c api/call.c api/network.c
     base/buffer.c base/crc.c base/decimal.c base/error.c base/file.c base/folder.c
     base/known_names.c base/library.c base/map.c base/path.c base/sysfs.c base/temporary.c
     base/text.c
     isa/board.c isa/board_keys.c isa/board_name.c
     isa/insn.c isa/mode.c isa/schedule.c isa/stream.c
     driver/compiler/quantized/format.c driver/device_spec.c
     driver/graph/compute.c driver/graph/graph.c driver/graph/resize.c
     driver/port/port.c driver/port/port_axi.c driver/port/port_ftdi.c driver/port/vcr.c
     driver/port/link_port.c driver/port/port_serial.c
     driver/workload/quantized/plain.c driver/workload/quantized/rescale.c
     driver/workload/tensor/tensor.c)

find_sources(board_files boards/*/board.json)
string(REPLACE ";" "," board_list "${board_files}")
add_custom_command(
  OUTPUT embedded_boards.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded_boards.c
          -DEMBEDDED=${board_list} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${board_files} cmake/embed.cmake
  COMMENT "Embedding the boards' descriptions"
  VERBATIM)

add_library(shared_runtime SHARED ${runtime_sources} ${PROJECT_BINARY_DIR}/embedded_boards.c)
set_target_properties(shared_runtime PROPERTIES OUTPUT_NAME tilerig-runtime EXPORT_NAME runtime
                      VERSION ${PROJECT_VERSION} SOVERSION 0
                      LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/package/exports.map)
target_include_directories(shared_runtime PRIVATE ${PROJECT_SOURCE_DIR}
                           INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                     $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(shared_runtime SYSTEM PRIVATE ${ICU_INCLUDE_DIR})
# The linker drops the functions that only the rest of tilerig calls, with what they would need.
target_compile_options(shared_runtime PRIVATE ${strict_warnings} -ffunction-sections -fdata-sections
                       -fno-semantic-interposition)
target_link_options(shared_runtime PRIVATE -Wl,--as-needed -Wl,--gc-sections
                    -Wl,--version-script=${PROJECT_SOURCE_DIR}/cmake/package/exports.map)
target_link_libraries(shared_runtime PRIVATE PkgConfig::RUNTIME PkgConfig::FTDI ${serial_library}
                      ${CMAKE_DL_LIBS} m)
if(NOT TILERIG_SANITIZE AND NOT TILERIG_FUZZ)
  target_link_options(shared_runtime PRIVATE -Wl,--no-undefined)
endif()

# install_pkg_config(NAME DESCRIPTION)
function(install_pkg_config name description)
  file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/package/tilerig.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install(TARGETS shared_runtime EXPORT tilerig)
install_pkg_config(tilerig-runtime "Runs compiled networks on VTA-style accelerator boards")
install(FILES include/tilerig/runtime.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/tilerig)
install(FILES boards/70-tilerig.rules DESTINATION lib/udev/rules.d)
install(EXPORT tilerig NAMESPACE tilerig:: FILE tilerig-config.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/tilerig)
write_basic_package_version_file(tilerig-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tilerig-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/tilerig)
