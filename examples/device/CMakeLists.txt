cmake_minimum_required(VERSION 3.18)
project(simulator C)

find_package(opvet REQUIRED)
opvet_add_plugin(simulator SOURCES simulator.c)
