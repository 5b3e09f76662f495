# The list of operators. operators(NAME BACKEND...) says that the sources define the array
# tr_NAME_operators, and for each kind of back end a lowering tr_NAME_on_BACKEND.
macro(operators name)
  string(APPEND family_declarations "extern const tr_operator tr_${name}_operators[];\n")
  string(APPEND families "tr_${name}_operators, ")
  foreach(kind ${ARGN})
    string(APPEND lowering_declarations "extern const tr_lowering tr_${name}_on_${kind};\n")
    string(APPEND lowerings "{tr_${name}_operators, \"${kind}\", &tr_${name}_on_${kind}},\n")
  endforeach()
endmacro()

operators(layer accelerator cpu gpu)
operators(matmul accelerator cpu gpu)
operators(add accelerator cpu gpu)
operators(quantized accelerator cpu gpu)
if(TILERIG_SEISMIC)
  operators(seismic cpu gpu)
endif()

# These are two files, so that a program can read workloads without linking the back ends.
file(CONFIGURE OUTPUT operators.c CONTENT [[
#include "driver/workload/operators.h"
@family_declarations@
const tr_operator *const tr_operator_families[] = {@families@NULL};
]])
file(CONFIGURE OUTPUT lowerings.c CONTENT [[
#include "driver/backend/lowering.h"
@family_declarations@@lowering_declarations@
const tr_lowering_entry tr_lowerings[] = {
@lowerings@{NULL, NULL, NULL}};
]])
