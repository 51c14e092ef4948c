"""The list of commands, with the text that opens each one's `--help`.

The command NAME is run by the module `cli/NAME.py`, which has `add_options` and `run`. The tests
run every example.
"""

from typing import Literal, NamedTuple


class Command(NamedTuple):
    """What a command does, and which files come first on its command line."""

    summary: str  # one line, for the list of commands
    description: str
    example: str
    reads: Literal["data", "rules and data", "nothing"] = "data"
    has_report: bool = False  # whether it takes --report


COMMANDS = {
    "space": Command(
        "Find every hypothesis that fits the examples.",
        "Find the version space, which is every hypothesis that fits the examples. Print its most "
        "specific members (S), its most general members (G) and its size. If nothing fits, print "
        "the examples that conflict.",
        "pyconcept space examples/enjoysport.concept --all",
        has_report=True,
    ),
    "classify": Command(
        "Let the version space vote on new instances.",
        "Classify instances by the votes of every hypothesis in the version space. A verdict is "
        "positive or negative when they all agree, and otherwise undecided.",
        "pyconcept classify examples/rectangles.concept '<5, 4>' '<3, 7>'",
    ),
    "ask": Command(
        "Choose the instance that is most useful to label next.",
        "Find the instance on which the hypotheses of the version space disagree most evenly. "
        "Whichever label it has, that label rules out many of them.",
        "pyconcept ask examples/enjoysport.concept",
    ),
    "explain": Command(
        "Say whether a hypothesis fits, and what rules it out.",
        "Say whether a hypothesis is a member of the version space, and whether it is in S or G. "
        "If it is not a member, show the examples and the bias statements that rule it out.",
        "pyconcept explain examples/enjoysport.concept '<?, ?, ?, strong, ?, ?>'",
    ),
    "rule": Command(
        "Find the single rule with the best score.",
        "Find the single rule with the best score, and prove that no other rule beats it. With "
        "--beam, run the textbook's Learn-One-Rule instead.",
        "pyconcept rule examples/gym.csv --measure wracc --max-conditions 2 --top 3",
        has_report=True,
    ),
    "learn": Command(
        "Learn a rule list from a table, or a program from relations.",
        "Learn a whole model: an ordered list of rules from a table, or a program of relational "
        "rules from facts, a database, a graph or Prolog files.",
        "pyconcept learn examples/gym.csv -o gym.rules",
        has_report=True,
    ),
    "predict": Command(
        "Apply saved rules to new data.",
        "Apply saved rules to new data. Print CSV with each row's class and the rule that decided "
        "it.",
        "pyconcept predict gym.rules examples/gym-new.csv --id Name",
        reads="rules and data",
    ),
    "score": Command(
        "Measure how well saved rules do on labelled data.",
        "Compare the predictions of saved rules with the labels of some data. Print the accuracy, "
        "the confusion matrix and the results of each rule.",
        "pyconcept score gym.rules examples/gym.csv",
        reads="rules and data",
        has_report=True,
    ),
    "check": Command(
        "Show how a file is read, and what may be wrong with it.",
        "Show how a file is read, and point out its errors and likely slips. The options for "
        "reading data that are listed below work with every command that reads data.",
        "pyconcept check examples/gym.csv",
    ),
    "facts": Command(
        "Print an ASP program that gives the same answer in plain clingo.",
        "Print the data as ASP facts, followed by the programs that define the answer. Plain "
        "clingo can run the result, and its first lines say how.",
        "pyconcept facts examples/enjoysport.concept --question general",
    ),
    "asp": Command(
        "Copy the ASP programs to a folder, so that you can edit them.",
        "Copy the ASP programs that define each answer into a new folder. Edit them, and give "
        "that folder to another command with --asp.",
        "pyconcept asp my-programs",
        reads="nothing",
    ),
    "lsp": Command(
        "Run the language server, for an editor.",
        "Run the language server for .concept files, on standard input and output. An editor "
        "starts it, and then shows errors, fixes, completions and hints as you type. It needs the "
        "extra `editor`.",
        "pyconcept lsp",
        reads="nothing",
    ),
}
