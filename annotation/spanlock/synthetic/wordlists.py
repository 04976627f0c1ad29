"""Model-written lists of words that take the same grammar, so that one can stand for another.

None is spelt differently in Britain and America, since a corrector may rightly change such a word.
"""


def _groups(text: str) -> dict[str, tuple[str, ...]]:
    """For each word, the others on its line."""
    lines = [line.split() for line in text.strip().splitlines()]
    return {word: tuple(w for w in line if w != word) for line in lines for word in line}


def _with_headings(text: str) -> dict[str, tuple[str, ...]]:
    """For each word, those before the colon on its line."""
    lines = [line.split(":") for line in text.strip().splitlines()]
    return {word: tuple(heading.split()) for heading, words in lines for word in words.split()}


def _without_headings(text: str) -> str:
    return "\n".join(line.split(":")[1] for line in text.strip().splitlines())


# Lemmas, after adjectives that suit them all. The nouns of a line are alike in countability, and
# mostly in their prepositions.
_NOUNS = """
    new young quiet: friend colleague classmate cousin partner relative companion
    young new foreign ordinary: student teacher worker visitor tourist customer passenger reader
    young local famous experienced: doctor nurse lawyer engineer scientist writer artist driver
    young local experienced: manager farmer singer actor player coach
    quiet clever lonely: child kid teenager youngster
    dear poor beloved: mother sister daughter aunt grandmother
    dear poor beloved: father brother son uncle grandfather
    young tall quiet: man boy gentleman
    young tall quiet: woman girl lady
    young local ordinary: adult citizen resident
    small large local: family team group community club
    large local foreign new: company firm institution agency government
    small large quiet beautiful: city town village country region area district
    small new large modern: house building apartment room office
    small new local famous: hotel restaurant shop library museum cinema hospital
    new local small famous: school college university
    small quiet beautiful: park garden forest valley beach lake
    long narrow busy: road street path bridge
    new small modern: car bus train plane bicycle taxi boat
    new small modern cheap: computer phone camera laptop machine device
    new short famous: book story novel article magazine report letter film movie
    big local exciting: game match competition race
    long short pleasant: trip journey tour holiday
    big local small: party concert festival meeting ceremony
    long short boring: lesson lecture course
    new difficult particular: job task project activity
    serious real particular: problem issue difficulty challenge
    new simple particular: idea plan suggestion proposal
    personal honest: opinion view belief
    new simple particular: method technique approach strategy
    real clear particular: advantage benefit disadvantage drawback
    real clear strong: effect impact influence
    final likely: result outcome consequence
    real rare: chance opportunity
    real main: goal aim purpose objective
    new strict simple: rule law regulation policy
    particular crucial: factor aspect element feature
    serious rare: disease illness disorder infection
    quiet particular beautiful: place location spot site
    small particular: thing item object detail
    : day week month year
    : morning afternoon evening
    : summer winter spring autumn
    small young: dog cat horse rabbit bird
    : football tennis basketball hockey volleyball golf
    : food equipment furniture
    useful basic: information knowledge evidence
    : music art literature poetry history science technology
    : happiness freedom confidence courage
    : pollution noise traffic
    : water milk coffee tea juice
"""
NOUNS = _groups(_without_headings(_NOUNS))
MODIFIERS = _with_headings(_NOUNS)

# Lemmas, after the complements that they all take: an object, a `to` or `-ing` form, a clause, a
# preposition of their choice, or none.
_VERBS = """
    object to ing: like love hate prefer
    clause: think believe suppose guess
    object to: want need
    to: decide plan hope intend
    object to ing: start begin continue
    object: buy sell order borrow
    object: build create design produce develop
    object: improve enhance strengthen
    object: reduce increase limit
    object: protect support defend
    object clause: show reveal indicate suggest
    object clause: discover notice
    object: obtain receive gain
    object: choose select pick
    object: use employ adopt
    object: study learn
    object: visit explore
    object: change alter modify
    object: solve tackle handle
    none to_ from through: walk drive travel
    none to_ with about: talk speak chat
    in with near: live stay work
    object+to: allow enable encourage
"""
VERBS = _groups(_without_headings(_VERBS))
FRAMES = _with_headings(_VERBS)

# Adjectives and adverbs are matched as they are written.
ADJECTIVES = _groups("""
    good great excellent wonderful fantastic
    bad terrible awful poor dreadful
    big large huge enormous small tiny
    important essential vital crucial necessary
    difficult hard easy tough simple
    interesting exciting boring fascinating enjoyable
    beautiful lovely attractive nice pleasant
    happy glad sad pleased delighted
    new modern traditional
    young elderly wealthy
    famous popular common
    cheap expensive costly affordable
    useful helpful valuable beneficial
    dangerous risky harmful unsafe
    main key principal
    special unusual strange unique
    quick fast slow rapid
    strong powerful weak
    serious severe significant
    hot cold warm cool
    red blue green yellow black white
    best finest greatest
    bigger larger smaller
""")

ADVERBS = _groups("""
    very really extremely fairly incredibly
    always often usually sometimes frequently
    quickly slowly easily carefully quietly
    probably certainly definitely surely
    completely totally entirely fully
    however nevertheless moreover furthermore therefore
    finally eventually
    unfortunately fortunately luckily sadly
    especially particularly
    actually obviously clearly
""")

NAMES = _groups("""
    Monday Tuesday Wednesday Thursday Friday Saturday Sunday
    January February March April June July August September October November December
    London Paris Madrid Tokyo Rome Berlin Beijing Barcelona Sydney
    China Japan Spain France Italy Brazil Mexico England Germany Singapore America
    English French Spanish Chinese German Italian Japanese
    John Peter Tom David Michael Paul
    Mary Anna Sarah Maria Emma Lucy
""")

NUMBERS = _groups("""
    two three four five six seven eight nine ten twelve twenty
""")

# Adverbs that fit before most verbs, and those that fit before most adjectives.
STANCES = ("really", "actually", "certainly", "probably", "simply", "clearly", "apparently")
DEGREES = ("very", "really", "quite", "rather", "fairly", "truly")
# Remarks that fit at either end of most statements.
REMARKS = ("of course", "in fact", "after all", "in my view", "to be honest", "in any case")
# Asides for the end of a statement. Each holds several things that a corrector may stumble on:
# brackets, digits, rare words, names, quotes, symbols, capitals and letters outside ASCII.
ASIDES = (
    "( see the marginalia on page 12 at www.example.com )",
    "( according to a well-known gazetteer of 2019 )",
    "( see the author 's errata in Appendix 3 , part 2 )",
    '( as the " Lilliputian " anecdote of 1726 shows )',
    "( as a perspicacious café owner told the BBC in 2008 )",
    "[ see addendum 4 : the UNESCO compendium ]",
    "( or so 75 % of the cognoscenti say )",
    "( an amanuensis said so in a café in 1893 ; others agree )",
)
