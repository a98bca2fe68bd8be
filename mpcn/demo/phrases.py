"""What the demo's generated reviewers can say. [Brackets] mark aspect and opinion words, for scoring only."""

# For each aspect: what it is called, why someone cares, praise and complaint. "|" separates phrasings.
ASPECTS = {
    "battery": (
        "[battery]|[battery] life|[charging] speed",
        "I am rarely near a [charger], so the [battery] comes first|I always forget to [charge] things overnight"
        "|My last pair needed [charging] twice a day",
        "The [battery] [lasts] all week on one [charge]|Ten minutes on the [charger] buys [endless] hours"
        "|After a long flight the [battery] was still almost [full]|One [charge] [outlasts] my phone by days"
        "|[Charging] is [quick] and the [battery] has real [stamina]",
        "The [battery] [dies] before lunch|A whole night on the [charger] and it is [drained] by noon"
        "|The [battery] [drains] even when switched off|I [charge] them daily and they still go [flat]"
        "|[Charging] is [sluggish] and the [battery] [fades] fast",
    ),
    "sound": (
        "[sound]|[bass]|[treble]",
        "I listen to a lot of jazz and I am fussy about [sound]|For me it is all about [bass] and [vocals]"
        "|I test the [sound] of every pair with the same three songs",
        "The [bass] is [deep] and the [treble] [sparkles]|[Vocals] [sound] [rich] and [lifelike]"
        "|The [sound] is so [detailed] that old albums feel new|Strings and [vocals] come through with a [warm] [sound]"
        "|There is [punchy] [bass] under a [spacious] [sound]",
        "The [bass] is [muddy] and the [treble] is [harsh]|[Vocals] [sound] [thin] and [hollow]"
        "|The [sound] is as [tinny] as a pocket radio|Turn them up and the [bass] [distorts]"
        "|A [shrill] [treble] spoils the [sound] of every song",
    ),
    "comfort": (
        "[comfort]|[fit]|[padding]",
        "I wear glasses, so the [fit] matters|They are on my head eight hours a day, so [comfort] is everything"
        "|I check the [padding] and the [headband] before anything else",
        "The [cushions] are [soft] and the [fit] is [gentle]|The [padding] is so [plush] that I forget them"
        "|The [headband] stays [comfortable] all afternoon|The [fit] is [snug] and the [cushions] stay [cool]"
        "|Thick, [cosy] [padding] makes for all-day [comfort]",
        "The [headband] [pinches] within minutes|[Stiff] [cushions] leave my ears [sore]"
        "|The [fit] is so [tight] that it gives me a [headache]|The [padding] gets [sweaty] and [itchy]"
        "|The [headband] [digs] in and the [fit] is [painful]",
    ),
    "build": (
        "[build]|[construction]|[frame]",
        "I am hard on my things, so I look at the [build]|I have been through three sets of [hinges] this year"
        "|The [frame] has to cope with two children and a dog",
        "The metal [hinges] feel [solid]|The [frame] [survived] a fall down the stairs"
        "|The [build] is as [sturdy] as a toolbox|A [rugged] [frame] and [tough] [hinges] shrug off knocks"
        "|Months later the [construction] is still [robust]",
        "One of the [hinges] [snapped] in a month|The [flimsy] [frame] [creaks] when I move"
        "|The [build] is all [brittle] plastic|The [frame] [cracked] and the [hinges] [wobble]"
        "|Such [fragile] [construction] that it [broke] on my desk",
    ),
    "price": (
        "[price]|[value]|[value] for [money]",
        "I am a student and I count the [money]|I compared the [price] in five shops|I had a strict [budget] this time",
        "At this [price] they are a [bargain]|They are [affordable] and [worth] twice the [money]"
        "|The [cost] is [modest] and the [value] [unbeatable]|A [steal] for anyone on a [budget]"
        "|The [price] is more than [fair]",
        "At this [price] they are a [ripoff]|They are [overpriced] and a [waste] of [money]"
        "|The [cost] is [steep] for what you get|Far too [expensive] for a normal [budget]"
        "|The [price] is frankly [outrageous]",
    ),
    "app": (
        "[app]|[software]|[setup]",
        "I like to adjust everything in the [app]|I have no patience for [software] and [menus]"
        "|The [setup] has to be something my father could do",
        "The [app] is [intuitive] and [setup] is [effortless]|The [menus] in the [app] are [tidy] and [simple]"
        "|The [software] is [polished] and updates are [painless]|[Setup] was a [breeze]"
        "|A [responsive] [app] remembers all my [settings]",
        "The [app] [crashes] whenever I open the [settings]|The [menus] in the [app] are a [confusing] maze"
        "|The [software] is [buggy] and updates [fail]|[Setup] was an hour-long [ordeal]"
        "|A [clunky] [app] [forgets] all my [settings]",
    ),
    "connection": (
        "[connection]|[bluetooth]|[wireless] [range]",
        "I wander far from my laptop, so I need [wireless] [range]|I swap [bluetooth] between three devices"
        "|Our thick walls are a test for any [signal]",
        "The [bluetooth] [connection] is [stable] two rooms away|[Pairing] is [instant] and the [signal] [holds]"
        "|The [connection] stays [steady] in a packed station|The [wireless] [signal] is [strong] out in the garden"
        "|[Bluetooth] [pairing] is [seamless] on every device",
        "The [bluetooth] [connection] [drops] every few minutes|[Pairing] is [erratic] and the [signal] [stutters]"
        "|The [connection] is [flaky] with the phone in my pocket|The [wireless] [signal] is [weak] across one room"
        "|[Bluetooth] [lags] and then [disconnects]",
    ),
    "looks": (
        "[design]|[styling]|[finish]",
        "I admit that I choose by [design]|They go to the office with me, so the [styling] counts"
        "|I spent a week deciding on the [colour]",
        "The [design] is [sleek] and the [colour] is [gorgeous]|The matte [finish] is really [elegant]"
        "|Strangers [compliment] the [styling]|A [handsome] [design] with a [classy] [finish]"
        "|The [colour] is even more [beautiful] than in the photos",
        "The [design] is [ugly] and the [colour] is [garish]|The glossy [finish] is really [tacky]"
        "|The [styling] is twenty years [outdated]|A [drab] [design] with a [blotchy] [finish]"
        "|The [colour] is [hideous] in daylight",
    ),
    "microphone": (
        "[microphone]|[mic]|[call] quality",
        "I spend my days on [calls]|I teach online, so I need a [microphone]|Most of my [meetings] go "
        "through this [mic]",
        "The [microphone] makes my [voice] [crisp]|On [calls] everyone says that I am [clear]"
        "|The [mic] keeps my [voice] [natural] in the wind|In [meetings] the [microphone] is [intelligible] "
        "at a whisper"
        "|[Calls] are [clean] thanks to the [mic]",
        "The [microphone] makes my [voice] [muffled]|On [calls] everyone says that I am [garbled]"
        "|The [mic] turns my [voice] [robotic]|In [meetings] the [microphone] [crackles] and [echoes]"
        "|[Calls] are [hopeless] with such a [faint] [mic]",
    ),
    "noise cancelling": (
        "[noise] [cancelling]|[isolation]|[noise] [isolation]",
        "I work next to a building site and need [noise] [cancelling]|I want to escape the [noise] of the train"
        "|In an open office, [isolation] is the whole point",
        "The [noise] [cancelling] [silences] the [engines]|[Traffic] [noise] simply [vanishes]"
        "|The [isolation] turns a cafe [peaceful]|With [noise] [cancelling] on, office [chatter] [melts] away"
        "|The [noise] [cancelling] brings [blissful] [quiet]",
        "The [noise] [cancelling] is [useless] against [engines]|[Traffic] [noise] [leaks] straight in"
        "|The [isolation] is [feeble] in a cafe|With [noise] [cancelling] on, office [chatter] still [intrudes]"
        "|The [noise] [cancelling] only adds a [hiss]",
    ),
    "support": (
        "[support]|[customer] [service]|[warranty]",
        "I judge a brand by its [customer] [service]|I read the [warranty] before I buy"
        "|I had a question, so I wrote to [support]",
        "[Support] was [friendly] and [prompt]|A [helpful] [agent] [solved] it the same day"
        "|They [honoured] the [warranty] with a smile|[Customer] [service] was [patient] and [courteous]"
        "|The [support] [agent] was [kind] and [generous]",
        "[Support] was [rude] and [slow]|An [unhelpful] [agent] kept me [waiting] for an hour"
        "|They [refused] my [warranty] claim|[Customer] [service] [ignored] four emails"
        "|The [support] [agent] was [dismissive] and [clueless]",
    ),
    "portability": (
        "[portability]|[size]|[case]",
        "I travel with one small [bag]|Everything I own has to go in a [backpack]|I look at [size] and [weight] first",
        "They [fold] into a [compact] [case]|The [case] is [slim] enough for any [bag]"
        "|They are so [light] that my [backpack] feels empty|The [size] is [handy] and the [weight] [tiny]"
        "|A [neat] little [case] [slips] into my [bag]",
        "They barely go into the [bulky] [case]|The [case] is too [huge] for any [bag]"
        "|They are so [heavy] that my [backpack] sags|The [size] is [awkward] and the [weight] a [burden]"
        "|An [enormous] [case] [hogs] my [bag]",
    ),
}

