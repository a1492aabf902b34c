import pytest

from cegis.runtime.pool import Pool


class SharedPool(Pool):
    def close(self):
        """Starting a worker takes longer than most comparisons here, so the next one keeps it."""


@pytest.fixture(scope="session")
def shared_pool():
    pool = SharedPool()
    yield pool
    Pool.close(pool)


@pytest.fixture(scope="module", autouse=True)
def warm_workers(shared_pool):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("cegis.experiments.running.executors.Pool", lambda: shared_pool)
        yield
