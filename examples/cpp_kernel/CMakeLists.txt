cmake_minimum_required(VERSION 3.18)
project(cpp_kernel CXX)

set(CMAKE_CXX_STANDARD 20)

find_package(opvet REQUIRED)
opvet_add_plugin(cpp_kernel SOURCES cpp_kernel.cpp)
