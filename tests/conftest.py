import os

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
os.environ["PYTHONWARNINGS"] = "error::FutureWarning"  # in commands and notebooks too
os.environ["MPLBACKEND"] = "agg"  # no windows open
