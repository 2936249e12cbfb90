"""The words that a reason may be made of. None of them denies, weakens or conditions what the others say."""

from __future__ import annotations

from symgd.search.gram.context import (
    CONTINUITY,
    CONVEX,
    LIPSCHITZ,
    MINIMALITY,
    NORMS,
    PL,
    PROJECTION,
    PROX,
    SETS,
    SMOOTH,
    STRONGLY_CONVEX,
    SUBGRADIENT,
    TAYLOR,
)

CHAINS, RESULTS, ANY = "earlier chains", "earlier chains and lemmas", "any assumption"
EITHER, LIKEWISE, PREVIOUS, INDUCTIVE = (
    "convexity or minimality",
    "as before",
    "the line before",
    "induction hypothesis",
)
DEFINITION, JENSEN, BOUNDED = "definition", "Jensen's inequality", "bounded gradients"
NAMED = frozenset({CONVEX, STRONGLY_CONVEX, SMOOTH, LIPSCHITZ, MINIMALITY, TAYLOR, NORMS})
NAMED |= {CONTINUITY, PL, SUBGRADIENT, PROJECTION, PROX, SETS}
"""The kinds of fact that there are words for."""
MAY_MEAN = {
    EITHER: {CONVEX, MINIMALITY, PROJECTION, PROX},
    DEFINITION: {SUBGRADIENT, PROJECTION, PROX},
    JENSEN: {NORMS},
    BOUNDED: {CONTINUITY},
}
"""What a word may stand for, though it need not be assumed."""

_NOT_NEGATIVE = r"non-?negative|(?:not|never) negative|positive|at least (?:0|zero)|(?:>=|≥|\\geq?) ?0"
_SQUARE = r"(?:squared? )?(?:square|norm|length)s?"
_GRADIENT = r"(?:(?:grad|∇|\\?nabla) ?f|gradients?(?: of f)?)"
SIGNS = {r"non-?negative|not negative": ">=", r"non-?positive": "<=", "positive": ">", "negative": "<", "zero": "="}

_OF_F = "convex|smooth|strongly|differentiable|lipschitz|bounded|continuous|p\\W?l"
_UNAPPLIED = r"(?!\s*[(\[{])"
_MATRIX = r"(?:the |a )?(?:symmetric |psd )?matri(?:x|ces)"
_ORDER = r"(?:keeps?|preserves?|respects?) (?:the )?(?:order|inequalit\w+)"

