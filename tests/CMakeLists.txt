pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(WARNING "No tests: cmocka is missing (package libcmocka-dev)")
  return()
endif()
set(TILERIG_TEST_CACHE ${PROJECT_BINARY_DIR}/test-cache CACHE PATH "The tests' Verilated models")

find_sources(support support/*.c)
list(REMOVE_ITEM support tests/support/lab.c)
list(TRANSFORM support PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC libtilerig lab PkgConfig::CMOCKA)
target_compile_definitions(test_support PUBLIC SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
                           PROGRAM="$<TARGET_FILE:tilerig>" TEST_CACHE="${TILERIG_TEST_CACHE}")

find_sources(programs test_*.c)
if(NOT NATS_FOUND)
  list(FILTER programs EXCLUDE REGEX test_farm)
endif()
if(NOT (FFTW_FOUND AND PNG_FOUND AND SEGYIO_INCLUDE_DIR AND SEGYIO_LIBRARY))
  list(FILTER programs EXCLUDE REGEX "cli/test_attribute(_segy|_image)?[.]c")
endif()
foreach(path IN LISTS programs)
  string(REGEX REPLACE "^tests/(.*)/test_(.*)\\.c$" "\\1.\\2" name ${path})
  add_executable(${name} ${PROJECT_SOURCE_DIR}/${path})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(${name} tilerig)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800 SKIP_RETURN_CODE 77 ENVIRONMENT
    "LSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp':print_suppressions=0")
endforeach()

target_link_libraries(tuner.api PRIVATE shared_tilerig)

add_executable(usb_client sim/usb_client.c)
target_link_libraries(usb_client PRIVATE libtilerig)
target_compile_definitions(sim.emulator PRIVATE USB_CLIENT="$<TARGET_FILE:usb_client>")
add_dependencies(sim.emulator usb_client)

# These spend their time in other programs, so the sanitizers have nothing to add.
set_tests_properties(hw.synthesis PROPERTIES LABELS tools COST 100)
set_tests_properties(hw.routing hw.board_lint hw.sdram cli.html_browser PROPERTIES LABELS tools)
set_tests_properties(driver.attributes_opencl PROPERTIES LABELS tools COST 60)
set_tests_properties(hw.routing PROPERTIES COST 200)
add_test(NAME hw.formal COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hw/formal/prove.sh)
set_tests_properties(hw.formal PROPERTIES LABELS tools COST 30 TIMEOUT 1800 SKIP_RETURN_CODE 77)

add_library(stand_in_libcma MODULE stand_ins/libcma.c)
add_dependencies(cli.axi stand_in_libcma)
target_compile_definitions(cli.axi PRIVATE STAND_IN_LIBCMA="$<TARGET_FILE:stand_in_libcma>")
set_tests_properties(cli.boards PROPERTIES LABELS tools COST 90)
include(driver/cpu.cmake)

# tests/install.sh runs the examples. Here they are built for the compiler's and the linter's eyes.
find_sources(examples ${PROJECT_SOURCE_DIR}/docs/examples/*.c)
list(TRANSFORM examples PREPEND ${PROJECT_SOURCE_DIR}/)
add_library(examples OBJECT ${examples})
target_compile_options(examples PRIVATE ${strict_warnings})
target_link_libraries(examples PRIVATE shared_tilerig)
