from pyconcept.api import best_rule as best_rule
from pyconcept.api import learn_one_rule as learn_one_rule
from pyconcept.api import learn_rules as learn_rules
from pyconcept.api import version_space as version_space
from pyconcept.errors import ConceptError as ConceptError
from pyconcept.errors import InputError as InputError
from pyconcept.errors import Interrupted as Interrupted
from pyconcept.errors import LimitError as LimitError
from pyconcept.errors import NoAnswerError as NoAnswerError
from pyconcept.logic import Program as Program
from pyconcept.logic import Task as Task
from pyconcept.model.attribute import Attribute as Attribute
from pyconcept.model.bias import Bias as Bias
from pyconcept.model.condition import Condition as Condition
from pyconcept.model.dataset import Dataset as Dataset
from pyconcept.model.hypothesis import Hypothesis as Hypothesis
from pyconcept.model.result import RuleResult as RuleResult
from pyconcept.model.rule import Rule as Rule
from pyconcept.output.pictures import plot as plot
from pyconcept.reading import from_frame as from_frame
from pyconcept.reading import load as load
from pyconcept.reading import parse as parse
from pyconcept.reading.rule_list import RuleList as RuleList
from pyconcept.search.measures import Measure as Measure
from pyconcept.search.measures import monotone as monotone
from pyconcept.space.version_space import VersionSpace as VersionSpace

__version__: str
