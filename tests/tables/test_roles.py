"""Which column is what, and how a table is laid out."""

import pytest

from tests.support import run_cegis
from tests.tables.helpers import saved

PLAIN = "role,age,action / banned,any,deny / any,>=18,permit / any,any,review"
SAME = [
    "No.,role,age,action,Remarks / 1,banned,any,deny,<- why / 2,any,>=18,permit, / 3,-,-,review,x",
    "Rule ID,role,age,action / R7,banned,any,deny / R2,any,>=18,permit / R9,any,any,review",
    "id,action,role,age / a,deny,banned,any / b,permit,any,>=18 / c,review,any,any",
    "role,action,age / banned,deny,any / any,permit,>=18 / any,review,any",
    "action,,role,age / deny,,banned,any / permit,,any,>=18 / review,,any,any",
    "role,age,action,Ticket / banned,any,deny,T-1 / any,>=18,permit,T-9 / any,any,review,T-1",
    "role,age,action,x (note) / banned,any,deny,5 / any,>=18,permit,<3 / any,any,review,any",
    "salience,role,age,action / 0,any,any,review / 5,any,>=18,permit / 9,banned,any,deny",
    "seq,role,age,action / 10,banned,any,deny / 20,any,>=18,permit / *,any,any,review",
    "role,age,action / banned,,deny / ,18+,permit / Default,,review",
    "role,age,action / banned,,deny / # adults,, / ,18+,permit / else,,review",
    "#,role,age,action / 1,banned,any,deny / Adults,,, / 2,any,>=18,permit / 3,any,any,review",
    "Policy,2024, / role,age,action / banned,any,deny / any,>=18,permit / any,any,review",
    "Conditions,,Result / role,age,action / banned,any,deny / any,>=18,permit / any,any,review",
    "Applicant,,action / role,age, / banned,any,deny / any,>=18,permit / any,any,review",
    "role,age,action / ,(years), / banned,any,deny / any,>=18,permit / any,any,review",
    "role,age from,age to,action / banned,,,deny / any,18,,permit / any,,,review",
    ",Rule 1,Rule 2,Rule 3 / role,banned,-,- / age,-,>=18,- / action,deny,permit,review",
    ",,1,2,Else / If,role,banned,-,- / ,age,-,>=18,- / Then,action,deny,permit,review",
    'F,role,age,action / ,,>=0,"deny, permit, review" / 1,banned,-,deny / 2,-,>=18,permit'
    " / 3,-,-,review",
]


@pytest.mark.parametrize("text", SAME)
def test_the_same_table(text, tmp_path):
    path, plain = saved(tmp_path, text), saved(tmp_path, PLAIN, "plain.csv")
    assert (done := run_cegis("verify", plain, path)).returncode == 0, done
    assert (done := run_cegis("simplify", path, "-o", tmp_path / "short.csv")).returncode == 0, done
    assert (done := run_cegis("verify", path, tmp_path / "short.csv")).returncode == 0, done


@pytest.mark.parametrize(
    "page",
    [
        "```\n| role | age | action |\n|--|--|--|\n| banned | - | deny |\n| - | >=18 | permit |\n"
        "| - | - | review |\n```",
        "Text.\n```csv\n" + PLAIN + "\n```",
        "```\n| a | y |\n|--|--|\n| 1 | 0 |\n```\n\n| role | age | action |\n|--|--|--|\n"
        "| banned | - | deny |\n| - | >=18 | permit |\n| - | - | review |",
    ],
)
def test_code_fences(page, tmp_path):
    assert (
        run_cegis("verify", saved(tmp_path, PLAIN), saved(tmp_path, page, "page.md")).returncode
        == 0
    )


@pytest.mark.parametrize(
    ("text", "message", "flags"),
    [
        ("a,b,s,c / 0,0,0,0 / 0,1,1,0 / 1,0,1,0 / 1,1,0,1", "--target s --target c", "--target c"),
        ("age,rate,y / <5,low,a / <9,high,a / any,low,b", "--target rate", "--target y"),
        ("n,action,team / <5,permit,a / <9,deny,b / any,deny,a", "'team'", "--ignore team"),
        ("k,n,y / 1,<5,a / 2,<9,b / 3,>9,c", "the rules' names", "--ignore k"),
        ("name,n,y / ann,<5,a / bob,<9,b", "an annotation", "--ignore name"),
        ("n,a,y / 1,no,no / 2,no,no / 3,yes,yes / 4,yes,yes", "an identifier", "--ignore n"),
        ("priority,n,y / 2,<5,a / 1,<9,b", "--order=-priority", "--order=-priority"),
        ("seq,n,y / 20,<5,a / 10,<9,b / 30,any,c", "--order seq", "--order seq"),
        ("src,port / 10.0.0.1,22 / 10.0.0.0/8,80", "--listed", "--listed permit"),
        ("n,result,decision / <5,a,b / any,c,d", "several columns", "--target result"),
        ("a,b,y / Y,,Y / ,Y,Y / N,N,N", "--table rules", "--table data"),
        ("age,y / 0-17,a / 18-64,b / 0-17,a", "test or a category", "--table data"),
        ("min n,max n,y / 0,5,a / 5,9,b", "which band", "--table data"),
        ("k,n,y / a,<5,p / #b,<9,q / any,any,r", "commented out", None),
        ("k,n,y / Adults,, / a,<5,p / any,any,r", "heading", None),
        ("k,n,y / default,-,r / a,<5,p", "comes last", None),
        ("k,n,y / a,3,0 / b,4,1 / Total,9,1", "does not add up", None),
        ("P,k,n,y / 1,a,<5,p / 2,b,-,q", "hit policy P", None),
        ("Thing,R1,R2 / a,Y,N / b,Y,Y / go,Y,N", "rules may be columns", None),
    ],
)
def test_a_doubt_is_refused_until_a_flag_settles_it(text, message, flags, tmp_path):
    path = saved(tmp_path, text)
    done = run_cegis("simplify", path)
    assert done.returncode == 2 and message in done.stderr, done
    if flags:
        assert (done := run_cegis("simplify", path, *flags.split())).returncode == 0, done