OF_TOPICS: dict[str, tuple[str, ...]] = {
    r"sub\W?(?:gradient|differential)s?": (SUBGRADIENT,),
    r"(?:firm(?:ly)? )?non\W?expansive\w*|obtuse(?: angle)?|pythagor\w+": (PROJECTION,),
    rf"proj(?:ect(?:ion|ing|ed|s)?)?{_UNAPPLIED}": (PROJECTION,),
    rf"prox(?:imal|imity)?(?: (?:map(?:ping)?|operator|step))?{_UNAPPLIED}": (PROX,),
    r"variational(?= inequality)|three\W+point": (EITHER,),
    r"convexity of (?:the )?set|(?:the )?set is convex|convex combinations?|feasib\w+": (SETS,),
    r"polyak\W+[lł]ojasiewicz|p\W?[lł]|gradient dominance": (PL,),
    r"polyak(?:'s)? step\W*(?:sizes?)?|momentum|extrapolation|potential|lyapunov": (DEFINITION,),
    r"infimum|inf(?! f\s*[-+<>=≤≥])(?: f)?|bounded(?:ness)? (?:from )?below": (MINIMALITY,),
    r"bounded(?:ness of(?: the)?)? (?:sub)?gradients?|(?:sub)?gradient bound": (BOUNDED,),
    r"(?:conditional(?:ly)? )?unbiased\w*|independen\w+|uniform\w*|(?:zero\W+mean|mean\W+zero)|noise": (),
    r"bias\W+(?:and )?variance(?: decomposition)?|(?:bounded )?(?:variance|second moment)s?|mini\W?batch\w*": (),
    r"estimat(?:or|e)s?|stochastic gradients?|draws?|sampling|samples?": (),
    r"linearity of (?:the )?gradient": (CHAINS,),
    r"cross\W+terms?(?: (?:vanish(?:es)?|cancels?))?|tower|conditioning": (RESULTS,),
    r"(?:tak(?:e|ing) )?(?:the )?(?:(?:total|full|conditional|iterated) )?expect(?:ations?|ed values?)"
    r"|(?:tak(?:e|ing) (?:the )?)?means?(?!\W+value)|average": (RESULTS,),
    r"(?:chain|product|quotient|sum|power) rule|differentiat\w+": (CHAINS,),
    r"(?:second (?:partial )?derivatives?|hessian) (?:is|are) constant": (CHAINS,),
    r"(?:partial |directional |total )?derivatives?|partials": (CHAINS,),
    r"(?:(?:let(?:ting)?|sending|taking|as) )\\?\w+\s*(?:->|[→↓]|\\to|\\downarrow|(?:go|tend|fall)(?:e?s)? to)\s*"
    r"(?:0|zero|oo|∞|\\infty|infinity)(?:\^?\{?\+\}?)?": (RESULTS,),
    r"(?:tak(?:e|ing)|pass(?:ing)? to) (?:the )?limits?|limits?|squeez\w+|sandwich\w*|difference quotient": (RESULTS,),
    r"spectral(?: (?:decomposition|norm|radius))?|operator norm|rayleigh(?: quotient)?|(?:eigen\W?|singular value )"
    r"decomposition|eigenvectors?|sub\W?multiplicativ\w+|ortho(?:gonal|normal)\w*|diagonali[sz]\w+": (),
    rf"(?:positive\W+)?(?:semi\W?)?definite(?:ness)?|psd|symmetric|transpos\w+|{_MATRIX}|full (?:column )?rank": (),
    r"invertib\w+|inverse|normal equations?|associativ\w+|(?:standard )?basis(?: vectors?)?": (),
    r"(?:entry|component|coordinate|term)(?:\W?wise| by (?:entry|component|coordinate|term))|entr(?:y|ies)": (RESULTS,),
    rf"(?:powers?|exp|log|(?:square )?roots?|squaring) (?:{_ORDER}|(?:is|are) (?:increasing|monoton\w+))"
    rf"(?: (?:of|on|for) (?:{_NOT_NEGATIVE}) numbers)?|monoton\w+|powers?|bernoulli": (CHAINS,),
    rf"(?:(?:convexity of )?(?:the )?exp(?:onential)?|(?:concavity of )?(?:the )?log(?:arithm)?){_UNAPPLIED}": (),
    r"sub\W?additiv\w+|(?:absolute|positive) homogeneity|max(?:imum)?(?!\s*[(_])|absolute values?": (),
    r"weight(?:s|ed)?|(?:in )?(?:this|the) case|case(?: \d)?|supposition": (),
    r"construction|reindex\w*|unroll\w*|iterating|repeat\w*": (DEFINITION, RESULTS),
}
"""Those of the longer proofs. They are looked for first."""

