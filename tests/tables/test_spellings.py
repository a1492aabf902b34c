"""Each kind of spelling, against a plain table that says the same."""

import pytest

from tests.support import run_cegis
from tests.tables.helpers import dead_rules, saved

# A header and a cell, and the same test in the plainest words.
CELLS = {
    "ranges in words": [
        ("n", spelling, plain)
        for plain, spellings in {
            "18..64": [
                "18 to 64",
                "from 18 to 64",
                "between 18 and 64",
                "18 \u2013 64",
                "18 thru 64",
            ],
            "[18..65)": [">= 18 and < 65", "<65 & >=18", ">=18 <65", "[18, 65)", "[18,65)"],
            ">=18": ["18+", "18 or more", "18 and over", "at least 18", "\u226518", "18 or older"],
            "<18": ["under 18", "below 18", "less than 18", "not >=18"],
            "<=18": ["up to 18", "at most 18", "18 or less", "=<18"],
            "5, 7": ["5 or 7", "5; 7", "5|7", "{5, 7}", "5,7"],
            "not(5)": ["!5", "not 5", "<>5", "except 5", "!=5", "all but 5"],
        }.items()
        for spelling in spellings
    ],
    "grouping, currency and units": [
        ("n", "<1,500", "<1500"),
        ("n", "<1 500", "<1500"),
        ("n", "<1'500", "<1500"),
        ("n", "<1.500.000", "<1500000"),
        ("n", "<1.500,25 €", "<1500.25"),
        ("n", "<$1,500.25", "<1500.25"),
        ("n", "$1,000-$2,000", "1000..2000"),
        ("n", "<USD 20", "<20"),
        ("n", "<0,5", "<0.5"),
        ("n", "<5 kg", "<5"),
        ("n", "5-10 kg", "5..10"),
        ("n", "<\u22125", "<-5"),
        ("n: 0.00..1.00", "<80%", "<0.8"),
        ("n: 0..100", "<80 %", "<80"),
    ],
    "dates": [
        ("d", f"<{day}", "<2024-03-31")
        for day in [
            *("31.03.2024", "31/03/2024", "3/31/2024", "2024/3/31", "31 March 2024"),
            *("Mar 31, 2024", "31-Mar-2024", "31st March 2024", "2024-03-31 00:00:00"),
        ]
    ]
    + [
        ("d", "before 2024-03-31", "<2024-03-31"),
        ("d", "2024-01-01 - 2024-03-31", "2024-01-01..2024-03-31"),
        ("d", "01.01.2024-31.03.2024", "2024-01-01..2024-03-31"),
    ],
    "times of day": [
        ("t", "8:00-18:00", "08:00..18:00"),
        ("t", "8am - 6pm", "08:00..18:00"),
        ("t", "8:30 AM to 12:00 PM", "08:30..12:00"),
        ("t", "22:00-06:00", ">=22:00, <=06:00"),
        ("t", "18:00-24:00", ">=18:00"),
        ("t: time", "<08:00:30", "<=08:00:29"),
    ],
    "days and months": [
        ("day", "Mon-Fri", "mon, tue, wed, thu, fri"),
        ("day", "Friday to Monday", "fri, sat, sun, mon"),
        ("month", "Nov-Feb", "nov, dec, jan, feb"),
    ],
    "addresses": [
        ("src", "10.1.0.0 0.0.255.255", "10.1.0.0/16"),
        ("src", "10.1.0.0 255.255.0.0", "10.1.0.0/16"),
        ("src", "10.1.x.x", "10.1.0.0/16"),
        ("src", "10.1.0.1 0.0.255.0", "10.1.0.1/255.255.0.255"),
        ("src", "10.1.2.3 0.0.0.0", "10.1.2.3"),
        ("src", "HOST 10.1.2.3", "10.1.2.3/32"),
        ("src", "10.1.2.4-7", "10.1.2.4/30"),
        ("src", "! 10.0.0.0/8", "not(10.0.0.0/8)"),
        ("src", "2001:DB8:0:0::/64", "2001:db8::/64"),
        ("src", "::1, 127.0.0.0/8", "127.0.0.0/8, 0:0:0:0:0:0:0:1"),
        ("src: ip", "any4", "not(::/0)"),
    ],
    "protocols": [
        ("proto", "6", "tcp"),
        ("Protocol", "TCP/UDP", "17, 6"),
        ("protocol", "tcp-udp", "tcp, udp"),
        ("protocol", "ipv6-icmp", "58"),
        ("protocol: 0..255", "gre", "47"),
        ("x: protocol", "1-2", "icmp, igmp"),
    ],
    "ports": [
        ("port", "ssh", "22"),
        ("dstPort", "80,443", "http, https"),
        ("dport", "1024:", ">=1024"),
        ("port", "1024:2048", "1024..2048"),
        ("port", "range 20 21", "ftp-data, ftp"),
        ("port", "gt 1023", ">=1024"),
        ("port", "eq www", "80"),
    ],
    "names": [
        ("role", "admin or staff", "staff, admin"),
        ("role", "admin; staff", "staff, admin"),
        ("role", "admin | staff", "staff, admin"),
        ("role", "[admin, staff]", "staff, admin"),
        ("role", "!guest", "not(guest)"),
        ("role", "anyone except guest", "not(guest)"),
        ("role: {guest, staff, admin}", "not guest", "staff, admin"),
        ("role: text", "eth+", '"eth+"'),
    ],
    "bits": [("vip", "\u2713", "true"), ("vip", "Ja", "1"), ("vip", "not(no)", "Y")],
}


