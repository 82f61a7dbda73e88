"""The rules, by the names that study files use."""

from qdf.rules.gaussian import Gaussian
from qdf.rules.regularised import Regularised
from qdf.rules.rule import Rule
from qdf.rules.serial import Prewhitened

RULES: dict[str, Rule] = {
    "qdf": Gaussian(pooling=0.0),
    "ldf": Gaussian(pooling=1.0),
    "rdf": Regularised(),
    "qdf_prewhitened": Prewhitened(),
}
