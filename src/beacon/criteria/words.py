"""Word lists that several rules share."""

from beacon.text.words import parse_word_set

CONJUNCTIONS = parse_word_set("and or and/or")

# A statement never ends with one of these.
CONNECTIVES = parse_word_set(
    """a about after an and any approximately are as at be been before between by during except
    excluding following for from had has have if in including into is least no nor not of on or
    other per prior see since than that the their to under unless until via who whose with
    within without"""
)

# A line of only these words introduces a list and states no requirement.
BOILERPLATE = parse_word_set(
    """a able above addition additional additionally all also an and any anyone applied applies
    apply are as at basis be being below both but by can candidate candidates cannot case cases
    characteristics circumstances clinical cohort cohorts condition conditions consider
    considered criteria criterion deemed demonstrate disease diseases do does donor donors each
    eligibility eligible enrol enroll enrolled enrollment enrolment enter entered entry every
    exclude excluded excludes exclusion exclusionary exclusions exhibit exhibiting following
    follows for from fulfil fulfill fulfilled fulfilling fulfills fulfils further general group
    groups has have having he if in include included includes including inclusion individual
    individuals ineligible into is it items join key limited list listed main major may meet
    meeting meets met more must need needs none not of on one only or order part participant
    participants participate participating participation patient patients people person persons
    potential presence present presenting prior protocol qualify reason reasons required
    requirements research satisfied satisfies satisfy screening selected selection shall she
    should situations specific study subject subjects symptoms take that the their there these
    they this those time to trial true volunteer volunteers was we were when which who will with
    would you your"""
)
