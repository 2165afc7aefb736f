# A Python extension, by setuptools.
source "$TESTS/slow/projects/_build.sh"
cat >answer.c <<'END'
#include <Python.h>
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "answer"};
PyMODINIT_FUNC PyInit_answer(void) {
  PyObject *module = PyModule_Create(&definition);
  PyModule_AddIntConstant(module, "value", 42);
  return module;
}
END
echo 'from setuptools import *; setup(name="answer", ext_modules=[Extension("answer", ["answer.c"])])' >setup.py
traced /usr/bin/python3 setup.py build_ext --inplace
eq "$(/usr/bin/python3 -c 'import answer; print(answer.value)')" 42
