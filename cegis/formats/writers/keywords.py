"""Words that cannot name a variable in generated code."""

import keyword


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PYTHON = frozenset([*keyword.kwlist, "bool"])

# With C++, since the file may be included there, and the macros of everyday headers.
C = _words("""
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl complex
    concept const consteval constexpr constinit continue decltype default delete do double else enum
    errno explicit export extern false float for friend goto i386 if imaginary inline int linux long
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public
    register requires restrict return short signed sizeof static static_assert stderr stdin stdout
    struct switch template this thread_local throw true try typedef typeid typename typeof
    typeof_unqual union unix unsigned using virtual void volatile wchar_t while xor xor_eq EOF NULL
    char8_t char16_t char32_t co_await co_return co_yield const_cast contract_assert dynamic_cast
    noreturn reinterpret_cast static_cast
""")
# What <stdint.h> defines.
_WIDE = [f"int{kind}{width}" for kind in ("", "_least", "_fast") for width in (8, 16, 32, 64)]
_INTEGERS = [f"{sign}{stem}" for sign in ("", "u") for stem in (*_WIDE, "intptr", "intmax")]
_LIMITED = [*_INTEGERS, "size", "ptrdiff", "sig_atomic", "wchar", "wint"]
C_INTEGERS = frozenset(f"{stem}_t" for stem in _LIMITED) | frozenset(
    f"{stem.upper()}_{end}" for stem in _LIMITED for end in ("MIN", "MAX", "WIDTH", "C")
)

# Verilog-2005, then SystemVerilog, then what Icarus adds.
VERILOG = _words("""
    always and assign automatic begin buf bufif0 bufif1 case casex casez cell cmos config deassign
    default defparam design disable edge else end endcase endconfig endfunction endgenerate
    endmodule endprimitive endspecify endtable endtask event for force forever fork function
    generate genvar highz0 highz1 if ifnone incdir include initial inout input instance integer join
    large liblist library localparam macromodule medium module nand negedge nmos nor
    noshowcancelled not notif0 notif1 or output parameter pmos posedge primitive pull0 pull1
    pulldown pullup pulsestyle_ondetect pulsestyle_onevent rcmos real realtime reg release repeat
    rnmos rpmos rtran rtranif0 rtranif1 scalared showcancelled signed small specify specparam
    strong0 strong1 supply0 supply1 table task time tran tranif0 tranif1 tri tri0 tri1 triand trior
    trireg unsigned use uwire vectored wait wand weak0 weak1 while wire wor xnor xor

    alias always_comb always_ff always_latch assert assume before bind bins binsof bit break byte
    chandle checker class clocking const constraint context continue cover covergroup coverpoint
    cross dist do enum eventually expect export extends extern final foreach global iff implements
    implies import inside int interconnect interface intersect let local logic longint matches
    modport new nexttime null package packed priority program property protected pure rand randc ref
    restrict return sequence shortint shortreal soft solve static string strong struct super tagged
    this throughout type typedef union unique unique0 until untyped var virtual void weak wildcard
    with within
    accept_on endchecker endclass endclocking endgroup endinterface endpackage endprogram
    endproperty endsequence first_match forkjoin ignore_bins illegal_bins join_any join_none nettype
    randcase randsequence reject_on s_always s_eventually s_nexttime s_until s_until_with
    sync_accept_on sync_reject_on timeprecision timeunit until_with wait_order

    bool wone wreal
""")

# The reserved words, and the symbols of the theories that typed programs use.
SMT_LIB = _words("""
    BINARY DECIMAL HEXADECIMAL NUMERAL STRING as assert echo exists exit forall lambda let match par
    pop push reset true false not and or xor ite distinct implies iff if
    abs div divisible is_int mod rem to_int to_real exp pi select store
    bv2nat bvadd bvand bvashr bvcomp bvlshr bvmul bvnand bvneg bvnor bvnot bvor bvsdiv bvsge bvsgt
    bvshl bvsle bvslt bvsmod bvsrem bvsub bvudiv bvuge bvugt bvule bvult bvurem bvxnor bvxor concat
""")
