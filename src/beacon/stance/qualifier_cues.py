"""Words that narrow a mention to some patients, and words that leave it whole."""

import re

from beacon.stance.cues import PEOPLE, any_of, pattern, words

_QUALIFIERS = r"""un(?:treated controlled controllable stable resolved managed compensated
    explained) a?symptomatic (?:in)?active(?:ly)? (?:pre)?treated controlled stable severe serious
    significant(?:ly)? moderate mild major advanced progressive progressing refractory resistant
    poorly inadequately decompensated end.stage life.threatening malignant recent(?:ly)? new(?:ly)?
    recurrent relevant untreatable irradiated resected resolved cured cleared latent high.dose
    low.dose long.term extensive massive large heavy excessive multiple twin ectopic high.risk
    complicated \w+.(?:dependent|induced|requiring) grade class stage nyha \d*mg more_than
    greater_than at_least over_\d+ topical inhaled intranasal physiologic\w* palliative
    (?:neo.?)?adjuvant intensive pelvic thoracic chest cranial whole.brain mediastinal abdominal
    allogeneic autologous therapeutic full.dose invasive opportunistic morbid(?:ly)?"""
QUALIFIER = re.compile(rf"{words(_QUALIFIERS).pattern}|[<>≥≤]")
# Only a word for a state also holds for the next item: "uncontrolled gout or asthma".
SHARED_QUALIFIER = words(
    r"un\w+ed unstable symptomatic active severe serious significant poorly recent grade"
)
ADJECTIVE = pattern(
    r"""\b([a-z]{3,}(?:ive|al|ic|ar|ous|ary) [a-z]{3,}-[a-z]{3,} other
    (?:other|secondary)_(?:\w+_)?(?:forms?|types?)_of)_$"""
)
IDLE_ADJECTIVE = pattern(
    r"""\w*positive \w*negative \w*reactive previous chronic systemic cytotoxic cardiac viral oral
    clinical medical actual potential definit\w+
    (?!path)\w+logic(?:al)? radiographic metastatic primary
    parenchymal intravenous parenteral personal general regular obvious additional receive
    conventional anti\w+ congestive arterial essential artificial internal electronic electrical
    obstructive peripheral individual material diagnostic congenital infectious bacterial fungal
    continuous temporary particular year \w+-(?:\w+ed|\w+ing|proven|\w+tive)"""
)
# Beside a qualifier, these widen it again: "active or prior", "treated or untreated".
WIDENS = words(
    r"""(?:history prior previous past chronic inactive latent known suspected any documented
    treated)(?:_of)?(?:_documented)?,?_?(?:or|and/or|/)_?(?:\w+_)?(?:active|symptomatic)
    active,?_?(?:or|and/or|and|/)_?(?:an?_|any_|known_)?(?:history prior previous\w* past chronic
    inactive latent carrier) treated_(?:or|and)_untreated untreated_(?:or|and)_treated
    symptomatic_(?:or|and)_asymptomatic asymptomatic_(?:or|and)_symptomatic
    active,_known current_or_recent
    controlled_or_uncontrolled
    any_(?:grade|stage|class) treated_with"""
)
WIDENS_AFTER = words(
    r"""even_(?:if|when|those) regardless irrespective whether of_any treated_or_(?:not|untreated)
    including_(?:treated|asymptomatic|controlled|those)"""
)
# Words after a mention that leave it the same thing.
_SAME_THING = any_of(
    rf"""{PEOPLE} infections? infected virus disease disorders? syndrome (?:sero.?)?positiv\w+
    antibod\w+ antigen surface tests? serology status therapy therapies treatments? use medications?
    drugs? agents? regimens? based containing history diagnosis mellitus carriers? mutations? cancer
    tumou?rs? lesions? \d(?!\d|_[a-z]) is are of_any_(?:kind|type)"""
)
SAME_THING = re.compile(rf"(?:[ )/+-]*\b{_SAME_THING}\b)*[ )+-]*")
_RESTRICTS = any_of(
    r"""(?:that|which|who|whom|whose)\b(?!_(?:would could might may in_the_(?:opinion|judg)
    (?:is|are)_known has_been_(?:diag|conf)))
    (?:and_|but_)?(?:is_|are_)?(?:currently_|actively_|not_)*(?:requir\w+ needing necessitating
    receiving taking treated controlled managed causing involving) using
    on(?!_(?:\w+_){0,2}(?:scan mri ct imaging screening exam test day admission history the_basis))
    with(?!_(?:or_without|(?:an?_)?(?:positive|known|history|confirm|document|any\b)))
    in_(?:the_)?(?:first|second|third) before_\d+
    without if(?!_known) where only not under undergoing refractory associated_with related_to
    due_to(?!_(?:the_)?(?:pot|poss|risk|incr|unk)) secondary_to caused_by complicated_by resulting
    despite above below for(?!_(?:any|wom|fem|all|which)) to(?!_(?:be|any|\w+_(?:in|the|with))\b)
    at_(?:a_)?doses? exceeding greater higher \d+(?:\.\d+)?_?(?:mg|g|gy) more_than less_than larger
    of_(?:grade|more|greater|at_least|less|\d+) grade class stage nyha new_york ctcae uncontrolled
    poorly unresponsive lasting flares? exacerbations? attacks? complications? \w+pathy loss
    outcomes? termination related associated induced in_the_(?:[\w/]+_){1,3}setting"""
)
_AFTER_A_COMMA = any_of(
    r"""requir if which_(?:is|are|requ) (?:uncontrolled|poorly_controlled)(?:$|_(?:by|with|on))"""
)
RESTRICTS_AFTER = re.compile(rf"(?:, (?={_AFTER_A_COMMA}))? ?(?:{_RESTRICTS}\b|(?:of )?[<>≥≤=])")
RESTRICTS_ASIDE = pattern(
    r"""[<>≥≤] \b(?:nyha class grade stage child.pugh requiring mg equivalent symptomatic
    if(?!_(?:tested|known|applicable|female|of_child|done|avail|approp|indicated|wom))
    un(?:treated|controlled|stable))\b"""
)
ONLY_IF = pattern(r"(?:_(?:from|for|in)_(?:\w+_){0,2}\w+)?_(?:if(?!_known)|only|when)\b")

