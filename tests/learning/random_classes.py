"""Small random concept classes, and the query models that need no rule."""

from hypothesis import strategies as st

from cegis.learning import ConceptClass, Domain
from cegis.learning.exact.game import QUERY_MODELS

MODELS = [model for model in QUERY_MODELS if model != "cegis"]
DOMAINS = [Domain.cube(2), Domain.cube(3), Domain.grid(5), Domain.grid(2, 2)]


@st.composite
def classes(draw, domains=tuple(DOMAINS), most=8):
    domain = draw(st.sampled_from(domains))
    tables = st.integers(0, (1 << len(domain)) - 1)
    count = draw(st.integers(1, most))
    return ConceptClass.of_tables(domain, draw(st.sets(tables, min_size=count, max_size=count)))
