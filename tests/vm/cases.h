/* The cases of tests/cases, for the VM's tests. */
#ifndef GCNSPV_TESTS_VM_CASES_H
#define GCNSPV_TESTS_VM_CASES_H

#include "tools/vm_engine/engine.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ALL_STEPS \
    "vm-flatten,vm-merge,vm-fuse,vm-sink,vm-outputs,vm-copies,vm-constants,vm-registers"

/* A name is PROGRAM/VARIANT. */
void load_case(guest_case *guest, const char *name);

/* Runs `test` on each case that has a file of this name, with the case's name as its state. */
int run_on_cases(const char *file, CMUnitTestFunction test);

void prepare_job(vm_job *job, guest_case *guest, const vm_engine_options *options);
void assert_results(const guest_case *guest, const char *remark);

#endif
