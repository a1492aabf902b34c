"""Python functions as specs. A function is read, and never run.

The syntax tree is walked with symbolic values, and both arms of each branch are merged, as Rosette
does (Torlak and Bodik, 2014), so twelve independent tests cost twelve steps, and not 4,096 paths.

| Modules | Job |
|---|---|
| `values`, `atoms`, `paths` | symbolic values, the tests on inputs, and branching |
| `operators` to `statements` | the interpreter, each module on top of the one before |
| `usage`, `classes`, `modules`, `live` | what a global name stands for |
| `domains`, `inputs` | the fields that parameters become |
| `outcomes`, `reading`, `pairs`, `branches` | specs, comparisons and dead code |
"""
