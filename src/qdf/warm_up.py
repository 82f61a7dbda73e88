"""Compile the kernels ahead of time: `python -m qdf.warm_up`."""

from qdf.study.reading import checked_study
from qdf.study.simulation import Simulation
from qdf.theory.bayes import bayes_error

if __name__ == "__main__":
    print("Compiling the kernels")
    keys = {"p": 2, "n1": 30, "ratio": ["1:1", "1:1:1"], "delta": 1, "autocorrelation": 0.5}
    uses = {"rule": ["qdf", "ldf"], "estimator": ["loo", "actual", "bootstrap632plus"]}
    Simulation(checked_study(keys | uses))(0, 2)
    bayes_error([[0, 0], [1, 1]], [[[1, 0], [0, 1]], [[2, 0], [0, 3]]])
