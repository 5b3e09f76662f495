pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(WARNING "No tests: cmocka is missing (package libcmocka-dev)")
  return()
endif()
set(TILERIG_TEST_CACHE ${PROJECT_BINARY_DIR}/test-cache CACHE PATH "The tests' Verilated models")

find_sources(support support/*.c extras/seismic/support/*.c)
list(REMOVE_ITEM support tests/support/lab.c)
list(FILTER support EXCLUDE REGEX "${left_out}")
list(TRANSFORM support PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC libtilerig lab PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
                           PROGRAM="$<TARGET_FILE:tilerig>" TEST_CACHE="${TILERIG_TEST_CACHE}")
set_source_files_properties(support/left_out.c PROPERTIES COMPILE_DEFINITIONS "${extra_definitions}")

find_sources(programs test_*.c)
list(FILTER programs EXCLUDE REGEX "${left_out}")
if(NOT NATS_FOUND)
  list(FILTER programs EXCLUDE REGEX test_farm)
endif()
# These spend their time in other programs, so the sanitizers have nothing to add.
set(tool_programs hw.synthesis hw.routing hw.board_lint hw.sdram hw.xilinx_ram hw.cells hw.board_clocks
    hw.board_synthesis hw.ulx3s_pins hw.mul_pair cli.html_browser cli.manual cli.pynq_z2 cli.vivado cli.boards
    cli.board_networks cli.board_bundles driver.cpu_qemu driver.cpu_simde extras.attributes_opencl)
# All the tests of these are long. Other programs have a quick test of the same feature.
set(long_programs hw.synthesis hw.cells cli.board_networks cli.broken_cores driver.cpu_simde driver.opencl
    driver.opencl_quantized driver.sipeed_bridge extras.attributes_opencl)

# add_labelled(TEST LABELS COMMAND...): `./dev test` leaves out the label "long" unless it gets --full,
# and the label "tools" if it gets --sanitize.
function(add_labelled test labels)
  add_test(NAME ${test} COMMAND ${ARGN})
  set_tests_properties(${test} PROPERTIES LABELS "${labels}" TIMEOUT 1800 SKIP_RETURN_CODE 77)
  set(leaks "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp':print_suppressions=0")
  set_property(TEST ${test} PROPERTY ENVIRONMENT "${leaks}")
endfunction()

foreach(path IN LISTS programs)
  string(REGEX REPLACE "^tests/([a-z]+)(/.*)?/test_(.*)\\.c$" "\\1.\\3" name ${path})
  add_executable(${name} ${PROJECT_SOURCE_DIR}/${path})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(${name} tilerig)
  set(tools "")
  if(name IN_LIST tool_programs)
    set(tools tools)
  endif()
  if(name IN_LIST long_programs)
    add_labelled(${name}.long "long;${tools}" ${name})
    continue()
  endif()
  # A program with tests of both tiers runs once for each; see support/check.h.
  add_labelled(${name} "${tools}" ${name})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT TEST_TIER=quick)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path})
  file(STRINGS ${PROJECT_SOURCE_DIR}/${path} long_tests REGEX "ADD_LONG|LONG_TIER")
  if(long_tests)
    add_labelled(${name}.long "long;${tools}" ${name})
    set_property(TEST ${name}.long APPEND PROPERTY ENVIRONMENT TEST_TIER=long)
  endif()
endforeach()

add_executable(planted_observe planted/observe.c)
target_link_libraries(planted_observe PRIVATE libtilerig)

target_link_libraries(api.calls PRIVATE shared_tilerig)
target_link_libraries(api.networks PRIVATE shared_tilerig)
target_link_libraries(api.allocations PRIVATE shared_tilerig)
target_link_libraries(api.locale PRIVATE shared_tilerig)
target_link_libraries(api.runtime_library PRIVATE shared_runtime)
add_dependencies(api.runtime_library run_bundle)
target_compile_definitions(api.runtime_library PRIVATE RUN_BUNDLE="$<TARGET_FILE:run_bundle>"
                           RUNTIME_LIBRARY="$<TARGET_FILE:shared_runtime>")
target_link_libraries(api.command PRIVATE shared_tilerig)
if(NATS_FOUND)
  target_link_libraries(api.farm_calls PRIVATE shared_tilerig)
endif()
add_dependencies(tuner.xgboost tuner.strategies)
target_compile_definitions(tuner.xgboost PRIVATE STRATEGIES_TEST="$<TARGET_FILE:tuner.strategies>")
target_link_libraries(cli.leftover_tokens PRIVATE shared_tilerig)

target_link_options(tuner.noise PRIVATE LINKER:--wrap=tr_device_load)

add_executable(usb_client sim/usb_client.c)
target_link_libraries(usb_client PRIVATE libtilerig)
target_compile_definitions(sim.emulator PRIVATE USB_CLIENT="$<TARGET_FILE:usb_client>")
add_dependencies(sim.emulator usb_client)

# Without ONNX Runtime, which `./dev test --full` installs, this test is skipped.
set(onnx ${PROJECT_BINARY_DIR}/onnxruntime)
add_labelled(driver.onnx_runtime.long "long;tools" sh -c [[test -f "$0" && exec "$@" || exit 77]]
             ${onnx}/installed.txt ${onnx}/bin/python -B
             ${CMAKE_CURRENT_SOURCE_DIR}/driver/graph/onnx_runtime.py $<TARGET_FILE:tilerig>)
add_labelled(hw.formal tools ${CMAKE_CURRENT_SOURCE_DIR}/hw/formal/prove.sh tokens)
add_labelled(hw.formal.long "long;tools" ${CMAKE_CURRENT_SOURCE_DIR}/hw/formal/prove.sh)

# Python cannot load a sanitized library. Debian's packages are for its own Python, which comes first.
find_program(TILERIG_PYTHON python3 HINTS /usr/bin)
if(NOT TILERIG_SANITIZE)
  add_labelled(api.python "" ${TILERIG_PYTHON} -B -m pytest -rs -m "not long")
  add_labelled(api.python.long long ${TILERIG_PYTHON} -B -m pytest -rs -m long)
  set_tests_properties(api.python api.python.long PROPERTIES WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} ENVIRONMENT
                       "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TILERIG_CACHE=${TILERIG_TEST_CACHE}")
  set_tests_properties(api.python api.python.long PROPERTIES COST 30)
endif()

# CTest starts the costliest tests first, so that none of them ends the run alone.
set_tests_properties(hw.routing.long hw.synthesis.long hw.cells.long cli.board_faults.long PROPERTIES COST 200)
set_tests_properties(cli.boards.long cli.board_networks.long cli.board_bundles.long sim.conformance.long
                     hw.formal.long PROPERTIES COST 90)
set_tests_properties(sim.conformance sim.timing cli.board_stages tuner.noise PROPERTIES COST 20)

add_library(stand_in_libcma MODULE stand_ins/libcma.c)
add_dependencies(cli.pynq_z2 tilerig-on-zynq)
add_dependencies(cli.axi stand_in_libcma tilerig-on-zynq)
target_compile_definitions(cli.axi PRIVATE STAND_IN_LIBCMA="$<TARGET_FILE:stand_in_libcma>")
if(TARGET cli.stale_files)
  add_library(stand_in_failing_calls MODULE stand_ins/failing_calls.c)
  target_compile_options(stand_in_failing_calls PRIVATE -U_FORTIFY_SOURCE)
  add_dependencies(cli.stale_files stand_in_failing_calls)
  target_compile_definitions(cli.stale_files PRIVATE FAILING_CALLS="$<TARGET_FILE:stand_in_failing_calls>")
endif()
include(driver/cpu.cmake)

# tests/install.sh runs the examples. Here they are built for the compiler's and the linter's eyes.
find_sources(examples ${PROJECT_SOURCE_DIR}/docs/examples/*.c)
list(TRANSFORM examples PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(examples OBJECT ${examples})
target_compile_options(examples PRIVATE ${strict_warnings})
target_link_libraries(examples PRIVATE shared_tilerig)
