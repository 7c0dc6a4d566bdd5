# The test copies this file beside tests/compat/host and tests/examples/own_ir.
cmake_minimum_required(VERSION 3.14)
project(outside CXX) # the package enables C

find_package(Solder 0.1 REQUIRED)

add_executable(host-shared host/main.c)
solder_add_rules(host-shared RULES host/toy.solder PREFIX toy)
target_link_libraries(host-shared PRIVATE solder::json)

add_executable(host-static host/main.c)
solder_add_rules(host-static RULES host PREFIX toy)
target_link_libraries(host-static solder::json-static)

add_executable(calc own_ir/main.c)
solder_add_rules(calc RULES own_ir/calc.solder PREFIX calc STANDALONE)
