"""Which files of Debian 12's packages are taken, and as what. data/sounds/README.md has credits."""

from typing import NamedTuple


class Source(NamedTuple):
    package: str
    pattern: str  # a regular expression that is searched for in each file's path
    kind: str
    splits: tuple[str, ...] = ("train",)  # a file's name picks one


_HELD_OUT = ("validation", "test")
# Tux Paint's stamps, without their spoken names and the kinds that training has.
_STAMP = r"stamps/{}.*/(?!.*_desc|hen|cow|bull|sheep|ram|pig|goat|horse|camel|lion|elephant|dog|owl"
_STAMP += r"|duck|drake|gander|crow|sea_lion|grasshopper|hammer|mallet|glass|saw)[^/]*$"

SOURCES = (
    Source("asterisk-moh-opsound-g722", r"/moh/", "music"),
    Source("0ad-data", r"audio/music/", "music"),
    Source("0ad-data", r"audio/actor/fauna/", "animals"),
    Source("0ad-data", r"audio/ambient/(dayscape|water|weather)/", "outdoors"),
    Source("0ad-data", r"audio/(attack|resource|actor/(singlesteps|ship|gate))/", "work"),
    Source("scratch", r"Sounds/(Music Loops|Instruments|Percussion)/", "loops"),
    Source("scratch", r"Sounds/Animal/(?!Rooster)", "animals"),
    Source("scratch", r"Sounds/(Effects|Electronic)/", "household"),
    Source("scratch", r"Sounds/Human/(?!Party)", "people"),
    Source("sonic-pi-samples", r"/samples/", "loops"),
    Source("minetest-data", r"minetest_game/.*/sounds/", "household"),
    Source("megaglest-data", r"tilesets/.*/(wolf|hawk|owl|chicken|mudchute)[^/]*$", "animals"),
    Source("flare-game", r"soundfx/environment/", "outdoors"),
    Source("flare-game", r"fantasycore/music/", "music", ("validation",)),
    Source("hyperrogue-music", r"/music/hr3-", "music", _HELD_OUT),
    Source("tuxpaint-stamps-default", _STAMP.format("animals"), "unheard-animals", _HELD_OUT),
    Source(
        "tuxpaint-stamps-default",
        _STAMP.format("(household|vehicles|hobbies)"),
        "unheard-things",
        _HELD_OUT,
    ),
)
# ESC-10's fifth fold is the test. Of the others, these kinds are kept out of training.
UNHEARD_KINDS = ("helicopter", "rooster")