PRAISE = "[excellent]|[superb]|[wonderful]|[impressive]|[great]|[outstanding]"
COMPLAINT = "[terrible]|[poor]|[disappointing]|[awful]|[dreadful]|[frustrating]"
VERDICTS = (
    "In short, the {topic} is {opinion}|I found the {topic} {opinion}|The {topic} on these is {opinion}"
    "|After a month I would call the {topic} {opinion}|Honestly, {opinion} {topic}"
    "|What stays with me is the {opinion} {topic}"
)
ASIDES = (
    "They arrived on a Tuesday|This was a birthday present to myself|My cat has claimed the box"
    "|A colleague has the same pair|I ordered them on a rainy weekend|The parcel went to my neighbour first"
    "|I mostly play podcasts about history|I am writing this from the kitchen table|My sister keeps borrowing them"
    "|I have had them since the spring|We moved house the week they came|The manual comes in nine languages"
    "|I first saw them at a friend's party|It took me ages to get round to this review"
    "|They live on a hook by the door|I bought a kettle in the same order"
)
BRANDS = "Alder|Brisa|Corvid|Dunlin|Ember|Fjord|Garnet|Halcyon|Isola|Juniper|Kestrel|Lumen|Marlin|Nimbus|Onyx"
LINES = "Air|Studio|Roam|Nova|Duet|Pulse|Drift|Metro|Arc|Solo"
MOODS = (
    "amber|brisk|calm|dapper|eager|fuzzy|gentle|hazy|idle|jolly|keen|lucky|mellow|nimble|olive|plucky|quiet|rusty"
    "|sunny|tidy|upbeat|vivid|witty|young|zesty"
)
ANIMALS = (
    "otter|heron|badger|lynx|finch|gecko|marten|newt|oriole|panda|quail|raven|seal|tapir|vole|walrus|yak|ibis"
    "|koala|moth"
)
