cmake_minimum_required(VERSION 3.18)
project(example NONE)
find_program(OPTPY optpy REQUIRED)
find_program(OPTPY_TEST optpy-test REQUIRED)

set(sources src/counter.ll src/square.ll)
list(TRANSFORM sources REPLACE "^src" "${CMAKE_CURRENT_BINARY_DIR}/out" OUTPUT_VARIABLE outputs)
add_custom_command(
  OUTPUT ${outputs}
  COMMAND ${OPTPY} -passes=dse,globaldce ${sources} -output-dir ${CMAKE_CURRENT_BINARY_DIR}/out
  DEPENDS ${sources}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
add_custom_target(optimized ALL DEPENDS ${outputs})

enable_testing()
add_test(NAME golden COMMAND ${OPTPY_TEST} ${CMAKE_CURRENT_SOURCE_DIR}/tests)
