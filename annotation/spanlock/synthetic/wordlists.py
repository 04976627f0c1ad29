"""Model-written lists of words that take the same grammar, so that one can stand for another."""


def _groups(text: str) -> dict[str, tuple[str, ...]]:
    """For each word, the others on its line."""
    lines = [line.split() for line in text.strip().splitlines()]
    return {word: tuple(w for w in line if w != word) for line in lines for word in line}


# Lemmas. The nouns of a line are alike in countability, and mostly in their prepositions.
NOUNS = _groups("""
    friend colleague neighbour classmate cousin partner relative companion
    student teacher worker visitor tourist customer passenger reader patient citizen
    doctor nurse lawyer engineer scientist writer artist driver manager farmer
    child kid teenager adult youngster
    mother sister daughter aunt grandmother wife
    father brother son uncle grandfather husband
    man boy gentleman
    woman girl lady
    family team group community club
    company firm organisation institution agency government
    city town village country region area district
    house building apartment room office hotel restaurant shop library museum
    school college university
    park garden forest valley
    road street path bridge
    car bus train plane bicycle taxi boat
    computer phone camera laptop machine device
    book story novel article magazine report letter film
    game match competition race
    trip journey tour holiday
    party concert festival meeting ceremony
    lesson lecture class
    job task project activity career
    problem issue difficulty challenge
    idea plan suggestion proposal
    opinion view belief
    method technique approach strategy
    advantage benefit disadvantage drawback
    effect impact influence
    result outcome consequence
    chance opportunity
    goal aim purpose objective
    rule law regulation policy
    factor aspect element feature
    disease illness disorder infection
    place location spot site
    thing item object detail
    day week month year
    hour minute
    morning afternoon evening
    summer winter spring autumn
    dog cat horse rabbit bird
    football tennis basketball hockey volleyball golf
    money cash food equipment furniture
    information knowledge evidence advice
    music art literature poetry history science technology
    happiness freedom confidence courage health safety
    pollution noise traffic
    water milk coffee tea juice
""")

VERBS = _groups("""
    like love hate prefer
    think believe suppose guess
    want wish need
    start begin continue
    buy sell order borrow
    build create design produce develop
    improve enhance strengthen
    reduce increase limit
    protect support defend
    show reveal indicate suggest
    find discover notice
    get obtain receive gain
    choose select pick
    use employ adopt
    study learn practise
    visit explore
    change alter modify
    solve tackle handle
    walk drive travel
    talk speak chat
    live stay work
    understand realise
    allow enable encourage
    give offer send
""")

# Adjectives and adverbs are matched as they are written.
ADJECTIVES = _groups("""
    good great excellent wonderful fantastic perfect amazing
    bad terrible awful poor dreadful
    big large huge enormous small tiny
    important essential vital crucial necessary
    difficult hard easy tough simple
    interesting exciting boring fascinating enjoyable
    beautiful lovely attractive nice pleasant
    happy glad sad pleased delighted
    new old modern traditional ancient
    young elderly wealthy
    famous popular common
    cheap expensive costly affordable
    useful helpful valuable beneficial
    dangerous risky harmful unsafe
    main major key principal
    special unusual strange unique
    social cultural economic political personal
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
    always often usually sometimes normally frequently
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

# Adjectives that fit before most nouns.
MODIFIERS = ("new", "local", "ordinary", "typical", "modern", "real", "simple", "usual", "special")
# Adverbs that fit before most verbs, and those that fit before most adjectives.
STANCES = ("really", "actually", "certainly", "probably", "simply", "clearly", "apparently")
DEGREES = ("very", "really", "quite", "rather", "fairly", "truly")
# Remarks that fit at either end of most statements.
REMARKS = ("of course", "in fact", "after all", "in my view", "to be honest", "in any case")
