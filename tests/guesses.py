"""Natural guesses at the language. Each is a name, a whole text, and the text that was meant."""

# ruff: noqa: E501
SKY = "attribute Sky: sunny, rainy\n"
WIND = "attribute Wind: strong, weak\n"
PLAY = "target Play: yes, no\n"
ROWS = "+ <sunny, weak>\n- <rainy, strong>\n"
FAMILY = "Parent(ann, bob).\nParent(bob, cat).\n"
EXAMPLE = "+ Grandparent(ann, cat)\n"


def cases(context, guesses):
    """Put each guess, and the right text that it stands for, in place of the context's `@`."""
    return [
        (guess, context.replace("@", guess), context.replace("@", right))
        for right, wrong in guesses.items()
        for guess in wrong
    ]


# fmt: off
GUESSES = [
    *cases("@\n" + WIND + PLAY + ROWS, {
        "attribute Sky: sunny, rainy": [
            "Sky: sunny, rainy", "Sky = {sunny, rainy}", "Sky in {sunny, rainy}",
            "attribute Sky = sunny, rainy", "attribute Sky sunny, rainy", "atribute Sky: sunny, rainy",
            "attribute Sky {sunny, rainy}", "@attribute Sky {sunny,rainy}", "- Sky: sunny, rainy",
            "attribute Sky: {sunny, rainy}", "attribute Sky: [sunny, rainy]",
            "attribute Sky: (sunny, rainy)", "attribute Sky(sunny, rainy)",
            "attribute Sky: sunny | rainy", "attribute Sky: sunny; rainy", "attribute Sky: sunny rainy",
            "attribute Sky: sunny/rainy", "attribute Sky: sunny or rainy", "attribute Sky: sunny, rainy,",
            "attribute Sky: sunny, rainy;", "attribute Sky: sunny, rainy // the weather",
            "attribute Sky: set of sunny, rainy", "attribute Sky: one of sunny, rainy", "feature Sky: sunny, rainy",
            "nominal Sky: sunny, rainy", "attributes:\n  Sky: sunny, rainy",
            "attribute Sky:\n  - sunny\n  - rainy", "attribute Sky: sunny,\n  rainy",
            "// weather\n" + SKY, "% weather\n" + SKY, "/* weather */\n" + SKY,
            "dataset Weather\n" + SKY, "concept Play\n" + SKY, "[attributes]\n" + SKY,
            "attribute Sky: sunny, rainy.",
        ],
        "attribute Sky: text": ["attribute Sky", "attribute Sky: string", "attribute Sky: list of text", "attribute Sky: nominal"],
        "attribute Sky: sunny < rainy": [
            "attribute Sky: rainy > sunny",
            "attribute Sky: ordered sunny, rainy",
            "attribute Sky: ordinal [sunny, rainy]", "ordered attribute Sky: sunny, rainy",
            "attribute Sky (ordered): sunny, rainy",
            "order Sky: sunny < rainy", SKY + "order Sky: sunny < rainy",
            "attribute Sky: sunny <= rainy", "attribute Sky: sunny -> rainy",
            "attribute Sky: ordered sunny < rainy", "attribute Sky: {sunny < rainy}",
        ],
    }),
    *cases("@\n" + PLAY + ROWS, {
        "attribute Sky: text\nattribute Wind: text": [
            "attributes Sky, Wind", "attributes: Sky, Wind", "attributes: <Sky, Wind>", "Sky, Wind",
        ],
        SKY + WIND: ["attributes Sky(sunny, rainy), Wind(strong, weak)"],
    }),
    *cases("attribute X@\n" + PLAY + "+ <4>\n- <9>", {
        ": 0..10": [
            ": 10..0", ": 0-10", ": [0, 10]", ": 0 to 10", ": [0..10]", ": range(0, 10)", ": from 0 to 10",
            ": between 0 and 10", ": integer 0..10", ": int(0, 10)", ": 0...10", " in 0..10",
            ": 0 <= X <= 10", ": 0:10", " 0..10", ": {0..10}", ": range 0-10", ": 0–10",
        ],
        ": number": [
            ": numeric", ": int", ": Real", ": continuous", " number", " = number", ": number (kg)",
            ": 0.5..10.0", ": real 0..10", ": float[0, 10]", " (number)", ": number > 0",
            ": 0..", ": 0..inf", ": $0..$10", ": 0..10 step 1",
        ],
    }),
    *cases("@\n" + PLAY + "+ <dog>\n- <owl>", {
        "attribute Pet: mammal(dog, cat), bird(owl)": [
            "attribute Pet: mammal {dog, cat}, bird {owl}", "attribute Pet: mammal[dog, cat], bird[owl]",
            "attribute Pet: mammal: dog, cat; bird: owl", "attribute Pet: mammal > dog, cat; bird > owl",
            "attribute Pet: mammal(dog, cat) bird(owl)", "attribute Pet: mammal(dog, cat); bird(owl)",
            "attribute Pet: dog < mammal, cat < mammal, owl < bird",
            "attribute Pet: mammal(dog, cat), bird(owl",
            "attribute Pet: mammal(\n  dog,\n  cat\n), bird(owl)",
            "attribute Pet:\n  mammal: dog, cat\n  bird: owl",
            "attribute Pet\n  mammal\n    dog\n    cat\n  bird\n    owl",
            "taxonomy Pet: mammal(dog, cat), bird(owl)",
            "taxonomy Pet: mammal > dog, cat\ntaxonomy Pet: bird > owl",
            "attribute Pet: dog, cat, owl\ntaxonomy Pet: mammal > dog, cat; bird > owl",
            "attribute Pet: dog, cat, owl\ntaxonomy Pet:\n  mammal: dog, cat\n  bird: owl",
            "attribute Pet: dog, cat, owl\nmammal = {dog, cat}\nbird = {owl}",
            "attribute Pet: dog, cat, owl\ndog is a mammal\ncat is a mammal\nowl is a bird",
            "attribute Pet: dog, cat, owl\nmammal(dog, cat)\nbird(owl)",
            "attribute Pet: mammal, bird\nmammal: dog, cat\nbird: owl",
        ],
    }),
    *cases("@\n" + PLAY + "+ <9:00>", {'attribute Time: "9:00", "10:30"': ["attribute Time: 9:00, 10:30"]}),
    *cases("@\n" + PLAY + "+ <2020-02-02>", {"attribute Day: date": ["attribute Day: 2020-01-01..2020-12-31"]}),
    *cases("@\n" + PLAY + "+ <2>", {'attribute "Weight (kg)": number': ["attribute Weight (kg): number"]}),
    *cases("@\n" + PLAY + "+ <9:30>", {"attribute Start: text": ["attribute Start: time"]}),
    *cases("@\n" + PLAY + "+ <9.5>", {"attribute Fee: number": ["attribute Fee: money"]}),
    *cases("@\n" + PLAY + "+ <s>", {"attribute Size: xs < s < m < l": [
        "attribute Size: xs < s, m < l", "attribute Size: xs < s <\n  m < l",
    ]}),
    *cases("@", {
        "attribute A: yes, no\nattribute B: yes, no\n+ <yes, no>": [
            "attribute A, B: yes, no\n+ <yes, no>", "attribute A: yes, no\nattribute B: yes, no\n+ <true, no>",
        ],
        "IF Wet = yes AND Cold = no THEN Class = yes": ["IF Wet AND NOT Cold THEN +"],
        FAMILY + "Age(ann, 70)\n+ Old(ann)": ["attribute Age: number\n" + FAMILY + "Age(ann, 70)\n+ Old(ann)"],
    }),
    *cases("@\n" + PLAY + "+ <<=30>\n- <>40>", {
        'attribute Age: "<=30", "31..40", ">40"': ["attribute Age: <=30, 31..40, >40"],
    }),
    *cases(SKY + WIND + "@\n" + ROWS, {
        "target Play: yes, no": [
            "class Play: yes, no", "target Play = yes, no", "target Play: {yes, no}", "Play: yes, no",
            "target Play(yes, no)", "target Play: yes/no",
            "target Play: yes | no", "target Play: boolean", "label Play: yes, no", "target: Play",
            "target Play = yes", "predict Play", "target Play: yes", "target Play\nclasses: yes, no",
            "target Play: yes, no\npositive: yes", "concept Play", "target Play yes, no",
        ],
        "target Class: yes, no": ["classes: yes, no", "target: yes, no"],
    }),
    *cases(SKY + WIND + PLAY + "@\n- <rainy, strong>", {
        "+ <sunny, weak>": [
            "<sunny, weak> yes", "<sunny, weak> -> yes", "<sunny, weak>: yes", "<sunny, weak> +",
            "<sunny, weak> => Play = yes", "<sunny, weak>, yes", "<sunny, weak> positive",
            "yes: <sunny, weak>", "yes <sunny, weak>", "positive <sunny, weak>",
            "+ sunny, weak", "+ (sunny, weak)", "+ [sunny, weak]", "+ {Sky: sunny, Wind: weak}",
            "sunny, weak, yes", "sunny, weak -> yes", "sunny weak yes", "(sunny, weak) yes",
            "sunny, weak: yes", "sunny, weak, +", "+ <sunny weak>", "+ <sunny; weak>",
            "+ <Sky=sunny, Wind=weak>", "+ <Wind: weak, Sky: sunny>", "+ Sky=sunny, Wind=weak",
            "+ <sunny, weak, yes>", "+ <sunny, weak> yes", "+ <sunny, weak", "+ <sunny, weak>;",
            "+ <sunny, weak> // nice", "example <sunny, weak> yes", "x1 = <sunny, weak>, +",
            "1. + <sunny, weak>", "pos(sunny, weak).", "+ Play(sunny, weak)", "+ <suny, weak>",
            "positive:\n  <sunny, weak>", "examples:\n+ <sunny, weak>", "Sky,Wind,Play\nsunny,weak,yes",
            "+ <sunny, weak>\n? <rainy, weak>", "positive: sunny, weak", "+ day1: <sunny, weak>",
            "+ <sunny,\n  weak>", "+ <sunny, weak,>", "errors 1\n+ <sunny, weak>", "+ sunny, waek",
            "<Sky, Wind, Play>\n+ <sunny, weak>",
        ],
        "+ <sunny, ?>": ["+ <sunny, NA>", "+ <sunny, _>", "+ <sunny, *>", "+ <Sky = sunny>"],
        "+ <sunny, weak>\n- <rainy, weak>": ["+ <sunny, weak>, - <rainy, weak>"],
    }),
    *cases("@", {
        "Sky | Wind | Play\nsunny | weak | yes\nrainy | strong | no": [
            "Sky,Wind,Play\nsunny,weak,yes\nrainy,strong,no",
        ],
    }),
    *cases(SKY + WIND + PLAY + ROWS + "@", {
        "max conditions 2": [
            "max_conditions 2", "max conditions = 2", "max-conditions: 2", "at most 2 conditions",
            "bias max conditions 2", "max 2 conditions", "max literals 2",
        ],
        "forbid Wind": ["exclude Wind", "forbid: Wind", "forbid Wnd",],
        "forbid Sky, Wind": ["forbid Sky AND Wind"],
        "allow negation": ["allow: negation", "allow negaton"],
    }),
    *cases(SKY + WIND + "attribute X: number\n" + PLAY + "@", {
        "IF Sky = sunny THEN Play = yes": [
            "IF Sky = sunny THEN yes", "IF Sky = sunny THEN Play", "IF Sky is sunny THEN Play is yes",
            "Sky = sunny -> Play = yes", "Sky = sunny => yes", "IF Sky = sunny: Play = yes",
            "rule 1: IF Sky = sunny THEN Play = yes", "WHEN Sky = sunny THEN Play = yes",
            "Play = yes IF Sky = sunny", "IF Sky = sunny THEN\n  Play = yes", "IF Sky = sunny Play = yes",
            "ELSE IF Sky = sunny THEN Play = yes", "IF Sky = sunny\n  THEN yes",
            "IF Sky = suny THEN Play = yes",
        ],
        "IF Sky != sunny THEN Play = yes": [
            "IF NOT Sky = sunny THEN Play = yes", "IF NOT (Sky = sunny) THEN Play = yes",
            "IF Sky is not sunny THEN Play = yes", "IF Sky NOT IN {sunny} THEN Play = yes",
        ],
        "IF Sky = sunny AND Wind = weak THEN Play = yes": [
            "IF Sky = sunny, Wind = weak THEN Play = yes",
            "IF (Sky = sunny AND Wind = weak) THEN Play = yes",
            "IF Sky = sunny AND\n  Wind = weak THEN Play = yes",
        ],
        "IF Sky = sunny THEN Play = yes\nIF Wind = weak THEN Play = yes": [
            "IF Sky = sunny OR Wind = weak THEN Play = yes",
            "IF Sky = sunny || Wind = weak THEN Play = yes",
        ],
        "IF X > 1 AND Sky = sunny THEN Play = yes\nIF X > 1 AND Sky = rainy THEN Play = yes": [
            "IF X > 1 AND (Sky = sunny OR rainy) THEN Play = yes",
        ],
        "IF 1 <= X <= 5 THEN Play = yes": [
            "IF X BETWEEN 1 AND 5 THEN Play = yes", "IF X IN 1..5 THEN Play = yes",
            "IF X = 1..5 THEN Play = yes",
        ],
        "IF Sky IN {sunny, rainy} THEN Play = yes": [
            "IF Sky IN (sunny, rainy) THEN Play = yes", "IF Sky in [sunny, rainy] THEN Play = yes",
        ],
        "IF X IS MISSING THEN Play = yes": ["IF X = ? THEN Play = yes", "IF X IS NULL THEN Play = yes"],
        "IF X > 1 THEN Play = yes\nELSE Play = no": [
            "IF X > 1 THEN Play = yes ELSE Play = no", "IF X > 1 THEN yes\nELSE no",
            "IF X > 1 THEN Play = yes\nDEFAULT no", "IF X > 1 THEN Play = yes\notherwise Play = no",
        ],
    }),
    *cases(FAMILY + "@", {
        EXAMPLE: [
            "pos(Grandparent(ann, cat)).", "positive: Grandparent(ann, cat)", "Grandparent(ann, cat) +",
            "Grandparent(ann, cat): yes", "Grandparent(ann, cat) = true",
            "positives:\nGrandparent(ann, cat)", "target Grandparent(x, y)\n" + EXAMPLE,
            "target Grandparent/2\n" + EXAMPLE, "learn Grandparent/2\n" + EXAMPLE,
            "target Grandparent: yes, no\n+ <ann, cat>", "target Grandparent\n+ (ann, cat)",
            "+ Grandparent(ann, cat", "type person: ann, bob, cat\n" + EXAMPLE,
        ],
        EXAMPLE + "- Grandparent(ann, bob)": [
            EXAMPLE + "not Grandparent(ann, bob)", EXAMPLE + "neg(Grandparent(ann, bob)).",
            EXAMPLE + "- <ann, bob>",
        ],
        EXAMPLE + "Parent(cat, dan). Parent(cat, eve).": [
            EXAMPLE + guess for guess in (
                "Parent(cat, dan), Parent(cat, eve)", "Parent(cat, dan);\nfact Parent(cat, eve)",
                "Parent(cat, dan) = true\nParent(cat, eve): yes\nNOT Parent(cat, ann)",
                "Parent(cat, dan). % a\nbackground Parent(cat, eve)",
            )
        ],
        EXAMPLE + "Male(bob). Male(dan).": [EXAMPLE + "Male: bob, dan", EXAMPLE + "Male = {bob, dan}", EXAMPLE + "Male bob, dan"],
        EXAMPLE + 'background IF Parent(X, Y) AND Y != "cat" THEN Old(X)': [EXAMPLE + "Old(X) :- Parent(X, Y), Y \\= cat."],
        EXAMPLE + "background IF Parent(x, y) THEN Kin(x, y)\nbackground IF Parent(y, x) THEN Kin(x, y)": [
            EXAMPLE + "Kin(X, Y) :- Parent(X, Y); Parent(Y, X).",
        ],
        EXAMPLE + "Age(ann, 70)": [EXAMPLE + "Age(ann) = 70"],
        EXAMPLE + "world closed": [EXAMPLE + "closed world", EXAMPLE + "world: closed"],
        EXAMPLE + "relation Parent(person, person)": [EXAMPLE + "relation Parent: person, person"],
        EXAMPLE + 'background IF Parent(x, y) AND NOT Parent(y, "cat") THEN Old(x)': [
            EXAMPLE + "Old(X) :- Parent(X, Y), \\+ Parent(Y, cat).",
            EXAMPLE + "Old(X) :-\n  Parent(X, Y),\n  not Parent(Y, cat).",
            EXAMPLE + 'background IF Parent(x, y), !Parent(y, "cat") THEN Old(x)',
        ],
        EXAMPLE + "IF Parent(x, y) AND Parent(y, z) THEN Grandparent(x, z)": [
            EXAMPLE + "rule Grandparent(x, z): Parent(x, y) and Parent(y, z)",
            EXAMPLE + "Grandparent(x, z) = Parent(x, y) and Parent(y, z)",
        ],
        EXAMPLE + "+ Grandparent(ann, dan)": ["+ Grandparent(ann, cat), Grandparent(ann, dan)"],
        EXAMPLE + "relation Grandparent(a, b)\ntarget Grandparent": [
            EXAMPLE + ":- modeh(1, Grandparent(+a, +b)).", EXAMPLE + "modeh(Grandparent(+a,-b)).",
        ],
        EXAMPLE + "relation Parent(a, b)": [
            EXAMPLE + ":- modeb(*, Parent(+a, -b)).", EXAMPLE + "mode Parent(+a, -b)",
            EXAMPLE + "type(Parent,(a,b)).\ndirection(Parent,(in,out)).",
        ],
        EXAMPLE + "relation Parent(a, b)\nallow constants of b": [EXAMPLE + ":- modeb(*, Parent(+a, #b))."],
        EXAMPLE + "max conditions 3": [
            EXAMPLE + ":- set(clauselength,4).\n:- set(noise, 3).\n:- dynamic Parent/2.",
            EXAMPLE + "max conditions 3\n:- determination(Grandparent/2, Parent/2).\n:- end_bg.",
        ],
        EXAMPLE + "allow recursion, invention": [EXAMPLE + "enable_recursion.\nenable_pi."],
    }),
    *cases(SKY + "attribute X: number\n" + PLAY + "@", {
        "IF Sky = sunny THEN Play = yes": [
            "hypothesis h1: <sunny, ?>", "hypothesis <sunny, ?>", "rule Fine: Sky = sunny",
            "define Fine as Sky = sunny", "concept Fine = Sky = sunny",
            "rule r1: Sky = sunny -> yes", "IF Sky is a sunny THEN Play = yes",
        ],
        "IF Sky = rainy AND X > 1200 THEN Play = no": [
            "rule no: Sky = rainy and X > 1200", "IF Sky = rainy AND X > 1,200 THEN Play = no",
        ],
        "+ <sunny, 1200>\n- <rainy, 2500000>": [
            "+ <sunny, $1,200>\n- <rainy, 2500000>", "+ <sunny, $1,200>\n- <rainy, $2,500,000>",
        ],
        "+ <sunny, $1200>\n- <rainy, $900>": ["+ <sunny, $1,200>\n- <rainy, $900>"],
    }),
]
# fmt: on