def table(header, cell):
    quoted = ['"' + text.replace('"', '""') + '"' for text in (header, cell)]
    return f"{quoted[0]},,y / {quoted[1]},,hit / any,,miss"


@pytest.mark.parametrize(
    ("header", "spelling", "plain"), [case for kind in CELLS.values() for case in kind]
)
def test_a_spelling_means_its_plain_test(header, spelling, plain, tmp_path):
    one = saved(tmp_path, table(header, spelling), "one.csv")
    other = saved(tmp_path, table(header, plain), "other.csv")
    assert (done := run_cegis("verify", one, other)).returncode == 0, done
    assert run_cegis("verify", one, "--program", "miss").returncode == 1
    assert run_cegis("verify", one, "--program", "hit").returncode == 1
    assert (done := run_cegis("simplify", one, "-o", other)).returncode == 0, done
    assert (done := run_cegis("verify", one, other)).returncode == 0, done


@pytest.mark.parametrize(
    "name",
    [
        *("pay-as-you-go", "us-east-1", "Small Business", "Research and Development", "3G"),
        *("Over the counter", "Ready to ship", "Gi0/1", "Europe/Berlin", "non-member", "R&D"),
        *("Gold (legacy)", "example.com", "a@example.com", "größe", "02110", "1.2.3"),
    ],
)
def test_a_name_is_what_can_be_nothing_else(name, tmp_path):
    path = saved(tmp_path, f"kind,n,y / {name},<5,a / plain,<9,b / any,any,c")
    done = run_cegis(
        "verify", path, "--program", "if kind == plain & n < 9 then b else c", "--json"
    )
    assert done.json["values"]["kind"] == name


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["eth*", "eth0"], "pattern"),
        (["*.example.com"], "pattern"),
        (["A-F", "C"], "range"),
        (["T1-T3", "T2"], "range"),
        (["tcp/1-1024", "web"], "text"),
        (["gold or above", "silver"], "comparison"),
        (["staff (not interns)"], "negation"),
        (["all users", "staff"], "may mean any"),
        (["in", "both"], "may mean any"),
        (["All", "some", "none"], "may mean any"),
        (["admin/staff", "staff"], "may include 'staff'"),
        (["Black or African American"], "list"),
        (["Mon-Fri", "holiday"], "days"),
        (["permit", "permit."], "looks like"),
        (["staff", "ditto"], "ditto"),
        (["1", "2", "many"], "not a number"),
        (["<10k"], "in full"),
        (["<5 kg", "<900 g"], "another unit"),
        (["<$5", "<€9"], "another unit"),
        (["<50%", "<0.9"], "fraction"),
        (["<5,7"], "may mean"),
        (["80,443"], "may mean"),
        (["100 200", "<5"], "not a number"),
        ([">=18, <=64"], "every value"),
        (["[18, 64]"], "list or an interval"),
        (["<01/02/2024"], "2024-02-01 or 2024-01-02"),
        (["<31/02/2024"], "no date"),
        (["9:00-5:00 pm"], "am or pm"),
        (["10.0.0.0/8", "LAN"], "not an IPv4 address"),
        (["10.0.0.0/33"], "0 to 32"),
        (["10.0.0.256"], "not an IPv4 address"),
        (["10.0.0.1-::9"], "not an IPv6 address"),
        (["#REF!"], "formula failed"),
        (["X", ""], "may mean no or any"),
    ],
)
def test_a_doubtful_cell_is_refused_with_its_place(cells, cause, tmp_path):
    rows = [f'"{cell}",<{number},,a' for number, cell in enumerate(cells, 5)]
    done = run_cegis("lint", saved(tmp_path, " / ".join(["c,n,,y", *rows])))
    assert done.returncode == 2 and cause in done.stderr and "table.csv:" in done.stderr, done


