"""The words that a reason may be made of. None of them denies, weakens or conditions what the others say."""

from __future__ import annotations

from symgd.search.gram.context import CONVEX, LIPSCHITZ, MINIMALITY, NORMS, SMOOTH, STRONGLY_CONVEX, TAYLOR

CHAINS, RESULTS, ANY = "earlier chains", "earlier chains and lemmas", "any assumption"
EITHER, LIKEWISE, PREVIOUS, INDUCTIVE = (
    "convexity or minimality",
    "as before",
    "the line before",
    "induction hypothesis",
)
DEFINITION = "definition"

_NOT_NEGATIVE = r"non-?negative|(?:not|never) negative|positive|at least (?:0|zero)|(?:>=|≥|\\geq?) ?0"
_SQUARE = r"(?:squared? )?(?:square|norm|length)s?"
_GRADIENT = r"(?:(?:grad|∇|\\?nabla) ?f|gradients?(?: of f)?)"
SIGNS = {r"non-?negative|not negative": ">=", r"non-?positive": "<=", "positive": ">", "negative": "<", "zero": "="}

PHRASES: dict[str, tuple[str, ...]] = {
    rf"convexity of (?:the |a )?{_SQUARE}|{_SQUARE} (?:is|are) convex|reverse triangle": (NORMS,),
    rf"{_SQUARE} (?:is|are) (?:always )?(?:{_NOT_NEGATIVE})|{_SQUARE} (?:>=|≥|\\geq?) ?0": (),
    rf"(?:non-?negativity|positivity)(?: of (?:the |a )?{_SQUARE})?": (),
    r"(?:drop|discard|remov)\w* (?:the |a )?(?:last )?(?:(?:non-?)?(?:negative|positive) )?(?:term|square)s?": (),
    r"(?:f|it|the function) (?:is|being)(?= (?:\S+[ -])?(?:convex|smooth|strongly|differentiable))": (),
    rf"{_GRADIENT} is(?= (?:\S+[ -])?lipschitz)|f has(?= (?:an? )?(?:\S+[ -])?lipschitz)": (),
    r"gradient (?:vanishes|is (?:zero|0)) at (?:a|the) minim\w+": (MINIMALITY,),
    r"strong(?:ly)?\W+convex(?:ity)?|polyak(?:\W+[lł]ojasiewicz)?|p\W?[lł]|quadratic growth": (STRONGLY_CONVEX,),
    r"co\W?coerciv\w+|interpolation": (SMOOTH, CONVEX, STRONGLY_CONVEX),
    r"first\W+order (?:\w+ )?(?:of |for )?convexity|convex(?:ity)?|jensen|tangent(?: line| plane)?": (CONVEX,),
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
    r"squares?|squared|drop\w*|differentiab\w+": (),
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
    r"|common|left|right|hand|lhs|rhs|other|resulting|sequence|iterates?|values?|fact|form|law|order"
)
