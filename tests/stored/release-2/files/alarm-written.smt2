; Written by cegis, format version 1.
(define-fun alarm ((door Bool) (window Bool) (armed Bool) (test Bool)) Bool (or (and door armed) (and window armed)))
