cmake_minimum_required(VERSION 3.22)
project(tilerig_examples C)

find_package(tilerig REQUIRED)
foreach(name run_layer tune_layer write_stream)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE tilerig::tilerig)
endforeach()