@pytest.mark.parametrize(
    ("text", "dead"),
    [
        ("src,y / 0.0.0.0/0,a / ::/0,b / 10.0.0.0/8,c / ::1,c / any,d", [3, 4]),
        ("protocol,port,y / all,22,a / tcp,ssh,b / icmp,n/a,c / any,any,d", [2]),
        ("land,n,y / fr,<5,a / other,<5,b / de,<3,c / any,any,d", []),
        ("land,n,y / fr,<5,a / others,any,b / default,,d", []),
        ("day,y / weekend,a / Sunday,b / weekdays,c / Tue,d", [2, 4]),
        ("size;y / <1.000,50;a / <999;b / any;c", [2]),
        ("zip,y / 01000-01999,a / 01500,b / any,c", [2]),
    ],
)
def test_dead_rules_show_what_was_understood(text, dead, tmp_path):
    assert dead_rules(run_cegis("lint", saved(tmp_path, text), "--json")) == dead


@pytest.mark.parametrize("cell", ["#DIV/0!", "about 20", "n/a", "10.", "2O"])
def test_a_word_among_numbers_is_no_outcome(cell, tmp_path):
    done = run_cegis("simplify", saved(tmp_path, f"n,y / <5,{cell} / <9,10 / any,0"))
    assert done.returncode == (0 if cell == "10." else 2), done


@pytest.mark.parametrize("outcome", ["0.00005", '""""""', "1e21", "-0.5", "5%", "02110"])
def test_an_outcome_is_itself(outcome, tmp_path):
    path = saved(tmp_path, f"n,y / <5,{outcome} / any,7")
    for result in (tmp_path / name for name in ("out.csv", "out.cegis", "out.json")):
        assert (done := run_cegis("simplify", path, "-o", result)).returncode == 0, done
        assert (done := run_cegis("verify", path, result)).returncode == 0, done


def test_codes_and_headers_are_written_as_typed(tmp_path):
    path = saved(tmp_path, "#,zip,y / 1,02110,a / 2,02111,a / 3,10001,b / 4,any,c")
    text = run_cegis("simplify", path, "--emit", "csv").stdout
    assert text.startswith("#,zip,") and "02110" in text and '"""' not in text


def test_bytes_that_do_not_decode_are_refused(tmp_path):
    (path := tmp_path / "t.csv").write_bytes("n,y\n<5,Ť\nany,Ź\n".encode("cp1250"))
    done = run_cegis("verify", path, path)
    assert done.returncode == 2 and "save it as UTF-8" in done.stderr