PHRASES: dict[str, tuple[str, ...]] = OF_TOPICS | {
    rf"convexity of (?:the |a )?{_SQUARE}|{_SQUARE} (?:is|are) convex|reverse triangle": (NORMS,),
    rf"{_SQUARE} (?:is|are) (?:always )?(?:{_NOT_NEGATIVE})|{_SQUARE} (?:>=|≥|\\geq?) ?0": (),
    rf"(?:non-?negativity|positivity)(?: of (?:the |a )?{_SQUARE})?": (),
    r"(?:drop|discard|remov)\w* (?:the |a )?(?:last )?(?:(?:non-?)?(?:negative|positive) )?(?:term|square)s?": (),
    rf"(?:f|it|the function) (?:is|being)(?= (?:\S+[ -])?(?:{_OF_F}))": (),
    rf"{_GRADIENT} is(?= (?:\S+[ -])?lipschitz)|f has(?= (?:an? )?(?:\S+[ -])?lipschitz)": (),
    r"gradient (?:vanishes|is (?:zero|0)) at (?:a|the) minim\w+": (MINIMALITY,),
    r"strong(?:ly)?\W+convex(?:ity)?|quadratic growth": (STRONGLY_CONVEX,),
    r"polyak": (PL,),
    r"jensen": (JENSEN, CONVEX),
    r"co\W?coerciv\w+|interpolation": (SMOOTH, CONVEX, STRONGLY_CONVEX),
    r"first\W+order (?:\w+ )?(?:of |for )?convexity|convex(?:ity)?": (CONVEX,),
    r"tangents?(?: line| plane)?|chords?|gradient(?= inequality)": (CONVEX,),
    r"lipschitz\W+smooth(?:ness)?|smooth\w*|descent lemma|hessian|upper bound|eigenvalues?": (SMOOTH,),
    rf"lipschitz(?:ness)?(?: continu\w+)?(?: (?:of )?(?:the )?{_GRADIENT})?": (LIPSCHITZ,),
    r"(?:first\W+order )?(?:minim\w+|optim(?:al\w*|um)|stationar\w+)": (MINIMALITY,),
    r"first\W+order": (EITHER,),
    r"taylor(?: expansion| series)?|lagrange|mean\W+value": (TAYLOR,),
    r"cauchy|schwart?z|bunyakovsky|triangle|c\W?s": (NORMS,),
    r"induct(?:ion|ive) (?:hypothesis|assumption)|i\.?h\.?": (INDUCTIVE,),
    r"hypothes[ie]s|induction|telescop\w+|young|am\W*gm|step\W*sizes?|learning rate": (),
    r"geometric|(?:gradient |descent |gradient descent )step": (),
    r"def(?:inition|ined|n)?s?\.?|let|update[sd]?|recur(?:rence|sion)|iteration|choice|gradient descent|gd": (
        DEFINITION,
    ),
    r"previous|preceding|earlier|last": (PREVIOUS, RESULTS),
    r"above|add(?:s|ed|ing|ition)?|sum(?:s|med|ming|mation)?|combin\w+|together|chain(?:ed|ing)|transitivity": (
        RESULTS,
    ),
    r"symmetry|(?:swap|exchang|interchang|switch)\w*|similarly|likewise": (LIKEWISE, CHAINS),
    r"algebra\w*|arithmetic|(?:rearrang|simplif|expan[ds]|substitut|comput|calculat|multipl|divi[ds]|factor|cancel|collect"
    r"|subtract|rewrit|regroup|group|plug|insert|distribut|mov|scal|averag|reorder|manipulat|complet)\w*|identity"
    r"|(?:bi)?linearity|homogeneity|commutativity|polari[sz]ation|squar(?:ing|e roots?)|roots?": (CHAINS,),
    r"assum\w+|given": (ANY,),
    r"squares?|squared|drop\w*|differentiab\w+|continu(?:ity|ous)": (),
}
"""In the order in which they are looked for. A space stands for any spacing."""

WHERE = r"with|at|for|over|from|to|where|applied|setting|taking|letting|putting|choosing"
"""After these, an equation with a name on its left says where a result is applied, and claims nothing."""

CONNECTIVES = (
    r"the|an|of|and|plus|by|using|use[sd]?|since|because|as|in|into|on|up|out|then|again|also|both|two|three|these|this"
    r"|those|that|them|it|its|our|we|have|each|all|every|twice|once|after|via|apply|applying|sides?|across|between|like"
    r"|roles?|terms?|points?|lines?|steps?|equations?|inequalit(?:y|ies)|bounds?|conditions?|propert(?:y|ies)|theorem|rule"
    r"|formula|results?|characteri[sz]ation|functions?|norms?|(?:inner|dot) products?|brackets|quadratic|lower|global"
    r"|remainder|simple|basic|direct|standard|same|first|second|constants?|series|expressions?|fractions?|denominators?|numerators?"
    r"|common|left|right|hand|lhs|rhs|other|resulting|sequence|iterates?|values?|fact|form|law|order|numbers?|vectors?|map|operator|parts?"
)
