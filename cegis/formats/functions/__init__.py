"""Python functions as specs. A function is read, and never run.

The syntax tree is walked with symbolic values, and both arms of each branch are merged, as Rosette
does (Torlak and Bodik, 2014), so twelve independent tests cost twelve steps, and not 4,096 paths.

| Modules | Job |
|---|---|
| `values`, `atoms`, `paths` | symbolic values, the tests on inputs, and branching |
| `relations`, `operators`, `containers`, `library` | operations, each module over the last |
| `expressions`, `loops`, `patterns`, `calls`, `statements` | the interpreter, likewise |
| `usage`, `source`, `definitions`, `classes`, `modules`, `live` | what a global name stands for |
| `bounds`, `domains`, `inputs`, `fields`, `room`, `translation` | the fields of the parameters |
| `outcomes`, `reading`, `pairs`, `doubts`, `branches` | specs, comparisons and dead code |
"""