STARTS_EXAMPLES = pattern(
    r"""\b(?:including include[sd]? such_as e\.?g i\.?e for_example like limited_to not?)\b[_,.]*
    \( _-_"""
)
SEPARATOR = re.compile(r"(, (?:and/or |or |and |nor )?|,| and/or | or | and | nor |/)")
# An item of a list that opens like this does not share its neighbour's qualifiers.
OPENS_AN_ITEM = words(
    rf"""{PEOPLE} known history any other has have had is are who use plan\w* current\w* positive
    presence evidence active"""
)
_MODIFIERS = rf"""{_QUALIFIERS} {PEOPLE} known suspected documented clinically previously currently
    current chronic acute ongoing any no not with without has have must a history evidence presence
    of prior previous i+ iv \d"""
ONLY_MODIFIERS = re.compile(rf"(?:{words(_MODIFIERS).pattern}|[ <>≥≤-])*+")
_PLAIN_WORDS = rf"""{_MODIFIERS} who is are be the an to for at one \w+ly confirmed diagnos\w+
    proven positive negative infection measurable had received should cannot non healthy on
    treatment systemic use approved"""
PLAIN_BEFORE = re.compile(rf"(?:{words(_PLAIN_WORDS).pattern}|[ <>≥≤-])*+")
PLAIN_AFTER = pattern(
    r"""$ [,/(] (?:or and nor at as by with in not will must excluded ineligible confirmed
    documented aged? before due because \d+)\b"""
)
PREPOSITION = pattern(
    r"\b(?:of with for to from by during after in on as since despite following before between)_"
)
# A preposition that leads to the patient's own state, unlike "neuropathy due to diabetes".
OWN_STATE = pattern(
    rf"""\b(?:(?:history hx evidence presence absence diagnos[ie]s signs? symptoms suspicion use
    using usage forms? types? kinds? carriers? episodes? receipt recipients? administration lines?
    courses? cycles? regimens? doses? documentation confirmation detection findings? free chance
    possibility state status implantation any one weeks? trimester need suspected)_of
    (?:infections? infected diagnosed treatments? treated therapy therapies living present\w* along
    implanted consistent age old older years accompanied combined tumou?rs? cancer)_with
    (?:\w*positiv\w+ \w*negativ\w+ reactive tests? testing serolog\w+ results? screen\w* criteria
    need requirement evidence status antibod\w+ excluded)_(?:for|to|of)
    (?:exposure exposed known believed found naive reported plan\w* intend\w*)_to
    (?:suffer\w*|free)_from
    (?:affected|infect\w+)_by such_as except_for
    (?:^|(?:currently|are|is|be|{PEOPLE})_)(?:on|in|of|with|during))_$"""
)
