cmake_minimum_required(VERSION 3.22)
project(tilerig VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Compiles, runs, checks and tunes layers on VTA-style accelerators")

option(TILERIG_WERROR "Treat warnings as errors" OFF)
option(TILERIG_SANITIZE "Build with ASan and UBSan" OFF)
option(TILERIG_FUZZ "Build the libFuzzer harnesses; needs Clang" OFF)
option(TILERIG_PREBUILD_RTL "Verilate the default machine during the build" ON)
option(TILERIG_OPTIONAL_LIBRARIES "Use the optional libraries that are installed" ON)
option(TILERIG_SEISMIC "Build the seismic attributes, `attribute` and `experiment`" ON)
option(TILERIG_STUDIES "Build suites and their plans, `sweep`, `compare` and `opbench`" ON)
option(TILERIG_REPORT "Build `report`" ON)
option(TILERIG_LOGTOOL "Build `record`" ON)
option(TILERIG_RUNTIME_ONLY "Build only libtilerig-runtime, which needs fewer libraries" OFF)
include(CTest)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 TILERIG_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra $<$<BOOL:${TILERIG_WERROR}>:-Werror>)
set(strict_warnings -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
    -Wcast-qual -Wwrite-strings -Wformat=2 -Wundef -Wvla)
if(TILERIG_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
  file(GLOB_RECURSE cpu_kernels driver/cpu/kernels/*.c)
  set_source_files_properties(${cpu_kernels} PROPERTIES COMPILE_DEFINITIONS TILERIG_COMPACT_KERNELS)
endif()

function(find_sources variable)
  file(GLOB_RECURSE found RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

include(cmake/required.cmake)
pkg_check_modules(FTDI REQUIRED IMPORTED_TARGET libftdi1>=1.5 libusb-1.0)
if(TILERIG_OPTIONAL_LIBRARIES)
  pkg_check_modules(SERIALPORT IMPORTED_TARGET libserialport>=0.1.1)
endif()
if(SERIALPORT_FOUND)
  set(serial_library PkgConfig::SERIALPORT)
  set_source_files_properties(driver/port/serial/ports.c driver/port/serial/line.c
                              PROPERTIES COMPILE_DEFINITIONS TILERIG_HAVE_SERIALPORT)
else()
  message(WARNING "No -d serial: libserialport is missing (package libserialport-dev)")
endif()
include(cmake/runtime.cmake)
if(TILERIG_RUNTIME_ONLY)
  return()
endif()

pkg_check_modules(BASE REQUIRED IMPORTED_TARGET libcjson icu-uc nettle zlib)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)

macro(find_optional_module)
  if(TILERIG_OPTIONAL_LIBRARIES)
    pkg_check_modules(${ARGV})
  endif()
endmacro()

macro(find_optional_header)
  if(TILERIG_OPTIONAL_LIBRARIES)
    find_path(${ARGV})
  endif()
endmacro()

find_sources(model_sources hw/core/*.sv hw/probes/*.sv sim/verilator/shim.cpp sim/verilator/pins.h
             sim/verilator/stop.*)
find_sources(embedded boards/*/* boards/*.rules hw/link/*.sv hw/mem/*.sv hw/clock/*.sv
             driver/workload/table/built_in/*.csv driver/gpu/kernels/* driver/board/*.v
             driver/board/vivado/*.tcl driver/board/*.py hw/cells/*/*)
list(APPEND embedded ${model_sources} sim/verilator/bench_shim.cpp sim/verilator/bench_pins.h
     sim/verilator/coverage_shim.cpp)
# A change to any of these can change a config's cycles, and so makes older records stale.
find_sources(digested isa/hw.h isa/insn.c isa/insn.h sim/timing/* sim/verilator/axi_memory.*
             sim/shared_memory.h driver/compiler/* driver/network/*)
# These two ignore TILERIG_SEISMIC, so that builds with and without it accept the same records.
find_sources(digested_cpu driver/cpu/* extras/seismic/cpu/* driver/workload/layer/phase.*)
find_sources(digested_gpu driver/gpu/* extras/seismic/gpu/* driver/workload/layer/phase.*)

find_sources(library_sources base/*.c isa/*.c sim/*.c driver/*.c tuner/*.c)
list(FILTER library_sources EXCLUDE REGEX ^sim/board/preload/)
find_sources(api_sources api/*.c)
list(FILTER api_sources EXCLUDE REGEX ^api/runtime/)
find_optional_module(NATS IMPORTED_TARGET libnats>=3.4)
if(NOT NATS_FOUND)
  message(WARNING "No farm: libnats is missing (package libnats-dev)")
  list(FILTER library_sources EXCLUDE REGEX ^tuner/farm/)
  list(APPEND library_sources tuner/farm/absent.c tuner/farm/address.c)
endif()
include(cmake/operators.cmake)
add_library(libtilerig STATIC ${library_sources} ${PROJECT_BINARY_DIR}/embedded.c
            ${PROJECT_BINARY_DIR}/operators.c ${PROJECT_BINARY_DIR}/lowerings.c)
set_target_properties(libtilerig PROPERTIES OUTPUT_NAME tilerig-internal C_VISIBILITY_PRESET hidden)
target_include_directories(libtilerig PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(libtilerig PRIVATE ${strict_warnings})
target_link_libraries(libtilerig PUBLIC PkgConfig::BASE PkgConfig::OPENBLAS ${CSV_LIBRARY}
                      PkgConfig::FTDI ${serial_library} ${CMAKE_DL_LIBS} m)

include(cmake/onnx.cmake)
target_link_libraries(libtilerig PUBLIC onnx_schema)

if(NATS_FOUND)
  target_link_libraries(libtilerig PUBLIC PkgConfig::NATS)
  set_source_files_properties(tuner/farm/absent.c PROPERTIES COMPILE_DEFINITIONS TILERIG_HAVE_NATS)
endif()

# The emulator loads umockdev at run time, so only its headers are needed here.
find_package(Threads REQUIRED)
target_link_libraries(libtilerig PUBLIC Threads::Threads)
find_optional_module(UMOCKDEV umockdev-1.0>=0.16)
if(UMOCKDEV_FOUND)
  target_include_directories(libtilerig SYSTEM PRIVATE ${UMOCKDEV_INCLUDE_DIRS})
  set_source_files_properties(sim/board/testbed.c sim/board/usb_node.c sim/board/serial_node.c
                              PROPERTIES COMPILE_DEFINITIONS TILERIG_HAVE_UMOCKDEV)
endif()

# The same goes for OpenCL.
find_optional_header(OPENCL_INCLUDE_DIR CL/cl.h)
if(OPENCL_INCLUDE_DIR)
  target_include_directories(libtilerig SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
  set_source_files_properties(driver/gpu/opencl.c driver/gpu/opencl_devices.c
                              PROPERTIES COMPILE_DEFINITIONS TILERIG_HAVE_OPENCL)
endif()

find_sources(cli_sources cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX ^cli/extras/)
add_executable(tilerig ${cli_sources})
target_compile_options(tilerig PRIVATE ${strict_warnings})
target_link_libraries(tilerig PRIVATE libtilerig)

# The emulator preloads this into any command, so it must not need a sanitizer's library.
add_library(emulated_ports MODULE sim/board/preload/real_path.c)
set_target_properties(emulated_ports PROPERTIES OUTPUT_NAME emulated-ports PREFIX "")
target_include_directories(emulated_ports PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(emulated_ports PRIVATE ${strict_warnings} -fno-sanitize=all)
target_link_options(emulated_ports PRIVATE -fno-sanitize=all)
target_link_libraries(emulated_ports PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(tilerig emulated_ports)

# `verify` finds the conformance vectors beside the program.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tests/vectors ${PROJECT_BINARY_DIR}/vectors SYMBOLIC)

include(cmake/extras.cmake)

string(REPLACE ";" "," embedded_list "${embedded}")
string(REPLACE ";" "," digested_list "${digested}")
string(REPLACE ";" "," cpu_list "${digested_cpu}")
string(REPLACE ";" "," gpu_list "${digested_gpu}")
add_custom_command(
  OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=embedded.c
          -DEMBEDDED=${embedded_list} -DDIGESTED_accelerator=${digested_list}
          -DDIGESTED_cpu=${cpu_list} -DDIGESTED_gpu=${gpu_list}
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} ${digested} ${digested_cpu} ${digested_gpu} cmake/embed.cmake
  COMMENT "Embedding the RTL, boards and tables"
  VERBATIM)

# The default machine's model goes beside the program, so that a first run need not Verilate.
find_program(VERILATOR verilator)
add_custom_target(prebuilt ALL)
if(TILERIG_PREBUILD_RTL AND VERILATOR AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(
    OUTPUT prebuilt/check.txt
    COMMAND ${CMAKE_COMMAND} -E rm -rf prebuilt
    COMMAND ${CMAKE_COMMAND} -E make_directory prebuilt
    COMMAND ${CMAKE_COMMAND} -E env TILERIG_CACHE=prebuilt $<TARGET_FILE:tilerig> run lstm >
            prebuilt/running.txt
    COMMAND ${CMAKE_COMMAND} -E rename prebuilt/running.txt prebuilt/check.txt
    DEPENDS ${model_sources} sim/verilator/verilate.c sim/verilator/sources.c ${VERILATOR}
    COMMENT "Verilating the default machine"
    VERBATIM)
  target_sources(prebuilt PRIVATE prebuilt/check.txt)
  add_dependencies(prebuilt tilerig)
endif()

include(cmake/install.cmake)
include(cmake/python.cmake)

add_executable(stand_in_worker EXCLUDE_FROM_ALL tests/stand_ins/farm_worker.c)
target_link_libraries(stand_in_worker PRIVATE libtilerig)
target_link_options(stand_in_worker PRIVATE LINKER:--wrap=tr_device_load,--wrap=tr_device_build)
add_executable(tilerig-on-zynq EXCLUDE_FROM_ALL tests/stand_ins/zynq.c $<TARGET_OBJECTS:tilerig>)
target_link_libraries(tilerig-on-zynq PRIVATE libtilerig)
target_link_options(tilerig-on-zynq PRIVATE
                    LINKER:--wrap=tr_mmio_read,--wrap=tr_mmio_write,--wrap=ioctl,--wrap=tr_process_own_path)
add_library(lab STATIC EXCLUDE_FROM_ALL tests/support/lab.c)
target_link_libraries(lab PUBLIC libtilerig)
target_compile_definitions(lab PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
                           STAND_IN_WORKER="$<TARGET_FILE:stand_in_worker>")
add_dependencies(lab stand_in_worker)

find_sources(bench_sources bench/*.c)
list(FILTER bench_sources EXCLUDE REGEX "${left_out}")
add_executable(bench EXCLUDE_FROM_ALL ${bench_sources} tests/support/random_layer.c
               tests/support/replay.c tests/support/sized_inputs.c tests/support/model_text.c)
set_target_properties(bench PROPERTIES OUTPUT_NAME tilerig-bench)
target_link_libraries(bench PRIVATE libtilerig lab)
target_compile_definitions(bench PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
                           PROGRAM="$<TARGET_FILE:tilerig>")
set_source_files_properties(${bench_sources} PROPERTIES COMPILE_OPTIONS "${strict_warnings}")
add_dependencies(bench tilerig prebuilt)
add_executable(run_bundle EXCLUDE_FROM_ALL docs/examples/run_bundle.c)
target_link_libraries(run_bundle PRIVATE shared_runtime)
add_dependencies(bench run_bundle)
add_library(fewer_extensions MODULE EXCLUDE_FROM_ALL tests/stand_ins/fewer_extensions.c)
add_dependencies(bench fewer_extensions)
target_compile_definitions(bench PRIVATE BUILD_ROOT="${PROJECT_BINARY_DIR}"
                           FEWER_EXTENSIONS="$<TARGET_FILE:fewer_extensions>")
find_path(ONEDNN_INCLUDE_DIR dnnl.h)
find_library(ONEDNN_LIBRARY dnnl)
if(ONEDNN_INCLUDE_DIR AND ONEDNN_LIBRARY)
  target_include_directories(bench SYSTEM PRIVATE ${ONEDNN_INCLUDE_DIR})
  target_link_libraries(bench PRIVATE ${ONEDNN_LIBRARY})
  target_compile_definitions(bench PRIVATE TILERIG_HAVE_ONEDNN)
endif()
find_path(CUBLAS_INCLUDE_DIR cublasLt.h PATHS $ENV{CUDA_HOME}/include /usr/local/cuda/include)
if(CUBLAS_INCLUDE_DIR)
  target_include_directories(bench SYSTEM PRIVATE ${CUBLAS_INCLUDE_DIR})
  target_compile_definitions(bench PRIVATE TILERIG_HAVE_CUBLAS)
endif()

include(tests/fuzz/fuzz.cmake)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
