"""
The execution modules that Salt loads: plain data in and out.

A file here only lists a kind's functions, and its docstring says where the kind's code is. There,
``create = _function("create")`` is the method ``create``, and ``list`` is the method ``list_``.
What the kind does not define itself, such as ``get``, ``dependents`` and ``set_tags``, it inherits
from its base classes in ``salt_ext/core/`` and ``salt_ext/aws/``.
``salt_ext/salt_io/functions.py`` turns a method into a function that Salt can call.
"""
