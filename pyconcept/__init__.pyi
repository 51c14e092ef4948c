from pyconcept.api import best_rule as best_rule
from pyconcept.api import learn_one_rule as learn_one_rule
from pyconcept.api import learn_rules as learn_rules
from pyconcept.api import version_space as version_space
from pyconcept.core.result import RuleResult as RuleResult
from pyconcept.errors import ConceptError as ConceptError
from pyconcept.errors import DriftWarning as DriftWarning
from pyconcept.errors import InputError as InputError
from pyconcept.errors import Interrupted as Interrupted
from pyconcept.errors import LimitError as LimitError
from pyconcept.errors import NoAnswerError as NoAnswerError
from pyconcept.logic import Program as Program
from pyconcept.logic import Task as Task
from pyconcept.read.files import from_frame as from_frame
from pyconcept.read.files import load as load
from pyconcept.read.files import parse as parse
from pyconcept.search.measures import Measure as Measure
from pyconcept.search.measures import monotone as monotone
from pyconcept.spaces.conjunctions.space import VersionSpace as VersionSpace
from pyconcept.tables.attribute import Attribute as Attribute
from pyconcept.tables.bias import Bias as Bias
from pyconcept.tables.condition import Condition as Condition
from pyconcept.tables.dataset import Dataset as Dataset
from pyconcept.tables.hypothesis import Hypothesis as Hypothesis
from pyconcept.tables.rule import Rule as Rule
from pyconcept.tables.rule_list import RuleList as RuleList
from pyconcept.write.pictures import plot as plot

__version__: str

def _unpickle_rules(text: str) -> object: ...
