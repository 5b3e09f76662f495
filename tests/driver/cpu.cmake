# Builds of cpu_checker.c: for this processor, with SIMDe for its intrinsics, and for 64-bit Arm.
add_executable(cpu_checker driver/cpu_checker.c)
target_link_libraries(cpu_checker PRIVATE libtilerig)
foreach(test driver.cpu_kernels driver.cpu_qemu)
  add_dependencies(${test} cpu_checker)
  target_compile_definitions(${test} PRIVATE CPU_CHECKER="$<TARGET_FILE:cpu_checker>")
endforeach()
if(TILERIG_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

# The linker takes the emulated kernels in place of the library's.
find_path(SIMDE_INCLUDE_DIR simde/x86/avx512/dpbusd.h)
if(SIMDE_INCLUDE_DIR)
  set(emulated avx512.c avx512_vnni.c avx_vnni.c
      quantized/avx512.c quantized/avx512_vnni.c quantized/avx_vnni.c)
  list(TRANSFORM emulated PREPEND ${PROJECT_SOURCE_DIR}/driver/cpu/kernels/)
  add_executable(cpu_checker_simde driver/cpu_checker.c ${emulated})
  set_target_properties(cpu_checker_simde PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(cpu_checker_simde SYSTEM PRIVATE stand_ins/simde ${SIMDE_INCLUDE_DIR})
  target_compile_options(cpu_checker_simde PRIVATE -O1 -Wno-psabi)
  target_link_libraries(cpu_checker_simde PRIVATE libtilerig)
  add_dependencies(driver.cpu_simde cpu_checker_simde)
  target_compile_definitions(driver.cpu_simde PRIVATE SIMDE_CHECKER="$<TARGET_FILE:cpu_checker_simde>")
endif()

find_program(ARM_COMPILER aarch64-linux-gnu-gcc)
find_file(ARM_LIBC libc.a PATHS /usr/aarch64-linux-gnu/lib NO_DEFAULT_PATH)
find_program(QEMU_ARM qemu-aarch64)
find_program(QEMU_X86 qemu-x86_64)
if(ARM_COMPILER AND ARM_LIBC AND QEMU_ARM AND QEMU_X86)
  file(GLOB_RECURSE engine RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
       ${PROJECT_SOURCE_DIR}/driver/cpu/*.c)
  list(REMOVE_ITEM engine driver/cpu/knobs.c driver/cpu/cost.c)
  foreach(source ${engine} base/buffer.c base/error.c driver/workload/layer/phase.c driver/workload/tensor/tensor.c
                 tests/driver/cpu_checker.c)
    string(MAKE_C_IDENTIFIER arm/${source} stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}.o)
    add_custom_command(
      OUTPUT ${object}
      COMMAND ${ARM_COMPILER} -std=c11 -O3 -D_GNU_SOURCE -Wall -Wextra ${strict_warnings}
              $<$<BOOL:${TILERIG_WERROR}>:-Werror> -I${PROJECT_SOURCE_DIR} -MD -MF ${object}.d
              -c ${PROJECT_SOURCE_DIR}/${source} -o ${object}
      DEPENDS ${PROJECT_SOURCE_DIR}/${source}
      DEPFILE ${object}.d
      COMMENT "Building ${source} for Arm"
      COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND arm_objects ${object})
  endforeach()
  set(arm_checker ${CMAKE_CURRENT_BINARY_DIR}/cpu_checker_arm)
  add_custom_command(OUTPUT ${arm_checker} DEPENDS ${arm_objects} VERBATIM
                     COMMAND ${ARM_COMPILER} -static -pthread ${arm_objects} -lm -o ${arm_checker})
  target_sources(driver.cpu_qemu PRIVATE ${arm_checker})
  target_compile_definitions(driver.cpu_qemu PRIVATE ARM_CHECKER="${arm_checker}"
                             QEMU_ARM="${QEMU_ARM}" QEMU_X86="${QEMU_X86}")
endif()