@pytest.mark.parametrize(
    ("text", "inputs"),
    [
        ("role,action,effect / admin,read,allow / admin,write,allow / any,any,deny", "role action"),
        ("role,action,ok / admin,read,yes / guest,read,yes / guest,write,no", "role action"),
        ("role,age,y / admin,<18,a / staff,>=65,b / guest,any,c", "role age"),
        ("amount,tier,fee / <5,gold,1 / any,gold,2 / <5,tin,3 / any,tin,4", "amount tier"),
        ("impact,urgency,priority / high,any,1 / low,high,2 / any,any,3", "impact urgency"),
        ("name,n,y / ann,<5,a / any,<9,b / any,any,c", "name n"),
        ("active,n,y / yes,<5,a / no,<5,b / any,any,c", "active n"),
        ("label,w,h / cat,3,2 / dog,9,5 / cat,2,5", "w h"),
        ("customer id,w,y / 17,3,a / 4,9,b / 9,3,a", "w"),
    ],
)
def test_ordinary_tables_are_read(text, inputs, tmp_path):
    done = run_cegis("simplify", saved(tmp_path, text), "--json")
    assert done.returncode == 0, done
    columns = done.json["reading"]["columns"]
    assert [c["name"] for c in columns if c["role"] == "input"] == inputs.split()


def test_numbered_rules_in_another_order_differ(tmp_path):
    old = saved(tmp_path, "#,n,y,note / 1,<5,a,small / 2,<9,b, / 3,any,c,", "old.csv")
    new = saved(tmp_path, "#,n,y,note / 2,<9,b, / 1,<5,a,small / 3,any,c,", "new.csv")
    done = run_cegis("verify", old, new, "--json")
    assert done.json["rules"]["spec"]["annotations"] == {"#": "1", "note": "small"}
    assert "rule 1 (note small) decides" in run_cegis("verify", old, new).stdout
    assert "rule 2 (# 1, note small) never decides" in run_cegis("lint", new).stdout


def test_findings_count_rules_as_they_stand_in_the_file(tmp_path):
    path = saved(tmp_path, "p,n,y / 9,<5,a / 1,<9,b")
    (finding,) = run_cegis("lint", path, "--order", "p", "--skip", "gap", "--json").json["findings"]
    assert (finding["rules"], finding["covered_by"]) == ([1], [2])
    assert run_cegis("lint", path, "--order=-p", "--skip", "gap").returncode == 0


def test_the_reading_is_shown(tmp_path):
    done = run_cegis(
        "lint", saved(tmp_path, "seq,proto,action,note / 5,tcp,permit, / 9,ip,deny,z"), "--json"
    )
    assert "inputs: 'proto' (protocol)" in done.stderr and "order: 'seq'" in done.stderr
    assert [(c["role"], c["type"]) for c in done.json["reading"]["columns"]] == [
        ("order", None),
        ("input", "protocol"),
        ("outcome", "{permit, deny}"),
        ("annotation", None),
    ]


def test_a_column_that_one_file_has_can_be_ignored(tmp_path):
    one = saved(tmp_path, "k,n,y / p,<5,a / q,any,b", "one.csv")
    other = saved(tmp_path, "n,y / <5,a / any,b", "other.csv")
    assert run_cegis("verify", one, other, "--ignore", "k").returncode == 0
    assert run_cegis("verify", other, one, "--ignore", "k").returncode == 0
    assert run_cegis("verify", other, one, "--ignore", "typo").returncode == 2


def test_an_overlap_with_a_test_that_holds_everywhere_is_a_conflict(tmp_path):
    path = saved(tmp_path, "age: 0..120,y / <18,deny / >=0,permit")
    assert [
        f["kind"] for f in run_cegis("lint", path, "--hit", "unique", "--json").json["findings"]
    ] == ["conflict"]


def test_the_verdict_says_what_a_table_leaves_open(tmp_path):
    path = saved(tmp_path, "a,b,y / 1,-,1 / 0,0,0")
    assert (
        "leaves others open, such as a=false b=true"
        in run_cegis("verify", path, "--program", "a").stdout
    )
    rows = saved(tmp_path, "n,y / 3,no / 8,yes", "rows.csv")
    assert run_cegis("verify", rows, "--program", "n > 5").stdout.startswith(
        "verified on the 2 rows"
    )
    whole = saved(tmp_path, "a,b,y / 1,-,1 / 0,-,0", "whole.csv")
    assert run_cegis("verify", whole, "--program", "a").stdout == "verified\n"
    done = run_cegis("verify", whole, path)
    assert done.returncode == 2 and "leaves 'y' open at a=false b=true" in done.stderr
