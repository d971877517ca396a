"""Work on other threads and processes."""

import pytest
from joblib import parallel_config
from sklearn import config_context, get_config

from ngraph.utils.parallel import iter_ahead, iter_parallel


def working_memory(_):
    return get_config()["working_memory"]


@pytest.mark.parametrize("run", [iter_parallel, iter_ahead])
def test_threads_keep_the_configuration_of_scikit_learn(run):
    with config_context(working_memory=77):
        assert list(run(working_memory, range(4), 2)) == [77] * 4


@pytest.mark.slow
def test_processes_keep_it_too():
    def read(_):
        return get_config()["working_memory"]

    with config_context(working_memory=77), parallel_config("loky"):
        assert list(iter_parallel(read, range(4), 2)) == [77] * 4
